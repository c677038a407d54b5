"""Plain JSONL: Sideroom's own rows, of which only `role` and `content` are needed."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from types import GenericAlias
from typing import IO, Any

import msgspec
import orjson

from sideroom.core.domain.errors import BadFileError
from sideroom.core.domain.events import Attachment, ChapterMark, Json, RecalledRow, Usage, WebSource
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.rows import ROLES
from sideroom.core.domain.text import MAX_ROW_BYTES, one_line
from sideroom.core.domain.times import Zone, just_after
from sideroom.core.importers.parsing.dates import read_time
from sideroom.core.importers.parsing.images import take_exported_files
from sideroom.core.importers.parsing.json_text import TOO_DEEP, check_nesting, lines, parse_line
from sideroom.core.importers.parsing.limits import overfills_row, size_name
from sideroom.core.importers.parsing.types import ImportContext, SourceConversation, choose_title

_ROLES = {role: role for role in ROLES}
_CORE_FIELDS = frozenset({"id", "parent_id", "role", "content", "created_at"})
_MAX_COUNT = 2**53
_UNTIMED_GAP_MICROSECONDS = 100  # search slows down if very many rows have the same time


def read(file: IO[bytes], path: Path, context: ImportContext) -> Iterator[SourceConversation]:
    # Even one summary is a conversation: it is the whole replay after `compact --keep 0`.
    yield SourceConversation(None, choose_title(path.stem), "room", _rows(file, path, context))


def _rows(file: IO[bytes], path: Path, context: ImportContext) -> Iterator[Json]:
    reader = RowReader(context.zone, context.started)
    for number, line in enumerate(lines(file), 1):
        context.done += len(line)
        try:
            if (data := parse_line(line)) is not None:
                if "attachments" in data or "tool_uses" in data:
                    take_exported_files(data, context)
                yield reader.row(data)
        except ValueError as error:
            raise BadFileError(
                phrase(
                    "{name}, line {number}: {error}.",
                    name=one_line(path.name),
                    number=number,
                    error=error,
                )
            ) from None


class RowReader:
    """Checks one conversation's rows in order, and fills in the fields that they leave out."""

    def __init__(self, zone: Zone, began: str) -> None:
        self._zone = zone
        self._seen = _SeenIds()
        self._count = 0
        self._previous_id: str | None = None
        self._previous_time = began

    def row(self, data: Json) -> Json:
        """Raises ValueError, with the cause, and then changes nothing."""
        row = _row(data, self._count + 1, self._previous_id)
        if (when := data.get("created_at")) is not None and when != "":
            row["created_at"] = read_time(when, self._zone)
        else:
            gap = _UNTIMED_GAP_MICROSECONDS if self._count else 0
            row["created_at"] = just_after(self._previous_time, gap)
        if row["role"] == "summary" or not _CORE_FIELDS.issuperset(data):
            _add_optional_fields(row, data)
        self._seen.add(row["id"])
        self._count += 1
        self._previous_id, self._previous_time = row["id"], row["created_at"]
        return row


class _SeenIds:
    """A set that takes eight bytes an id: it keeps only their hashes, in buckets of bytes."""

    def __init__(self) -> None:
        self._buckets: defaultdict[int, bytearray] = defaultdict(bytearray)

    def add(self, row_id: str) -> None:
        code = hash(row_id)
        bucket, packed = self._buckets[code & 0x3FFF], code.to_bytes(8, signed=True)
        if packed in bucket:
            raise ValueError(
                phrase('the id "{row_id}" is used by an earlier line', row_id=one_line(row_id, 60))
            )
        bucket += packed


def _row(data: Json, count: int, previous_id: str | None) -> Json:
    role, content = data.get("role"), data.get("content")
    if type(role) is not str or role not in _ROLES:
        role = _role(role)
    if type(content) is not str:
        content = _content(data)
    if overfills_row(content):
        raise ValueError(
            phrase('"content" is larger than the limit of {limit}', limit=size_name(MAX_ROW_BYTES))
        )
    return {
        "id": _id(data.get("id"), "id") or f"\0row {count}",
        "parent_id": _id(data.get("parent_id", previous_id), "parent_id"),
        "role": role,
        "content": content,
    }


def _role(value: object) -> str:
    if value is None:
        raise ValueError(phrase('"role" is missing'))
    role = str(value).strip().lower()
    if role not in _ROLES:
        raise ValueError(
            phrase(
                'the role "{value}" is not one of {names}',
                value=one_line(str(value), 60),
                names=", ".join(ROLES),
            )
        )
    return role


def _content(data: Json) -> str:
    if "content" not in data:
        raise ValueError(phrase('"content" is missing'))
    return "" if data["content"] is None else _text(data["content"], "content")


def _add_optional_fields(row: Json, data: Json) -> None:
    if row["role"] == "summary":
        row["through"] = _id(data.get("through", row["parent_id"]), "through")
    for name, check in _OPTIONAL_FIELDS.items():
        if data.get(name) is not None and (value := check(data[name], name)):
            row[name] = value


def _id(value: object, name: str) -> str | None:
    if type(value) is str:
        return value or None
    if value is None:
        return None
    if (number := _whole(value)) is None:
        raise ValueError(phrase('"{name}" must be text or a whole number', name=name))
    return str(number)


def _whole(value: object) -> int | None:
    """Spreadsheets and data frames write 3 as 3.0 in a column that has empty cells."""
    if type(value) is float and value.is_integer() and abs(value) < _MAX_COUNT:
        return int(value)
    return value if type(value) is int else None


def _typed(kind: type, description: str) -> Callable[[object, str], Any]:
    def check(value: object, name: str) -> Any:
        if type(value) is not kind:
            raise ValueError(
                phrase('"{name}" must be {description}', name=name, description=description)
            )
        return value

    return check


_text = _typed(str, phrase("text"))
_flag = _typed(bool, phrase("true or false"))
_object = _typed(dict, phrase("an object"))


def _count(value: object, name: str) -> int:
    number = int(value) if type(value) is str and value.isdecimal() else _whole(value)
    if number is None or not 0 <= number < _MAX_COUNT:
        raise ValueError(phrase('"{name}" must be a count: a whole number from 0', name=name))
    return number


def _tool_uses(value: object, name: str) -> list[Json]:
    try:
        check_nesting(orjson.dumps([value]))
    except orjson.JSONEncodeError:
        raise ValueError(TOO_DEEP) from None
    if type(value) is not list or any(type(use) is not dict for use in value):
        raise ValueError(phrase('"{name}" must be a list of objects', name=name))
    return value


def _usage(value: object, name: str) -> Json:
    usage = _object(value, name)
    if usage.keys().isdisjoint(Usage.__struct_fields__):  # another tool's way of counting
        return {}
    return {key: _count(usage.get(key) or 0, f"usage.{key}") for key in Usage.__struct_fields__}


def _cost(value: Any, _: str) -> float | None:
    """Another tool's `cost` may have any shape, and is then ignored."""
    return float(value) if type(value) in (int, float) and 0 <= value < 1e15 else None


def _relay(value: object, name: str) -> Json:
    given = _object(value, name)
    relay: Json = {key: _count(given.get(key), f"relay.{key}") for key in ("own", "borrowed")}
    if source := _id(given.get("source"), "relay.source"):
        relay["source"] = source
    if given.get("private") is not None and _flag(given["private"], "relay.private"):
        relay["private"] = True
    return relay


def _own_list(kind: type) -> Callable[[object, str], Any]:
    """Another tool's field of the same name may have any shape, and is then ignored."""

    def check(value: object, _: str) -> Any:
        try:
            return msgspec.to_builtins(msgspec.convert(value, GenericAlias(list, kind)))
        except msgspec.ValidationError:
            return None

    return check


_OPTIONAL_FIELDS: dict[str, Callable[[object, str], Any]] = {
    "borrowed": _flag,
    "source_id": _id,
    "interrupted": _flag,
    "tool_uses": _tool_uses,
    "reasoning": _text,
    "relay": _relay,
    "sender": _text,
    "broadcast": _count,
    "model": _text,
    "usage": _usage,
    "cost": _cost,
    "estimated": lambda value, _: value is True,
    "chapters": _own_list(ChapterMark),
    "recalled": _own_list(RecalledRow),
    "sources": _own_list(WebSource),
    "attachments": _own_list(Attachment),
}
