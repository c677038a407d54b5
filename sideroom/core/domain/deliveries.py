"""Relays and notices, which come into a room from outside it."""

from typing import NamedTuple

from sideroom.core.domain.events import Json
from sideroom.core.domain.rows import Row


class Delivery(NamedTuple):
    """A relay or a notice, with the room that it went to."""

    row: Row
    room: str
    room_title: str
    held: bool  # it is not in the room's record yet

    def to_json(self) -> Json:
        """An imported relay may have no counts."""
        relay = self.row.relay
        size = {"own": relay and relay.own, "borrowed": relay and relay.borrowed}
        return self.row.to_json() | size | {"held": self.held, "room": self.room}
