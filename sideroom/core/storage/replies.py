"""A reply in the log: begun, written delta by delta, and landed as a row."""

from msgspec.structs import replace

from sideroom.core.domain.events import (
    CallOpened,
    Delta,
    Event,
    HeadMoved,
    ReplyAbandoned,
    StoredRow,
    ToolUsed,
)
from sideroom.core.domain.rows import LiveReply
from sideroom.core.storage import codec, queries, versions
from sideroom.core.storage.journal import Journal
from sideroom.core.storage.view import View


def so_far(journal: Journal, attempt_id: str) -> LiveReply:
    """What the log holds of an unfinished reply."""
    attempt = journal.entry.attempts[attempt_id]
    text, reasoning, recalled, sources = [], [], [], []
    reply = LiveReply(attempt_id, tool_uses=[], replaces=attempt.replaces)
    needle = attempt_id.encode()
    for line in journal.lines_from(attempt.offset):
        for event in codec.decode(line)[0] if needle in line else ():
            if isinstance(event, Delta) and event.attempt == attempt_id:
                text.append(event.text)
                reasoning.append(event.reasoning)
                recalled += event.recalled
                sources += event.sources
            elif isinstance(event, CallOpened | ToolUsed) and event.attempt == attempt_id:
                reply = reply.with_use(event.use, is_open=isinstance(event, CallOpened))
    return reply._replace(
        content="".join(text),
        reasoning="".join(reasoning),
        recalled=tuple(recalled),
        sources=tuple(sources),
    )


def live(view: View) -> LiveReply | None:
    """The reply that is being written. A conversation that has one is always read as a journal."""
    if view.entry.attempts and isinstance(view, Journal):
        return so_far(view, list(view.entry.attempts)[-1])
    return None


def as_row(journal: Journal, attempt_id: str) -> StoredRow:
    """The row that an unfinished reply makes. With no deltas it is a shell."""
    reply = so_far(journal, attempt_id)
    return replace(
        journal.new_row("assistant", reply.content),
        id=attempt_id,
        parent_id=journal.entry.attempts[attempt_id].parent_id,
        reasoning=reply.reasoning,
        tool_uses=list(reply.tool_uses),
        recalled=list(reply.recalled),
        sources=list(reply.sources),
    )


def landing(journal: Journal, row: StoredRow) -> list[Event]:
    """The events that end an attempt with this row. A shell is never written."""
    entry = journal.entry
    attempt = entry.attempts[row.id]
    if row.is_shell:
        return [ReplyAbandoned(row.id)]
    if attempt.written != entry.written:
        return [row, HeadMoved(entry.head)]  # the conversation has gone on since
    if attempt.replaces and not entry.tangled and queries.has_row(journal, attempt.replaces):
        moves, head = versions.switch(journal, attempt.replaces, row.id)
        return [row, *moves, head]
    return [row]
