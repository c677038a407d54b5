"""Conversations and rows as lines for people."""

from sideroom.core.domain import times
from sideroom.core.domain.conversations import Conversation, Pin
from sideroom.core.domain.deliveries import Delivery
from sideroom.core.domain.rows import Chapter, Hit, Quotation, Row
from sideroom.core.domain.text import counted, one_line
from sideroom.wording.attachments import attachment_line
from sideroom.wording.conversations import branch_gist, context_size, counts, kind_name
from sideroom.wording.deliveries import facts_of, heading_of
from sideroom.wording.rows import chapter_dates, speaker


def listed(depth: int, each: Conversation, zone: times.Zone) -> str:
    marks = [kind_name(each), *counts(each)] + ([each.state] if each.state != "active" else [])
    indent = "  " * min(depth - 1, 8) + "└ " if depth else ""
    line = f"{each.id}  {indent}{one_line(each.title)}  ({' · '.join(marks)})"
    if not each.is_branch:
        return line
    when = times.to_the_minute(each.updated_at, zone)
    return f"{line}  {when} · {one_line(branch_gist(each), 90)}"


def described(each: Conversation, zone: times.Zone) -> str:
    facts = {
        "title": one_line(each.title),
        "id": each.id,
        "kind": kind_name(each) + ("" if each.state == "active" else f", {each.state}"),
        "messages": f"{each.rows:,}",
        "context": context_size(each),
        "written": times.to_the_minute(each.updated_at, zone),
        "model": each.model or "the default",
    }
    if each.effort:
        facts["effort"] = each.effort
    if source := each.source:
        title = f"“{source.title}”" if source.title else "its source is gone"
        facts["source"] = f"{title} ({source.conversation}), at message {source.message}"
    elif each.private:
        facts["source"] = "private: no link back"
    if each.recall != "own":
        facts["recall"] = each.recall
    if each.tools:
        facts["tools"] = ", ".join(each.tools)
    if each.web:
        facts["web"] = "on"
    facts["counts"] = " · ".join(counts(each))
    if each.system:
        facts["system"] = one_line(each.system)
    return "\n".join(f"{name:<8} {value}" for name, value in facts.items())


def chapter(each: Chapter, zone: times.Zone) -> str:
    facts = [chapter_dates(each, zone), counted(len(each.text.split()), "word")]
    facts += [f"begins at message {each.row}"] if each.row else []
    return f"{each.number:>3}  {' · '.join(facts)}\n     {one_line(each.text, 74)}"


def pinned(pin: Pin) -> str:
    return f"{pin.number:>3}  {pin.text}".replace("\n", "\n     ")


def heading(row: Row, zone: times.Zone) -> str:
    return f"── {one_line(speaker(row))} · {times.to_the_minute(row.created_at, zone)}"


def written(row: Row, zone: times.Zone) -> str:
    attached = [f"[{attachment_line(each)}]" for each in row.attachments]
    return "\n".join([heading(row, zone), *attached, row.content, ""])


def relay(each: Delivery, zone: times.Zone, *, is_sent: bool) -> str:
    facts = [heading_of(each, is_sent=is_sent), *facts_of(each)]
    when = times.to_the_minute(each.row.created_at, zone)
    return f"── {one_line(' · '.join(facts), 400)} · {when}\n{each.row.content}\n"


def found(hit: Hit, zone: times.Zone) -> str:
    before, match, after = hit.excerpt(160)
    place = f"{one_line(hit.title, 60)} · {one_line(speaker(hit.row))}"
    when = times.to_the_minute(hit.row.created_at, zone)
    return f"{when} · {place} · {hit.row.id}\n  {before}{match}{after}"


def quoted(each: Quotation, zone: times.Zone) -> str:
    return f"{heading(each.row, zone)} · {each.row.id}\n{each.text}\n"
