"""`core.rows`"""

from collections.abc import AsyncIterator
from datetime import date

from sideroom.core.api.services import ApiSection
from sideroom.core.conversations import reading, watching
from sideroom.core.domain import times
from sideroom.core.domain.conversations import Conversation
from sideroom.core.domain.rows import (
    Days,
    Hit,
    LiveReply,
    Page,
    Row,
    SearchFilter,
    SearchMode,
    Segment,
)

NO_FILTER = SearchFilter()


class Rows(ApiSection):
    """Reading and finding rows. A segment is named by its key, such as "current"."""

    async def get(self, conversation: str, row: str) -> Row:
        """One row, by id."""
        return await self._store.call(reading.row, conversation, row)

    async def page(
        self,
        conversation: str,
        segment: str = "current",
        start: int | None = None,
        *,
        backward: bool = True,
        limit: int = reading.PAGE_ROWS,
    ) -> Page:
        """A segment's rows from the ordinal `start` on; by default its last ones."""
        zone = self._services.zone
        return await self._store.call(
            reading.page, zone, conversation, segment, start, backward=backward, limit=limit
        )

    async def page_around(self, conversation: str, segment: str, middle: str | int) -> Page | None:
        """The rows around one, given by id or ordinal. None if the segment does not hold it."""
        zone = self._services.zone
        return await self._store.call(reading.page_around, zone, conversation, segment, middle)

    async def segments(self, conversation: str, *more: str) -> list[Segment]:
        """The usual segments and any more, each with its size."""
        return await self._store.call(reading.segments, self._services.zone, conversation, *more)

    async def replay(self, conversation: str, at: str | None = None) -> list[Row]:
        """The rows that the model is sent at this row, by default the head."""
        return await self._store.call(reading.replay, conversation, at)

    def day_in(self, conversation: Conversation, text: str) -> date:
        """The day that a typed date means there. It may lack its year, or be like "last week"."""
        from sideroom.core.search import typed_days

        return typed_days.day_in(conversation, text, self._services.zone)

    async def first_turn_from(self, conversation: str, day: str) -> Row | None:
        """The first turn on that day or after it, or else the newest."""
        zone = self._services.zone
        return await self._store.call(reading.first_turn_from, zone, conversation, day)

    async def earlier_message(self, conversation: str, before: Row | None) -> Row | None:
        """The user's last message, or the one before the given row."""
        return await self._store.call(reading.earlier_message, conversation, before)

    def follow(self, conversation: str) -> AsyncIterator[Row | LiveReply]:
        """Each row that any process writes from now on, and in between, the reply so far."""
        return watching.follow(self._store, conversation)

    async def search(
        self,
        text: str,
        conversation: str | None = None,
        limit: int = 50,
        after: Hit | None = None,
        *,
        mode: SearchMode = "exact",
        only: SearchFilter = NO_FILTER,
    ) -> list[Hit]:
        """Rows that contain the text, newest first, or the best by its words, or both in turn.

        `after` is the last hit of the page before.
        """
        from sideroom.core.search import finding

        zone = self._services.zone
        return await finding.rows(self._store, zone, text, conversation, limit, after, mode, only)

    def days_meant(self, text: str) -> list[Days]:
        """What "last week" or "3월부터 5월까지" can mean today, the latest first."""
        from sideroom.core.search import typed_days

        return typed_days.stretches(text, times.today(self._services.zone))
