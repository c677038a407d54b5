"""`core.pins`"""

from sideroom.core.api.services import ApiSection
from sideroom.core.domain.conversations import Pin
from sideroom.core.memory import pins


class Pins(ApiSection):
    """Texts that the model is sent in every turn."""

    async def pinned(self, conversation: str) -> list[Pin]:
        """The conversation's pins, the oldest first."""
        return await self._store.call(pins.listing, conversation)

    async def pin(self, conversation: str, text: str) -> Pin:
        """Add a pin, or give the one that has this text already."""
        return await self._store.call(pins.add, conversation, text)

    async def unpin(self, conversation: str, pin: Pin | int) -> Pin:
        """Remove a pin, as `pinned` gave it or by its number. The later ones move up."""
        return await self._store.call(pins.remove, conversation, pin)
