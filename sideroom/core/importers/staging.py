"""Holds the rows that a reader yields in a temporary file, until the whole import has been read."""

from collections.abc import Callable, Iterator
from hashlib import blake2b
from itertools import islice
from typing import IO, NamedTuple, Self

import msgspec
import orjson

from sideroom.core.domain.events import Json, Kind, SettingsChanged, StoredRow
from sideroom.core.importers.parsing.types import SourceConversation
from sideroom.core.storage.erasing.redactor import Redactor

ROWS_BETWEEN_REPORTS = 2000

_decode_row = msgspec.json.Decoder(StoredRow).decode


class StagedConversation(NamedTuple):
    """Its rows still have the file's own ids."""

    origins: list[str]  # its origin, and then any that an earlier import may have recorded
    has_identity: bool  # if not, its origin is a hash of its first row
    title: str
    kind: Kind
    system: str
    head: str
    created_at: str
    digest: str  # a hash of its content, by which the same file is recognised
    size: int  # in rows
    file: IO[bytes]
    start: int
    end: int
    redactor: Redactor | None = None  # for what has been erased here

    def rows(self) -> Iterator[StoredRow]:
        self.file.seek(self.start)
        rows = map(_decode_row, islice(self.file, self.size))
        return map(self.redactor.typed, rows) if self.redactor else rows

    def events(self) -> Iterator[Json]:
        """Every text that it has, in the form of a log's events."""
        yield SettingsChanged(title=self.title, system=self.system).to_json()
        yield from (row.to_json() for row in self.rows())

    def redacted(self, redactor: Redactor) -> Self:
        title, system = redactor.text("title", self.title), redactor.text("system", self.system)
        return self._replace(title=title, system=system, redactor=redactor)


def stage(
    source: SourceConversation, file: IO[bytes], report: Callable[[], None]
) -> StagedConversation:
    start, digest, origins = file.tell(), blake2b(digest_size=16), []
    for size, row in enumerate(source.rows, 1):
        file.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
        digest.update(_hashed_fields(row))
        if "attachments" in row:  # so that a file whose images were left out is read again
            digest.update("".join(each["sha256"] for each in row["attachments"]).encode())
        if size == 1:
            origins.append(source.origin or _origin_by_content(row))
            began = row["created_at"]
        elif row["id"] == source.first_visible:  # 0.2.0 left out the hidden turns before it
            origins.append(_origin_by_content(row | {"parent_id": None}))
        if size % ROWS_BETWEEN_REPORTS == 1:
            report()
    digest.update(source.system.encode())
    return StagedConversation(
        origins=origins,
        has_identity=bool(source.origin),
        title=source.title,
        kind=source.kind,
        system=source.system,
        head=row["id"] if source.head is None else source.head,
        created_at=began,
        digest=digest.hexdigest(),
        size=size,
        file=file,
        start=start,
        end=file.tell(),
    )


def _hashed_fields(row: Json) -> bytes:
    """Logs store these hashes, so this must not change."""
    return orjson.dumps((row["id"], row["parent_id"], row["role"], row["content"]))


def _origin_by_content(first_row: Json) -> str:
    return f"content:{blake2b(_hashed_fields(first_row), digest_size=16).hexdigest()}"
