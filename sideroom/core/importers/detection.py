"""Recognises a file by its content, and hands it to its reader."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import IO

from sideroom.core.domain.errors import BadFileError
from sideroom.core.domain.events import Json
from sideroom.core.domain.phrases import cause_of, in_sequence, phrase
from sideroom.core.domain.text import one_line
from sideroom.core.importers.parsing.json_text import HEAD_BYTES, embedded_object, lines, parse_line
from sideroom.core.importers.parsing.types import ImportContext, SourceConversation

_LINES_TO_TRY = 200
_READABLE = phrase(
    "ChatGPT and Claude.ai exports, Claude Code and pi transcripts, SillyTavern chats, and JSON "
    'or JSONL with "role" and "content"'
)
# The keys that mark an object as holding whole conversations, and not one message.
_JSON_KEYS = (
    "mapping", "chat_messages", "messages", "conversations", "chats", "prompt_template", "docs",
    "textdoc_type", "data_files",
)  # fmt: skip
_JSON_KEY = re.compile(rf'"({"|".join(_JSON_KEYS)})"\s*:'.encode())


def read_conversations(path: Path, context: ImportContext) -> Iterator[SourceConversation]:
    """Each conversation in a file or an export's folder. Raises BadFileError if there is none."""
    found = False
    try:
        for source in _conversations(path, context):
            found = True
            yield source._replace(rows=_rows(source, path))
    except OSError as error:
        raise _unreadable(path, error) from None
    if not found and context.errors:
        raise BadFileError(context.errors[0])
    if not found:
        raise _nothing_in(one_line(path.name), context)
    context.done = context.total


def _nothing_in(name: str, context: ImportContext) -> BadFileError:
    if not context.skipped:
        return BadFileError(phrase("{name} holds no conversation.", name=name))
    counts = (
        phrase("{reason}: {count:,}", reason=reason, count=count)
        for reason, count in context.skipped.items()
    )
    tally = in_sequence("; ", counts)
    return BadFileError(
        phrase("{name} holds no conversation. Skipped {tally}.", name=name, tally=tally)
    )


def _rows(source: SourceConversation, path: Path) -> Iterator[Json]:
    try:
        yield from source.rows
    except OSError as error:
        raise _unreadable(path, error) from None


def _unreadable(path: Path, error: OSError) -> BadFileError:
    return BadFileError(
        phrase("Cannot read {path}: {cause}.", path=one_line(str(path), 500), cause=cause_of(error))
    )


def _conversations(path: Path, context: ImportContext) -> Iterator[SourceConversation]:
    if path.is_dir():
        from sideroom.core.importers.formats.archives import read_folder

        yield from read_folder(path, context)
        return
    context.total = path.stat().st_size
    if not path.is_file():
        raise BadFileError(
            phrase(
                "{name} is a pipe or a device. Save it to a file first.", name=one_line(path.name)
            )
        )
    with path.open("rb", buffering=1 << 16) as file:
        if reader := recognise(file, one_line(path.name)):
            file.seek(0)
            yield from import_module(f"{__package__}.formats.{reader}").read(file, path, context)


def recognise(file: IO[bytes], name: str) -> str | None:
    """The name of the module that reads this file, or None if the file is blank."""
    head = file.read(HEAD_BYTES).removeprefix(BOM_UTF8)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "archives"
    if head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise BadFileError(phrase("{name} is UTF-16 text; save it as UTF-8.", name=name))
    if re.match(rb'\s*(\[\s*[\[\]{]|\{\s*"(conversations|messages)")', head):
        first = embedded_object(head.lstrip()[1:].decode(errors="replace"))
        if _reader_of(first) in ("claude_code", "pi") or first.get("event") == "created":
            raise BadFileError(
                phrase(
                    "{name} is a transcript turned into a JSON array; import the original file.",
                    name=name,
                )
            )
        return "accounts"
    file.seek(0)
    return _recognise_lines(file, name, head)


def _recognise_lines(file: IO[bytes], name: str, head: bytes) -> str | None:
    fault, parsed = None, False
    filled = ((number, line) for number, line in enumerate(lines(file), 1) if not line.isspace())
    for number, line in islice(filled, _LINES_TO_TRY):
        try:
            entry = parse_line(line)
        except ValueError as error:
            if not parsed and _JSON_KEY.search(head):  # one value over many lines, or cut off
                return "accounts"
            fault = fault or phrase(
                "{name}, line {number}: {error}", name=name, number=number, error=error
            )
            continue
        if entry is not None:
            parsed = True
            if reader := _reader_of(entry):
                return reader
    if fault:
        raise BadFileError(
            phrase("{fault}. Sideroom reads {readable}.", fault=fault, readable=_READABLE)
        )
    if parsed:
        raise BadFileError(
            phrase(
                "{name} is in an unknown format. Sideroom reads {readable}.",
                name=name,
                readable=_READABLE,
            )
        )
    return None


def _reader_of(entry: Json) -> str | None:
    if "role" in entry:
        return "plain"
    if any(key in entry for key in _JSON_KEYS):
        return "accounts"
    if "mes" in entry or "chat_metadata" in entry:
        return "sillytavern"
    if "type" not in entry:
        return "plain" if "content" in entry else None
    if any(key in entry for key in ("uuid", "sessionId", "leafUuid", "messageId")):
        return "claude_code"
    return "pi" if entry["type"] in ("session", "message") else None
