"""Conversations and rows as lines for people."""

from sideroom.core.domain import times
from sideroom.core.domain.conversations import Conversation, Pin
from sideroom.core.domain.deliveries import Delivery
from sideroom.core.domain.rows import Chapter, Hit, Quotation, Row
from sideroom.core.domain.text import one_line
from sideroom.wording.attachments import attachment_line
from sideroom.wording.cells import cells_in, padded
from sideroom.wording.conversations import branch_gist, context_size, counts, kind_name, state_name
from sideroom.wording.deliveries import facts_of, heading_of
from sideroom.wording.rows import chapter_dates, speaker
from sideroom.wording.settings import effort_name, recall_name
from sideroom.wording.translation import tr


def listed(depth: int, each: Conversation, zone: times.Zone) -> str:
    marks = [kind_name(each), *counts(each)] + (
        [state_name(each)] if each.state != "active" else []
    )
    indent = "  " * min(depth - 1, 8) + "└ " if depth else ""
    line = f"{each.id}  {indent}{one_line(each.title)}  ({' · '.join(marks)})"
    if not each.is_branch:
        return line
    when = times.to_the_minute(each.updated_at, zone)
    return f"{line}  {when} · {one_line(branch_gist(each), 90)}"


def described(each: Conversation, zone: times.Zone) -> str:
    facts = {
        tr("title"): one_line(each.title),
        tr("id"): each.id,
        tr("kind"): kind_name(each) + ("" if each.state == "active" else f", {state_name(each)}"),
        tr("messages"): f"{each.rows:,}",
        tr("context"): context_size(each),
        tr("written"): times.to_the_minute(each.updated_at, zone),
        tr("model"): each.model or tr("the default"),
    }
    if each.effort:
        facts[tr("effort")] = effort_name(each.effort)
    if source := each.source:
        title = f"“{source.title}”" if source.title else tr("its source is gone")
        facts[tr("source")] = tr(
            "{title} ({conversation}), at message {message}",
            title=title,
            conversation=source.conversation,
            message=source.message,
        )
    elif each.private:
        facts[tr("source")] = tr("private: no link back")
    if each.recall != "own":
        facts[tr("recall")] = recall_name(each.recall)
    if each.tools:
        facts[tr("tools")] = ", ".join(each.tools)
    if each.web:
        facts[tr("web")] = tr("on")
    facts[tr("counts")] = " · ".join(counts(each))
    if each.system:
        facts[tr("system")] = one_line(each.system)
    width = max(8, *map(cells_in, facts))
    return "\n".join(f"{padded(name, width)} {value}" for name, value in facts.items())


def chapter(each: Chapter, zone: times.Zone) -> str:
    facts = [chapter_dates(each, zone), tr("{n:,} word", "{n:,} words", n=len(each.text.split()))]
    facts += [tr("begins at message {row}", row=each.row)] if each.row else []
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
