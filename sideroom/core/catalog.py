"""Finding, listing and describing conversations."""

from collections.abc import Collection
from datetime import date
from sqlite3 import Connection, Row
from unicodedata import normalize

from sideroom.core import access, times, tokens
from sideroom.core import conversation_ranges as ranges
from sideroom.core.errors import NotFoundError, SideroomError
from sideroom.core.records import Conversation, Source, State, Usage
from sideroom.core.storage.journal import View
from sideroom.core.storage.layout import ABOVE_ROOT, Place
from sideroom.core.storage.store import Store
from sideroom.core.text import one_line, storable

ACTIVE: tuple[State, ...] = ("active",)
PUT_AWAY: tuple[State, ...] = ("discarded", "archived")
MATCHES_TO_NAME = 5

_DESCRIBE = """
SELECT this.*, source.title AS source_title,
    (SELECT created_at FROM rows WHERE conversation = source.key AND id = this.source_turn)
        AS left_at,
    (SELECT count(*) FROM relays WHERE relays.source = this.id AND NOT relays.borrowed) AS relayed,
    (SELECT count(*) FROM conversations AS branch
        WHERE (branch.source_id = this.id OR branch.room_id = this.id)
        AND branch.state = 'active' AND branch.kind = 'chat') AS branches
FROM conversations AS this LEFT JOIN conversations AS source ON source.id = this.source_id
"""


def _select(db: Connection, clauses: str, *values: str) -> list[Row]:
    cursor = db.cursor()
    cursor.row_factory = Row
    return cursor.execute(_DESCRIBE + clauses, values).fetchall()


def _conversation(found: Row, head: Place) -> Conversation:
    link = ("source_id", "source_row", "room_id", "source_turn", "source_title", "left_at")
    return Conversation(
        id=found["id"],
        title=found["title"],
        kind=found["kind"],
        state=found["state"],
        private=bool(found["private"]),
        source=Source(*(found[name] for name in link)) if found["source_id"] else None,
        system=found["system"],
        model=found["model"],
        created_at=found["created_at"],
        updated_at=found["updated_at"],
        rows=found["rows"],
        live=head.live,
        own=head.own,
        borrowed=found["borrowed"],
        relays=found["relays"],
        relayed=found["relayed"],
        branches=found["branches"],
        notices=found["notices"],
        held=found["held"],
        on_air=bool(found["on_air"]),
        broadcasts=found["broadcasts"],
        compacted=head.summary is not None,
        tokens=round((head.tokens + tokens.estimate(found["system"])) * found["scale"]),
    )


def described(view: View) -> Conversation:
    (found,) = _select(view.db, "WHERE this.id = ?", view.entry.id)
    return _conversation(found, ranges.place(view))


def describe(store: Store, conversation: str) -> Conversation:
    with access.reading(store, conversation) as view:
        return described(view)


def listing(store: Store, states: Collection[State] = ACTIVE) -> list[Conversation]:
    """The conversations in these states, the most recently written first."""
    access.refresh(store)
    for refusal in list(store.refused.values()):
        store.warn_once(str(refusal))
    with store.index.snapshot() as db:
        heads = ranges.head_places(db)
        found = _select(db, "WHERE this.ready ORDER BY this.updated_at DESC, this.id")
    return [
        _conversation(each, heads.get(each["id"], ABOVE_ROOT))
        for each in found
        if each["state"] in states
    ]


def nested(conversations: list[Conversation]) -> list[tuple[int, Conversation]]:
    """Rooms and then chats, each followed by its branches, with how deep each one is."""
    listed = {each.id for each in conversations}
    below: dict[str | None, list[Conversation]] = {}
    for each in conversations:
        links = (each.source.conversation, each.source.room) if each.source else ()
        parent = next((link for link in links if link in listed and each.is_branch), None)
        below.setdefault(parent, []).append(each)
    tops = sorted(below.pop(None, []), key=lambda each: each.kind != "room")
    pending, tree = [(0, each) for each in reversed(tops)], []
    while pending:
        tree.append(pending.pop())
        depth, each = tree[-1]
        pending += [(depth + 1, branch) for branch in reversed(below.pop(each.id, []))]
    return tree


def _loosely(text: str) -> str:
    return normalize("NFC", " ".join(text.split())).casefold()


def resolve(store: Store, name: str, prefer: Collection[State] = ACTIVE) -> str:
    """The id of the one conversation with this id, title or start of an id."""
    access.refresh(store)
    name = storable(name)
    known = store.index.db.execute("SELECT id, title, state FROM conversations WHERE ready")
    refused = dict(store.refused)
    everything = known.fetchall() + [(each, why.title, "active") for each, why in refused.items()]
    loose = _loosely(name)
    matches = (
        [each for each in everything if each[0] == name]
        or [each for each in everything if loose and each[1] == name]
        or [each for each in everything if loose and _loosely(each[1]) == loose]
        or [each for each in everything if loose and each[0].casefold().startswith(loose)]
    )
    matches = [each for each in matches if each[2] in prefer] or matches
    found = {each: title for each, title, _ in matches}
    shown = one_line(name, 80)
    if not found:
        raise NotFoundError(f"No conversation has the id or title “{shown}”. See `sideroom list`.")
    if len(found) > 1:
        names = ", ".join(f"{each} “{found[each]}”" for each in sorted(found)[:MATCHES_TO_NAME])
        raise SideroomError(
            f"“{shown}” is ambiguous: it matches {len(found)} conversations ({names}). Use an id."
        )
    (conversation,) = found
    if conversation in refused:
        raise refused[conversation]
    return str(conversation)


def usage_on(store: Store, day: date, zone: times.Zone) -> dict[str, Usage]:
    """The tokens used on a day in all conversations, by model."""
    access.refresh(store)
    found = store.index.db.execute(
        "SELECT model, sum(prompt), sum(cached), sum(output) FROM usage"
        " WHERE created_at >= ? AND created_at < ? GROUP BY model",
        times.day_bounds(day, zone),
    )
    return {model: Usage(*counts) for model, *counts in found}
