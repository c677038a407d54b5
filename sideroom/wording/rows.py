"""Words for rows and ranges."""

from datetime import date

from sideroom.core.domain import times
from sideroom.core.domain.events import Usage
from sideroom.core.domain.exports import REPLAY
from sideroom.core.domain.rows import Chapter, Days, LiveReply, Quotation, Row, relay_size
from sideroom.core.domain.text import counted, one_line

_SPEAKERS = {"user": "You", "assistant": "Assistant", "summary": "Summary"}
_SEGMENTS = {
    "from": "Current section",
    "all": "Every turn",
    "record": "The whole record",
    REPLAY: "Replay",
}


def speaker(row: Row) -> str:
    if row.role == "relay":
        return _relay_origin(row)
    if row.role == "system":
        return f"Notice from {row.sender}" if row.sender else "Notice"
    return row.sender or _SPEAKERS[row.role]


def _relay_origin(row: Row) -> str:
    if row.relay is None:
        return "Relay"
    size = relay_size(row.relay.own, row.relay.borrowed)
    if source := source_name(row):
        return f"Relay from {source} · {size}"
    return f"Relay · {size}" + (" · its source is gone" if row.relay.source else "")


def source_name(row: Row) -> str | None:
    return "a private branch" if row.relay and row.relay.private else row.relay_title


def day_name(day: date) -> str:
    return f"{day:%A}, {day.day} {day:%B %Y}"


def days_name(days: Days) -> str:
    first, last = days
    if first and last:
        return f"{first} to {last}" if first < last else f"{first}"
    if first:
        return f"Since {first}"
    return f"Until {last}" if last else "Any time"


def chapter_dates(chapter: Chapter, zone: times.Zone) -> str:
    last = times.local(chapter.ended_at, zone).date()
    first = times.local(chapter.began_at, zone).date() if chapter.began_at else None
    return days_name(Days(first, last))


def recalled_count(reply: Row | LiveReply) -> str:
    return f"Recalled {counted(len(reply.recalled), 'earlier message')}"


def quotation_origin(quotation: Quotation, zone: times.Zone, *, brief: bool = False) -> str:
    when = times.local(quotation.row.created_at, zone)
    day = f"{when.day} {when:%b %Y}"
    if brief:
        return day
    where = f" · in {one_line(quotation.title, 40)}" if quotation.title else ""
    return f"{day} {when:%H:%M} · {one_line(speaker(quotation.row), 40)}{where}"


def tokens_used(usage: Usage) -> str:
    return f"{usage.prompt - usage.cached:,} in · {usage.cached:,} cached · {usage.output:,} out"


def segment_name(fixed_key: str) -> str:
    kind, _, argument = fixed_key.partition(":")
    return f"Broadcast {argument}" if kind == "broadcast" else _SEGMENTS.get(kind, argument)
