"""What OpenAI's two protocols share: the list of models, the cap, and the way of counting."""

import re
from collections.abc import AsyncGenerator

from sideroom.core.domain.events import Usage
from sideroom.core.models.providers import discovery, wire
from sideroom.core.models.providers.protocol import Protocol, least
from sideroom.core.models.providers.types import Limits, Receipt, Request
from sideroom.core.settings import addresses
from sideroom.core.settings.servers import Quirk

_NOT_FOR_CHAT = r"embed|whisper|tts|dall-e|moderation|transcribe|realtime|image|sora|veo-|rerank"
_CACHED_FIELDS = ("cached_tokens", "prompt_cache_hit_tokens", "cache_read_input_tokens")


class OpenAIStyle(Protocol):
    async def limits(self) -> Limits:
        model = self.model
        told = Limits(model.context_window) if model.context_window else await self._told_limits()
        return told._replace(max_output=model.max_output_tokens or told.max_output)

    async def sees(self) -> bool | None:
        return await discovery.listed_vision(self, self.url("/models"))

    async def model_names(self) -> AsyncGenerator[str, None]:
        prefix = "models/" if Quirk.GOOGLE_MODELS_API in self.quirks else ""
        async for name in discovery.listed_ids(self, self.url("/models"), "after"):
            if not re.search(_NOT_FOR_CHAT, name):
                yield name.removeprefix(prefix)

    def cap(self, request: Request, limits: Limits) -> int | None:
        """None where neither the caller nor the user names one."""
        cap = request.max_tokens or self.model.max_output_tokens
        if cap and Quirk.NO_CAP not in self.quirks:
            return least(cap, limits.max_output, request.reply_room)
        return None

    def url(self, path: str) -> str:
        return addresses.endpoint(self.model.base_url, path, "/chat/completions", "/responses")

    async def _told_limits(self) -> Limits:
        if (service := self.server.service) and service.window:
            return Limits(service.window)
        if Quirk.GOOGLE_MODELS_API in self.quirks:
            return await discovery.google_limits(self)
        return await discovery.listed_limits(self, self.url("/models"))


def receipt(usage: object, prompt_field: str, output_field: str) -> Receipt:
    prompt, output = wire.count(usage, prompt_field), wire.count(usage, output_field)
    details, total = wire.dig(usage, f"{prompt_field}_details"), wire.count(usage, "total_tokens")
    cached = max(wire.count(place, name) for place in (usage, details) for name in _CACHED_FIELDS)
    written = wire.count(details, "cache_write_tokens")
    written = written or wire.count(usage, "cache_creation_input_tokens")
    if cached + written > prompt or total == prompt + cached + written + output:
        prompt += cached + written  # this server counts them apart
    if prompt:
        output = max(output, total - prompt)  # Gemini's thinking shows only in the total
    return Receipt(Usage(prompt, cached, output), written, _cost(usage), is_final=True)


def _cost(usage: object) -> float | None:
    """As OpenRouter tells it. With the user's own key, the model's maker charges apart."""
    parts = [wire.dig(usage, "cost")]
    if wire.dig(usage, "is_byok"):
        parts.append(wire.dig(usage, "cost_details", "upstream_inference_cost"))
    if all(type(part) in (int, float) and 0 <= part < 1e6 for part in parts):
        return float(sum(parts))
    return None
