"""`core.turns`"""

from collections.abc import Sequence
from typing import Literal

from sideroom.core.api.attachments import Attachments
from sideroom.core.api.services import NO_LISTENER, ApiSection
from sideroom.core.conversations import reading, versions
from sideroom.core.domain.events import Attachment
from sideroom.core.domain.progress import Listener
from sideroom.core.domain.rows import Row
from sideroom.core.turns import starts


class Turns(ApiSection):
    """Talking to the model. Cancelling a turn stops the reply, and keeps what came."""

    async def say(
        self,
        conversation: str,
        text: str,
        listener: Listener = NO_LISTENER,
        attachments: Sequence[Attachment] = (),
    ) -> Row:
        """Send a message, and give the reply."""
        return await self._take(conversation, starts.say(text, attachments), listener, attachments)

    async def edit(
        self,
        conversation: str,
        row: str,
        text: str,
        listener: Listener = NO_LISTENER,
        attachments: Sequence[Attachment] = (),
    ) -> Row:
        """Send a new version of the last message, with these attachments, and give the reply."""
        starter = starts.edit(row, text, attachments)
        return await self._take(conversation, starter, listener, attachments)

    async def again(self, conversation: str, listener: Listener = NO_LISTENER) -> Row:
        """Have the last message answered again, or for the first time if its reply never came."""
        return await self._take(conversation, starts.again, listener)

    async def place_for_version(
        self, conversation: str, row: str | None, action: Literal["edit", "again"]
    ) -> tuple[str, Row]:
        """Where a new version of a row can go: here, or in a branch that is made for it.

        Gives that conversation, and the row as it is there. With no row, it is the last one that
        the action applies to.
        """
        return await self._store.call(versions.place_for_version, conversation, row, action)

    async def step_version(self, conversation: str, row: str | None, step: int) -> tuple[str, str]:
        """Pick a neighbouring version, in a branch if need be. Gives that conversation and row."""
        return await self._store.call(versions.step, conversation, row, step)

    async def _take(
        self,
        conversation: str,
        starter: starts.Starter,
        listener: Listener,
        attachments: Sequence[Attachment] = (),
    ) -> Row:
        from sideroom.core.turns.turn import TurnServices, take_turn

        shared = self._services
        await Attachments(shared).check_fit(conversation, attachments)
        services = TurnServices(shared.store, shared.models, shared.compactor, shared.servers)
        reply = await take_turn(services, conversation, starter, listener)
        return await self._store.call(reading.row, conversation, reply)
