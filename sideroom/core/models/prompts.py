"""Turns a conversation into a system prompt and messages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import orjson

from sideroom.core.domain import times, tokens
from sideroom.core.domain.attachments import label
from sideroom.core.domain.events import Attachment, Json, ToolUse
from sideroom.core.domain.rows import Row, relay_size
from sideroom.core.models import clock
from sideroom.core.models.providers.types import ImagePart, Message, Tool, ToolCall
from sideroom.core.storage.index.entry import CatalogEntry

EXPERIMENT = (
    "This conversation is an experiment: a branch that began with a copy of another conversation. "
    "Nothing said here changes the original. Something worth keeping goes back only by relay, "
    "when the user says so; you cannot send one yourself."
)
PINS_LEAD = "The user has pinned these texts. They hold in every turn."
SUMMARY_LEAD = "[Summary of our conversation so far. Carry on from it as your own memory.]"

_DOCUMENT_TAG = re.compile(r"<(?=\s*/\s*document\s*>)", re.IGNORECASE)


def system(entry: CatalogEntry) -> str:
    pins = [f"Pin {number}: {text}" for number, text in enumerate(entry.pins, 1)]
    parts = [entry.system, *([PINS_LEAD, *pins] if pins else ()), EXPERIMENT * entry.is_branch]
    return "\n\n".join(filter(None, parts))


def speaker(row: Row) -> str:
    """Who the model is told is speaking."""
    if row.role == "relay":
        source = f" from {row.relay_title}" if row.relay_title else ""
        size = f" · {relay_size(row.relay.own, row.relay.borrowed)}" if row.relay else ""
        return f"Relay{source}{size}"
    if row.role == "system":
        return f"Notice from {row.sender}" if row.sender else "Notice"
    return row.sender or row.role.title()


def messages(rows: Iterable[Row], zone: times.Zone) -> Iterator[Message]:
    for mark, row in clock.with_marks(rows, zone):
        if mark:
            yield Message("user", f"[{clock.minute(mark)}]")
        if row.role == "assistant":
            steps, rest = tool_steps(row.content, row.tool_uses)
            yield from steps
            if row.attachments:  # no server takes an image from the assistant
                rest = "\n\n".join(filter(None, [*map(_attached, row.attachments), rest]))
            if rest.strip():
                yield Message("assistant", rest)
        elif row.role == "summary":
            yield Message("user", f"{SUMMARY_LEAD}\n\n{row.content}")
        elif row.role != "user":
            yield carrying(Message("user", f"[{speaker(row)}]\n{row.content}"), row.attachments)
        elif row.content.strip() or row.attachments:
            yield carrying(Message("user", row.content), row.attachments)


def carrying(message: Message, attachments: Sequence[Attachment]) -> Message:
    """Attachments come before the words about them, which models answer better."""
    if not attachments:
        return message
    text = "\n\n".join(filter(None, [*map(_attached, attachments), message.text]))
    images = [ImagePart(each, picture) for each in attachments for picture in each.pictures]
    return message._replace(text=text, images=images)


def _attached(attachment: Attachment) -> str:
    """A document's text cannot end its own frame, and so pass for the user's words."""
    if not attachment.text:
        return label(attachment)
    text = _DOCUMENT_TAG.sub("&lt;", attachment.text)
    return f"{label(attachment)}\n<document>\n{text}\n</document>"


def tool_steps(content: str, tool_uses: Sequence[Json]) -> tuple[list[Message], str]:
    """A reply up to its last tool result, and the text after that.

    One row holds a whole reply, so a tool call is never parted from its result.
    """
    steps: list[Message] = []
    if not tool_uses:
        return steps, content
    start = 0
    # An imported use can have any shape, and must not make every later request fail.
    replayable = filter(None, map(ToolUse.from_json, tool_uses))
    for _, group in groupby(replayable, key=lambda use: use.step):
        uses = list(group)
        end = max(uses[0].offset or 0, start)
        calls = [ToolCall(use.id, use.name, use.arguments, use.extra) for use in uses]
        steps.append(Message("assistant", content[start:end], calls))
        steps += [
            carrying(Message("tool", u.result, (), c), u.attachments)
            for c, u in zip(calls, uses, strict=True)
        ]
        start = end
    return steps, content[start:]


def estimate(system_prompt: str, said: Iterable[Message] = ()) -> int:
    total = tokens.estimate(system_prompt) if system_prompt else 0
    for message in said:
        total += tokens.estimate(message.text)
        for image in message.images:
            total += tokens.estimate_picture(image.picture)
        for call in message.calls:
            total += tokens.estimate_row(call.name, [call.arguments])
    return total


def estimate_tools(tools: Sequence[Tool]) -> int:
    return sum(tokens.estimate(orjson.dumps(tool._asdict()).decode()) for tool in tools)
