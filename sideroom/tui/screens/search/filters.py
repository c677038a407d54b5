"""Narrowing a search: the line that shows how it is narrowed, and the pickers behind it."""

from collections.abc import Iterable

from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.rows import Days, Hit
from sideroom.core.domain.text import one_line
from sideroom.tui.input.actions import Action
from sideroom.tui.input.keymap import Keymap
from sideroom.tui.screens.picker import Option, Picker
from sideroom.tui.state.search import SearchTerms
from sideroom.tui.widgets.bar import MUTED, BarLine, Part
from sideroom.tui.widgets.footer import Hint
from sideroom.wording.rows import days_name
from sideroom.wording.translation import tr, translated

_SPEAKERS = {
    None: phrase("Anyone"),
    "user": phrase("You"),
    "assistant": phrase("Assistant"),
    "relay": phrase("Relays"),
    "summary": phrase("Summaries"),
    "notice": phrase("Notices"),
}
_USUAL_DAYS = (
    *(phrase("Today"), phrase("Yesterday"), phrase("This week"), phrase("Last week")),
    *(phrase("This month"), phrase("Last month"), phrase("This year"), phrase("Last year")),
)


def filter_line(terms: SearchTerms, keymap: Keymap) -> BarLine:
    """A filter that is set stands out, since it stays for the next search."""
    speaker = one_line(translated(_SPEAKERS.get(terms.speaker) or terms.speaker or ""), 20)
    filters = [
        (Action.SPEAKER, tr("From:"), speaker, terms.speaker is not None),
        (Action.DAYS, tr("When:"), days_name(terms.days), any(terms.days)),
    ]
    parts = [Part("  ")]
    for action, name, value, is_set in filters:
        parts += Hint(action, keymap.key_for(action, typing=True), name).parts[:-1]
        style = "bold reverse $warning" if is_set else ""
        parts += [Part(" ", MUTED, action), Part(f" {value} ▾ ", style, action), Part("  ")]
    return BarLine(parts)


def speaker_picker(chosen: str | None, hits: Iterable[Hit]) -> Picker[str | None]:
    """The roles, and those who wrote these hits under a name of their own."""
    names = sorted({hit.row.sender for hit in hits if hit.row.sender})
    labels = _SPEAKERS | {name: name for name in [*names, chosen] if name and name not in _SPEAKERS}
    options = [Option(value, translated(label)) for value, label in labels.items()]
    return Picker(tr("Only messages from"), options, list(labels).index(chosen))


class DaysPicker(Picker[Days]):
    """Whatever the typed text can mean is listed before the usual choices."""

    PLACEHOLDER = phrase("Or type: March, 2025-06-09, since 2025, 3월부터 5월까지")

    def __init__(self) -> None:
        meant = self.app.workspace.core.rows.days_meant
        usual = ((name, days) for name in _USUAL_DAYS for days in meant(name))
        options = [
            Option(days, translated(name), days_name(days), alias=name) for name, days in usual
        ]
        super().__init__(tr("Only messages of"), [Option(Days(), days_name(Days())), *options])

    def matching(self, text: str) -> list[Option[Days]]:
        listed = super().matching(text)
        known = {option.value for option in listed}
        typed = (days for days in self.core.rows.days_meant(text) if days not in known)
        return [Option(days, days_name(days)) for days in typed] + listed
