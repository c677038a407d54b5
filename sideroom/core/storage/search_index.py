"""The part of the index that search uses.

Each distinct text has a slot: a number that rises with its time, so that the word index gives
the newest first and can stop early. A borrowed copy shares the slot of the row that it copies.
"""

import os
import zlib
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import filterfalse
from sqlite3 import Connection

import orjson

from sideroom.core.matching import fold
from sideroom.core.storage import search_words
from sideroom.core.storage.schema import POSITION_BITS

_TOKENIZER = "ascii tokenchars '{}'".format(search_words.MARKS.replace("'", "''"))

TABLES = f"""
CREATE TABLE search_rows (
    conversation INT, slot INT, key INT, borrowed INT, PRIMARY KEY (conversation, slot, key)
) WITHOUT ROWID;
CREATE INDEX search_rows_by_slot ON search_rows (slot, borrowed);

CREATE VIRTUAL TABLE search_texts USING fts5 (
    words, content = '', detail = none, columnsize = 0,
    tokenize = "{_TOKENIZER.replace('"', '""')}"
);
-- Merge in small steps, never all at once: a message would have to wait for that.
INSERT INTO search_texts (search_texts, rank) VALUES ('automerge', 8), ('crisismerge', 100);
CREATE VIRTUAL TABLE search_terms USING fts5vocab (search_texts, row);

-- Every word, twice: to tell whether one is new, and in long lists that are quick to scan.
CREATE TABLE search_words (word TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE search_lists (key INTEGER PRIMARY KEY, words BLOB);
CREATE TABLE search_edition AS SELECT x'' AS edition;
"""

# A slot is a tick of time, then a checksum, then a bit that says whether SQL's LIKE is not enough.
TICK_BITS = 25
_TICK = timedelta(microseconds=1 << 14)
_LAST_TICK = (1 << (63 - TICK_BITS)) - 1
_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)
_IN_TICK = (1 << TICK_BITS) - 1

_LIST_BYTES = 1 << 15
_AT_ONCE = 2000
_MOST_REMEMBERED = 400_000

# Words known to be in the index, for as long as it has that edition. It spares an import look-ups.
_remembered: dict[bytes, set[bytes]] = {}


_Text = tuple[str, str, str]
_TEXT_IN = (
    "SELECT created_at, role, content FROM search_rows CROSS JOIN rows USING (key)"
    " WHERE slot = ? LIMIT 1"
)


def confuses_like(text: str) -> bool:
    """SQL's LIKE stops at a NUL, and takes the other three for each other."""
    return "\0" in text or "\ufffd" in text or "\ufffe" in text or "\uffff" in text


def tick(created_at: str) -> int:
    ticks = (datetime.fromisoformat(created_at) - _EPOCH) // _TICK
    return max(-_LAST_TICK, min(ticks, _LAST_TICK))


def add(db: Connection, rows: Sequence[tuple[int, str]]) -> None:
    """Take in new rows, as (key, content), in rising order of key."""
    facts = db.execute(
        "SELECT created_at, role, borrowed FROM rows WHERE key BETWEEN ? AND ?",
        (rows[0][0], rows[-1][0]),
    ).fetchall()
    fresh: dict[int, _Text] = {}
    words: dict[int, bytes] = {}
    holders = []
    (newest,) = db.execute("SELECT max(slot) FROM search_rows").fetchone()

    def text_in(slot: int) -> _Text | None:
        stored = newest is not None and slot <= newest
        return fresh.get(slot) or (db.execute(_TEXT_IN, [slot]).fetchone() if stored else None)

    for (key, content), (created_at, role, borrowed) in zip(rows, facts, strict=True):
        if not content or content.isspace():
            continue
        text, written, folded = (
            (created_at, role, content),
            content.encode(),
            fold(content).encode(),
        )
        unlike = folded != written.lower() or confuses_like(content)
        checksum = zlib.crc32(written, zlib.crc32((created_at + role).encode()))
        slot = tick(created_at) << TICK_BITS | (checksum << 1 | unlike) & _IN_TICK
        while (holder := text_in(slot)) and holder != text:
            slot = slot & ~_IN_TICK | (slot + 2) & _IN_TICK
        if holder is None:
            fresh[slot], words[slot] = text, search_words.spaced(folded)
        holders.append((key >> POSITION_BITS, slot, key, borrowed))
    db.executemany("INSERT INTO search_rows VALUES (?, ?, ?, ?)", holders)
    if words:
        _add_words(db, words)


def _add_words(db: Connection, texts: dict[int, bytes]) -> None:
    (edition,) = db.execute("SELECT edition FROM search_edition").fetchone()
    known = _remembered.pop(edition, set())
    db.executemany("INSERT INTO search_texts (rowid, words) VALUES (?, ?)", sorted(texts.items()))
    added = db.execute(
        "INSERT OR IGNORE INTO search_words SELECT value FROM json_each(?) RETURNING word",
        [_learn(known, texts.values())],
    )
    _list(db, [word for (word,) in added])
    edition = _new_edition(db)
    if len(texts) > 1 and len(known) < _MOST_REMEMBERED:  # one row is talk, not an import
        _remembered[edition] = known


def _learn(known: set[bytes], texts: Iterable[bytes]) -> str:
    """Add the texts' words to those known, and give the new ones as JSON."""
    unknown = []
    for text in texts:
        unknown += (new := [*filterfalse(known.__contains__, text.split())])
        known.update(new)
    return orjson.dumps(sorted(map(bytes.decode, unknown))).decode()


def _new_edition(db: Connection) -> bytes:
    _remembered.clear()
    db.execute("UPDATE search_edition SET edition = ?", [edition := os.urandom(8)])
    return edition


def _list(db: Connection, words: Iterable[str]) -> None:
    if joined := " ".join(words).encode():
        last = db.execute("SELECT key, words FROM search_lists ORDER BY key DESC LIMIT 1")
        key, listed = last.fetchone() or (0, b" ")
        if len(listed) > _LIST_BYTES:
            key, listed = key + 1, b" "
        db.execute("REPLACE INTO search_lists VALUES (?, ?)", (key, listed + joined + b" "))


def remove(db: Connection, low: int, high: int) -> None:
    """Forget the rows with these keys, both ends included, while they are still in `rows`."""
    theirs = "conversation = :conversation AND key BETWEEN :low AND :high"
    names = {"conversation": low >> POSITION_BITS, "low": low, "high": high}
    contents = db.execute("SELECT content FROM rows WHERE key BETWEEN :low AND :high", names)
    if not any(content.strip() for (content,) in contents):
        return  # a shell has no slot, and there may be thousands of them
    contents.close()
    unshared = db.execute(
        f"""SELECT slot, (SELECT content FROM rows WHERE key = mine.key) FROM search_rows AS mine
        WHERE {theirs} AND NOT EXISTS (
            SELECT 1 FROM search_rows WHERE slot = mine.slot AND key NOT BETWEEN :low AND :high
        ) GROUP BY slot""",
        names,
    )
    db.executemany(
        "INSERT INTO search_texts (search_texts, rowid, words) VALUES ('delete', ?, ?)",
        ((slot, search_words.spaced(fold(content).encode())) for slot, content in unshared),
    )
    db.execute(f"DELETE FROM search_rows WHERE {theirs}", names)


def scrub(db: Connection) -> None:
    """Leave no trace of the rows that were removed."""
    db.execute("INSERT INTO search_texts (search_texts) VALUES ('optimize')")
    db.execute("DELETE FROM search_words")
    db.execute("DELETE FROM search_lists")
    db.execute("INSERT INTO search_words SELECT term FROM search_terms WHERE doc > 0")
    words = db.execute("SELECT word FROM search_words")
    while some := words.fetchmany(_AT_ONCE):
        _list(db, (word for (word,) in some))
    _new_edition(db)
