"""Erasing a text or a row, and saying where it was."""

from sideroom.core import conversation_ranges as ranges
from sideroom.core.domain.erasures import ERASED, EraseReport, Erasure, Occurrences, RowKey
from sideroom.core.domain.errors import SideroomError
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.text import checked_text
from sideroom.core.storage import queries
from sideroom.core.storage.erasing.eraser import Findings
from sideroom.core.storage.erasing.redactor import Redactor
from sideroom.core.storage.store import Store


def of_text(text: str) -> Erasure:
    if text == ERASED:
        raise SideroomError(
            phrase("“{erased}” is what stands in the place of an erased text.", erased=ERASED)
        )
    return Erasure(checked_text(text, phrase("text to erase")))


def of_row(store: Store, conversation: str, row_id: str) -> Erasure:
    with store.reading(conversation) as view:
        row = ranges.row(view, row_id)
    return Erasure(row.content, RowKey(row.id, row.role, row.created_at))


def find(store: Store, erasure: Erasure) -> EraseReport:
    return _report(store, erasure, store.eraser().find(erasure))


def erase(store: Store, erasure: Erasure) -> EraseReport:
    found = store.eraser().erase(erasure)
    return store.guarded(lambda: _report(store, erasure, found))


def _report(store: Store, erasure: Erasure, found: Findings) -> EraseReport:
    """The titles are as they will be, so that no report shows the text."""
    redactor, listed = Redactor([erasure]), {}
    with store.catalog() as catalog:
        for each in queries.names(catalog):
            title = redactor.text("title", each.title)
            listed[each.id] = Occurrences(each.id, title, found.rows.get(each.id, 0))
        changed = [listed[each] for each in found.rows if each in listed]
        family = dict.fromkeys(each.conversation for each in changed if each.rows)
        for source in list(family) if erasure.row else ():
            family |= dict.fromkeys(queries.branches_below(catalog, source))
    changed.sort(key=lambda each: -each.rows)
    retold = [
        listed[each] for each in family if erasure.row and _may_retell(store, each, erasure.row)
    ]
    return EraseReport(changed, found.out_of_reach, retold)


def _may_retell(store: Store, conversation: str, row: RowKey) -> bool:
    """Whether its summary was written after the row, and the row is not among those it kept."""
    with store.reading(conversation) as view:
        summary = ranges.summary(view)
        if summary is None or summary.created_at <= row.created_at:
            return False
        return all(each.created_at != row.created_at for each in ranges.replay_at(view))
