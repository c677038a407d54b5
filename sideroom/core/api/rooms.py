"""`core.rooms`"""

from sideroom.core.api.services import ApiSection
from sideroom.core.conversations import deliveries, rooms
from sideroom.core.domain.deliveries import Delivery
from sideroom.core.domain.events import Role
from sideroom.core.domain.rows import Row


class Rooms(ApiSection):
    """What only a room does."""

    async def notice(self, room: str, text: str, sender: str | None = None) -> bool:
        """Leave a line for the model. Says whether it is held until a reply or a broadcast ends."""
        return await self._store.call(rooms.notice, room, text, sender)

    async def set_on_air(self, room: str, on: bool) -> list[Delivery]:
        """Start or end a broadcast. Gives what its end let go, which a reply may still hold."""
        return await self._store.call(rooms.set_on_air, room, on)

    async def held(self, room: str) -> list[Delivery]:
        """The notices and relays that wait, in the order in which they will land."""
        return await self._store.call(deliveries.held, room)

    async def landed(
        self, room: str, role: Role, before: Row | None = None, limit: int = -1
    ) -> list[Delivery]:
        """Its relays or its notices, the newest first. To go on, give the last one as `before`."""
        return await self._store.call(deliveries.landed, room, role, before, limit)

    async def relays_received(self, room: str) -> list[Delivery]:
        """All of them, the oldest first, and then those that are held."""
        return await self._store.call(deliveries.relays_received, room)
