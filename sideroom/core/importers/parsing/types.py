"""What a reader is given, and what it yields."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from sideroom.core.domain.events import Json, Kind
from sideroom.core.domain.imports import Skipped
from sideroom.core.domain.text import one_line, storable
from sideroom.core.domain.times import Zone, now

_MAX_UNKNOWN_KINDS = 20  # reported by name; any others are counted together


class SourceConversation(NamedTuple):
    """A conversation with the file's own ids. Read its `rows` once, before asking for the next."""

    origin: str | None  # its id in the other tool, such as "chatgpt:<id>"
    title: str
    kind: Kind
    rows: Iterable[Json]  # as in plain JSONL, and at least one
    head: str | None = None  # None means the last row
    system: str = ""
    first_visible: str | None = None  # the first row after any hidden turns at its start


class ExportedFile(NamedTuple):
    """A file that lies beside the conversations in an export."""

    name: str
    read: Callable[[], bytes]  # empty if it cannot be read


def _only_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class ImportContext:
    """One import's time zone and progress, and the counts of what it has left out."""

    def __init__(self, zone: Zone = None, store_file: Callable[[bytes], str] = _only_hash) -> None:
        self.zone = zone
        self.store_file = store_file  # gives its hash
        self.files: dict[str, ExportedFile] = {}  # by the id that messages know them by
        self.started = now()
        self.skipped: Counter[str] = Counter()
        self.errors: list[str] = []
        self.done = 0
        self.total = 0
        self._unknown_kinds: set[str] = set()

    def skip(self, reason: Skipped, count: int = 1) -> None:
        if count:
            self.skipped[reason.named()] += count

    def skip_unknown(self, kind: str) -> None:
        kind = one_line(kind, 40)
        if len(self._unknown_kinds) < _MAX_UNKNOWN_KINDS:
            self._unknown_kinds.add(kind)
        self.skipped[Skipped.UNKNOWN.named(kind if kind in self._unknown_kinds else "")] += 1

    def lose(self, reason: Skipped, error: str) -> None:
        """Count something that should have come in. Only the first of its kind is explained."""
        if reason not in self.skipped:
            self.errors.append(error)
        self.skip(reason)

    def progress(self) -> tuple[int, int]:
        """Bytes done and bytes in all. Safe to call from any thread."""
        return min(self.done, self.total), self.total


def choose_title(*candidates: object) -> str:
    """The first candidate that is text and not blank, as one short line."""
    titles = (one_line(text, 120) for text in candidates if isinstance(text, str))
    return storable(next(filter(None, titles), "Untitled"))
