"""Anthropic's Messages API."""

from collections.abc import AsyncGenerator, Collection, Mapping, Sequence
from urllib.parse import quote

from sideroom.core.domain.events import Effort, Json, Usage
from sideroom.core.models.providers import discovery, history, wire
from sideroom.core.models.providers.failures import ServerError
from sideroom.core.models.providers.protocol import (
    MAX_SEARCHES,
    PartialCall,
    Protocol,
    Reader,
    least,
)
from sideroom.core.models.providers.types import (
    PAUSED,
    Limits,
    Message,
    OllamaInDisguiseError,
    Receipt,
    Request,
)
from sideroom.core.settings import addresses

# A request must name a cap. This one is used when the caller, the user and the server name none.
DEFAULT_MAX_TOKENS = 8192

_PROMPT_PARTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_CACHE_MARK = {"cache_control": {"type": "ephemeral"}}
# The later versions filter results by running code, which not every model can.
_WEB_SEARCH = {"type": "web_search_20250305", "name": "web_search", "max_uses": MAX_SEARCHES}


class _Blocks:
    """Puts a response's blocks together again, as a request must send them back."""

    def __init__(self) -> None:
        self._blocks: dict[int, Json] = {}

    def start(self, index: int, block: Json) -> None:
        self._blocks[index] = {name: value for name, value in block.items() if value is not None}

    def add(self, index: int, delta: Json) -> None:
        block = self._blocks.get(index, {})
        if citation := delta.get("citation"):
            block.setdefault("citations", []).append(citation)
        for name in delta.keys() & {"text", "thinking", "signature", "partial_json"}:
            block[name] = block.get(name, "") + delta[name]

    def whole(self) -> list[Json]:
        for block in self._blocks.values():
            if given := block.pop("partial_json", ""):
                block["input"] = wire.storable_object(given)
        return [block for block in self._blocks.values() if block.get("text", "x").strip()]


class EventReader(Reader):
    def __init__(self, body: Json) -> None:
        super().__init__(body)
        self._open: dict[int, PartialCall] = {}
        self._counts: dict[str, int] = {}
        self._thinking: list[Json] = []
        self._thought: list[str] = []
        self._blocks = _Blocks() if _WEB_SEARCH in body.get("tools", ()) else None
        self._found: list[Json] = []  # the results of its searches
        self._has_text = False
        self._gap = ""  # before the next text

    def read(self, frame: Json) -> tuple[str | None, str | None]:
        match frame.get("type"):
            case "content_block_delta":
                return self._delta(frame.get("index", 0), frame["delta"])
            case "content_block_start":
                return self._start(frame.get("index", 0), frame["content_block"])
            case "content_block_stop" if self._thought:
                self._thinking[-1]["thinking"] = "".join(self._thought)
                self._thought = []
            case "message_start":
                self._count(wire.dig(frame, "message", "usage"), is_final=False)
            case "message_delta":
                self._count(frame.get("usage"), is_final=True)
                told = wire.dig(frame, "delta", "stop_reason") or self.stop_reason
                is_full = told == "model_context_window_exceeded"  # by the reply, not the prompt
                self.stop_reason = "length" if is_full else str(told)
            case "message_stop":
                self.complete = self.over = True
                self.content = self._blocks.whole() if self._blocks else []
                for page in () if self.has_cited or self.stop_reason != "end_turn" else self._found:
                    self.cite(page)
                signed = [b for b in self._thinking if b.get("signature") or b.get("data")]
                if signed and self.calls:
                    self.calls[0].extra["thinking"] = signed
        return None, None

    def _start(self, index: int, block: Json) -> tuple[str | None, str | None]:
        if self._blocks:
            self._blocks.start(index, block)
        if block["type"] == "web_search_tool_result":
            self.searches += isinstance(block.get("content"), list)  # one that failed is free
            self._found += wire.entries(block, "content", "url")
            self._gap = "\n\n" * self._has_text
        elif block["type"] == "tool_use":
            self._open[index] = PartialCall(str(block.get("id") or ""), str(block["name"]))
            self.calls.append(self._open[index])
            if whole := block.get("input"):
                self._open[index].fragments.append(wire.encode(whole).decode())
        elif block["type"] in ("thinking", "redacted_thinking"):
            self._thinking.append(block)
            self._thought = [block.get("thinking", "")] if block["type"] == "thinking" else []
        return block.get("thinking"), self._text(block.get("text"))

    def _delta(self, index: int, delta: Json) -> tuple[str | None, str | None]:
        if self._blocks:
            self._blocks.add(index, delta)
        match delta.get("type"):
            case "citations_delta":
                self.cite(delta["citation"])
            case "thinking_delta" if self._thinking:
                self._thought.append(delta["thinking"])
            case "signature_delta" if self._thinking:
                block = self._thinking[-1]
                block["signature"] = (block.get("signature") or "") + delta["signature"]
            case "input_json_delta" if index in self._open:
                self._open[index].fragments.append(str(delta["partial_json"]))
        return delta.get("thinking"), self._text(delta.get("text"))

    def _text(self, text: str | None) -> str | None:
        """What follows a search is a new paragraph."""
        if text:
            text, self._gap, self._has_text = self._gap + text, "", True
        return text

    def _count(self, usage: object, *, is_final: bool) -> None:
        for name in (*_PROMPT_PARTS, "output_tokens"):  # each is a total so far, or null
            self._counts[name] = wire.count(usage, name) or self._counts.get(name, 0)
        self.searches = wire.count(usage, "server_tool_use", "web_search_requests") or self.searches
        parts = [self._counts[name] for name in _PROMPT_PARTS]
        total = Usage(sum(parts), parts[1], self._counts["output_tokens"])
        self.receipt = Receipt(total, parts[2], is_final=is_final)


class Anthropic(Protocol):
    reader = EventReader

    @property
    def headers(self) -> dict[str, str]:
        key = {"x-api-key": self.server.key} if self.server.key else {}
        return {"anthropic-version": "2023-06-01"} | key

    @property
    def chat_url(self) -> str:
        return self._url("/v1/messages")

    def body(self, request: Request, limits: Limits) -> Json:
        messages = history.alternating(self.messages(request), context_apart=True)
        marks = self.marks_cache(request)
        cap = least(request.max_tokens, limits.max_output) or DEFAULT_MAX_TOKENS
        body: Json = {
            "model": self.model.name,
            "max_tokens": least(cap, request.reply_room),
            "messages": _turns(
                messages, history.cache_ends(messages) if marks else (), request.web_content
            ),
            "stream": True,
        }
        if request.system.strip():  # marked by itself, since it outlives a compaction
            body["system"] = [
                {"type": "text", "text": request.system, **(_CACHE_MARK if marks else {})}
            ]
        if request.tools:
            body["tools"] = [
                {"name": name, "description": description, "input_schema": parameters}
                for name, description, parameters in request.tools
            ]
        if request.web:
            body.setdefault("tools", []).append(_WEB_SEARCH)
        return body | _effort_fields(self.dialect.effort_for(request.effort))

    async def limits(self) -> Limits:
        if not self.server.service and await self._is_ollama():
            raise OllamaInDisguiseError
        window, output = self.model.context_window, self.model.max_output_tokens
        limits = Limits(window, output)
        if not (window and output):
            url = self._url(f"/v1/models/{quote(self.model.name, safe='')}")
            told = await self.server.ask_if_known(url, self.headers)
            window = window or wire.count(told, "max_input_tokens")
            limits = Limits(window) if window else await discovery.loaded_limits(self)
            limits = limits._replace(max_output=least(output, wire.count(told, "max_tokens")))
        return limits

    async def sees(self) -> bool | None:
        return await discovery.loaded_vision(self)

    async def _is_ollama(self) -> bool:
        """Its replies do not give it away, as they do in OpenAI's style."""
        try:
            told = await self.server.ask(self._url("/api/version"), self.headers)
        except ServerError as error:
            if error.status:
                return False
            raise  # unreachable for now, so it will be asked again
        return isinstance(told, dict) and told.keys() == {"version"}

    def model_names(self) -> AsyncGenerator[str, None]:
        return discovery.listed_ids(self, self._url("/v1/models"), "after_id")

    def _url(self, path: str) -> str:
        return addresses.endpoint(self.model.base_url, path, "/messages", "/v1")


def _effort_fields(effort: Effort | None) -> Json:
    if effort is None:
        return {}
    if effort == "none":
        return {"thinking": {"type": "disabled"}}
    return {
        "thinking": {"type": "adaptive", "display": "summarized"},
        "output_config": {"effort": "low" if effort == "minimal" else effort},
    }


def _turns(
    messages: Sequence[Message], marked: Collection[int], web_content: Mapping[str, Sequence[Json]]
) -> list[Json]:
    turns: list[Json] = []
    start = history.turn_start(messages)
    for at, message in enumerate(messages):
        role = "assistant" if message.role == "assistant" else "user"
        if not turns or turns[-1]["role"] != role:
            turns.append({"role": role, "content": []})
        as_it_came = at >= start and message.calls and web_content.get(message.calls[0].id)
        turns[-1]["content"] += as_it_came or _blocks(message, at >= start)
        if at in marked:
            turns[-1]["content"][-1] |= _CACHE_MARK
    if paused := web_content.get(PAUSED):
        turns.append({"role": "assistant", "content": paused})
    return turns


def _blocks(message: Message, in_progress: bool) -> list[Json]:
    blocks: list[Json] = [
        {"type": "image", "source": {"type": "base64", "media_type": kind, "data": data}}
        for _, _, kind, data in message.images
    ]
    if message.answers:
        content = [*blocks, {"type": "text", "text": message.text}] if blocks else message.text
        return [{"type": "tool_result", "tool_use_id": message.answers.id, "content": content}]
    # A thinking block is bound to its model and to all that came before it, so an older one is
    # refused after a compaction or in a branch. Only the reply in progress needs its own.
    if in_progress and message.calls:
        blocks += wire.entries(message.calls[0].extra, "thinking", "type")
    if message.text:
        blocks.append({"type": "text", "text": message.text})
    return blocks + [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
        for call in message.calls
    ]
