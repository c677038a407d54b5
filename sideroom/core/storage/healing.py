"""Repairs what a crash or a faulty import left behind. Every repair is an event in the log.

Each pass is given the replies that died. It yields its repairs, and the next one reads the index
after they were applied.
"""

from collections.abc import Iterator

from msgspec import UNSET
from msgspec.structs import replace

from sideroom.core.domain import times
from sideroom.core.domain.errors import SideroomError
from sideroom.core.domain.events import (
    DamageReported,
    Event,
    HeadMoved,
    ReplyAbandoned,
    RowAmended,
    ShellRemoved,
    StoredRow,
)
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.progress import OnWarning
from sideroom.core.storage import queries, replies
from sideroom.core.storage.index.schema import key_range
from sideroom.core.storage.journal import Journal
from sideroom.core.storage.sql import connection


def heal(journal: Journal, live: str | None, warn: OnWarning) -> None:
    """`live` is the attempt whose reply is still being written, which is left alone."""
    for mend in (remove_shells, rebuild_replies, backfill_tool_uses, reattach_loose_rows):
        dead = [attempt_id for attempt_id in journal.entry.attempts if attempt_id != live]
        for repair in mend(journal, dead):
            journal.commit(*repair)
    if live is None:
        deliver_held(journal)
    if damage := journal.entry.damage:
        journal.commit(DamageReported(damage))
        warn(
            SideroomError(
                phrase(
                    "“{title}” had {n:,} damaged line in its log. Everything else is intact, and "
                    "the bytes are kept in {path}.",
                    "“{title}” had {n:,} damaged lines in its log. Everything else is intact, and "
                    "the bytes are kept in {path}.",
                    title=journal.entry.title,
                    n=len(damage),
                    path=journal.path,
                )
            )
        )


def _rebuilt(journal: Journal, attempt_id: str) -> StoredRow:
    asked = connection(journal).execute(
        "SELECT created_at FROM rows WHERE conversation = ? AND id = ?",
        (journal.entry.key, journal.entry.attempts[attempt_id].turn),
    )
    when = times.just_after(next((at for (at,) in asked), journal.entry.updated_at))
    return replace(replies.as_row(journal, attempt_id), interrupted=True, created_at=when)


def remove_shells(journal: Journal, dead: list[str]) -> Iterator[list[Event]]:
    """A reply that takes a shell's place is rebuilt in the same step, so no link ever dangles."""
    entry, db = journal.entry, connection(journal)
    if not entry.shells:
        return
    keys = key_range(entry.key)
    heirs: dict[str, str | None] = dict(
        db.execute("SELECT id, parent_id FROM rows WHERE key BETWEEN ? AND ? AND shell", keys)
    )
    repairs: list[Event] = [ShellRemoved(shell) for shell in heirs]
    rebuilt: dict[str | None, str] = {}
    for attempt_id in dead:
        parent = entry.attempts[attempt_id].parent_id
        has_row = attempt_id not in heirs and queries.has_row(journal, attempt_id)
        if parent in heirs.values() and not has_row:
            row = _rebuilt(journal, attempt_id)
            if not row.is_shell:
                repairs.append(row)
                rebuilt[parent] = attempt_id
    heirs = {shell: rebuilt.get(parent, parent) for shell, parent in heirs.items()}

    def heir(row_id: str | None) -> str | None:
        passed = set()
        while row_id in heirs and row_id not in passed:
            passed.add(row_id)
            row_id = heirs[row_id]
        heirs.update(dict.fromkeys(passed, row_id))
        return row_id

    for row_id, parent, through in db.execute(
        "SELECT id, parent_id, through FROM rows WHERE key BETWEEN ? AND ? AND NOT shell", keys
    ):
        if parent in heirs or through in heirs:
            moved = (heir(link) if link in heirs else UNSET for link in (parent, through))
            repairs.append(RowAmended(row_id, next(moved), next(moved)))
    head = heir(entry.head)
    yield [*repairs, HeadMoved(head if head in rebuilt.values() else _survivor(journal, head))]


def _survivor(journal: Journal, heir: str | None) -> str | None:
    """The heir if there is such a row, or else the last one written."""
    found = (
        connection(journal)
        .execute(
            "SELECT id FROM rows WHERE key BETWEEN ? AND ? AND NOT shell"
            " ORDER BY id IS ? DESC, key DESC LIMIT 1",
            (*key_range(journal.entry.key), heir),
        )
        .fetchone()
    )
    return found[0] if found else None


def rebuild_replies(journal: Journal, dead: list[str]) -> Iterator[list[Event]]:
    for attempt_id in dead:
        if not queries.has_row(journal, attempt_id):
            yield replies.landing(journal, _rebuilt(journal, attempt_id))


def backfill_tool_uses(journal: Journal, dead: list[str]) -> Iterator[list[Event]]:
    """An attempt that outlives its row is one whose row lacks tool uses, or was written twice."""
    for attempt_id in dead:
        uses = replies.so_far(journal, attempt_id).tool_uses
        backfill = [RowAmended(attempt_id, tool_uses=list(uses))] if uses else []
        yield [*backfill, ReplyAbandoned(attempt_id)]


def reattach_loose_rows(journal: Journal, _: list[str]) -> Iterator[list[Event]]:
    entry, db = journal.entry, connection(journal)
    if not entry.tangled:
        return
    parents: dict[str, str] = {}
    order: dict[str, tuple[str, int]] = {}
    for row_id, parent, created_at, key in db.execute(
        "SELECT id, parent_id, created_at, key FROM rows WHERE conversation = ? AND depth IS NULL",
        [entry.key],
    ):
        parents[row_id], order[row_id] = parent, (created_at, key)
    orphans = [row_id for row_id, parent in parents.items() if parent not in parents]
    broken = orphans + [min(cycle, key=order.__getitem__) for cycle in _cycles(parents)]
    for row_id in broken:
        del parents[row_id]
    repairs: list[Event] = []
    for row_id in sorted(broken, key=order.__getitem__):
        earlier = db.execute(
            "SELECT id FROM rows WHERE conversation = ? AND (created_at, key) < (?, ?)"
            " ORDER BY created_at DESC, key DESC",
            (entry.key, *order[row_id]),
        )
        parent = next((each for (each,) in earlier if _top(parents, each) != row_id), None)
        earlier.close()
        if parent:
            parents[row_id] = parent
        repairs.append(RowAmended(row_id, parent_id=parent))
    yield repairs


def _cycles(parents: dict[str, str]) -> Iterator[list[str]]:
    seen: set[str] = set()
    for row_id in parents:
        trail = []
        while row_id in parents and row_id not in seen:
            seen.add(row_id)
            trail.append(row_id)
            row_id = parents[row_id]
        if row_id in trail:
            yield trail[trail.index(row_id) :]


def _top(parents: dict[str, str], row_id: str) -> str:
    """Where a row's ancestors end. Shortens the way for the next walk."""
    trail = []
    while row_id in parents:
        trail.append(row_id)
        row_id = parents[row_id]
    parents.update(dict.fromkeys(trail, row_id))
    return row_id


def deliver_held(journal: Journal) -> None:
    """A row that lands takes the held one of the same id away, so none lands twice."""
    entry = journal.entry
    if not entry.held or entry.on_air:
        return
    rows, parent = [], entry.head
    for row in queries.held_rows(journal):
        rows.append(replace(row, parent_id=parent))
        parent = row.id
    journal.commit_each(*rows)
