"""What an import brought in: its report, and the conversations, of which one can be opened."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from textual.content import Content
from textual.widget import Widget

from sideroom.core.domain.conversations import ACTIVE, PUT_AWAY, Conversation
from sideroom.core.domain.imports import ImportReport
from sideroom.core.domain.text import storable
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.dialog import Dialog
from sideroom.tui.screens.picker import Option, Picker
from sideroom.tui.widgets.bar import MUTED, plain
from sideroom.tui.widgets.scrolling_text import ScrollingText
from sideroom.wording import amounts
from sideroom.wording.conversations import state_name, title_of
from sideroom.wording.imports import OUTCOMES, import_counts, import_errors
from sideroom.wording.translation import tr, translated


async def import_and_list(shown: Dialog[Any], path: Path, copy: bool = False) -> None:
    """The list takes the place of `shown`, which until then gives the progress, or the failure."""
    report = await shown.core.files.import_file(path, copy=copy)
    everything = await shown.core.conversations.listing(ACTIVE + PUT_AWAY)
    shown.close()
    await shown.ask(ImportedDialog(path, report, everything), shown.workspace.open)


def _options(report: ImportReport, everything: list[Conversation]) -> list[Option[str]]:
    """What has changed comes first, and within that the last written."""
    outcomes = {each.conversation: each.outcome for each in reversed(report.conversations)}
    order = list(OUTCOMES)
    found = [each for each in everything if each.id in outcomes]
    found.sort(key=lambda each: (each.updated_at, each.title), reverse=True)
    options = []
    for each in sorted(found, key=lambda each: order.index(outcomes[each.id])):
        state = (
            translated(OUTCOMES[outcomes[each.id]]) if each.state == "active" else state_name(each)
        )
        options.append(
            Option(each.id, title_of(each.title), f"{amounts.messages(each.rows)} · {state}")
        )
    return options


class ImportedDialog(Picker[str]):
    CSS_PATH = ["dialog.tcss", "imported.tcss"]  # noqa: RUF012

    def __init__(self, path: Path, report: ImportReport, everything: list[Conversation]) -> None:
        title = tr("Imported only in part") if report.errors else tr("Imported")
        super().__init__(title, _options(report, everything))
        self._choices.styles.height = None  # the style sheet shares it with the report
        self._path = path
        self._can_copy = any(each.outcome == "continued" for each in report.conversations)
        key = self.app.keymap.key_for(Action.IMPORT_COPIES, typing=True)
        total, *details = import_counts(report, key)
        errors = [plain(storable(each), "$text-warning") for each in import_errors(report)]
        lines = [*errors[:1], plain(total), *errors[1:], *(plain(each, MUTED) for each in details)]
        self._report = ScrollingText(Content("\n").join(lines))

    def body(self) -> Iterable[Widget]:
        return (self._report, *super().body())

    def handlers(self) -> Iterable[Handler]:
        if is_reading := self.has_class("reading"):
            yield from Dialog.handlers(self)
            yield from self._report.handlers()
            yield Handler(Action.CLOSE, self._toggle_report, hint="")
        else:
            for handler in super().handlers():
                yield handler._replace(hint={Action.ACCEPT: tr("Open")}.get(handler.action))
        yield Handler(Action.REPORT, self._toggle_report, hint=tr("List") if is_reading else None)
        copy = partial(import_and_list, self, self._path, copy=True)
        yield Handler(Action.IMPORT_COPIES, copy, self._can_copy)

    def field_changed(self) -> None:
        self.remove_class("reading")
        super().field_changed()
        self.show_footer()

    def _toggle_report(self) -> None:
        self.toggle_class("reading")
