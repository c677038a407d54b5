"""Lists of relays and notices. Each costs what it gives, whatever the size of the record."""

from itertools import groupby

from msgspec.structs import astuple, replace

from sideroom.core import conversation_ranges as ranges
from sideroom.core.domain.deliveries import Delivery
from sideroom.core.domain.events import Role
from sideroom.core.domain.rows import Row
from sideroom.core.storage import queries
from sideroom.core.storage.store import Store
from sideroom.core.storage.view import View


def held_in(view: View) -> list[Delivery]:
    """In the order in which they will land."""
    found = []
    for stored in queries.held_rows(view):
        row, relay = Row(*astuple(stored)), stored.relay
        if relay and relay.source and not relay.private:
            source = queries.entry_of(view, relay.source)
            row = replace(row, relay_title=source.title if source else None)
        found.append(Delivery(row, view.entry.id, view.entry.title, held=True))
    return found


def _landed_in(view: View, row: Row) -> Delivery:
    return Delivery(row, view.entry.id, view.entry.title, held=False)


def held(store: Store, room: str) -> list[Delivery]:
    with store.reading(room) as view:
        return held_in(view)


def landed(store: Store, room: str, role: Role, before: Row | None, limit: int) -> list[Delivery]:
    with store.reading(room) as view:
        return [_landed_in(view, row) for row in ranges.delivered(view, role, before, limit)]


def relays_received(store: Store, room: str) -> list[Delivery]:
    """One reading gives both, so a relay that lands meanwhile is listed once."""
    with store.reading(room) as view:
        found = [_landed_in(view, row) for row in ranges.delivered(view, "relay")]
        return found[::-1] + [each for each in held_in(view) if each.row.role == "relay"]


def relays_sent(store: Store, source: str) -> list[Delivery]:
    with store.catalog() as catalog:
        places = queries.relays_from(catalog, source)
    found = []
    for room, relays in groupby(places, key=lambda place: place[0]):
        with store.reading(room) as view:
            waiting = {each.row.id: each for each in held_in(view)}
            found += [
                waiting.get(row) or _landed_in(view, ranges.row(view, row)) for _, row in relays
            ]
    return sorted(found, key=lambda each: each.row.created_at)
