"""pi transcripts: a plain list in version 1, and a tree since."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from sideroom.core.domain.events import Json, Role
from sideroom.core.domain.imports import Skipped
from sideroom.core.importers.parsing.blocks import visible_texts
from sideroom.core.importers.parsing.dates import time_or_none
from sideroom.core.importers.parsing.fields import (
    as_id,
    as_list,
    as_name,
    as_object,
    as_text,
    is_set,
    origin,
    paragraphs,
)
from sideroom.core.importers.parsing.images import take_images
from sideroom.core.importers.parsing.transcripts import TranscriptFile
from sideroom.core.importers.parsing.tree import MessageTree, SourceMessage, makes_row
from sideroom.core.importers.parsing.types import ImportContext, SourceConversation

_SUMMARIES: dict[str, Role] = {"compaction": "summary", "branch_summary": "system"}
_SPEAKERS: dict[str, Role] = {"user": "user", "assistant": "assistant"}


def read(file: IO[bytes], path: Path, context: ImportContext) -> Iterator[SourceConversation]:
    transcript = TranscriptFile(file, path, context)
    images: dict[int, list[Json]] = {}  # by the line's offset
    tree: MessageTree[int] = MessageTree(
        context, lambda offset: _message(transcript.at(offset), images.get(offset, ()), context)
    )
    header: Json = {}
    title = None
    for index, (offset, entry) in enumerate(transcript):
        kind = as_name(entry.get("type"))
        entry_id = as_id(entry.get("id")) or _numbered(index)
        if kind == "session":
            header = header or entry
        elif entry_id not in tree:
            tree.link(entry_id, as_id(entry.get("parentId", tree.last)))
            message = as_object(entry.get("message"))
            if message.get("role") == "user" and (
                found := take_images(message, "content", context)
            ):
                images[offset] = found
            role, text = _role_and_text(entry, context)
            if role and makes_row(text, context, images.get(offset, ())):
                tree.fill(entry_id, role, offset, _tail(entry) if role == "summary" else None)
            elif kind == "session_info":
                title = entry.get("name")
            elif kind == "context_edit":
                context.skip(Skipped.CONTEXT_EDITS)
            elif kind != "message" and "message" in entry:
                context.skip_unknown(kind)
    yield from tree.conversation(
        origin("pi", header.get("id")),
        "room",
        title=title,
        stem=path.stem,
        leaf=tree.last,
        began=time_or_none(header.get("timestamp"), context),
    )


def _numbered(index: object) -> str:
    return f"entry {index}"


def _role_and_text(entry: Json, context: ImportContext | None = None) -> tuple[Role | None, str]:
    """No role if the entry makes no row. With `context`, what is left out is counted."""
    kind = as_name(entry.get("type"))
    if kind not in ("message", "custom_message"):
        return _SUMMARIES.get(kind), as_text(entry.get("summary"))
    message = as_object(entry.get("message")) if kind == "message" else entry
    speaker = as_name(message.get("role"))
    if speaker == "bashexecution" and not is_set(message.get("excludeFromContext")):
        return "system", f"! {as_text(message.get('command'))}"
    if speaker in _SPEAKERS or is_set(message.get("display")):  # an extension's, that was shown
        text = paragraphs(visible_texts(message.get("content"), context))
        return _SPEAKERS.get(speaker, "system"), text
    if context:
        is_tool = speaker in ("toolresult", "bashexecution")
        context.skip(Skipped.TOOLS if is_tool else Skipped.APP_NOTES)
    return None, ""


def _tail(compaction: Json) -> str | int:
    """The first entry that a compaction keeps, or else how many turns it keeps."""
    if first_kept := as_id(compaction.get("firstKeptEntryId")):
        return first_kept
    if "firstKeptEntryIndex" in compaction:
        return _numbered(compaction["firstKeptEntryIndex"])
    copies = as_list(compaction.get("retainedTail"))
    rows = (_role_and_text({"type": "message", "message": copy}) for copy in copies)
    return sum(role in _SPEAKERS and bool(text) for role, text in rows)


def _message(entry: Json, images: Sequence[Json], context: ImportContext) -> SourceMessage:
    role, text = _role_and_text(entry)
    message = as_object(entry.get("message"))
    return SourceMessage(
        text,
        time_or_none(entry.get("timestamp") or message.get("timestamp"), context),
        model=as_text(message.get("model")),
        sender="pi" if role == "system" else "",
        interrupted=message.get("stopReason") in ("aborted", "error"),
        attachments=images,
    )
