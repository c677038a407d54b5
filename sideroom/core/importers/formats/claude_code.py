"""Claude Code transcripts: a line for each block of a reply, among many that are not messages."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO

from sideroom.core.domain.events import Json
from sideroom.core.domain.imports import Skipped
from sideroom.core.importers.formats.claude_code_lines import role_and_text
from sideroom.core.importers.formats.claude_code_queue import MidTurnMessages
from sideroom.core.importers.parsing.dates import time_or_none
from sideroom.core.importers.parsing.fields import (
    as_id,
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

# By the line's type, in order of preference.
_TITLE_KEYS = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}


def read(file: IO[bytes], path: Path, context: ImportContext) -> Iterator[SourceConversation]:
    transcript = TranscriptFile(file, path, context)
    session = _Session(transcript, context)
    titles = dict.fromkeys(_TITLE_KEYS, "")
    for offset, entry in transcript:
        kind = as_name(entry.get("type"))
        if kind in titles:
            titles[kind] = as_text(entry.get(_TITLE_KEYS[kind]))
        elif is_set(entry.get("isSidechain")):
            context.skip(Skipped.SUBAGENTS)
        else:
            session.add(kind, offset, entry)
    session.finish()
    yield from session.tree.conversation(
        origin("claude-code", session.id),
        "room",
        title=next(filter(None, titles.values()), None),
        stem=path.stem,
        leaf=session.leaf,
    )


class _Session:
    """Builds the tree line by line. A row's location is the offset of its first line."""

    def __init__(self, transcript: TranscriptFile, context: ImportContext) -> None:
        self.tree = MessageTree(context, self._load)
        self.id: object = None  # the last line's, as a resumed session starts with an older one's
        self.leaf: str | None = None
        self._transcript = transcript
        self._context = context
        self._mid_turn = MidTurnMessages(context)
        self._first_kept: str | None = None  # of the last compaction's kept tail
        # The reply that the next line may continue: its API id, first line and text so far.
        self._reply_id: str | None = None
        self._reply = ""
        self._reply_offset: int | None = None
        self._reply_text = ""
        self._later_lines: dict[int, list[int]] = {}  # their offsets, by the reply's first line
        self._images: dict[int, list[Json]] = {}  # by the prompt's offset

    def add(self, kind: str, offset: int, entry: Json) -> None:
        is_message = kind in ("user", "assistant")
        uuid = as_id(entry.get("uuid")) or (f"at {offset}" if is_message else None)
        if uuid in self.tree:
            return
        if kind != "assistant":
            self._mid_turn.notice(kind, entry)
        if uuid is None:
            return
        if kind == "assistant":
            self._add_reply(uuid, offset, entry)
        elif kind == "user":
            self._add_prompt(uuid, offset, entry)
        else:
            self.tree.link(uuid, self._parent(entry))
            if "message" in entry:
                self._context.skip_unknown(kind)
        if is_message:
            self.leaf, self.id = uuid, entry.get("sessionId") or self.id
        elif _is_boundary(entry):
            kept = as_object(as_object(entry.get("compactMetadata")).get("preservedSegment"))
            self._first_kept = as_id(kept.get("headUuid"))

    def finish(self) -> None:
        self.leaf = self._insert(self._mid_turn.take_all(), self.leaf)

    def _parent(self, entry: Json) -> str | None:
        parent = as_id(entry.get("parentUuid", self.tree.last))
        if not _is_boundary(entry):
            return parent
        parent = parent or as_id(entry.get("logicalParentUuid"))
        return parent if parent in self.tree else self.tree.last

    def _insert(self, messages: dict[str, SourceMessage], parent: str | None) -> str | None:
        """Add the user's mid-turn messages below `parent`. Gives the parent for the next line."""
        for row_id, message in messages.items():
            if makes_row(message.text, self._context):
                self.tree.link(row_id, parent)
                self.tree.fill(row_id, "user", message)
                parent = row_id
        return parent

    def _add_reply(self, uuid: str, offset: int, entry: Json) -> None:
        reply_id = as_id(as_object(entry.get("message")).get("id"))
        if reply_id and reply_id == self._reply_id:
            self.tree.alias(uuid, self._reply)
        else:
            self.tree.link(uuid, self._insert(self._mid_turn.take_sent(), self._parent(entry)))
            self._reply_id, self._reply = reply_id, uuid
            self._reply_offset, self._reply_text = None, ""
        text = role_and_text(entry, self._context)[1]
        if not text or not makes_row(whole := paragraphs([self._reply_text, text]), self._context):
            return
        self._reply_text = whole
        if self._reply_offset is None:
            self._reply_offset = offset
            self.tree.fill(self._reply, "assistant", offset)
        else:
            self._later_lines.setdefault(self._reply_offset, []).append(offset)

    def _add_prompt(self, uuid: str, offset: int, entry: Json) -> None:
        message = {} if is_set(entry.get("isMeta")) else as_object(entry.get("message"))
        if images := take_images(message, "content", self._context):
            self._images[offset] = images
        role, text = role_and_text(entry, self._context)
        if not makes_row(text, self._context, images):
            self.tree.link(uuid, self._parent(entry))
            return
        earlier = {} if role == "summary" else self._mid_turn.take_before(text)
        self.tree.link(uuid, self._insert(earlier, self._parent(entry)))
        self._reply_id = None
        self.tree.fill(uuid, role, offset, self._first_kept if role == "summary" else None)

    def _load(self, offset: int) -> SourceMessage:
        role, text = role_and_text(first := self._transcript.at(offset))
        for later in self._later_lines.get(offset, ()):
            text = paragraphs([text, role_and_text(self._transcript.at(later))[1]])
        return SourceMessage(
            text,
            time_or_none(first.get("timestamp"), self._context),
            model=as_text(as_object(first.get("message")).get("model")),
            sender="Claude Code" if role == "system" else "",
            attachments=self._images.get(offset, ()),
        )


def _is_boundary(entry: Json) -> bool:
    return entry.get("subtype") == "compact_boundary"
