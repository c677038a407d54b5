"""Another tool's JSONL is read twice, for the links and then for the text, to save memory."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from sideroom.core.domain.errors import BadFileError
from sideroom.core.domain.events import Json
from sideroom.core.domain.imports import Skipped
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.text import one_line
from sideroom.core.importers.parsing.json_text import lines, parse_line
from sideroom.core.importers.parsing.limits import MAX_LINE_BYTES
from sideroom.core.importers.parsing.types import ImportContext

_ENTRY_MARKS = re.compile(rb'[{}"\0]')  # a power cut leaves zeros where entries were


class TranscriptFile:
    """Iterating is the first pass and `at` is the second. Each is half of the progress."""

    def __init__(self, file: IO[bytes], path: Path, context: ImportContext) -> None:
        self._file = file
        self._name = one_line(path.name)
        self._context = context
        self._latest: tuple[int, Json] = (-1, {})

    def __iter__(self) -> Iterator[tuple[int, Json]]:
        """The offset and object of each line that parses. The others are counted."""
        end, number, overlong = 0, 0, False
        for line in lines(self._file):
            start, end = end, end + len(line)
            self._context.done = end // 2
            in_overlong = overlong  # the rest of a line that was already counted
            overlong = (overlong or len(line) > MAX_LINE_BYTES) and not line.endswith(b"\n")
            if in_overlong:
                continue
            number += 1
            try:
                entry = parse_line(line)
            except ValueError as error:
                self._leave_out(
                    line,
                    phrase(
                        "{name}, line {number}: {error}.",
                        name=self._name,
                        number=number,
                        error=error,
                    ),
                )
                continue
            if entry:
                yield start, entry

    def _leave_out(self, line: bytes, cause: str) -> None:
        if len(line) > MAX_LINE_BYTES:
            self._context.lose(Skipped.LONG_LINES, cause)
        elif _ENTRY_MARKS.search(line):
            self._context.lose(Skipped.DAMAGED_LINES, cause)
        else:  # stray text that was never an entry, so the conversation is whole
            self._context.skip(Skipped.DAMAGED_LINES)

    def at(self, offset: int) -> Json:
        if offset != self._latest[0]:
            self._file.seek(offset)
            try:
                entry = parse_line(next(lines(self._file), b""))
            except ValueError:
                entry = None
            if not entry:
                raise BadFileError(
                    phrase("{name} changed while it was being read. Try again.", name=self._name)
                )
            self._latest = offset, entry
            self._context.done = max(self._context.done, (self._context.total + offset) // 2)
        return self._latest[1]
