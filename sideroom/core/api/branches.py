"""`core.branches`"""

from sideroom.core.api.services import NO_LISTENER, ApiSection
from sideroom.core.conversations import branches, deliveries, lifecycle, relays
from sideroom.core.domain.conversations import Relayed
from sideroom.core.domain.deliveries import Delivery
from sideroom.core.domain.progress import Listener


class Branches(ApiSection):
    """Trying something beside a conversation, and bringing text back."""

    async def create(
        self, source: str, at: str | None = None, *, private: bool = False, title: str | None = None
    ) -> str:
        """Make a chat with copies of the replay at this row, by default the head. Gives its id."""
        return await self._store.call(branches.create, source, at, private=private, title=title)

    async def default_room(self, source: str) -> str | None:
        """The room that a relay goes to, unless another is named."""
        return await self._store.call(relays.default_room, source)

    async def relay(
        self, source: str, text: str, room: str | None = None, *, then_discard: bool = False
    ) -> Relayed:
        """Send a text into a room. It goes before any discard, so a crash between loses nothing."""
        sent = await self._store.call(relays.send, source, text, room, then_discard)
        if then_discard:
            await self._store.call(lifecycle.discard, source)
        return sent

    async def relay_row(
        self, source: str, row: str, room: str | None = None, *, then_discard: bool = False
    ) -> Relayed:
        """`relay` for the text of one of the source's rows, unchanged."""
        text = await self._store.call(relays.text_of, source, row)
        return await self.relay(source, text, room, then_discard=then_discard)

    async def relays_sent(self, source: str) -> list[Delivery]:
        """To any room, held or not, the oldest first."""
        return await self._store.call(deliveries.relays_sent, source)

    async def draft_relay(self, source: str, listener: Listener = NO_LISTENER) -> str:
        """Have the model draft a relay for the user to edit. It sends nothing."""
        return await self._services.compactor.draft_relay(source, listener)
