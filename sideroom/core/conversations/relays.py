"""The only way that text goes from one conversation into a room."""

from sideroom.core import conversation_ranges as ranges
from sideroom.core.conversations import rooms
from sideroom.core.domain.conversations import Relayed
from sideroom.core.domain.errors import NotFoundError, SideroomError
from sideroom.core.domain.events import Relay
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.text import checked_text
from sideroom.core.storage import queries
from sideroom.core.storage.store import Store
from sideroom.core.storage.view import View


def _linked_room(view: View) -> str | None:
    """The room at the root, or else a source that has been made a room since."""
    for link in filter(None, (view.entry.room_id, view.entry.source_id)):
        found = queries.entry_of(view, link)
        if found and found.kind == "room":
            return link
    return None


def default_room(store: Store, source: str) -> str | None:
    with store.reading(source) as view:
        return _linked_room(view)


def text_of(store: Store, source: str, row_id: str) -> str:
    with store.reading(source) as view:
        text = ranges.row(view, row_id).content
    if not text.strip():
        raise SideroomError(phrase("That message has no text to relay."))
    return text


def send(store: Store, source: str, text: str, room: str | None, then_discard: bool) -> Relayed:
    text = checked_text(text, phrase("relay"))
    with store.reading(source) as view:
        origin, own = view.entry, ranges.place(view).own
        room = room or _linked_room(view)
    if room is None:
        why = phrase("its room is gone") if origin.room_id else phrase("it has no link to a room")
        raise NotFoundError(
            phrase(
                "Name the room for a relay from “{title}” (--to): {why}.",
                title=origin.title,
                why=why,
            )
        )
    if then_discard and origin.kind == "room":
        raise SideroomError(
            phrase("“{title}” is a room, and a room cannot be discarded.", title=origin.title)
        )
    if room == source:
        raise SideroomError(phrase("“{title}” cannot relay to itself.", title=origin.title))
    relay = Relay(own, origin.borrowed, source, origin.private)
    with store.writing(room) as journal:
        held = rooms.deliver(journal, journal.new_row("relay", text, relay=relay))
        return Relayed(room, journal.entry.title, own, origin.borrowed, held)
