"""One reply, from the request to its last event, in any protocol."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress

from sideroom.core.domain import tokens
from sideroom.core.domain.errors import ModelError, ToolsUnsupportedError
from sideroom.core.domain.events import Json
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.text import MAX_ROW_BYTES, storable
from sideroom.core.models.providers import transport, wire
from sideroom.core.models.providers.anthropic import Anthropic
from sideroom.core.models.providers.chat_completions import ChatCompletions
from sideroom.core.models.providers.dialect import Dialect
from sideroom.core.models.providers.failures import ServerError
from sideroom.core.models.providers.ollama import Ollama
from sideroom.core.models.providers.protocol import Protocol
from sideroom.core.models.providers.responses import Responses
from sideroom.core.models.providers.thinking import Deltas
from sideroom.core.models.providers.transport import Server
from sideroom.core.models.providers.types import (
    Limits,
    OllamaInDisguiseError,
    Receipt,
    Request,
    StreamEvent,
)
from sideroom.core.settings.servers import Quirk

# How long to wait for a finished response to close, so that its connection can be used again.
CLOSING_SECONDS = 0.05
MAX_CHARACTERS = MAX_ROW_BYTES // 4  # in any script, so that the row can be imported again
MAX_OTHER_CHARACTERS = 64 << 20  # in frames that bring no text, such as a tool call's

Events = AsyncGenerator[StreamEvent, None]
OnReceipt = Callable[[Receipt], None]


def protocol_for(server: Server, dialect: Dialect) -> Protocol:
    if Quirk.OLLAMA_API in dialect.quirks:
        return Ollama(server, dialect)
    if server.model.provider == "anthropic":
        return Anthropic(server, dialect)
    if Quirk.RESPONSES_API in dialect.quirks:
        return Responses(server, dialect)
    return ChatCompletions(server, dialect)


async def begin(
    protocol: Protocol, request: Request, limits: Limits, on_receipt: OnReceipt
) -> tuple[Dialect, StreamEvent, Events]:
    """The dialect that the server took, the reply's first event, and the rest.

    Until that event nothing has been shown, so a request can be repeated or adapted, also after
    an error that came inside the stream.
    """

    async def attempt(protocol: Protocol, body: Json) -> tuple[Dialect, StreamEvent, Events]:
        events = _Reply(protocol, body).events(on_receipt)
        return protocol.dialect, await anext(events), events

    body, first_url = protocol.body(request, limits), protocol.chat_url
    refusal = None  # the last one at the first address
    while True:
        try:
            return await transport.with_retries(attempt, protocol, body)
        except (ServerError, ToolsUnsupportedError) as error:
            if protocol.chat_url == first_url:
                refusal = error
            elif refusal and isinstance(error, ServerError) and error.status in (404, 405, 501):
                raise refusal from None  # a gateway passed on advice to use an API that it lacks
            effort = request.effort if isinstance(error, ServerError) else None
            for dialect in protocol.dialect.adaptations(str(error), effort):
                adapted = protocol_for(protocol.server, dialect)
                if (changed := adapted.body(request, limits)) != body:
                    protocol, body = adapted, changed
                    break
            else:
                raise


class _Reply:
    def __init__(self, protocol: Protocol, body: Json) -> None:
        self._protocol = protocol
        self._server = protocol.server
        self._reader = protocol.reader(body)
        self._written: list[str] = []
        self._characters = self._other_characters = 0
        self._was_refused = False

    async def events(self, on_receipt: OnReceipt) -> Events:
        """However it ends, a request that the server did not refuse leaves a receipt."""
        protocol, server, reader = self._protocol, self._server, self._reader
        try:
            response = await server.begin(protocol.chat_url, protocol.headers, reader.body)
        except asyncio.CancelledError:  # some servers send no header until they have a word
            on_receipt(Receipt())
            raise
        try:
            async with (
                aclosing(response),
                aclosing(server.frames(response, protocol.sse)) as frames,
            ):
                try:
                    async for frame in frames:
                        for event in self._events_in(frame):
                            yield event
                        if reader.over:
                            await _drain(frames)
                            break
                except ModelError as error:
                    # A connection that is lost after the ending costs only the token counts.
                    if not (reader.complete and isinstance(error, transport.LostError)):
                        raise
            for delta in self._counted(reader.last_deltas()):
                yield delta
            for last in self._ending():
                yield last
        except OllamaInDisguiseError:
            self._was_refused = True
            raise
        finally:
            if self._written or not self._was_refused:
                on_receipt(self._receipt())

    def _events_in(self, data: str) -> list[StreamEvent]:
        return [*self._deltas(data), *self._reader.take_sources()]

    def _deltas(self, data: str) -> Deltas:
        try:
            deltas = self._counted(self._read(data.strip()))
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            raise ModelError(
                phrase(
                    "{where} sent something that is not part of a reply. Try again, or check the "
                    "model's provider and base_url.",
                    where=self._server.where,
                )
            ) from None
        if not deltas or self._reader.calls:
            self._other_characters += len(data)
        if self._other_characters > MAX_OTHER_CHARACTERS:
            raise ModelError(
                phrase(
                    "The reply was stopped after {limit} MB of tool calls or other data that is "
                    "not text.",
                    limit=MAX_OTHER_CHARACTERS >> 20,
                )
            )
        return deltas

    def _read(self, data: str) -> Deltas:
        if data == "[DONE]":
            self._reader.read_done()
        elif data:
            frame = wire.decode(data)
            # Gemini's errors are arrays.
            if failure := frame if isinstance(frame, list) else self._reader.failure(frame):
                self._was_refused = True
                raise self._server.broke_off(wire.encode(failure).decode())
            return self._reader.deltas(frame)
        return []

    def _counted(self, deltas: Deltas) -> Deltas:
        for delta in deltas:
            self._written.append(delta.text)
            self._characters += len(delta.text)
        if self._characters > MAX_CHARACTERS:
            raise ModelError(
                phrase("The reply was stopped at {limit:,} characters.", limit=MAX_CHARACTERS)
            )
        return deltas

    def _ending(self) -> list[StreamEvent]:
        reader = self._reader
        # A stream with nothing in it is an empty reply, which is never kept.
        if not reader.complete and (self._written or self._other_characters):
            raise ModelError(
                phrase(
                    "{where} ended the reply before it was finished. Try again.",
                    where=self._server.where,
                )
            )
        if reader.reason is None:
            raise self._server.broke_off(reader.stop_reason)
        return list(reader.ending(reader.reason))

    def _receipt(self) -> Receipt:
        reader = self._reader
        arguments = [fragment for call in reader.calls for fragment in call.fragments]
        text = "".join([*self._written, *arguments, reader.refusal])
        streamed = tokens.estimate(storable(text)) if text else 0
        is_final = reader.receipt.is_final and reader.complete
        return reader.receipt._replace(
            streamed=streamed, is_final=is_final, searches=reader.searches
        )


async def _drain(frames: AsyncGenerator[str, None]) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(CLOSING_SECONDS):
            async for _ in frames:
                pass
