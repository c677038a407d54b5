"""The window's search. It outlasts its screen, so that the record can step through its hits."""

from typing import NamedTuple

from sideroom.core.api import Sideroom
from sideroom.core.domain.conversations import Conversation
from sideroom.core.domain.rows import Days, Hit, SearchFilter

PAGE_HITS = 50
MOST_TITLES = 5


class SearchTerms(NamedTuple):
    text: str = ""
    within: str | None = None  # a conversation's id, or None for all of them
    speaker: str | None = None
    days: Days = Days()

    @property
    def is_narrowed(self) -> bool:
        return bool(self.speaker or any(self.days))

    @property
    def filter(self) -> SearchFilter:
        return SearchFilter(self.speaker, *(day.isoformat() if day else None for day in self.days))


class Search:
    """What was last found. A search that is stopped or fails changes nothing here."""

    def __init__(self, core: Sideroom) -> None:
        self._core = core
        self.terms = SearchTerms()
        self.titles: list[Conversation] = []
        self.hits: list[Hit] = []  # the exact ones, and then those by words
        self.has_more = False
        self.opened: Hit | None = None

    @property
    def position(self) -> int | None:
        """The index of the hit that was opened last, if it is still among the hits."""
        places = [(each.conversation, each.row.id) for each in self.hits]
        place = self.opened and (self.opened.conversation, self.opened.row.id)
        return places.index(place) if place in places else None

    async def run(self, terms: SearchTerms) -> None:
        """The same terms are read afresh, as far down as before."""
        is_same = terms == self.terms
        limit = max(len(self.hits), PAGE_HITS) if is_same else PAGE_HITS
        titles, hits = [], []
        if terms.text.strip():
            hits = await self._page(terms, limit, None)
            if not (terms.within or terms.is_narrowed):
                titles = await self._core.conversations.titled(terms.text, MOST_TITLES)
        self.terms, self.titles, self.hits, self.has_more = terms, titles, hits, len(hits) == limit
        self.opened = self.opened if is_same else None

    async def read_more(self) -> None:
        page = await self._page(self.terms, PAGE_HITS, self.hits[-1])
        self.hits, self.has_more = self.hits + page, len(page) == PAGE_HITS

    async def neighbour(self, step: int) -> Hit | None:
        """The hit after or before the opened one. None past either end."""
        if self.position is None:
            return None
        index = self.position + step
        if index == len(self.hits) and self.has_more:
            await self.read_more()
        return self.hits[index] if 0 <= index < len(self.hits) else None

    async def _page(self, terms: SearchTerms, limit: int, after: Hit | None) -> list[Hit]:
        return await self._core.rows.search(
            terms.text, terms.within, limit, after, mode="both", only=terms.filter
        )
