"""What a transcript shows. It is read first, so that it appears whole in one paint."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from sideroom.core.api import Sideroom
from sideroom.core.domain.drafts import Bookmark, ScrollPosition
from sideroom.core.domain.errors import NotFoundError
from sideroom.core.domain.matching import Marking
from sideroom.core.domain.rows import Page, Row


class ViewMode(StrEnum):
    """The first two are also the keys of their segments."""

    CURRENT = "current"
    RECORD = "record"
    SUMMARY = "summary"


class LoadedView(NamedTuple):
    mode: ViewMode
    page: Page
    position: ScrollPosition | None = None
    cursor: str | None = None  # a row's id
    found: Marking | None = None  # what to highlight in the cursor's row
    summary: Row | None = None  # the one whose chapters the page holds


async def at_end(core: Sideroom, conversation: str, mode: ViewMode) -> LoadedView:
    return LoadedView(mode, await core.rows.page(conversation, mode))


async def at_row(core: Sideroom, conversation: str, mode: ViewMode, row: str) -> LoadedView:
    """A row that is not in this mode's range is shown in the record."""
    for each in (mode, ViewMode.RECORD):
        with suppress(NotFoundError):
            if page := await core.rows.page_around(conversation, each, row):
                return LoadedView(each, page, cursor=row)
    return await at_end(core, conversation, mode)


async def at_bookmark(core: Sideroom, conversation: str, bookmark: Bookmark) -> LoadedView:
    mode = ViewMode.RECORD if bookmark.segment == ViewMode.RECORD else ViewMode.CURRENT
    if bookmark.position:
        ordinal, _, _ = bookmark.position
        if page := await core.rows.page_around(conversation, mode, ordinal):
            return LoadedView(mode, page, bookmark.position)
    return await at_end(core, conversation, ViewMode.CURRENT)


async def record_at(
    core: Sideroom, conversation: str, segment: str, position: ScrollPosition
) -> LoadedView:
    """The record, with the same line at the top as at this position in another segment."""
    ordinal, line, cursor = position
    top = await core.rows.page(conversation, segment, ordinal, backward=False, limit=1)
    if not top.rows:
        return await at_end(core, conversation, ViewMode.RECORD)
    view = await at_row(core, conversation, ViewMode.RECORD, top.rows[0].id)
    for row in view.page.rows:
        if row.id == view.cursor:
            return view._replace(position=(row.ordinal, line, cursor), cursor=None)
    return view


def fetcher(
    core: Sideroom, conversation: str, first: Page
) -> Callable[[int | None, bool], Awaitable[Page]]:
    """How a transcript reads more of the range that this page is from."""

    async def fetch(start: int | None, backward: bool) -> Page:
        if first.segment == ViewMode.SUMMARY:
            return first
        return await core.rows.page(conversation, first.segment, start, backward=backward)

    return fetch
