"""Ollama's own API, the only one of its APIs that can be told not to cut a prompt."""

import re
from collections.abc import AsyncGenerator

from sideroom.core.domain.events import Effort, Json, Usage
from sideroom.core.models.providers import history, wire
from sideroom.core.models.providers.failures import ServerError
from sideroom.core.models.providers.protocol import PartialCall, Protocol, Reader, least
from sideroom.core.models.providers.types import Limits, Message, Receipt, Request
from sideroom.core.settings import addresses

# Ollama sets memory aside for the whole window, and a trained length can be 256k tokens or more.
WINDOW_MEMORY = 2 * 1024**3
WINDOWS = (4096, 8192, 16384, 32768)
DEFAULT_WINDOW = 8192

_THINK: dict[Effort, str | bool] = {"none": False, "minimal": "low", "xhigh": "high"}


class LineReader(Reader):
    def read(self, frame: Json) -> tuple[str | None, str | None]:
        message = frame.get("message") or {}
        for call in message.get("tool_calls") or ():
            name, arguments = call["function"]["name"], call["function"].get("arguments")
            fragment = wire.encode(wire.storable_object(arguments)).decode()
            self.calls.append(PartialCall(str(call.get("id") or ""), str(name), [fragment]))
        if frame.get("done"):
            self.complete = self.over = True
            self.stop_reason = str(frame.get("done_reason") or "stop")
            prompt, output = wire.count(frame, "prompt_eval_count"), wire.count(frame, "eval_count")
            self.receipt = Receipt(Usage(prompt, 0, output), is_final=True)
        return message.get("thinking"), message.get("content")


class Ollama(Protocol):
    reader = LineReader
    sse = False

    @property
    def chat_url(self) -> str:
        return self._url("/api/chat")

    def body(self, request: Request, limits: Limits) -> Json:
        system = [{"role": "system", "content": request.system}] if request.system.strip() else []
        messages = self.messages(request)
        for at, message in history.tool_images(messages).items():
            messages.insert(at + 1, message)
        options = {"num_ctx": least(request.window, limits.window) or DEFAULT_WINDOW}
        if cap := least(request.max_tokens, limits.max_output):
            options["num_predict"] = cap
        body: Json = {
            "model": self.model.name,
            "messages": [*system, *map(_message, messages)],
            "options": options,
        }
        if request.tools:
            body["tools"] = history.function_tools(request.tools)
        if effort := self.dialect.effort_for(request.effort):
            body["think"] = _THINK.get(effort, effort)
        return body | {"stream": True, "truncate": False, "shift": False}

    async def limits(self) -> Limits:
        shown = await self._show(self.model.name)
        info = wire.dig(shown, "model_info")
        prefix = f"{wire.dig(info, 'general.architecture')}."
        facts = {name.removeprefix(prefix): n for name, n in wire.storable_object(info).items()}
        own = re.search(r"^num_ctx\s+(\d{1,9})\b", str(wire.dig(shown, "parameters")), re.MULTILINE)
        trained = wire.count(facts, "context_length")
        # A cloud model has no layers here. It takes no memory, and ignores `num_ctx`.
        is_remote = wire.dig(shown, "remote_host") or not wire.count(facts, "block_count")
        usual = (is_remote and trained) or (own and int(own[1])) or _affordable_window(facts)
        # A larger window than the trained one would be capped without a word.
        window = least(self.model.context_window or usual, trained)
        return Limits(window, self.model.max_output_tokens)

    async def sees(self) -> bool | None:
        able = wire.dig(await self._show(self.model.name), "capabilities")
        return "vision" in able if isinstance(able, list) else None

    async def model_names(self) -> AsyncGenerator[str, None]:
        tags = await self.server.ask(self._url("/api/tags"), self.headers)
        listed = wire.entries(tags, "models", "name")
        # Those that run on this machine come before those that Ollama passes to its cloud.
        for entry in sorted(listed, key=lambda entry: bool(entry.get("remote_host"))):
            if await self._can_chat(entry["name"]):
                yield entry["name"]

    async def _can_chat(self, name: str) -> bool:
        try:
            able = wire.dig(await self._show(name), "capabilities")
        except ServerError:
            able = None
        return "completion" in able if isinstance(able, list) else "embed" not in name.lower()

    async def _show(self, name: str) -> object:
        return await self.server.ask(self._url("/api/show"), self.headers, {"model": name})

    def _url(self, path: str) -> str:
        return addresses.endpoint(self.model.base_url, path, "/api/chat", "/v1", "/api")


def _affordable_window(facts: Json) -> int:
    heads = wire.count(facts, "attention.head_count")
    width = wire.count(facts, "attention.key_length") or (
        wire.count(facts, "embedding_length") // max(heads, 1)
    )
    kept_heads = wire.count(facts, "attention.head_count_kv") or heads
    token_bytes = (
        wire.count(facts, "block_count") * kept_heads * width * 4
    )  # a key and a value, f16
    if not token_bytes:
        return DEFAULT_WINDOW
    return max((n for n in WINDOWS if n * token_bytes <= WINDOW_MEMORY), default=WINDOWS[0])


def _message(message: Message) -> Json:
    sent: Json = {"role": message.role, "content": message.text}
    if message.images and message.role == "user":
        sent["images"] = [image.base64 for image in message.images]
    if message.answers:
        sent |= {"tool_name": message.answers.name, "tool_call_id": message.answers.id}
    if message.calls:
        sent["tool_calls"] = [
            {"id": call.id, "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.calls
        ]
    return sent
