"""How rows are put to a model."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import orjson

from sideroom.core import times, tokens
from sideroom.core.providers.types import Message, Tool, ToolCall
from sideroom.core.records import Json, Row
from sideroom.core.storage.entry import Entry

EXPERIMENT = (
    "This conversation is an experiment: a branch that began with a copy of another conversation. "
    "Nothing said here changes the original. Something worth keeping goes back only by relay, "
    "when the user says so; you cannot send one yourself."
)
SUMMARY_LEAD = "[Summary of our conversation so far. Carry on from it as your own memory.]"


def system(entry: Entry) -> str:
    return "\n\n".join(filter(None, (entry.system, EXPERIMENT if entry.is_branch else "")))


def messages(rows: Iterable[Row], *, with_tools: bool = True) -> Iterator[Message]:
    for row in rows:
        if row.role == "assistant":
            yield from reply_messages(row.content, row.tool_uses if with_tools else ())
        elif row.role == "summary":
            yield Message("user", f"{SUMMARY_LEAD}\n\n{row.content}")
        elif row.role != "user":
            yield Message("user", f"[{row.label}]\n{row.content}")
        elif row.content.strip():
            yield Message("user", row.content)


def reply_messages(content: str, tool_uses: Sequence[Json]) -> Iterator[Message]:
    """One row holds a whole reply, so a tool call is never parted from its result."""
    start = 0
    for _, group in groupby(filter(_is_replayable, tool_uses), key=lambda use: use.get("step")):
        uses = list(group)
        offset = uses[0].get("offset")
        end = max(offset, start) if isinstance(offset, int) else start
        calls = [ToolCall(u["id"], u["name"], u["arguments"], _state(u)) for u in uses]
        yield Message("assistant", content[start:end], calls)
        for call, use in zip(calls, uses, strict=True):
            yield Message("tool", use["result"], answers=call)
        start = end
    if content[start:].strip():
        yield Message("assistant", content[start:])


def _is_replayable(use: Json) -> bool:
    """An imported record can have any shape, and must not make every later request fail."""
    shapes = {"id": str, "name": str, "arguments": dict, "result": str}
    whole = all(isinstance(use.get(name), shape) for name, shape in shapes.items())
    return whole and use["name"].isascii() and use["name"].replace("-", "_").isidentifier()


def _state(use: Json) -> Json | None:
    extra = use.get("extra")
    return extra if isinstance(extra, dict) else None


def estimate(system_prompt: str, said: Iterable[Message] = (), tools: Sequence[Tool] = ()) -> int:
    total = tokens.estimate(system_prompt)
    for message in said:
        total += tokens.estimate_row(message.text, [call.arguments for call in message.calls])
    if tools:
        total += tokens.estimate(orjson.dumps([list(tool) for tool in tools]).decode())
    return total


def transcript(rows: Iterable[Row], zone: times.Zone) -> Iterator[str]:
    """Rows as a text to be read about, and not continued."""
    day = None
    for row in rows:
        if day != (day := times.local(row.created_at, zone).date()):
            yield f"({day})"
        yield f"{'User' if row.role == 'user' else row.label}: {row.content}"
