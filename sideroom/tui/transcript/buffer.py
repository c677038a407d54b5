"""The loaded rows: a bounded part of a range, and the live reply after its end."""

import asyncio
from bisect import bisect_left
from collections.abc import Awaitable, Callable, Sequence
from datetime import date

from msgspec.structs import replace

from sideroom.core.domain.rows import LiveReply, Page, Row
from sideroom.core.domain.times import Zone
from sideroom.tui.transcript.row_layout import RowLayout

Fetch = Callable[[int | None, bool], Awaitable[Page]]

MOST_ROWS = 600


class RowBuffer:
    """An anchor is the ordinal of the row at the top of the screen, or None for the end."""

    def __init__(self, fetch: Fetch, page: Page, zone: Zone, *, fold_summaries: bool) -> None:
        self.layouts: list[RowLayout] = []  # one for each row that is drawn
        self.lock = asyncio.Lock()  # held from a fetch until its page is stored
        self.known_day: date | None = None  # these two need not be named at the start
        self.known_model: str | None = None
        self._fetch = fetch
        self._zone = zone
        self._fold_summaries = fold_summaries
        self._live: LiveReply | None = None
        self._known: dict[str, RowLayout] = {}
        self.take(page)

    @property
    def has_start(self) -> bool:
        return _reaches_start(self.page)

    @property
    def has_end(self) -> bool:
        return _reaches_end(self.page)

    def covers(self, anchor: int | None) -> bool:
        return _covers(self.page, anchor)

    def index(self, ordinal: int) -> int:
        """The index of the row with this ordinal, or else of the next row."""
        return bisect_left(self.layouts, ordinal, key=lambda layout: layout.row.ordinal)

    def find(self, row_id: str | None) -> RowLayout | None:
        return self._known.get(row_id or "")

    def take(self, page: Page) -> None:
        """Store the page. An unchanged row keeps its old object, so a huge one is held once."""
        rows = [
            held.row if (held := self.find(row.id)) and held.row == row else row
            for row in page.rows
        ]
        self.page = page._replace(rows=rows)
        self._list()

    def set_live(self, live: LiveReply | None) -> None:
        before, self._live = self._live, live
        layout = self.find(live.id) if live else None
        if live and before and layout and layout.live and live.replaces == before.replaces:
            layout.update(self._live_row(live))
        else:
            self._list()

    def lacks(self, anchor: int | None, margin: int) -> bool:
        return _missing(self.page, anchor, margin) is not None

    async def gather(
        self, anchor: int | None, margin: int, selected: Sequence[int], *, afresh: bool = False
    ) -> Page:
        """A page with `margin` rows around the anchor and each selected row, where they exist."""
        page = self.page
        if afresh or not self.covers(anchor):
            page = await self._fetch(anchor, anchor is None)
            if not page.rows and anchor is not None:
                page = await self._fetch(None, True)
        for each in (anchor, *selected):
            while missing := _missing(page, each, margin):
                start, backward = missing
                page = _joined(page, await self._fetch(start, backward), backward=backward)
        indexes = [_index(page, each) for each in (anchor, *selected)]
        reach = max(MOST_ROWS // 2, margin)
        return page._replace(rows=page.rows[max(min(indexes) - reach, 0) : max(indexes) + reach])

    def _list(self) -> None:
        rows, live = self.page.rows, self._live
        if live and all(row.id != live.id for row in rows):
            rows = [row for row in rows if row.id != live.replaces]
            rows += [self._live_row(live)] if self.has_end else []
        self.layouts = [self._layout(row) for row in rows]
        self._known = {layout.row.id: layout for layout in self.layouts}
        self._mark_model_changes()

    def _mark_model_changes(self) -> None:
        replies = [each for each in self.layouts if each.row.role == "assistant"]
        before = replies[0].row.model if replies and not self.has_start else self.known_model
        for layout in replies:
            layout.names_model, before = layout.row.model != before, layout.row.model

    def _layout(self, row: Row) -> RowLayout:
        if layout := self._known.get(row.id):
            layout.update(row)
            return layout
        return RowLayout(row, self._zone, fold_summary=self._fold_summaries)

    def _live_row(self, live: LiveReply) -> Row:
        row = Row(live.id, None, "assistant", live.content, "", ordinal=self.page.last + 1)
        uses, recalled = list(live.finished_uses), list(live.recalled)
        if live.has_open_call:  # its logged result holds only if the reply ends here
            uses.append(live.tool_uses[-1] | {"result": "…", "outcome": None})
        row = replace(row, sources=list(live.sources))
        return replace(row, reasoning=live.reasoning, tool_uses=uses, recalled=recalled)


def _reaches_start(page: Page) -> bool:
    return page.rows[0].ordinal <= page.first if page.rows else True


def _reaches_end(page: Page) -> bool:
    return page.rows[-1].ordinal >= page.last if page.rows else True


def _covers(page: Page, anchor: int | None) -> bool:
    if anchor is None or not page.rows:
        return _reaches_end(page)
    after_start = _reaches_start(page) or anchor >= page.rows[0].ordinal
    return after_start and (_reaches_end(page) or anchor <= page.rows[-1].ordinal)


def _index(page: Page, anchor: int | None) -> int:
    if anchor is None:
        return len(page.rows)
    return bisect_left(page.rows, anchor, key=lambda row: row.ordinal)


def _missing(page: Page, anchor: int | None, margin: int) -> tuple[int, bool] | None:
    """What to fetch next, if anything."""
    middle = _index(page, anchor)
    if len(page.rows) - middle < margin and not _reaches_end(page):
        return page.rows[-1].ordinal + 1, False
    if middle < margin and not _reaches_start(page):
        return page.rows[0].ordinal - 1, True
    return None


def _joined(page: Page, more: Page, *, backward: bool) -> Page:
    """Updates only the bound on the side that was fetched. A reload updates the other."""
    if backward:
        rows = more.rows + page.rows
        return page._replace(rows=rows, first=more.first if more.rows else rows[0].ordinal)
    rows = page.rows + more.rows
    return page._replace(rows=rows, last=more.last if more.rows else rows[-1].ordinal)
