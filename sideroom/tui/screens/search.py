"""Search as the user types."""

from collections.abc import Iterable

from textual.widget import Widget
from textual.worker import Worker

from sideroom.core import times
from sideroom.core.matching import excerpt
from sideroom.core.records import Conversation, Hit
from sideroom.core.text import counted, one_line
from sideroom.tui.actions import Action
from sideroom.tui.screens.dialog import Dialog, Listing
from sideroom.tui.widgets.bar import MUTED, Line, Part, plain
from sideroom.tui.widgets.choices import Choices
from sideroom.tui.widgets.editor import line_field

PAGE_HITS = 50
HITS_AHEAD = 20


class SearchScreen(Dialog[Hit], Listing[Hit]):
    CSS_PATH = ["dialog.tcss", "search.tcss"]  # noqa: RUF012

    def __init__(self, conversation: Conversation | None) -> None:
        super().__init__("Search")
        self._here = conversation
        self._everywhere = conversation is None
        self._asked: tuple[str, bool] | None = None
        self._found_for = ""
        self._has_more = False
        self._searching: Worker[None] | None = None
        self._drawn: dict[tuple[str, int], list[Line]] = {}
        self.field = line_field(placeholder="Any text, in any language")
        self.choices = Choices(self._draw, lines=2)

    def body(self) -> Iterable[Widget]:
        return (self.field, self.choices)

    def on_mount(self) -> None:
        self.on_input_changed()

    def facts(self) -> set[str]:
        return super().facts() | ({"searching"} if self._here else set())

    def hint_for(self, action: Action) -> str:
        scope = "Only this conversation" if self._everywhere else "Everywhere"
        return {"accept": "Open", "scope": scope}.get(action.id, action.hint)

    def _draw(self, hit: Hit) -> list[Line]:
        key = (hit.row.id, self.choices.size.width)
        if key not in self._drawn:
            before, match, after = excerpt(hit.row.content, self._found_for, key[1] - 4)
            where = f"{one_line(hit.title, 40)} · " if self._everywhere else ""
            when = times.to_the_minute(hit.row.created_at, self.core.config.zone)
            self._drawn[key] = [
                Line([Part(where + one_line(hit.row.label), MUTED)], [Part(f" {when}", MUTED)]),
                Line([Part(before), Part(match, "bold reverse $accent"), Part(after)]),
            ]
        return self._drawn[key]

    def do_scope(self) -> None:
        self._everywhere = not self._everywhere
        self.on_input_changed()

    def on_input_changed(self) -> None:
        if self._asked == (asked := (self.field.value, self._everywhere)):
            return
        self._asked, self._has_more = asked, False
        where = f"in {one_line(self._here.title, 50)}" if self._here else ""
        self.box.border_title = plain(f"Search {'everywhere' if self._everywhere else where}")
        self._searching = self.start(lambda: self._search([]), "search")

    def on_choices_moved(self) -> None:
        hits = list(self.choices.items)
        if self._has_more and self.choices.index >= len(hits) - HITS_AHEAD:
            self._has_more = False
            self._searching = self.start(lambda: self._search(hits), "search")

    async def _search(self, so_far: list[Hit]) -> None:
        text = self.field.value
        within = None if self._everywhere or not self._here else self._here.id
        after = so_far[-1] if so_far else None
        page = await self.core.search(text, within, PAGE_HITS, after) if text.strip() else []
        hits = so_far + page
        self._has_more, self._found_for = len(page) == PAGE_HITS, text
        self._drawn.clear()
        empty = "Nothing found." if text.strip() else "Type to search, compacted rows included."
        self.choices.show(hits, self.choices.index if so_far else 0, empty)
        count = f"{len(hits):,}+ rows" if self._has_more else counted(len(hits), "row")
        self.field.border_subtitle = f"{count}, newest first" if hits else ""

    async def do_accept(self) -> None:
        self.on_input_changed()
        if self._searching and not self._searching.is_finished:
            await self._searching.wait()
        if hit := self.choices.current:
            await self.answer(hit)
