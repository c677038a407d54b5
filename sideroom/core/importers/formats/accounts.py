"""JSON files that hold whole conversations: account exports, and lists of messages."""

from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import IO, Any

from sideroom.core.domain.errors import BadFileError
from sideroom.core.domain.events import Json
from sideroom.core.domain.imports import Skipped
from sideroom.core.domain.phrases import message_of, phrase
from sideroom.core.domain.text import one_line
from sideroom.core.importers.formats import chatgpt, claude_ai, message_lists, projects
from sideroom.core.importers.parsing.fields import as_object
from sideroom.core.importers.parsing.json_stream import JsonStream
from sideroom.core.importers.parsing.json_text import JsonError
from sideroom.core.importers.parsing.types import ImportContext, SourceConversation

_LIST_KEYS = ("conversations", "chats", "projects")


def read(file: IO[bytes], path: Path, context: ImportContext) -> Iterator[SourceConversation]:
    return despite_damage([read_export(file, path.name, context)], context)


def despite_damage(
    files: Iterable[Iterator[SourceConversation]], context: ImportContext
) -> Iterator[SourceConversation]:
    """What each file holds before any damage in it. The damage is noted in `context.errors`."""
    for conversations in files:
        try:
            yield from conversations
        except BadFileError as error:
            context.errors.append(message_of(error))


def read_export(file: IO[bytes], name: str, context: ImportContext) -> Iterator[SourceConversation]:
    stem = PurePath(name).stem
    try:
        for entry in _entries(JsonStream(file, context)):
            yield from _read_entry(as_object(entry), stem, context)
    except JsonError as error:
        raise BadFileError(phrase("{name}: {error}.", name=one_line(name), error=error)) from None


def _read_entry(entry: Json, stem: str, context: ImportContext) -> Iterator[SourceConversation]:
    if "mapping" in entry:
        yield from chatgpt.read(entry, stem, context)
    elif "chat_messages" in entry:
        yield from claude_ai.read(entry, stem, context)
    elif "messages" in entry:
        yield from message_lists.read(entry, stem, context)
    elif entry.keys() & {"prompt_template", "docs"}:
        yield from projects.read(entry, stem, context)
    elif "textdoc_type" in entry:
        yield from projects.read_canvas(entry, stem, context)
    elif "data_files" in entry:
        raise BadFileError(
            phrase(
                "This manifest only links to the export. Download its zips into one folder, and "
                "import that folder."
            )
        )
    elif entry.keys() & {"uuid", "conversation_id", "title"}:
        context.skip(Skipped.EMPTY)
    else:
        context.skip(Skipped.NOT_CONVERSATIONS)


def _entries(stream: JsonStream) -> Iterator[Any]:
    """Each value in the file that may be a conversation."""
    while mark := stream.peek():
        if mark not in "[{":
            raise stream.invalid(phrase("there is other text before or after it"))
        yield from _in_array(stream) if mark == "[" else _in_object(stream)


def _in_array(stream: JsonStream) -> Iterator[Any]:
    """An array's conversations. Any bare messages in it together make one more."""
    messages = []
    try:
        for item in stream.items():
            if message_lists.is_message(item):
                messages.append(item)
                stream.check_size()
            else:
                stream.start_conversation()
                yield {"messages": item} if isinstance(item, list) else item
    except JsonError:
        yield from [{"messages": messages}] if messages else []
        raise
    yield from [{"messages": messages}] if messages else []


def _in_object(stream: JsonStream) -> Iterator[Any]:
    """The object itself, unless it only wraps an array of conversations."""
    entry: Json = {}
    is_wrapper = False
    stream.start_conversation()
    try:
        for key in stream.keys():  # noqa: SIM118 - not a dict
            if key in _LIST_KEYS and stream.peek() == "[":
                is_wrapper = True
                yield from _in_array(stream)
            elif key == "messages" and stream.peek() == "[":
                entry[key] = []
                for message in stream.items():  # one by one, so that damage costs only the rest
                    entry[key].append(message)
                    stream.check_size()
            else:
                entry[key] = stream.value()
    except JsonError:
        yield from [entry] if entry.get("messages") or entry.get("mapping") else []
        raise
    if not is_wrapper or entry.keys() & {"mapping", "chat_messages", "messages"}:
        yield entry
