"""Parses JSON, with the flaws that real files have. A failure is a JsonError naming the cause."""

import json
from array import array
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate
from typing import IO, Any

import orjson

from sideroom.core.domain.events import Json
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.text import storable
from sideroom.core.importers.parsing.fields import as_object
from sideroom.core.importers.parsing.limits import MAX_LINE_BYTES, MAX_NESTING, size_name

HEAD_BYTES = 1 << 16  # how much of a file is looked at to recognise it
NOT_UTF8 = phrase("the text is not UTF-8; save the file as UTF-8")
TOO_DEEP = phrase("JSON is nested deeper than the limit of {limit} levels", limit=MAX_NESTING)

# Python writes NaN and Infinity, though JSON has neither. Hand-edited text may hold raw tabs.
LENIENT = json.JSONDecoder(parse_constant=lambda _: None, strict=False)

_ONE_OBJECT = phrase("each line must be one whole JSON object")
_BRACKET_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


class JsonError(ValueError):
    """Its message is the cause, worded to follow the name of a file or a line."""


def check_nesting(data: bytes) -> None:
    outside_strings = data.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"')[::2]
    steps = array("b", b"".join(outside_strings).translate(_BRACKET_STEPS, _NOT_BRACKETS))
    if max(accumulate(steps, initial=0)) > MAX_NESTING:
        raise JsonError(TOO_DEEP)


def cleaned(value: Any) -> Any:
    """A value from `LENIENT`, made storable. JavaScript can write half of an emoji, for one."""
    try:
        orjson.dumps(value)
    except orjson.JSONEncodeError:
        data = storable(json.dumps(value, ensure_ascii=False)).encode()
        check_nesting(data)
        return orjson.loads(data)
    return value


def embedded_object(value: object) -> Json:
    """An object, or one that is stored as JSON text. Anything else reads as empty."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return as_object(cleaned(LENIENT.raw_decode(value.lstrip())[0]))
    return as_object(value)


def lines(file: IO[bytes]) -> Iterator[bytes]:
    """The remaining lines. One that is over the limit comes in pieces, which do not parse."""
    return iter(partial(file.readline, MAX_LINE_BYTES + 1), b"")


def parse_line(line: bytes) -> Json | None:
    """The line's object, or None if the line is blank."""
    if len(line) > MAX_LINE_BYTES:
        raise JsonError(
            phrase("the line is longer than the limit of {limit}", limit=size_name(MAX_LINE_BYTES))
        )
    try:
        value = orjson.loads(line)
    except orjson.JSONDecodeError:
        # Files that were joined end to end have a byte order mark on later lines too.
        line = line.removeprefix(BOM_UTF8).rstrip()
        if not line:
            return None
        value = _parse_leniently(line)
    if type(value) is not dict:
        raise JsonError(_ONE_OBJECT)
    return value


def _parse_leniently(line: bytes) -> Any:
    check_nesting(line)
    try:
        return cleaned(LENIENT.decode(line.decode()))
    except UnicodeDecodeError:
        raise JsonError(NOT_UTF8) from None
    except json.JSONDecodeError as error:
        if b"}\r{" in line:
            raise JsonError(
                phrase("lines end with CR alone; save the file with LF or CRLF")
            ) from None
        if line.strip() == b"{":
            raise JsonError(_ONE_OBJECT) from None
        problem = error.msg.removesuffix(" at")
        raise JsonError(
            phrase(
                "not valid JSON ({problem} at column {colno})", problem=problem, colno=error.colno
            )
        ) from None
