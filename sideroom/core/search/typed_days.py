"""The day that someone types in order to go there: "Nov 9", "11월 9일", "11/9", "last Friday"."""

import re
import unicodedata
from datetime import date

from sideroom.core import conversation_ranges as ranges
from sideroom.core.domain import times
from sideroom.core.domain.conversations import Conversation
from sideroom.core.domain.errors import SideroomError
from sideroom.core.domain.matching import fold
from sideroom.core.domain.text import one_line
from sideroom.core.search import periods

_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?"
# Each turns a spelling that is a date only when it stands alone into one that messages use too.
_REWRITES = [
    (rf"^{_WEEKDAY},? (?=.*\d)|(?<=[\d일.]) ?(?:\(\w+\)|\w요일)$", ""),
    (r"^(\d{4})[-./] ?(\d\d?)\.?$", r"\1년 \2월"),
    (r"^(1[3-9]|[23]\d) ?[-./] ?(\d\d?)\.?$", r"\2/\1"),  # there is no such month
    (r"^(\d\d?) ?[-./월] ?(\d\d?)\.?$", r"\1월 \2일"),
    (r"(?<=\d) (?=[년월일](?: |$))", ""),
    (r"(?<=[a-z])[-/]?(?=\d)|(?<=\d)[-/]?(?!st|nd|rd|th)(?=[a-z])", " "),
]


def day_in(conversation: Conversation, text: str, zone: times.Zone) -> date:
    """With no year, it is the latest such day in the conversation, or else the latest of all."""
    spelled = " ".join(fold(unicodedata.normalize("NFKC", text)).split())
    try:
        return ranges.day_of(spelled, zone)
    except SideroomError:
        for pattern, replacement in _REWRITES:
            spelled = re.sub(pattern, replacement, spelled)
    if not (days := periods.days_named(spelled.rstrip("."), times.today(zone))):
        raise SideroomError(
            f"“{one_line(text, 60)}” is not a date, or is still to come. "
            "Write it like Nov 9, 11월 9일 or 2026-11-09."
        )
    first = times.local(conversation.created_at, zone).date()
    last = times.local(conversation.updated_at, zone).date()
    return next((day for day in days if first <= day <= last), days[0])
