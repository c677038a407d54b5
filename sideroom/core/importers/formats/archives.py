"""Finds an account export's files in a zip, a zip of zips, or a folder."""

import re
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from io import FileIO
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from sideroom.core.attachments.limits import MAX_FILE_BYTES
from sideroom.core.domain.errors import BadFileError
from sideroom.core.domain.imports import Skipped
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.text import one_line
from sideroom.core.importers.formats.accounts import despite_damage, read_export
from sideroom.core.importers.parsing.json_text import HEAD_BYTES
from sideroom.core.importers.parsing.limits import MAX_ARCHIVE_DEPTH, MAX_UNPACKED_BYTES, size_name
from sideroom.core.importers.parsing.types import ExportedFile, ImportContext, SourceConversation

CONVERSATIONS = re.compile(r"(^|/)conversations(-\d+)?\.json$", re.IGNORECASE)
_OTHER_TEXT = re.compile(
    r"(^|/)(projects|group_chats|(projects|design_chats|textdocs)/[^/]+)\.json$", re.IGNORECASE
)
_NOT_READ = {
    Skipped.MEMORIES: re.compile(r"(^|/)memories(/[^/]+)?\.json$"),
    Skipped.PUBLISHED: re.compile(r"(^|/)artifacts/[^/]+/."),
    Skipped.SCHEDULED_TASKS: re.compile(r"(^|/)claude_code_cloud/."),
}
_EXPORT_KEY = re.compile(rb'"(mapping|chat_messages|conversations|messages)"\s*:\s*[\[{]')
_FILE_OF_MESSAGE = re.compile(r"(file[-_][0-9A-Za-z]+)(?:-(.*)|\.\w+)?")  # ChatGPT's id, and a name
ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)
_FOLDER_DEPTH = 3  # enough for download/projects-000/projects/ID.json


class _Member(NamedTuple):
    """A file in a zip or a folder."""

    path: str
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    def read(self) -> bytes:
        """Empty if it is too large or cannot be read."""
        with suppress(OSError, BadFileError, *ZIP_ERRORS), self.open() as file:
            return file.read(self.size) if self.size <= MAX_FILE_BYTES else b""
        return b""


def read(file: IO[bytes], path: Path, context: ImportContext) -> Iterator[SourceConversation]:
    with _OpenArchives(path, context) as archives:
        yield from _read(archives.in_zip(file, path.name, 1), path, context)


def read_folder(path: Path, context: ImportContext) -> Iterator[SourceConversation]:
    files = (each for depth in range(_FOLDER_DEPTH) for each in path.glob("*/" * depth + "*"))
    members = [
        _Member(
            file.relative_to(path.parent).as_posix(), file.stat().st_size, partial(FileIO, file)
        )
        for file in sorted(files)
        if file.is_file()
    ]
    with _OpenArchives(path, context) as archives:
        yield from _read(archives.exports(members, 0), path, context)


def _read(
    exports: list[_Member], path: Path, context: ImportContext
) -> Iterator[SourceConversation]:
    if not (exports or context.errors or context.skipped):
        raise BadFileError(
            phrase(
                "{name} holds no conversations.json from ChatGPT or Claude.ai. Import a "
                "transcript by its own name, and unzip Sideroom's logs first.",
                name=one_line(path.name),
            )
        )
    context.total = sum(export.size for export in exports)
    return despite_damage((_read_member(export, context) for export in exports), context)


def _read_member(member: _Member, context: ImportContext) -> Iterator[SourceConversation]:
    try:
        with member.open() as file:
            yield from read_export(file, member.name, context)
    except ZIP_ERRORS as error:
        raise BadFileError(_damage(member.name, error)) from None


class _OpenArchives(ExitStack):
    """Opens zips and keeps them open. Every limit is checked before a conversation is read."""

    def __init__(self, path: Path, context: ImportContext) -> None:
        super().__init__()
        self._name = one_line(path.name)
        self._context = context
        self._unpacked = 0

    def in_zip(self, file: IO[bytes], name: str, depth: int) -> list[_Member]:
        """A damaged zip is noted and gives nothing, so that the others are still read."""
        try:
            archive = self.enter_context(ZipFile(file))
            members = [
                _Member(
                    info.filename.replace("\\", "/"),
                    info.file_size,
                    partial(open_member, archive, info),
                )
                for info in sorted(archive.infolist(), key=lambda info: info.filename)
                if not info.is_dir()
            ]
            return self.exports(members, depth)
        except ZIP_ERRORS as error:
            self._context.errors.append(_damage(name, error))
            return []

    def exports(self, members: list[_Member], depth: int) -> list[_Member]:
        """The files to read. Zips are opened only if no conversations lie beside them."""
        members = [member for member in members if not member.name.startswith("._")]  # macOS's
        for member in members:
            if known := _FILE_OF_MESSAGE.fullmatch(member.name):
                self._context.files[known[1]] = ExportedFile(known[2] or "", member.read)
        other_text = [member for member in members if _OTHER_TEXT.search(member.path)]
        members = [member for member in members if not _OTHER_TEXT.search(member.path)]
        found = [member for member in members if CONVERSATIONS.search(member.path)]
        found = found or list(filter(_looks_like_export, members))
        zips = [] if found else [each for each in members if each.name.lower().endswith(".zip")]
        found += other_text
        for reason, pattern in _NOT_READ.items():
            self._context.skip(reason, sum(bool(pattern.search(each.path)) for each in members))
        if depth:
            self._unpacked += sum(member.size for member in found + zips)
        if self._unpacked > MAX_UNPACKED_BYTES:
            limit = size_name(MAX_UNPACKED_BYTES)
            raise BadFileError(
                phrase(
                    "{name} unpacks to more than the limit of {limit}.",
                    name=self._name,
                    limit=limit,
                )
            )
        if zips and depth == MAX_ARCHIVE_DEPTH:
            raise BadFileError(
                phrase(
                    "{name} has zips inside zips, deeper than the limit of {depth} levels.",
                    name=self._name,
                    depth=depth,
                )
            )
        for member in zips:
            file = self.enter_context(member.open())
            found += self.in_zip(self._seekable(file) if depth else file, member.name, depth + 1)
        return found

    def _seekable(self, packed: IO[bytes]) -> IO[bytes]:
        """A copy on disk, since seeking backwards in a packed file unpacks it from the start."""
        copy = self.enter_context(TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(packed, copy)
        return copy


def _looks_like_export(member: _Member) -> bool:
    if not member.name.lower().endswith(".json"):
        return False
    with member.open() as file:
        return bool(_EXPORT_KEY.search(file.read(HEAD_BYTES)))


def open_member(archive: ZipFile, info: ZipInfo) -> IO[bytes]:
    name = one_line(info.filename)
    if info.flag_bits & 1:
        raise BadFileError(
            phrase("{name} is locked with a password. Unzip it, and import the folder.", name=name)
        )
    # The other methods unpack without any bound on memory.
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise BadFileError(
            phrase(
                "{name} is packed in an unusual way. Unzip it, and import the folder.", name=name
            )
        )
    return archive.open(info)


def _damage(name: str, error: Exception) -> str:
    cause = one_line(str(error)) or phrase("it ends too early")
    return phrase(
        "{name} is damaged or partly downloaded ({cause}).", name=one_line(name), cause=cause
    )
