"""Chat completions, as Gemini, OpenRouter, llama.cpp and many others speak them."""

from sideroom.core.domain.events import Json
from sideroom.core.models.providers import history, openai, wire
from sideroom.core.models.providers.protocol import OPENROUTER_SEARCH, PartialCall, Reader
from sideroom.core.models.providers.types import (
    Limits,
    Message,
    OllamaInDisguiseError,
    Request,
    ToolCall,
)
from sideroom.core.settings.servers import Quirk

# What Google documents for a call that one of its models did not make.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_NO_REASONING = " "  # where the field is required: some servers take an empty one for missing


class ChunkReader(Reader):
    def __init__(self, body: Json) -> None:
        super().__init__(body)
        self._is_first = True
        self._open: dict[object, PartialCall] = {}
        self._sealed_reasoning: list[Json] = []
        self._reasoning_content: list[str] = []

    def failure(self, frame: Json) -> object:
        choices = frame.get("choices")
        return super().failure(frame) or (choices and choices[0].get("error"))

    def read_done(self) -> None:
        self.complete = self.over = True
        self._attach_reasoning()

    def read(self, frame: Json) -> tuple[str | None, str | None]:
        if self._is_first and frame.get("system_fingerprint") == "fp_ollama":
            raise OllamaInDisguiseError
        self._is_first = False
        if usage := frame.get("usage"):
            self.receipt = openai.receipt(usage, "prompt_tokens", "completion_tokens")
        if not (choices := frame.get("choices")):
            return None, None
        found = self._delta(choices[0].get("delta") or {})
        # A closing chunk with "stop" does not undo an earlier bad ending.
        if (reason := choices[0].get("finish_reason")) and self.reason == "stop":
            self.stop_reason = str(reason)
        if reason:
            self.complete = True
            self._attach_reasoning()
        return found

    def _delta(self, delta: Json) -> tuple[str | None, str | None]:
        for detail in delta.get("reasoning_details") or ():
            if detail.get("type") == "reasoning.encrypted":
                self._sealed_reasoning.append(detail)
        for annotation in delta.get("annotations") or ():
            self.cite(wire.dig(annotation, "url_citation"))
        for piece in delta.get("tool_calls") or ():
            self._add_to_call(piece)
        self.refusal += delta.get("refusal") or ""
        if reasoning := delta.get("reasoning_content"):
            self._reasoning_content.append(reasoning)
        content = delta.get("content")
        if isinstance(content, list):  # Mistral's chunks
            thoughts = (_chunks_text(chunk.get("thinking") or "") for chunk in content)
            return "".join(thoughts), _chunks_text(content)
        return reasoning or delta.get("reasoning"), content

    def _attach_reasoning(self) -> None:
        kept = {
            "reasoning_details": self._sealed_reasoning,
            "reasoning_content": "".join(self._reasoning_content),
        }
        for call in self.calls[:1]:
            call.extra |= {name: value for name, value in kept.items() if value}

    def _add_to_call(self, piece: Json) -> None:
        function = piece.get("function") or {}
        index, given, name = piece.get("index"), piece.get("id") or "", function.get("name") or ""
        call = self._open.get(index)
        if call is None or (name and call.name and _is_another(call, given)):
            call = self._open[index] = PartialCall()
            self.calls.append(call)
        call.id, call.name = call.id or str(given), call.name or str(name)
        arguments = function.get("arguments") or ""
        call.fragments.append(
            arguments if isinstance(arguments, str) else wire.encode(arguments).decode()
        )
        if extra := piece.get("extra_content"):
            call.extra["extra_content"] = extra


class ChatCompletions(openai.OpenAIStyle):
    reader = ChunkReader

    @property
    def chat_url(self) -> str:
        return self.url("/chat/completions")

    def body(self, request: Request, limits: Limits) -> Json:
        quirks = self.quirks
        body: Json = {"model": self.model.name, "messages": self._sent(request), "stream": True}
        if Quirk.NO_USAGE_OPTION not in quirks:
            body["stream_options"] = {"include_usage": True}
        if cap := self.cap(request, limits):
            body[
                "max_completion_tokens" if Quirk.MAX_COMPLETION_TOKENS in quirks else "max_tokens"
            ] = cap
        search = [OPENROUTER_SEARCH] * (request.web and Quirk.OPENROUTER_SEARCH in quirks)
        if tools := history.function_tools(request.tools) + search:
            body["tools"] = tools
        if effort := self.dialect.effort_for(request.effort):
            nested = Quirk.NESTED_EFFORT in quirks
            body |= {"reasoning": {"effort": effort}} if nested else {"reasoning_effort": effort}
        return body

    def _sent(self, request: Request) -> list[Json]:
        messages = self.messages(request)
        start = history.turn_start(messages)
        sent = [self._message(each, at >= start) for at, each in enumerate(messages)]
        system = [{"role": "system", "content": request.system}] if request.system.strip() else []
        if Quirk.REASONING_SENT_BACK in self.quirks and request.tools:
            for each in sent:
                if each["role"] == "assistant":
                    each.setdefault("reasoning_content", _NO_REASONING)
        if Quirk.CACHE_MARKS in self.quirks and self.marks_cache(request):
            _mark_cache(
                system + sent, [*system, *(sent[at] for at in history.cache_ends(messages))]
            )
        for at, message in history.tool_images(messages).items():
            sent.insert(at + 1, self._message(message, in_progress=False))
        return system + sent

    def _message(self, message: Message, in_progress: bool) -> Json:
        """A call of the reply in progress came from this server; an older one may not have."""
        signed = Quirk.SIGNED_CALLS in self.quirks
        sent: Json = {"role": message.role, "content": message.text}
        if message.images and message.role == "user":
            images = ({"type": "image_url", "image_url": {"url": i.url}} for i in message.images)
            sent["content"] = [*images, {"type": "text", "text": message.text}]
        if message.answers:
            sent["tool_call_id"] = message.answers.id
            if signed:
                sent["name"] = message.answers.name
        if message.calls:
            sent["content"] = message.text or None
            sent["tool_calls"] = [_call(call, in_progress or signed) for call in message.calls]
            if signed:
                sent["tool_calls"][0].setdefault("extra_content", _UNSIGNED)
            extra = message.calls[0].extra
            if in_progress and (sealed := wire.dig(extra, "reasoning_details")):
                sent["reasoning_details"] = sealed
            reasoning = wire.dig(extra, "reasoning_content")
            if isinstance(reasoning, str) and (
                in_progress or Quirk.REASONING_SENT_BACK in self.quirks
            ):
                sent["reasoning_content"] = reasoning
        return sent


def _mark_cache(messages: list[Json], ends: list[Json]) -> None:
    """Only a part can be marked. All texts become parts, so that a message keeps its shape."""
    for message in messages:
        if message["role"] != "assistant" and isinstance(message["content"], str):
            message["content"] = [{"type": "text", "text": message["content"]}]
    for message in ends:
        message["content"][-1]["cache_control"] = {"type": "ephemeral"}


def _chunks_text(chunks: str | list[Json]) -> str:
    return chunks if isinstance(chunks, str) else "".join(each.get("text") or "" for each in chunks)


def _is_another(call: PartialCall, given_id: str) -> bool:
    """Gemini gives all its calls one index or none, and perhaps no id."""
    if given_id:
        return given_id != call.id
    return bool(wire.storable_object("".join(call.fragments)))


def _call(call: ToolCall, with_extra: bool) -> Json:
    function = {"name": call.name, "arguments": wire.encode(call.arguments).decode()}
    sent: Json = {"id": call.id, "type": "function", "function": function}
    if with_extra and (extra := wire.dig(call.extra, "extra_content")):
        sent["extra_content"] = extra
    return sent
