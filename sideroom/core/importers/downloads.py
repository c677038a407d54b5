"""Finds exports in the downloads folder, by a zip's list of names and a file's first bytes."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from io import BytesIO
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

import platformdirs

from sideroom.core.domain import times
from sideroom.core.domain.errors import BadFileError
from sideroom.core.domain.imports import Download, Maker
from sideroom.core.importers.detection import recognise
from sideroom.core.importers.formats.archives import CONVERSATIONS, ZIP_ERRORS, open_member
from sideroom.core.importers.log_files import is_log
from sideroom.core.importers.parsing.json_text import HEAD_BYTES

MOST_LOOKED_AT = 500  # of the newest zips, JSON files and folders
MOST_OFFERED = 30

_ENDINGS = (".zip", ".json", ".jsonl")
_FIRST_FILES = ("conversations.json", "conversations-000.json")
_INNER_ZIP = re.compile(r"(^|/)conversations[^/]*\.zip$", re.IGNORECASE)
_TRANSCRIPTS: dict[str | None, Maker] = {
    "claude_code": "Claude Code",
    "pi": "pi",
    "sillytavern": "SillyTavern",
}
# The importer tries any JSON. Most JSON in this folder is something else, so more is asked here.
_ACCOUNTS: dict[Maker | None, list[bytes]] = {
    "Claude.ai": [rb'"chat_messages"\s*:\s*\['],
    "ChatGPT": [rb'"mapping"\s*:\s*\{', rb'"(author|current_node|conversation_id)"\s*:'],
    None: [rb'"role"\s*:\s*"(user|assistant|system|summary)"', rb'"(content|parts)"\s*:'],
}


def find_downloads() -> list[Download]:
    """The newest first. What cannot be read is left out."""
    dated = sorted(_candidates(platformdirs.user_downloads_path()), reverse=True)
    return list(islice(_exports(dated[:MOST_LOOKED_AT]), MOST_OFFERED))


def _candidates(folder: Path) -> Iterator[tuple[float, str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                fits = entry.is_dir() or (entry.name.lower().endswith(_ENDINGS) and entry.is_file())
                if fits and not entry.name.startswith("."):
                    yield entry.stat().st_mtime, entry.path


def _exports(dated: list[tuple[float, str]]) -> Iterator[Download]:
    for seconds, name in dated:
        with suppress(OSError, OverflowError, BadFileError, *ZIP_ERRORS):
            for maker in islice(_makers(path := Path(name)), 1):
                yield Download(path, maker, times.stamp(datetime.fromtimestamp(seconds, UTC)))


def _makers(path: Path) -> Iterator[Maker | None]:
    """Nothing, unless it looks like an export."""
    if path.is_dir():
        for file in filter(Path.is_file, map(path.joinpath, _FIRST_FILES)):
            yield from _accounts(_head(file))
        return
    if path.suffix.lower() == ".jsonl" and is_log(path):
        yield "Sideroom"
    head, reader = _head(path), None
    with suppress(BadFileError):  # as when the first line is longer than the head
        reader = recognise(BytesIO(head), path.name)
    if reader == "archives":
        yield from _in_zip(path)
    elif reader in _TRANSCRIPTS:
        yield _TRANSCRIPTS[reader]
    else:
        yield from _accounts(head)


def _in_zip(path: Path) -> Iterator[Maker | None]:
    with ZipFile(path) as archive:
        for member in archive.infolist():
            if CONVERSATIONS.search(name := member.filename.replace("\\", "/")):
                with open_member(archive, member) as file:
                    yield from _accounts(file.read(HEAD_BYTES))
            elif _INNER_ZIP.search(name):
                yield None


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def _accounts(head: bytes) -> Iterator[Maker | None]:
    for maker, marks in _ACCOUNTS.items():
        if all(re.search(mark, head, re.IGNORECASE) for mark in marks):
            yield maker
