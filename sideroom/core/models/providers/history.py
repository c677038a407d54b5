"""Shaping any replay, whichever model wrote it, into messages that a server accepts."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import count, groupby

from msgspec.structs import replace

from sideroom.core.domain.events import Json
from sideroom.core.models.providers import wire
from sideroom.core.models.providers.types import Message, Request, Tool, ToolCall

_PORTABLE_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")


def with_context(request: Request) -> Sequence[Message]:
    messages = request.messages
    if _blank(request.context):
        return messages
    start = turn_start(messages)
    return [*messages[:start], Message("user", request.context, is_context=True), *messages[start:]]


def sendable(messages: Sequence[Message], tools: Sequence[Tool]) -> list[Message]:
    """No blank message, and each call with a sound id and its result straight after it.

    Any other use of a tool is told in words: servers refuse, or silently drop, a call of a tool
    that is not on offer and half of a call-and-result pair.
    """
    if any(message.calls or message.role == "tool" for message in messages):
        messages = list(_with_sound_calls(messages, {tool.name for tool in tools}))
    return [each for each in messages if each.calls or each.answers or not _blank(each.text)]


def alternating(messages: Sequence[Message], *, context_apart: bool = False) -> list[Message]:
    """For servers that want the user first and last, and no role twice in a row."""
    merged: list[Message] = []
    runs = groupby(messages, lambda each: (each.role, context_apart and each.is_context))
    for (role, _), group in runs:
        run = list(group)
        if len(run) > 1 and role != "tool":
            text = "\n\n".join(message.text for message in run if not _blank(message.text))
            images = [image for message in run for image in message.images]
            run = [run[-1]._replace(text=text, images=images)]
        merged += run
    if not merged or merged[0].role != "user":
        merged.insert(0, Message("user", "(The conversation begins.)"))
    if merged[-1].role == "assistant":
        merged.append(Message("user", "(Go on.)"))
    return merged


def turn_start(messages: Sequence[Message]) -> int:
    """Where the reply in progress begins: just after the user's last message."""
    return max((at + 1 for at, each in enumerate(messages) if each.role == "user"), default=0)


def cache_ends(messages: Sequence[Message]) -> set[int]:
    """The messages to mark: where the last turn's cache ends, this turn's, and its tool results."""
    followers = [*messages[1:], Message("assistant", "")]
    ends = [
        at
        for at, (each, follower) in enumerate(zip(messages, followers, strict=False))
        if each.role != "assistant"
        and not each.is_context
        and (follower.role == "assistant" or follower.is_context)
    ]
    return {*[at for at in ends if messages[at].role == "user"][-2:], *ends[-1:]}


def tool_images(messages: Sequence[Message]) -> dict[int, Message]:
    """For servers that take images only from the user: a message to put after each step's results.

    The keys are the places of those steps' last results, the last step first.
    """
    found = {}
    for is_result, group in groupby(enumerate(messages), lambda each: each[1].role == "tool"):
        run = list(group)
        if is_result and (images := [image for _, each in run for image in each.images]):
            found[run[-1][0]] = Message("user", "[The images of those results]", images=images)
    return dict(reversed(found.items()))


def function_tools(tools: Sequence[Tool]) -> list[Json]:
    return [{"type": "function", "function": tool._asdict()} for tool in tools]


def _blank(text: str) -> bool:
    return not text or text.isspace()


def _with_sound_calls(messages: Sequence[Message], offered: Collection[str]) -> Iterator[Message]:
    taken: set[str] = set()
    for message, results in _steps(messages):
        if results or message.calls:
            yield from _tool_step(message, results, offered, taken)
        else:
            yield message


def _steps(messages: Sequence[Message]) -> list[tuple[Message, list[Message]]]:
    """Each message with the tool results that follow it."""
    steps: list[tuple[Message, list[Message]]] = [(Message("user", ""), [])]
    for message in messages:
        if message.role == "tool":
            steps[-1][1].append(message)
        else:
            steps.append((message, []))
    return steps


def _tool_step(
    message: Message, results: list[Message], offered: Collection[str], taken: set[str]
) -> Iterator[Message]:
    texts = ["(nothing)" if _blank(result.text) else result.text for result in results]
    answered = [result.answers and result.answers.id for result in results]
    whole = answered == [call.id for call in message.calls]
    if whole and all(call.name in offered for call in message.calls):
        calls = [replace(call, id=_unique_id(call, taken)) for call in message.calls]
        yield message._replace(calls=calls, text="" if _blank(message.text) else message.text)
        yield from (
            result._replace(text=text, answers=call)
            for result, call, text in zip(results, calls, texts, strict=True)
        )
        return
    told = [f"[Used {call.name}: {wire.encode(call.arguments).decode()}]" for call in message.calls]
    yield Message(message.role, "\n".join(filter(None, [message.text, *told])))
    for result, text in zip(results, texts, strict=True):
        name = result.answers.name if result.answers else "a tool"
        yield Message("user", f"[Result of {name}]\n{text}", images=result.images)


def _unique_id(call: ToolCall, taken: set[str]) -> str:
    chosen = call.id
    if chosen in taken or not _PORTABLE_ID.fullmatch(chosen):
        chosen = next(name for n in count(len(taken)) if (name := f"call{n:05}") not in taken)
    taken.add(chosen)
    return chosen
