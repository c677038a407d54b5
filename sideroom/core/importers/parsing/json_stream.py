"""Reads a JSON file that is too large for memory, one array item or object member at a time."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import IO, Any

from sideroom.core.domain.phrases import phrase
from sideroom.core.importers.parsing.json_text import (
    LENIENT,
    NOT_UTF8,
    TOO_DEEP,
    JsonError,
    cleaned,
)
from sideroom.core.importers.parsing.limits import MAX_CONVERSATION_BYTES, size_name
from sideroom.core.importers.parsing.types import ImportContext

_PIECE_BYTES = 1 << 20
_MARGIN = 32  # characters. A parse that stops this near the buffer's end may just need more text
_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_CUT_OFF = phrase("the JSON ends too early; the file may be only partly downloaded")


class JsonStream:
    """A cursor in the file. Every failure is a JsonError that names the cause."""

    def __init__(self, file: IO[bytes], context: ImportContext) -> None:
        self._file = file
        self._context = context
        self._decoder = codecs.getincrementaldecoder("utf-8")()
        self._text = ""
        self._at = 0
        self._lines_before = 0
        self._conversation_start = context.done
        self._why_ended: str | None = None  # set once there is no more text to read

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end of the file."""
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read(_PIECE_BYTES):
                if self._why_ended == NOT_UTF8:
                    raise JsonError(NOT_UTF8)
                return ""
        self._at = found.start()
        return found[0]

    def value(self) -> Any:
        """The whole value at the cursor."""
        self.peek()
        if len(self._text) - self._at < _PIECE_BYTES // 4:  # so that few values are parsed twice
            self._read(_PIECE_BYTES)
        while True:
            try:
                value, end = LENIENT.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                self._check_unfinished(error)
            except RecursionError:
                raise JsonError(TOO_DEEP) from None
            except ValueError:
                raise JsonError(phrase("a number is too long")) from None
            else:
                if self._why_ended or len(self._text) - end > _MARGIN:
                    self._at = end
                    return cleaned(value)
            size = len(self._text) - self._at
            _check_size(size)
            self._read(max(min(size, MAX_CONVERSATION_BYTES - size), _PIECE_BYTES))

    def start_conversation(self) -> None:
        self._conversation_start = self._context.done

    def check_size(self) -> None:
        """For a conversation that is read in many values, since `start_conversation`."""
        _check_size(self._context.done - self._conversation_start)

    def items(self) -> Iterator[Any]:
        """Each value of the array at the cursor."""
        return (self.value() for _ in self._members("[", "]"))

    def keys(self) -> Iterator[str]:
        """Each key of the object at the cursor. Read its value before asking for the next key."""
        for _ in self._members("{", "}"):
            key = str(self.value())
            self._expect(":")
            yield key

    def invalid(self, problem: str, position: int | None = None) -> JsonError:
        """The error for a problem at this position, by default the cursor's."""
        line = self._lines_before + self._text.count("\n", 0, position or self._at) + 1
        return JsonError(
            phrase("not valid JSON ({problem} on line {line:,})", problem=problem, line=line)
        )

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._expect(",")
        self._at += 1

    def _expect(self, mark: str) -> None:
        if (found := self.peek()) != mark:
            raise (
                self.invalid(phrase("Expecting '{mark}'", mark=mark))
                if found
                else JsonError(_CUT_OFF)
            )
        self._at += 1

    def _check_unfinished(self, error: json.JSONDecodeError) -> None:
        """Raise, unless more of the file could complete the value."""
        rest = self._text[error.pos : error.pos + _MARGIN + 1]
        in_last_token = len(rest) <= _MARGIN and not re.search(r"[\]},]", rest)
        if not (in_last_token or error.msg.startswith("Unterminated")):
            raise self.invalid(error.msg.removesuffix(" at"), error.pos) from None
        if self._why_ended:
            raise JsonError(self._why_ended) from None

    def _read(self, size: int) -> bool:
        """Drop the text before the cursor and add more. False if the file had ended already."""
        if self._why_ended:
            return False
        data = self._file.read(size)
        self._context.done += len(data)
        try:
            more = self._decoder.decode(data)
            self._why_ended = None if data else _CUT_OFF
        except UnicodeDecodeError as error:
            more, self._why_ended = error.object[: error.start].decode(), NOT_UTF8
        self._lines_before += self._text.count("\n", 0, self._at)
        self._text, self._at = self._text[self._at :] + more, 0
        return True


def _check_size(size: int) -> None:
    if size > MAX_CONVERSATION_BYTES:
        limit = size_name(MAX_CONVERSATION_BYTES)
        raise JsonError(phrase("a conversation is larger than the limit of {limit}", limit=limit))
