"""What only a room does: take notices and relays, and go On Air."""

from msgspec.structs import replace

from sideroom.core.conversations import deliveries
from sideroom.core.domain import times
from sideroom.core.domain.deliveries import Delivery
from sideroom.core.domain.errors import SideroomError
from sideroom.core.domain.events import AirChanged, RowHeld, StoredRow
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.text import checked_text, checked_title
from sideroom.core.storage.journal import Journal
from sideroom.core.storage.store import Store


def _require_room(journal: Journal, refusal: str) -> None:
    if journal.entry.kind != "room":
        raise SideroomError(refusal)
    journal.entry.require_active()


def deliver(journal: Journal, row: StoredRow) -> bool:
    """Land a row at the head, or hold it until that cannot fork the path. Says if it was held."""
    title = journal.entry.title
    if row.role == "relay":
        refusal = phrase("“{title}” is a chat, and only a room can take relays.", title=title)
    else:
        refusal = phrase("“{title}” is a chat, and only a room can take notices.", title=title)
    _require_room(journal, refusal)
    held = bool(journal.entry.on_air or journal.entry.attempts)
    journal.commit(RowHeld(replace(row, parent_id=None, broadcast=None)) if held else row)
    return held


def notice(store: Store, room: str, text: str, sender: str | None) -> bool:
    sender = checked_title(sender) if sender and sender.strip() else None
    with store.writing(room) as journal:
        row = journal.new_row("system", checked_text(text, phrase("notice")), sender=sender)
        return deliver(journal, row)


def set_on_air(store: Store, room: str, on: bool) -> list[Delivery]:
    with store.writing(room) as journal:
        title = journal.entry.title
        _require_room(
            journal, phrase("“{title}” is a chat, and only a room can go On Air.", title=title)
        )
        if journal.entry.on_air == on:
            return []
        released = [] if on else deliveries.held_in(journal)
        journal.commit(AirChanged(on, times.now()))
    return [each._replace(held=journal.entry.held > 0) for each in released]
