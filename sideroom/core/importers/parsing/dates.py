"""Parses a time in any spelling that has only one meaning."""

import re
from datetime import UTC, datetime, timedelta

from sideroom.core.domain.imports import Skipped
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.text import one_line
from sideroom.core.domain.times import Zone, stamp
from sideroom.core.importers.parsing.types import ImportContext

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_YEARS = range(1900, 9000)
_NUMBER = re.compile(r"\d+(\.\d+)?")
_COMPACT = re.compile(r"(19|20)\d{6}(\d{4}|\d{6})?")
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "z": 0, "KST": 9, "JST": 9}
_RESPELLINGS = (
    (r"(?:GMT|UTC) ?(?=[+-]\d)", " "),  # dateutil would reverse the sign
    (r"\([^()]*\)", " "),
    (r"^(\d{4}) ?[년.] ?(\d\d?) ?[월.] ?(\d\d?) ?[일.]?( ?.요일)?", r"\1-\2-\3 "),
    (r"오전 ?(.+)", r"\1 AM"),
    (r"오후 ?(.+)", r"\1 PM"),
    (r"(\d+)시 ?(\d+)분 ?(\d+)초", r"\1:\2:\3"),
    (r"(\d+)시 ?(\d+)분", r"\1:\2"),
)


class _AmbiguousError(ValueError):
    pass


def read_time(value: object, zone: Zone) -> str:
    """The time as it is stored. `zone` applies if it names none. Raises ValueError."""
    try:
        moment = _moment(value)
        if moment.year not in _YEARS:
            raise ValueError
        return stamp(moment if moment.tzinfo else moment.replace(tzinfo=zone))
    except (ValueError, ArithmeticError, OSError) as error:
        shown = one_line(str(value), 60)
        if type(error) is _AmbiguousError:
            raise ValueError(
                phrase(
                    'the time "{name}" is ambiguous ({error}); write it as 2026-11-30T14:05:00Z',
                    name=shown,
                    error=error,
                )
            ) from None
        raise ValueError(
            phrase('the time "{name}" cannot be read; write it as 2026-11-30T14:05:00Z', name=shown)
        ) from None


def time_or_none(value: object, context: ImportContext) -> str | None:
    """For other tools' files, where a bad time should not cost the message."""
    try:
        return read_time(value, context.zone) if value else None
    except ValueError:
        context.skip(Skipped.BAD_TIMES)
        return None


def _moment(value: object) -> datetime:
    if not isinstance(value, str):
        if isinstance(value, bool) or not hasattr(value, "__float__"):
            raise ValueError
        return _from_epoch(float(value))
    if len(value) > 100:
        raise ValueError
    text = value.strip()
    if _NUMBER.fullmatch(text):
        return _from_words(text) if _COMPACT.fullmatch(text) else _from_epoch(float(text))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _from_words(text)


def _from_epoch(number: float) -> datetime:
    if 1e4 <= number < 1e8:
        raise _AmbiguousError(phrase("it may count days or seconds"))
    finer_units = (number >= 1e11) + (number >= 1e14) + (number >= 1e17)  # ms, µs, ns
    return _EPOCH + timedelta(seconds=number / 1000**finer_units)


def _from_words(text: str) -> datetime:
    from dateutil.parser import parse

    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text)
    year_first = bool(re.match(r"\s*\d{4}", text))
    # Parse twice with different defaults and field orders: an ambiguous text gives two results.
    one = parse(text, default=datetime(2000, 1, 1), tzinfos=_offset)
    other = parse(
        text, default=datetime(2004, 3, 3), tzinfos=_offset, dayfirst=not year_first, yearfirst=True
    )
    if one != other:
        raise _AmbiguousError(phrase("its year, month and day are not all clear"))
    return one


def _offset(name: str | None, seconds: int | None) -> int | None:
    if seconds is not None or name is None:
        return seconds
    if name not in _ZONE_HOURS:
        raise _AmbiguousError(phrase("{name} may name several time zones", name=name))
    return _ZONE_HOURS[name] * 3600
