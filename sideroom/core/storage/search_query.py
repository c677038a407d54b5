"""Reading the search index.

The newest rows are scanned first, which is enough for a common text. For the rest, the lists of
words give the words that hold each piece of the text, and those give the rows to check.
"""

from collections.abc import Awaitable, Callable, Iterable
from sqlite3 import Connection
from typing import Any, NamedTuple

import orjson

from sideroom.core.matching import fold
from sideroom.core.records import Json
from sideroom.core.storage import search_words
from sideroom.core.storage.search_index import TICK_BITS, confuses_like, tick
from sideroom.core.storage.search_words import Starts, Words

NEWEST_ROWS = 1000
ROWS_FOR_A_TERM = 40  # scanning so many costs about as much as looking one term up
MOST_PIECES = 12
_LOWEST, _HIGHEST = -(1 << 63), (1 << 63) - 1

Fetch = Callable[[str, Json], Awaitable[Iterable[Any]]]


class Scope(NamedTuple):
    """Which rows count. `where` may name `held` (search_rows), `conversations` and `rows`."""

    conversation: int | None  # with None, copies give way to the rows that they copy
    where: str
    values: Json


class Found(NamedTuple):
    """A matching row. These sort from the oldest to the newest, in any build of the index."""

    created_at: str
    conversation: str
    key: int
    id: str


class Statements(NamedTuple):
    floor: str
    scan: str
    look_up: str
    holders: str


def statements(scope: Scope) -> Statements:
    inside = "1" if scope.conversation is None else "held.conversation = :conversation"
    joined = f"""search_rows AS held
        CROSS JOIN conversations ON conversations.key = held.conversation
        CROSS JOIN rows ON rows.key = held.key
        WHERE {inside} AND conversations.ready AND {scope.where} AND held.slot ="""
    check = (
        "SELECT iif(held.slot & 1, contains(rows.content), rows.content LIKE :like ESCAPE '\\')"
        f" FROM {joined}"
    )
    slots = f"search_rows AS held WHERE {inside} AND slot BETWEEN :low AND :high"
    no_original = f"NOT EXISTS (SELECT 1 FROM {joined} wanted.value AND held.borrowed = 0)"
    unrepeated = f"AND held.borrowed = ({no_original})" if scope.conversation is None else ""
    return Statements(
        floor=f"""SELECT (SELECT slot FROM {slots} ORDER BY slot LIMIT 1),
            (SELECT slot FROM {slots} ORDER BY slot DESC LIMIT 1 OFFSET :rows)""",
        scan=f"""SELECT slot FROM {slots.replace("held", "newest")} GROUP BY slot
            HAVING ({check} newest.slot LIMIT 1) ORDER BY slot DESC LIMIT :wanted""",
        look_up=f"""SELECT rowid FROM search_texts
            WHERE search_texts MATCH :terms AND rowid BETWEEN :low AND :high
            AND ({check} search_texts.rowid LIMIT 1) ORDER BY rowid DESC LIMIT :wanted""",
        holders=f"""SELECT held.slot, held.borrowed, rows.created_at, conversations.id, rows.key,
            rows.id FROM json_each(:slots) AS wanted CROSS JOIN {joined} wanted.value {unrepeated}
            ORDER BY conversations.created_at, conversations.id, rows.key""",
    )


class Query:
    """One page of one search."""

    _fetch: Fetch

    def __init__(self, needle: str, scope: Scope, limit: int, after: Found | None) -> None:
        self._needle, self._scope, self._after = needle, scope, after
        self._limit = min(limit, _HIGHEST - 1)
        self._sql = statements(scope)
        self._slots: list[int] = []
        self._gatherers: tuple[Words, ...] = ()
        # Slots are in no order within a tick, so a tick is read whole, and this one again.
        self._first_tick = tick(after.created_at) if after else None
        high = _HIGHEST if after is None else ((tick(after.created_at) + 1) << TICK_BITS) - 1
        escaped = needle.replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_")
        like = None if confuses_like(needle) else f"%{escaped}%"
        self._values: Json = {"conversation": scope.conversation, "like": like, **scope.values}
        self._values |= {"low": _LOWEST, "high": high}

    def prepare(self, db: Connection) -> None:
        db.create_function("contains", 1, lambda content: self._needle in fold(content))
        db.create_function("gather", 1, self._read_list)

    async def run(self, fetch: Fetch) -> list[Found]:
        """`fetch` runs a statement on the prepared connection."""
        self._fetch = fetch
        if not await self._scan(NEWEST_ROWS):
            await self._look_up()
        return await self._holders()

    async def _scan(self, rows: int) -> bool:
        """Check the next rows one by one, and say whether that ends the search."""
        values = self._values
        ((low, rest),) = await self._fetch(self._sql.floor, values | {"rows": rows})
        if await self._take(self._sql.scan, low=low if rest is None else rest + 1):
            return True
        values |= {"low": low, "high": rest}
        return rest is None

    async def _look_up(self) -> None:
        pieces = sorted(search_words.pieces(self._needle), key=lambda each: (-len(each.text), each))
        every = await self._gather(*map(Words, pieces[:MOST_PIECES]))
        useful = [each for each in every if each.is_complete]
        if not all(each.terms for each in useful):
            return
        wide = [each.piece for each in every if not each.is_complete]
        if wide and all(each.piece.is_marks for each in useful):
            (starts,) = await self._gather(Starts(wide[0]))
            # A piece of many words is usually common, and then a longer scan is quicker.
            if await self._scan(len(starts.terms) * ROWS_FOR_A_TERM):
                return
            useful += [starts] if starts.is_complete else []
        if useful:
            await self._take(self._sql.look_up, terms=" AND ".join(e.query() for e in useful))
        else:
            await self._take(self._sql.scan)

    async def _gather(self, *gatherers: Words) -> tuple[Words, ...]:
        self._gatherers = gatherers
        await self._fetch("SELECT count(gather(words)) FROM search_lists", {})
        return gatherers

    def _read_list(self, words: bytes) -> None:
        for each in self._gatherers:
            each.read(words)

    async def _take(self, statement: str, **values: Any) -> bool:
        """Read matching slots, and say whether they fill the page."""
        values = self._values | values
        while wanted := self._wanted():
            more = [slot for (slot,) in await self._fetch(statement, values | {"wanted": wanted})]
            self._slots += more
            if len(more) < wanted:
                break
            values["high"] = more[-1] - 1
        return not self._wanted()

    def _wanted(self) -> int:
        """How many slots to ask for next. The page is full once its last tick has been passed."""
        ticks = [slot >> TICK_BITS for slot in self._slots]
        new = [each for each in ticks if each != self._first_tick]
        if len(new) > self._limit and new[-1] != new[self._limit - 1]:
            return 0
        return max(self._limit + 1 - len(new), len(ticks) - self._limit)

    async def _holders(self) -> list[Found]:
        values = self._values | {"slots": orjson.dumps(self._slots).decode()}
        found, shown = [], set()
        for slot, borrowed, *facts in await self._fetch(self._sql.holders, values):
            if not (borrowed and slot in shown and self._scope.conversation is None):
                shown.add(slot)
                found.append(Found(*facts))
        older = (each for each in found if self._after is None or each < self._after)
        return sorted(older, reverse=True)[: self._limit]
