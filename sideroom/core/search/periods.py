"""The times that a message speaks of, in Korean or English: "last March", "지난주", "3일 전"."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

YEARS_BACK = 10  # in which a date without a year may be


class Period(NamedTuple):
    first: date
    days: int

    @property
    def after(self) -> date:
        """The day after its last."""
        return self.first + timedelta(self.days)


def _numbered(*names: str, start: int = 0) -> dict[str, int]:
    """Each argument is the spellings of one number, between bars."""
    return {name: n for n, same in enumerate(names, start) for name in same.split("|")}


def _one_of(names: dict[str, int] | dict[str, str]) -> str:
    return "|".join(sorted(names, key=len, reverse=True)).replace(" ", " ?")


_MONTHS = _numbered(
    *("january|jan", "february|feb", "march|mar", "april|apr", "may", "june|jun", "july|jul"),
    *("august|aug", "september|sept|sep", "october|oct", "november|nov", "december|dec"),
    start=1,
)
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # their first months
_SEASONS |= {"봄": 3, "여름": 6, "가을": 9, "겨울": 12}
_WEEKDAYS = _numbered(
    *("monday|월요일", "tuesday|화요일", "wednesday|수요일", "thursday|목요일", "friday|금요일"),
    *("saturday|토요일", "sunday|일요일"),
)
_COUNTS = _numbered(
    *("a|one|한|일", "two|a couple of|두|이", "three|a few|몇|세|석|삼", "four|네|넉", "five|다섯"),
    *("six|여섯", "seven|일곱", "eight|여덟", "nine|아홉", "ten|열"),
    start=1,
)
_DAY_COUNTS = {"하루": 1, "이틀": 2, "사흘": 3, "며칠": 3, "나흘": 4, "열흘": 10, "보름": 15}
_UNITS = {"day": 1, "week": 7, "month": 30, "year": 365}  # in days
_UNITS |= {"일": 1, "주": 7, "주일": 7, "달": 30, "개월": 30, "년": 365}
_DAYS_BACK = _numbered(
    "today|this morning|오늘",
    "yesterday|last night|어제|어젯밤|어저께|간밤",
    "day before yesterday|그제|그저께|엊그제",
)
_STEPS_BACK = _numbered("this|이번", "last|past|지난|저번", "지지난|저저번")
_YEARS_BACK = _numbered("this year|올해|금년|올", "last year|작년|지난 해", "재작년")

_MONTH, _DAY = f"(?P<month>{_one_of(_MONTHS)})\\.?", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = rf"(?P<year>(?:19|20)\d\d|\d\d(?=년)|{_one_of(_YEARS_BACK)})"
_STEP = f"(?P<step>{_one_of(_STEPS_BACK)})"
_WEEKDAY = f"(?P<weekday>{_one_of(_WEEKDAYS)})"
_SEASON = f"(?P<season>{_one_of(_SEASONS)})"

Parts = dict[str, str]


def _lookup(names: dict[str, int], written: str) -> int:
    """In any spacing, or in digits."""
    bare = written.replace(" ", "")
    named = (number for name, number in names.items() if name.replace(" ", "") == bare)
    return int(bare) if bare.isdigit() else next(named)


def _months(year: int, month: int, count: int = 1) -> Period:
    """`month` may be below 1 or above 12."""
    start = year * 12 + month - 1
    first, after = (date(each // 12, each % 12 + 1, 1) for each in (start, start + count))
    return Period(first, (after - first).days)


def _calendar(parts: Parts, today: date) -> Iterator[Period]:
    """A day, a month, a season or a year. With no year, it is that time in any year."""
    years = range(today.year, today.year - YEARS_BACK, -1)
    if written := parts.get("year"):
        number = _lookup(_YEARS_BACK, written)
        year = number + 2000 * (number < 100) if written.isdigit() else today.year - number
        years = range(year, year + 1)
    period: Period | None
    for year in years:
        if "season" in parts:
            period = _months(year, _SEASONS[parts["season"]], 3)
        elif "month" not in parts:
            period = _months(year, 1, 12)
        else:
            period = _one_month(year, _lookup(_MONTHS, parts["month"]), parts.get("day"))
        is_last = _STEPS_BACK.get(parts.get("step", ""), 0) > 0
        if period and (period.after if is_last else period.first) <= today:
            yield period
            if "step" in parts:
                return


def _one_month(year: int, month: int, day: str | None) -> Period | None:
    with suppress(ValueError):
        first = date(year, month, int(day or 1))
        return Period(first, 1) if day else _months(year, month)
    return None


def _day_back(parts: Parts, today: date) -> Iterator[Period]:
    yield Period(today - timedelta(_lookup(_DAYS_BACK, parts["name"])), 1)


def _ago(parts: Parts, today: date) -> Iterator[Period]:
    """People round, so it reaches half a unit, or a fifth of the distance, to each side."""
    unit = _UNITS[parts.get("unit", "day")]
    days = unit * _lookup(_COUNTS | _DAY_COUNTS, parts["count"])
    if days < 100 * 365:
        slack = max(unit // 2, days // 5, days > 2)
        yield Period(today - timedelta(days + slack), 2 * slack + 1)


def _week(parts: Parts, today: date) -> Iterator[Period]:
    monday = today - timedelta(today.weekday() + 7 * _STEPS_BACK[parts["step"]])
    if "weekday" in parts:
        yield Period(monday + timedelta(_WEEKDAYS[parts["weekday"]]), 1)
    else:
        yield Period(monday + timedelta(5), 2) if "end" in parts else Period(monday, 7)


def _weekday(parts: Parts, today: date) -> Iterator[Period]:
    yield Period(today - timedelta((today.weekday() - _WEEKDAYS[parts["weekday"]]) % 7 or 7), 1)


def _month_back(parts: Parts, today: date) -> Iterator[Period]:
    yield _months(today.year, today.month - _STEPS_BACK[parts["step"]])


_PARTICLES = "(?:에서|에는|에|엔|은|는|이|의|도|을|를|쯤|부터|까지)*"
# The first that fits a stretch of the text takes it.
_FORMS: list[tuple[str, Callable[[Parts, date], Iterator[Period]]]] = [
    (r"(?P<year>\d{4})[-./] ?(?P<month>\d\d?)[-./] ?(?P<day>\d\d?)", _calendar),
    (rf"(?:{_YEAR}년?도? ?|{_STEP} ?)?(?P<month>\d\d?)월달?(?: ?(?P<day>\d\d?)일)?", _calendar),
    (rf"{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?", _calendar),
    (rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?", _calendar),
    (rf"{_MONTH},? (?:of )?{_YEAR}", _calendar),
    (rf"(?:{_STEP}|in|during|since|early|late|mid|of)[ -]{_MONTH}", _calendar),
    (rf"{_SEASON},? (?:of )?{_YEAR}", _calendar),
    (rf"(?:{_YEAR}년?|{_STEP}) ?{_SEASON}", _calendar),
    (rf"(?P<count>\d{{1,4}}|{_one_of(_COUNTS)}) ?(?P<unit>{_one_of(_UNITS)})s? ?(?:ago|전)", _ago),
    (rf"(?P<count>{_one_of(_DAY_COUNTS)}) ?전", _ago),
    (rf"(?P<name>{_one_of(_DAYS_BACK)})", _day_back),
    (rf"{_STEP} ?(?:week|주)(?:(?P<end>end|말)| ?{_WEEKDAY})?", _week),
    (rf"(?:last|on|지난|저번) ?{_WEEKDAY}", _weekday),
    (rf"{_STEP} ?(?:month|달)", _month_back),
    (rf"(?!올\b){_YEAR}(?:년도?)?", _calendar),
]
# Every form has one of these.
TIME_WORD = re.compile(
    rf"\d|\b(?:ago|last|past|this (?:week|month|year|morning)|\w+day|weekend|{_one_of(_MONTHS)})\b"
    rf"|this (?:{_one_of(_SEASONS)})|전|지난|저번|이번|올|작년|금년|오늘|어[제젯저]|그[제저]|간밤"
)


def find(folded: str, today: date) -> tuple[list[Period], str]:
    """The periods, and the text without the words that mean a time only as of today."""
    periods: list[Period] = []
    unread = kept = folded
    for form, read in _FORMS if TIME_WORD.search(folded) else ():
        for found in re.finditer(rf"(?<!\w){form}{_PARTICLES}(?!\w)", unread):
            parts = _parts(found)
            periods += read(parts, today)
            unread = _blanked(unread, found)
            # A row may give a date in its text, so one that was written out stays a search term.
            is_a_date = parts.keys() & {"month", "season"} or parts.get("year", "").isdigit()
            if not is_a_date:
                kept = _blanked(kept, found)
    return periods, kept


def named(folded: str, today: date) -> list[Period]:
    """The periods that the whole text may mean, the latest first. "3 days ago" is one day."""
    for text in (folded, f"in {folded}", f"on {folded}"):  # alone, "march" is surely a month
        for form, read in _FORMS:
            if found := re.fullmatch(form + _PARTICLES, text):
                return [
                    Period(each.first + timedelta(each.days // 2), 1) if read is _ago else each
                    for each in read(_parts(found), today)
                ]
    return []


def _parts(found: re.Match[str]) -> Parts:
    return {name: value for name, value in found.groupdict().items() if value}


def _blanked(text: str, found: re.Match[str]) -> str:
    return text[: found.start()] + " " * len(found[0]) + text[found.end() :]
