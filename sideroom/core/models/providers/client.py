"""The one way to a model. The network code loads on first use, or earlier through `warm`."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from sideroom.core.domain.config import ModelConfig
from sideroom.core.domain.errors import ContextOverflowError, SideroomError
from sideroom.core.domain.text import storable
from sideroom.core.models.credentials import Credentials
from sideroom.core.models.providers.dialect import Dialect
from sideroom.core.models.providers.types import (
    Limits,
    OllamaInDisguiseError,
    Receipt,
    Request,
    StreamEvent,
)
from sideroom.core.settings import servers

if TYPE_CHECKING:
    import httpx2

    from sideroom.core.models.providers.protocol import Protocol
    from sideroom.core.models.providers.transport import Connections

MAX_LISTED_MODELS = 5000


class Client:
    """A `key` given to a method is one typed but not yet stored. It replaces the model's own."""

    def __init__(self, keys_path: Path) -> None:
        self.credentials = Credentials(keys_path)
        self._connections: Connections | None = None
        self._loading = Lock()
        self._limits: dict[ModelConfig, Limits] = {}
        self._sees: dict[ModelConfig, bool | None] = {}
        self._dialects: dict[ModelConfig, Dialect] = {}

    def warm(self, model: ModelConfig | None = None) -> None:
        """Do the slow set-up now, in any thread; given a model, only its own, and fetch its key."""
        with suppress(SideroomError):  # the first request reports it
            for url in [model.base_url] if model else ["http://localhost", servers.OPENAI.url]:
                self._open(url)
            if model:
                self.credentials.key_for(model)

    def dialect(self, model: ModelConfig) -> Dialect:
        return self._dialects.get(model) or Dialect(servers.known_quirks(model))

    async def limits(self, model: ModelConfig, *, key: str | None = None) -> Limits:
        """The configured limits, else the server's, else None. It never raises."""
        if model not in self._limits or self._limits[model].may_change:
            try:
                self._limits[model] = await (await self._protocol(model, key)).limits()
            except OllamaInDisguiseError:
                self._dialects[model] = Dialect(servers.OLLAMA_QUIRKS)
                return await self.limits(model, key=key)
            except SideroomError:
                return Limits(model.context_window, model.max_output_tokens)
        return self._limits[model]

    async def sees(self, model: ModelConfig) -> bool | None:
        """Whether it takes images: as configured, else as its server tells. It never raises."""
        if model.vision is not None:
            return model.vision
        may_change = self._sees.get(model) is False and not servers.hosted(model.base_url)
        if model not in self._sees or may_change:
            try:
                self._sees[model] = await (await self._protocol(model, None)).sees()
            except OllamaInDisguiseError:
                self._dialects[model] = Dialect(servers.OLLAMA_QUIRKS)
                self._limits.pop(model, None)
                return await self.sees(model)
            except SideroomError:
                return self._sees.get(model)
        return self._sees[model]

    async def stream(
        self,
        model: ModelConfig,
        request: Request,
        *,
        key: str | None = None,
        on_receipt: Callable[[Receipt], None] = lambda _: None,
    ) -> AsyncGenerator[StreamEvent, None]:
        """The reply, ending in Finish or a ModelError. Closing it early stops the model."""
        limits = self._limits.get(model) or await self.limits(model, key=key)
        protocol = await self._protocol(model, key)
        from sideroom.core.models.providers.streaming import begin

        try:
            self._dialects[model], first, events = await begin(
                protocol, request, limits, on_receipt
            )
        except ContextOverflowError:
            self._limits.pop(model, None)  # the server may have restarted with another window
            raise
        except OllamaInDisguiseError:
            self._dialects[model] = Dialect(servers.OLLAMA_QUIRKS)
            self._limits.pop(model, None)
            events = self.stream(model, request, key=key, on_receipt=on_receipt)
            first = await anext(events)
        async with aclosing(events):
            yield first
            async for event in events:
                yield event

    async def list_models(
        self, model: ModelConfig, *, key: str | None = None, limit: int = MAX_LISTED_MODELS
    ) -> list[str]:
        """The chat models of this model's server, in the server's order."""
        found: list[str] = []
        async with aclosing((await self._protocol(model, key)).model_names()) as names:
            async for name in names:
                found.append(storable(name))
                if len(found) == limit:
                    break
        return found

    async def aclose(self) -> None:
        if self._connections:
            await self._connections.aclose()

    def _open(self, url: str) -> "httpx2.AsyncClient":
        with self._loading:
            from sideroom.core.models.providers import streaming, transport  # noqa: F401

            self._connections = self._connections or transport.Connections()
            return self._connections.open(url)

    async def _protocol(self, model: ModelConfig, key: str | None) -> "Protocol":
        http = self._connections and self._connections.ready(model.base_url)
        http = http or await asyncio.to_thread(self._open, model.base_url)
        from sideroom.core.models.providers.streaming import protocol_for
        from sideroom.core.models.providers.transport import Server

        if self.credentials.is_slow(model):
            key = await asyncio.to_thread(self.credentials.key_for, model, key)
        else:
            key = self.credentials.key_for(model, key)
        return protocol_for(Server(http, model, key), self.dialect(model))
