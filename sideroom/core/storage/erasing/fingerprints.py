"""Recognises an erased text in an import, without keeping the text.

A fingerprint describes one message or setting that had the text: its length, where the text was,
and a checksum of the rest. An import that has the same message gives the text itself, which is then
erased from all of that import. Of the text, only its length and 16 bits of a checksum are kept.
"""

import os
import zlib
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

import msgspec

from sideroom.core.domain.erasures import Erasure, RowKey
from sideroom.core.domain.events import Json
from sideroom.core.storage import files
from sideroom.core.storage.erasing.redactor import Redactor, in_event, row_in
from sideroom.core.storage.home import Home

MOST_IN_A_LOG = 20
_TELLING_LENGTH = 16  # a shorter rest does not identify a message, so its time must match too


class Fingerprint(msgspec.Struct, frozen=True):
    length: int  # of the message or the setting
    start: int
    end: int
    rest: int
    check: int
    whole_row: bool

    @classmethod
    def of(cls, holder: str, start: int, end: int, time: str, *, whole_row: bool) -> "Fingerprint":
        rest = holder[:start] + holder[end:]
        rest += time if len(rest) < _TELLING_LENGTH else ""
        checksums = zlib.crc32(rest.encode()), zlib.crc32(holder[start:end].encode()) & 0xFFFF
        return cls(len(holder), start, end, *checksums, whole_row)


def _time_of(event: Json) -> str:
    return str((row_in(event) or {}).get("created_at", ""))


def _row_identity(row: Json) -> str:
    return f"{row.get('role')} {row.get('created_at')}"


def _key_of(row: Json) -> RowKey:
    return RowKey(str(row.get("id")), row["role"], row["created_at"])


class Collector:
    """The fingerprints of the first events that an erasure changes in a log."""

    def __init__(self, redactor: Redactor) -> None:
        self.found: list[Fingerprint] = []
        self._redactor = redactor

    def note(self, event: Json) -> None:
        if len(self.found) >= MOST_IN_A_LOG:
            return
        row = row_in(event)
        if row and self._redactor.takes_whole(row):
            content = str(row.get("content"))
            whole = Fingerprint.of(content, 0, len(content), _row_identity(row), whole_row=True)
            self.found.append(whole)
            return

        def note_text(field: str, holder: str) -> str:
            for each in self._redactor.erasures:
                if each.row is None and (start := holder.find(each.text)) >= 0:
                    span = start, start + len(each.text)
                    self.found.append(
                        Fingerprint.of(holder, *span, _time_of(event), whole_row=False)
                    )
            return holder

        in_event(event, note_text)


def store(home: Home, fingerprints: Iterable[Fingerprint]) -> None:
    """With none, this still changes the file's time, which is how others learn of an erasure."""
    lines = [b"\n" + msgspec.json.encode(each) for each in fingerprints]
    with open(home.erased, "ab", opener=files.private) as file:
        file.writelines(lines)
        file.flush()
        files.sync(file.fileno())
    os.utime(home.erased)


def _load(home: Home) -> dict[int, list[Fingerprint]]:
    by_length = defaultdict(list)
    with suppress(FileNotFoundError):
        for line in dict.fromkeys(home.erased.read_bytes().splitlines()):
            with suppress(msgspec.DecodeError):
                each = msgspec.json.decode(line, type=Fingerprint)
                by_length[each.length].append(each)
    return by_length


def recognise(home: Home, events: Iterable[Json]) -> Redactor | None:
    """What erases again whatever these events would bring back. None if they bring nothing."""
    if not (by_length := _load(home)):
        return None
    found: dict[Erasure, None] = {}
    for event in events:
        # After two erasures in one message, the second fingerprint is of what the first left.
        left, tried = event, set[Erasure]()
        while new := [each for each in _erasures_in(left, by_length) if each not in tried]:
            tried.update(new)
            found |= dict.fromkeys(new)
            left = Redactor(new).event(left)
    return Redactor(list(found)) if found else None


def _erasures_in(event: Json, by_length: dict[int, list[Fingerprint]]) -> list[Erasure]:
    found, row = [], row_in(event)

    def look(field: str, holder: str) -> str:
        for each in by_length.get(len(holder), ()):
            if each.whole_row and not (row and field == "content"):
                continue
            time = _row_identity(row) if row and each.whole_row else _time_of(event)
            if each == Fingerprint.of(holder, each.start, each.end, time, whole_row=each.whole_row):
                key = _key_of(row) if row and each.whole_row else None
                found.append(Erasure(holder[each.start : each.end], key))
        return holder

    in_event(event, look)
    return found
