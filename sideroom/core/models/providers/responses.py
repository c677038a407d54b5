"""OpenAI's Responses API, where reasoning and tools work together. Nothing is stored there."""

from sideroom.core.domain.events import Json
from sideroom.core.models.providers import history, openai, wire
from sideroom.core.models.providers.protocol import OPENROUTER_SEARCH, PartialCall, Reader
from sideroom.core.models.providers.types import Limits, Message, Request
from sideroom.core.settings.servers import Quirk

MIN_CAP = 16  # a lower `max_output_tokens` is refused
# With no `user_location`, results are those for the United States.
_WEB_SEARCH: Json = {"type": "web_search", "user_location": {"type": "approximate"}}


class ResponseReader(Reader):
    def __init__(self, body: Json) -> None:
        super().__init__(body)
        self._items: list[Json] = []
        self._parts: dict[str, object] = {}  # where the last text and the last reasoning belonged

    def failure(self, frame: Json) -> object:
        if frame.get("type") == "error":
            return frame.get("error") or frame
        return super().failure(frame) or wire.dig(frame, "response", "error")

    def read(self, frame: Json) -> tuple[str | None, str | None]:
        match frame.get("type"):
            case "response.output_text.delta":
                return None, self._delta("text", frame)
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                return self._delta("reasoning", frame), None
            case "response.refusal.delta":
                self.refusal += frame["delta"]
            case "response.output_text.annotation.added":
                self.cite(frame.get("annotation"))
            case "response.output_item.done":
                self._add(frame["item"])
            case "response.completed" | "response.incomplete" | "response.failed":
                self._end(frame["response"], frame["type"].removeprefix("response."))
        return None, None

    def _delta(self, kind: str, frame: Json) -> str:
        """Each message, and each part of a reasoning summary, starts a paragraph."""
        part = frame.get("output_index"), frame.get("summary_index")
        gap = "" if self._parts.get(kind, part) == part else "\n\n"
        self._parts[kind] = part
        delta: str = gap + frame["delta"]
        return delta

    def _add(self, item: Json) -> None:
        if item["type"] == "function_call":
            self.calls.append(PartialCall(str(item["call_id"]), str(item["name"])))
            self.calls[-1].fragments.append(str(item.get("arguments") or ""))
        self.searches += wire.dig(item, "action", "type") == "search"
        for part in wire.entries(item, "content", "text"):
            for annotation in wire.entries(part, "annotations", "url"):
                self.cite(annotation)
        # With nothing stored, reasoning that comes as a mere id cannot be sent back.
        if item["type"] != "reasoning" or item.get("encrypted_content") or item.get("content"):
            self._items.append(item)

    def _end(self, response: Json, status: str) -> None:
        self.complete = self.over = True
        self.receipt = openai.receipt(response.get("usage"), "input_tokens", "output_tokens")
        told = wire.dig(response, "incomplete_details", "reason") or response.get("status")
        self.stop_reason = str(told or status)
        if self.receipt.usage.output == self.body.get("max_output_tokens"):
            self.stop_reason = "length"  # which llama.cpp calls "completed"
        if self.calls and any(item["type"] == "reasoning" for item in self._items):
            self.calls[0].extra["output"] = self._items


class Responses(openai.OpenAIStyle):
    reader = ResponseReader

    @property
    def chat_url(self) -> str:
        return self.url("/responses")

    def body(self, request: Request, limits: Limits) -> Json:
        body: Json = {"model": self.model.name, "input": self._input(request)}
        body |= {"stream": True, "store": False, "truncation": "disabled"}
        if request.system.strip():
            body["instructions"] = request.system
        if cap := self.cap(request, limits):
            body["max_output_tokens"] = max(cap, MIN_CAP)
        if request.tools:
            tools = (tool._asdict() for tool in request.tools)
            body["tools"] = [{"type": "function", **tool, "strict": False} for tool in tools]
        if request.web:
            is_openrouter = Quirk.OPENROUTER_SEARCH in self.quirks
            body.setdefault("tools", []).append(OPENROUTER_SEARCH if is_openrouter else _WEB_SEARCH)
        if reasoning := self._reasoning(request):
            body["reasoning"] = reasoning
        if Quirk.NO_ENCRYPTED_REASONING not in self.quirks:
            body["include"] = ["reasoning.encrypted_content"]
        if not request.cache and Quirk.NO_CACHE_MARKS not in self.quirks:
            body["prompt_cache_options"] = {"mode": "explicit"}  # writing to the cache costs more
        return body

    def _reasoning(self, request: Request) -> Json:
        reasoning: Json = {} if Quirk.NO_REASONING_SUMMARY in self.quirks else {"summary": "auto"}
        if effort := self.dialect.effort_for(request.effort):
            reasoning["effort"] = effort
        return reasoning

    def _input(self, request: Request) -> list[Json]:
        messages = self.messages(request)
        start = history.turn_start(messages)
        items = [_items(message, at >= start) for at, message in enumerate(messages)]
        # Left alone, the cache ends after the context, where no later request can find it.
        if request.context and self.marks_cache(request):
            for at in history.cache_ends(messages):
                if messages[at].role == "user":
                    items[at][0]["content"][-1]["prompt_cache_breakpoint"] = {"mode": "explicit"}
        return [item for each in items for item in each]


def _items(message: Message, in_progress: bool) -> list[Json]:
    content = [
        *(
            {"type": "input_image", "image_url": each.url, "detail": "auto"}
            for each in message.images
        ),
        {"type": "input_text", "text": message.text},
    ]
    if message.answers:
        call_id, result = message.answers.id, content if message.images else message.text
        return [{"type": "function_call_output", "call_id": call_id, "output": result}]
    if message.role == "user":
        return [{"type": "message", "role": "user", "content": content}]
    if in_progress and message.calls:  # reasoning goes back only among the items that it came with
        output = wire.entries(message.calls[0].extra, "output", "type")
        ids = [item.get("call_id") for item in output if item["type"] == "function_call"]
        if ids == [call.id for call in message.calls]:
            return output
    said = (
        [{"type": "message", "role": "assistant", "content": message.text}] if message.text else []
    )
    return said + [
        {
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": wire.encode(call.arguments).decode(),
        }
        for call in message.calls
    ]
