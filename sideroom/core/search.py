"""Rows that contain a text, newest first."""

from sideroom.core import access, matching
from sideroom.core import conversation_ranges as ranges
from sideroom.core.errors import SideroomError
from sideroom.core.records import Hit
from sideroom.core.storage.store import Store


async def find(
    store: Store, text: str, conversation: str | None, limit: int, after: Hit | None
) -> list[Hit]:
    if not text.strip():
        raise SideroomError("There is nothing to search for.")
    return await store.call(_scan, matching.fold(text), conversation, limit, after)


def _scan(
    store: Store, needle: str, conversation: str | None, limit: int, after: Hit | None
) -> list[Hit]:
    access.refresh(store)
    hits: list[Hit] = []
    for owner, row_id, content in store.index.db.execute(
        "SELECT c.id, r.id, content FROM rows r JOIN conversations c ON c.key = conversation"
        " WHERE ready AND (c.id = ?1 OR ?1 IS NULL AND state != 'discarded' AND NOT r.borrowed)"
        " ORDER BY r.created_at DESC, c.id DESC, r.key DESC",
        [conversation],
    ).fetchall():
        if after:
            after = None if row_id == after.row.id else after
        elif len(hits) < limit and needle in matching.fold(content):
            with access.reading(store, owner) as view:
                hits.append(Hit(owner, view.entry.title, ranges.row(view, row_id)))
    return hits
