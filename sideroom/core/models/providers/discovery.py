"""Asking a server of OpenAI's or Anthropic's style which models it has, and their limits."""

from collections.abc import AsyncGenerator
from urllib.parse import quote

from sideroom.core.domain.events import Json
from sideroom.core.models.providers import wire
from sideroom.core.models.providers.protocol import Protocol, least
from sideroom.core.models.providers.types import Limits, OllamaInDisguiseError
from sideroom.core.settings import addresses

_WINDOW_FIELDS = ("max_model_len", "context_length", "context_window", "max_context_length")


async def listed_ids(protocol: Protocol, url: str, cursor: str) -> AsyncGenerator[str, None]:
    """Every page of a list of models, where `cursor` names the parameter that asks for the next."""
    seen: set[str] = set()
    page_url = url
    while True:
        page = await protocol.server.ask(page_url, protocol.headers)
        names = [entry["id"] for entry in wire.entries(page, "data", "id")]
        fresh = [name for name in dict.fromkeys(names) if name not in seen]
        seen.update(fresh)
        for name in fresh:
            yield name
        if not fresh or not page.get("has_more"):
            return
        page_url = f"{url}{'&' if '?' in url else '?'}{cursor}={quote(names[-1], errors='replace')}"


async def listed_limits(protocol: Protocol, url: str) -> Limits:
    listing = await protocol.server.ask_if_known(url, protocol.headers)
    entry = _entry(wire.entries(listing, "data", "id"), protocol.model.name)
    if entry.get("owned_by") == "library":
        raise OllamaInDisguiseError
    stated = [wire.count(entry, name) for name in _WINDOW_FIELDS]
    window = least(wire.count(entry, "meta", "n_ctx"), *stated)
    limits = Limits(window) if window else await loaded_limits(protocol)
    output = wire.count(entry, "top_provider", "max_completion_tokens")
    return limits._replace(max_output=output or None)


async def google_limits(protocol: Protocol) -> Limits:
    server = protocol.server
    path = f"/v1beta/models/{quote(server.model.name.removeprefix('models/'), safe='')}"
    told = await server.ask_if_known(server.where + path, {"x-goog-api-key": server.key or ""})
    window, output = (wire.count(told, f"{way}TokenLimit") for way in ("input", "output"))
    return Limits(window or None, output or None)


async def loaded_limits(protocol: Protocol) -> Limits:
    """The window that llama.cpp or LM Studio has loaded the model with, by their own APIs."""
    if protocol.server.service:
        return Limits()
    if window := wire.count(
        await _ask_own(protocol, "/props"), "default_generation_settings", "n_ctx"
    ):
        return Limits(window)
    if models := wire.entries(await _ask_own(protocol, "/api/v1/models"), "models", "key"):
        return Limits(_lm_studio_window(models, protocol.model.name), may_change=True)
    return Limits()


async def listed_vision(protocol: Protocol, url: str) -> bool | None:
    """As OpenRouter lists it, or else as a local server tells it."""
    listing = await protocol.server.ask_if_known(url, protocol.headers)
    entry = _entry(wire.entries(listing, "data", "id"), protocol.model.name)
    if entry.get("owned_by") == "library":
        raise OllamaInDisguiseError
    takes = wire.dig(entry, "architecture", "input_modalities")
    return "image" in takes if isinstance(takes, list) else await loaded_vision(protocol)


async def loaded_vision(protocol: Protocol) -> bool | None:
    """As llama.cpp or LM Studio tells it."""
    if protocol.server.service:
        return None
    told = wire.dig(await _ask_own(protocol, "/props"), "modalities", "vision")
    if told is None:
        models = wire.entries(await _ask_own(protocol, "/api/v1/models"), "models", "key")
        same = (each for each in models if each["key"] == protocol.model.name.partition("@")[0])
        told = wire.dig(next(same, None), "capabilities", "vision")
    return told if isinstance(told, bool) else None


async def _ask_own(protocol: Protocol, path: str) -> object:
    """Ask the server's own API, which lies beside the one that it imitates."""
    endings = ("/chat/completions", "/responses", "/messages", "/v1")
    url = addresses.endpoint(protocol.model.base_url, path, *endings)
    return await protocol.server.ask_if_known(url, protocol.headers)


def _lm_studio_window(models: list[Json], name: str) -> int | None:
    """None for a model that is not loaded: it may get far less than its `max_context_length`."""
    loaded = [
        (model["key"], instance["id"], wire.count(instance, "config", "context_length"))
        for model in models
        for instance in wire.entries(model, "loaded_instances", "id")
        if model.get("type") != "embedding"
    ]
    named = [window for _, instance, window in loaded if instance == name]
    key = name.partition("@")[0]  # which may be followed by a variant
    if any(model["key"] == key for model in models):
        loaded = [each for each in loaded if each[0] == key]
    return least(*named or [window for *_, window in loaded])  # any other name gets a loaded model


def _entry(entries: list[Json], name: str) -> Json:
    listed = {entry["id"]: entry for entry in entries}
    if len(listed) == 1:  # llama.cpp answers to any name
        return entries[0]
    # OpenRouter lists few of its ":variant" names.
    return listed.get(name) or listed.get(name.partition(":")[0]) or {}
