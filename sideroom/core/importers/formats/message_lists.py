"""A list of messages, as the model APIs take it and as most chat tools save it."""

from collections.abc import Iterator

import orjson

from sideroom.core.domain.events import Json, Kind
from sideroom.core.domain.imports import Skipped
from sideroom.core.importers.formats import sillytavern
from sideroom.core.importers.formats.plain import RowReader
from sideroom.core.importers.parsing.blocks import count_skipped, visible_texts
from sideroom.core.importers.parsing.dates import time_or_none
from sideroom.core.importers.parsing.documents import attached
from sideroom.core.importers.parsing.fields import (
    as_list,
    as_name,
    as_object,
    as_objects,
    first_text,
    origin,
    paragraphs,
)
from sideroom.core.importers.parsing.images import take_exported_files, take_images
from sideroom.core.importers.parsing.links import with_citations
from sideroom.core.importers.parsing.tree import makes_row
from sideroom.core.importers.parsing.types import ImportContext, SourceConversation, choose_title

_SPEAKER_KEYS = ("role", "from", "sender")
_TEXT_KEYS = ("content", "text", "parts", "value")
_TIME_KEYS = ("created_at", "timestamp", "createdAt", "create_time", "time", "date")
_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "model", "ai", "gpt", "bot"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    "relay": "relay",
    "summary": "summary",
}
_SOUND_FIELDS = ("role", "content", "created_at", "attachments")
_MIN_UUID = 32  # a shorter id, such as 1, may belong to another conversation in the next file


def is_message(item: object) -> bool:
    keys = as_object(item).keys()
    if "mapping" in keys or "chat_messages" in keys or "messages" in keys:
        return False
    return bool(
        keys & {"role", "mes", "chat_metadata"} or (keys & _SPEAKER_KEYS and keys & _TEXT_KEYS)
    )


def read(conversation: Json, stem: str, context: ImportContext) -> Iterator[SourceConversation]:
    """Unlike plain JSONL, a message with a bad field is kept without that field."""
    listed = as_list(conversation.get("messages"))
    messages = as_objects(listed)
    if any("mes" in message for message in messages):
        yield from sillytavern.read_entries(
            enumerate(messages), messages.__getitem__, stem, context
        )
        return
    for _ in range(len(listed) - len(messages)):
        context.skip_unknown("")
    system = visible_texts(conversation.get("system") or conversation.get("system_prompt"))
    began = _time(conversation, context) or context.started
    reader, rows = RowReader(context.zone, began), list[Json]()
    skipped_parents: dict[str, object] = {}
    for message in _with_interjections(messages):
        fields = _plain_fields(message, context)
        if (parent := str(fields.get("parent_id"))) in skipped_parents:
            fields["parent_id"] = skipped_parents[parent]
        if fields["content"] is None:
            if "parent_id" in fields:
                skipped_parents[str(fields.get("id"))] = fields["parent_id"]
        elif fields["role"] == "system" and not (rows or "id" in fields):
            system.append(fields["content"])
        else:
            rows.append(_row(reader, fields, context))
    if not rows:
        context.skip(Skipped.EMPTY)
        return
    uuid = first_text(conversation, "uuid")
    identity = origin("messages", uuid) if len(uuid) >= _MIN_UUID else None
    title = choose_title(conversation.get("title"), conversation.get("name"), stem)
    kind: Kind = "chat" if identity else "room"
    yield SourceConversation(identity, title, kind, rows, system=paragraphs(system))


def _with_interjections(messages: list[Json]) -> Iterator[Json]:
    """Claude Design wraps each message, and keeps what was typed mid-turn inside the reply."""
    for message in messages:
        inner = as_object(message.get("content"))
        if not inner.keys() & {"content", "contentBlocks"}:
            yield message
            continue
        blocks = as_objects(inner.get("contentBlocks"))
        typed = [each for each in blocks if each.get("type") == "user_interjection"]
        others = [each for each in blocks if each.get("type") != "user_interjection"]
        has_text = any(block.get("type") == "text" for block in others)
        yield from (as_object(each.get("message")) | {"role": "user"} for each in typed)
        yield (
            message
            | inner
            | {"content": others if has_text else [inner.get("content") or "", *others]}
        )


def _plain_fields(message: Json, context: ImportContext) -> Json:
    """The message as a line of plain JSONL. Its `content` is None if it makes no row."""
    speaker = as_name(first_text(message, *_SPEAKER_KEYS))
    role = _ROLES.get(speaker)
    if role is None:
        count_skipped(speaker, context)
    images = _take_attachments(message, context) if role else []
    text = _text(message, context) if role else ""
    fields = message | {"role": role, "content": text if makes_row(text, context, images) else None}
    fields["attachments"] = images
    fields["created_at"] = _time(message, context)
    if as_name(message.get("sender")) == speaker:
        fields.pop("sender", None)  # it held the role
    if reasoning := first_text(message, "reasoning", "reasoning_content", "thinking"):
        fields["reasoning"] = reasoning
    if role == "assistant" and (name := first_text(fields, "sender", "name")):
        fields["sender"] = name
    return fields


def _take_attachments(message: Json, context: ImportContext) -> list[Json]:
    """Its images, and the attachments of a row that Sideroom exported."""
    take_exported_files(message, context)
    listed = as_objects(message.get("attachments"))
    own = message.pop("attachments") if listed and all("sha256" in e for e in listed) else []
    keys = (*_TEXT_KEYS, "images")
    return [*own, *(image for key in keys for image in take_images(message, key, context))]


def _text(message: Json, context: ImportContext) -> str:
    content = next((message[key] for key in (*_TEXT_KEYS, "refusal") if message.get(key)), "")
    if isinstance(content, dict):
        content = content.get("parts") or [content]
    elif not isinstance(content, str | list):
        content = orjson.dumps(content).decode()  # a number that a spreadsheet took the quotes off
    text = with_citations(paragraphs(visible_texts(content, context)), message.get("annotations"))
    context.skip(Skipped.TOOLS, len(as_list(message.get("tool_calls"))))
    context.skip(Skipped.FILES, len(as_list(message.get("images"))))
    for file in as_objects(message.get("attachments")):
        name = first_text(file, "name", "file_name")
        shown = attached(name, first_text(file, "content", "extracted_content"))
        context.skip(Skipped.FILES, not shown)
        text = paragraphs([text, shown])
    return text


def _time(fields: Json, context: ImportContext) -> str | None:
    return time_or_none(next(filter(None, map(fields.get, _TIME_KEYS)), None), context)


def _row(reader: RowReader, fields: Json, context: ImportContext) -> Json:
    try:
        return reader.row(fields)
    except ValueError:
        context.skip(Skipped.BAD_FIELDS)
        return reader.row({name: fields[name] for name in _SOUND_FIELDS})
