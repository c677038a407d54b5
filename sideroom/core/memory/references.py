"""Finds the rows that chapters and replies refer to, in this record or in another."""

from collections.abc import Sequence
from contextlib import suppress

from sideroom.core import conversation_ranges as ranges
from sideroom.core.domain.errors import SideroomError
from sideroom.core.domain.events import RecalledRow, RowRef
from sideroom.core.domain.rows import Chapter, Quotation, Row
from sideroom.core.memory import chapters
from sideroom.core.memory.reach import Stretch
from sideroom.core.storage.store import Store


def chapters_of(store: Store, conversation: str, of: str | None) -> list[Chapter]:
    with store.reading(conversation) as view:
        summary = ranges.row(view, of) if of else ranges.summary(view)
    paths, found = _paths(store, conversation), []
    for number, section in enumerate(chapters.split(summary) if summary else (), 1):
        mark = section.mark
        first = _find(store, paths, mark.first) if mark.first else _first_row(store, paths[-1])
        holder, row = first or (None, None)
        began = mark.first or row
        dates = began.created_at if began else None, mark.ended_at
        found.append(
            Chapter(number, section.text, *dates, mark.merges, holder, row.id if row else None)
        )
    return found


def quotations(store: Store, conversation: str, recalled: Sequence[RecalledRow]) -> list[Quotation]:
    holders = {each.conversation for each in recalled}
    paths = {holder: _paths(store, holder or conversation) for holder in holders}
    found = ((each, _find(store, paths[each.conversation], each.row)) for each in recalled)
    return [
        Quotation(*place, each.start, each.end, _title(store, place[0], conversation))
        for each, place in found
        if place
    ]


def _title(store: Store, holder: str, shown_in: str) -> str | None:
    if holder == shown_in:
        return None
    with store.reading(holder) as view:
        return view.entry.title


def _paths(store: Store, conversation: str) -> list[Stretch]:
    """The conversation's own path, then each source's up to the branch point."""
    paths: dict[str, Stretch] = {}
    source: str | None = conversation
    end = None
    with suppress(SideroomError):  # the source is gone
        while source and source not in paths:
            with store.reading(source) as view:
                ranges.place(view, end)  # raises if the branch point is gone
                paths[source] = Stretch(source, end or view.entry.head or "")
                source, end = view.entry.source_id, view.entry.source_row
    return [path for path in paths.values() if path.end]


def _first_row(store: Store, root: Stretch) -> tuple[str, Row] | None:
    """None if the record begins with a summary, since what that stands for is somewhere else."""
    rows = root.read(store, None, backward=False, limit=1)
    return next(((root.conversation, row) for row in rows if row.role != "summary"), None)


def _find(store: Store, paths: list[Stretch], wanted: RowRef) -> tuple[str, Row] | None:
    """By its place and its time, or by its time alone where an import has moved it."""
    for path in paths:
        for row in path.read(store, wanted.depth, backward=False, limit=1):
            if (row.ordinal, row.created_at) == (wanted.depth, wanted.created_at):
                return path.conversation, row
    for path in paths:
        with store.reading(path.conversation) as view:
            if moved := ranges.only_row_at(view, wanted.created_at):
                return path.conversation, moved
    return None
