"""SillyTavern chats: one message a line, with its other versions as `swipes`.

Users hide turns from the model to fit its window. Hidden turns at the start go behind a summary.
Any others hang beside the path, so both kinds are in the record and not in the replay.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from sideroom.core.domain.events import Json
from sideroom.core.domain.imports import Skipped
from sideroom.core.importers.parsing.dates import time_or_none
from sideroom.core.importers.parsing.documents import attached
from sideroom.core.importers.parsing.fields import (
    as_list,
    as_name,
    as_object,
    as_objects,
    as_text,
    is_set,
    paragraphs,
)
from sideroom.core.importers.parsing.images import inline_image
from sideroom.core.importers.parsing.transcripts import TranscriptFile
from sideroom.core.importers.parsing.tree import MessageTree, SourceMessage, makes_row
from sideroom.core.importers.parsing.types import ImportContext, SourceConversation

_OWN_DATE = re.compile(r"(\d{4}-\d\d?-\d\d?) ?@(\d\d?)h ?(\d\d?)m ?(\d\d?)s(?: ?(\d{1,3})ms)?")
_HIDDEN = "(The turns before this were hidden from the model in SillyTavern.)"
_MAX_QUOTED = 10  # visible turns, such as a greeting, that the summary of hidden ones may repeat


class _TavernTurn(NamedTuple):
    number: int
    position: int  # of its entry
    is_user: bool
    hidden: bool
    swipes: list[int]  # those that have text
    shown: int

    def id(self, swipe: int | None = None) -> str:
        return f"{self.number}.{self.shown if swipe is None else swipe}"


def read(file: IO[bytes], path: Path, context: ImportContext) -> Iterator[SourceConversation]:
    transcript = TranscriptFile(file, path, context)
    return read_entries(transcript, transcript.at, path.stem, context)


def read_entries(
    entries: Iterable[tuple[int, Json]],
    entry_at: Callable[[int], Json],
    title: str,
    context: ImportContext,
) -> Iterator[SourceConversation]:
    """`entries` gives each one's position, from which `entry_at` reads it again."""

    def load(location: tuple[int, int]) -> SourceMessage:
        return _message(entry_at(location[0]), location[1], context)

    turns, memories, authors_note = _scan(entries, context)
    cut = _last_compacted(turns)
    context.skip(Skipped.RUNNING_SUMMARIES, len(memories) - bool(memories and cut is not None))
    tree = MessageTree(context, load)
    head = beside = None  # the path's last row, and the last of the hidden turns after it
    for index, turn in enumerate(turns):
        on_path = not turn.hidden or (cut is not None and index <= cut)
        for swipe in turn.swipes:
            tree.link(turn.id(swipe), head if on_path else beside or head)
            tree.fill(
                turn.id(swipe), "user" if turn.is_user else "assistant", (turn.position, swipe)
            )
        if turn.id() in tree:
            head, beside = (turn.id(), None) if on_path else (head, turn.id())
        if index == cut:
            visible = (load((each.position, each.shown)) for each in turns[:cut] if not each.hidden)
            quoted = [f"{each.sender or 'User'}: {each.text}" for each in visible]
            memory = _memory(entry_at(memories[-1])) if memories else ""
            tree.link(summary := f"hidden to {turn.number}", head)
            tree.fill(summary, "summary", SourceMessage(paragraphs([*quoted, _HIDDEN, memory])))
            head = summary
    first_visible = next((t.id(t.swipes[0]) for t in turns if not t.hidden), None)
    for found in tree.conversation(
        None, "room", title=title, stem=title, leaf=head, system=authors_note
    ):
        yield found._replace(first_visible=first_visible)


def _scan(
    entries: Iterable[tuple[int, Json]], context: ImportContext
) -> tuple[list[_TavernTurn], list[int], str]:
    """The turns, the positions of the entries with a running summary, and the author's note."""
    turns, memories, authors_note, number = [], [], "", 0
    for position, entry in entries:
        if "mes" not in entry:
            authors_note += as_text(as_object(entry.get("chat_metadata")).get("note_prompt"))
            continue
        number += 1
        extra, hidden = as_object(entry.get("extra")), is_set(entry.get("is_system"))
        images = _images(extra, context) if extra else []
        if extra:
            memories += [position] if _memory(entry) else []
            lost = len(_media(extra)) - len(images)
            context.skip(Skipped.FILES, lost + sum(not each.get("text") for each in _files(extra)))
        if hidden and _is_app_notice(entry, extra):
            context.skip(Skipped.TOOLS if extra.get("tool_invocations") else Skipped.APP_NOTES)
            continue
        every = range(max(len(as_list(entry.get("swipes"))), 1))
        if swipes := [swipe for swipe in every if makes_row(_text(entry, swipe), context, images)]:
            is_user = is_set(entry.get("is_user"))
            turns.append(
                _TavernTurn(number, position, is_user, hidden, swipes, _shown_swipe(entry))
            )
    return turns, memories, authors_note


def _is_app_notice(entry: Json, extra: Json) -> bool:
    """The app's own messages have the same flag as hidden turns."""
    kind = as_name(extra.get("type"))
    if is_set(entry.get("is_user")) or kind in ("narrator", "comment"):  # the user writes these
        return False
    by_app = as_name(entry.get("name")) in ("system", "sillytavern system")
    return by_app or bool(extra.get("tool_invocations")) or kind not in ("", "assistant_message")


def _last_compacted(turns: list[_TavernTurn]) -> int | None:
    """The index of the last hidden turn up to which most turns are hidden and few are visible."""
    last, visible = None, 0
    for index, turn in enumerate(turns):
        visible += not turn.hidden
        if visible > _MAX_QUOTED:
            break
        if turn.hidden and index + 1 - visible > visible:
            last = index
    return last


def _memory(entry: Json) -> str:
    return as_text(as_object(entry.get("extra")).get("memory"))


def _files(extra: Json) -> list[Json]:
    return as_objects(extra.get("files") or [extra.get("file")])


def _media(extra: Json) -> list[object]:
    """Each is a `data:` address, or a path in SillyTavern's own folder, which a chat lacks."""
    listed = [as_object(each).get("url") for each in as_list(extra.get("media"))]
    return listed or list(filter(None, [extra.get("image")]))


def _images(extra: Json, context: ImportContext) -> list[Json]:
    return list(filter(None, (inline_image(each, context) for each in _media(extra))))


def _shown_swipe(entry: Json) -> int:
    """The swipe that `mes` replaces. `mes` has the user's edits, and the swipe may not."""
    chosen, swipes = entry.get("swipe_id"), as_list(entry.get("swipes"))
    if type(chosen) is int and 0 <= chosen < len(swipes):
        return chosen
    return swipes.index(entry["mes"]) if entry["mes"] in swipes else 0


def _text(entry: Json, swipe: int) -> str:
    said = entry["mes"] if swipe == _shown_swipe(entry) else entry["swipes"][swipe]
    text = as_text(said.get("message") if isinstance(said, dict) else said)
    for file in _files(extra) if (extra := as_object(entry.get("extra"))) else ():
        text = paragraphs([text, attached(as_text(file.get("name")), as_text(file.get("text")))])
    return text


def _message(entry: Json, swipe: int, context: ImportContext) -> SourceMessage:
    details = entry
    if swipe != _shown_swipe(entry):
        infos = as_list(entry.get("swipe_info"))
        details = as_object(infos[swipe]) if swipe < len(infos) else {}
    sent = details.get("send_date") or entry.get("send_date")
    if own := _OWN_DATE.fullmatch(as_text(sent).strip()):
        sent = "{} {}:{}:{}.{:0>3}".format(*own.groups("0"))
    extra = as_object(details.get("extra"))
    return SourceMessage(
        _text(entry, swipe),
        time_or_none(sent, context),
        model=as_text(extra.get("model")),
        sender="" if is_set(entry.get("is_user")) else as_text(entry.get("name")),
        reasoning=as_text(extra.get("reasoning")),
        attachments=_images(extra, context) if extra else (),
    )
