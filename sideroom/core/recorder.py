"""Write before show: a reply's deltas reach the log first, and the listener after."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing

from sideroom.core.providers.types import Event, Reasoning, Text
from sideroom.core.records import Json, Listener, LiveReply
from sideroom.core.storage.store import Store

FRAME_SECONDS = 1 / 30
SYNC_SECONDS = 0.25


def _append(store: Store, conversation: str, events: list[Json], sync: bool) -> None:
    """Deltas skip the index, which catches up at the next read."""
    with store.locked(conversation) as file:
        file.append(events, sync=sync)


class Recorder:
    def __init__(
        self, store: Store, conversation: str, turn: str, reply: LiveReply, listener: Listener
    ) -> None:
        self.reply = reply
        self._store = store
        self._conversation = conversation
        self._key = {"turn": turn, "attempt": reply.id}
        self._listener = listener
        self._text: list[str] = []
        self._reasoning: list[str] = []
        self._synced_at = time.monotonic()
        self._unsynced = False

    async def record(self, stream: AsyncGenerator[Event, None]) -> list[Event]:
        """Log a stream's text a frame at a time, and give back its other events."""
        others: list[Event] = []

        async def receive() -> None:
            async with aclosing(stream):
                async for event in stream:
                    if isinstance(event, Text):
                        self._text.append(event.text)
                    elif isinstance(event, Reasoning):
                        self._reasoning.append(event.text)
                    else:
                        others.append(event)

        receiving = asyncio.create_task(receive())
        try:
            while not receiving.done():
                await asyncio.wait([receiving], timeout=FRAME_SECONDS)
                await self.flush()
        finally:
            receiving.cancel()
            await asyncio.gather(receiving, return_exceptions=True)
        receiving.result()
        return others

    def add_text(self, text: str) -> None:
        self._text.append(text)

    async def add_tool_use(self, use: Json) -> None:
        event = {"event": "tool", **self._key, "use": use}
        await self._store.call(_append, self._conversation, [event], True)
        self.reply = self.reply._replace(tool_uses=[*self.reply.tool_uses, use])
        self._listener.live(self.reply)

    async def flush(self) -> None:
        pieces = {"reasoning": "".join(self._reasoning), "text": "".join(self._text)}
        self._text.clear()
        self._reasoning.clear()
        deltas = [{"event": "delta", **self._key, k: text} for k, text in pieces.items() if text]
        self._unsynced |= bool(deltas)
        sync = self._unsynced and time.monotonic() - self._synced_at >= SYNC_SECONDS
        if deltas or sync:
            await self._store.call(_append, self._conversation, deltas, sync)
        if sync:
            self._synced_at, self._unsynced = time.monotonic(), False
        if deltas:
            self.reply = self.reply._replace(
                content=self.reply.content + pieces["text"],
                reasoning=self.reply.reasoning + pieces["reasoning"],
            )
            self._listener.live(self.reply)
