"""The one step that writes what any importer yields."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple, cast

import orjson

from sideroom.core import access, events, ids, times
from sideroom.core.importers.detection import read_conversations
from sideroom.core.importers.types import Incoming, Reading
from sideroom.core.records import Imported, ImportReport, Json, Kind, Progress, RowData
from sideroom.core.storage import log
from sideroom.core.storage.store import Store
from sideroom.core.storage.stored_rows import position

ROWS_BETWEEN_REPORTS = 2000


class Earlier(NamedTuple):
    """A conversation that came from the same place."""

    id: str
    rows: int
    digest: str


class Digest:
    """A fingerprint of the rows so far, by which a file with no identity is known again."""

    def __init__(self) -> None:
        self._hash = blake2b(digest_size=16)

    def add(self, row: RowData) -> None:
        self._hash.update(orjson.dumps((row["id"], row["parent_id"], row["role"], row["content"])))

    def __str__(self) -> str:
        return self._hash.hexdigest()


def import_file(
    store: Store, zone: times.Zone, path: Path, title: str | None = None, kind: Kind | None = None
) -> ImportReport:
    title = None if title is None else events.checked_title(title)
    access.refresh(store)
    reading, results = Reading(zone), []

    def reported(rows: Iterable[RowData]) -> Iterator[RowData]:
        for number, row in enumerate(rows):
            if number % ROWS_BETWEEN_REPORTS == 0:
                store.report(Progress(f"Reading {path.name}", *reading.progress()))
            yield row

    for found in read_conversations(path, reading):
        name = title or found.title
        incoming = found._replace(title=name, kind=kind or found.kind, rows=reported(found.rows))
        results.append(_bring_in(store, incoming))
    return ImportReport(results, dict(reading.skipped))


def _bring_in(store: Store, incoming: Incoming) -> Imported:
    rows = iter(incoming.rows)
    first = next(rows)
    rows = chain([first], rows)
    (opening := Digest()).add(first)
    origin = incoming.origin or f"content:{opening}"
    query = "SELECT id, imported, imported_digest FROM conversations WHERE origin = ?"
    earlier = store.guarded(lambda: store.index.db.execute(query, [origin]).fetchall())
    candidates = sorted((Earlier(*each) for each in earlier), key=lambda each: -each.rows)
    known = candidates[0].id if candidates else None
    with ExitStack() as cleanup:
        if candidates and not incoming.origin:
            rows, known = _recognise(store, rows, candidates, cleanup)
        incoming = incoming._replace(origin=origin, rows=rows)
        return _update(store, known, incoming) if known else _create(store, incoming)


def _recognise(
    store: Store, rows: Iterable[RowData], candidates: list[Earlier], cleanup: ExitStack
) -> tuple[Iterator[RowData], str | None]:
    """The longest earlier import that these rows start with, and the rows to read again."""
    spool = cleanup.enter_context(TemporaryFile(dir=store.home.data))  # noqa: SIM115
    digest, known = Digest(), None
    for number, row in enumerate(rows, 1):
        spool.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
        digest.add(row)
        for each in candidates:
            if each.rows == number and each.digest == str(digest):
                known = each.id
    spool.seek(0)
    return map(orjson.loads, spool), known


def _events(
    conversation: str, incoming: Incoming, is_new: Callable[[str], bool] = lambda _: True
) -> Iterator[Json]:
    ours, digest = ids.translator(conversation), Digest()
    last: tuple[Any, Any] = (None, None)  # most rows follow the one before: no need to hash twice
    for row in incoming.rows:
        digest.add(row)
        event = {"event": "row", **cast(Json, row)}
        if (parent := row["parent_id"]) is not None:
            event["parent_id"] = last[1] if parent == last[0] else ours(parent)
        if (through := row.get("through")) is not None:
            event["through"] = ours(through)
        event["id"] = ours(row["id"])
        last = row["id"], event["id"]
        if is_new(event["id"]):
            yield event
    yield events.head(last[1] if incoming.head is None else ours(incoming.head))
    yield {"event": "imported", "origin": incoming.origin, "digest": str(digest)}


def _indexed_rows(store: Store, conversation: str) -> int:
    def index_and_heal() -> int:
        with access.writing(store, conversation, has_lease=True) as journal:
            return journal.entry.rows

    return store.guarded(index_and_heal)


def _create(store: Store, incoming: Incoming) -> Imported:
    conversation = ids.conversation_id()
    whole = chain([events.created(incoming.kind, incoming.title)], _events(conversation, incoming))
    with store.importing(conversation):
        store.publish(conversation, map(log.encode, whole))
        return Imported(conversation, "new", _indexed_rows(store, conversation))


def _update(store: Store, conversation: str, incoming: Incoming) -> Imported:
    """A longer copy of the log takes its place, so the new rows arrive together or not at all."""
    with store.lease(conversation), TemporaryFile(dir=store.home.data) as added:
        with access.writing(store, conversation, has_lease=True) as journal:
            entry = journal.entry
            removed = _removed_rows(journal.log) if entry.rows < entry.written else set()

            def is_new(row_id: str) -> bool:
                return row_id not in removed and position(journal.db, entry.key, row_id) is None

            lines = 0
            for event in _events(conversation, incoming, is_new):
                lines += event["event"] == "row"
                added.write(log.encode(event))
            if not lines:
                return Imported(conversation, "unchanged", 0)
            if entry.written > entry.imported:
                return Imported(conversation, "continued", 0)
            added.seek(0)
            with journal.log.path.open("rb") as before:
                store.publish(conversation, chain(before, added))
        return Imported(conversation, "updated", _indexed_rows(store, conversation) - entry.rows)


def _removed_rows(file: log.Log) -> set[str]:
    """The shells that healing took out, which the file still has."""
    lines = (line for batch in file.batches(0) for line in batch if b'"remove"' in line)
    found = (event.get("events", [event]) for event in map(log.decode, lines) if event)
    return {event["id"] for group in found for event in group if event["event"] == "remove"}
