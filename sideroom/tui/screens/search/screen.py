"""Search as the user types."""

from collections.abc import Iterable

from textual.app import ComposeResult

from sideroom.core.domain import times
from sideroom.core.domain.conversations import Conversation
from sideroom.core.domain.rows import Hit
from sideroom.core.domain.text import counted, one_line
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.base import ActionScreen
from sideroom.tui.state.tasks import Task, finished
from sideroom.tui.widgets.bar import MUTED, Bar, BarLine, Part
from sideroom.tui.widgets.choices import Choices
from sideroom.tui.widgets.line_field import LineField
from sideroom.wording.errors import explain
from sideroom.wording.rows import speaker

PAGE_HITS = 50
HITS_AHEAD = 20


class SearchScreen(ActionScreen[Hit]):
    AUTO_FOCUS = "LineField"
    BLANK = True  # its widgets cover all of it

    def __init__(self, conversation: Conversation | None) -> None:
        super().__init__()
        self._here = conversation
        self._everywhere = conversation is None
        self._found_for = ""  # the query of the hits that are shown
        self._has_more = False
        self._searching: Task | None = None
        self._title = Bar(id="header")
        self._query = LineField(placeholder="Any text, in any language")
        self._choices = Choices(self._draw, lines=2)

    def compose(self) -> ComposeResult:
        self._show([])
        yield from (self._title, self._query, self._choices, self.footer)

    def handlers(self) -> Iterable[Handler]:
        yield from super().handlers()
        yield from self._choices.handlers()
        yield Handler(Action.ACCEPT, self._open, hint="Open")
        other_scope = "Only this conversation" if self._everywhere else "Everywhere"
        yield Handler(Action.SCOPE, self._switch_scope, self._here is not None, other_scope)
        yield Handler(Action.CLOSE, self.close)

    def show_error(self, error: BaseException) -> None:
        if self._choices.items and self._found_for == self._query.value:
            super().show_error(error)  # the hits so far are still right
        else:
            self._show([], error=explain(error))

    def _draw(self, hit: Hit) -> list[BarLine]:
        width = self._choices.size.width - 4
        before, match, after = hit.excerpt(width)
        where = f"{one_line(hit.title, 40)} · " if self._everywhere else ""
        when = times.to_the_minute(hit.row.created_at, self.zone)
        return [
            BarLine([Part(where + one_line(speaker(hit.row)), MUTED)], [Part(f" {when}", MUTED)]),
            BarLine([Part(before), Part(match, "bold reverse $accent"), Part(after)]),
        ]

    def _show(self, hits: list[Hit], index: int = 0, error: str = "") -> None:
        asked = self._found_for.strip()
        empty = "Nothing found." if asked else "Type to search, compacted messages included."
        self._choices.show(hits, index, error or empty)
        here = None if self._everywhere else self._here
        where = f" in {one_line(here.title, 50)}" if here else " everywhere"
        count = f"{len(hits):,}+ messages" if self._has_more else counted(len(hits), "message")
        found = [Part(f"  {count}, newest first", MUTED)] if hits else []
        self._title.show(BarLine([Part(" SEARCH ", "bold reverse $primary"), Part(where)], found))

    def _switch_scope(self) -> None:
        self._everywhere = not self._everywhere
        self.field_changed()

    def field_changed(self) -> None:
        self._start_search([])

    def on_choices_moved(self) -> None:
        hits = list(self._choices.items)
        if self._has_more and self._choices.index >= len(hits) - HITS_AHEAD:
            self._start_search(hits)

    def _start_search(self, so_far: list[Hit]) -> None:
        if self._searching:
            self._searching.stop()
        self._has_more = False
        self._searching = self.tasks.start(self._search(so_far))

    async def _search(self, so_far: list[Hit]) -> None:
        text = self._query.value
        within = None if self._everywhere or not self._here else self._here.id
        after = so_far[-1] if so_far else None
        page = await self.core.rows.search(text, within, PAGE_HITS, after) if text.strip() else []
        self._has_more, self._found_for = len(page) == PAGE_HITS, text
        self._show(so_far + page, self._choices.index if so_far else 0)

    async def _open(self) -> None:
        await finished(self._searching)
        if hit := self._choices.current:
            await self.answer(hit)
