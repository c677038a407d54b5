"""Edit, again and stepping: in place on the last exchange, and in a branch on an earlier one."""

from typing import Literal

from sideroom.core import conversation_ranges as ranges
from sideroom.core.conversations import branches, reading
from sideroom.core.domain.errors import SideroomError
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.rows import EXCHANGE_ROLES, Row
from sideroom.core.storage.store import Store
from sideroom.core.storage.versions import switch
from sideroom.core.storage.view import View


def is_replaceable(view: View, row: Row) -> bool:
    """Whether the row belongs to the last exchange, and is still live."""
    exchange = [each for each in ranges.last_exchange(view) if each.role in EXCHANGE_ROLES]
    return (
        row.id in [each.id for each in exchange[:1] + exchange[-1:]] and not exchange[0].compacted
    )


def place_for_version(
    store: Store, conversation: str, row_id: str | None, action: Literal["edit", "again"]
) -> tuple[str, Row]:
    with store.reading(conversation) as view:
        view.entry.require_active()
        row = ranges.last_with_role(view, ("user",) if action == "edit" else EXCHANGE_ROLES, row_id)
        if row is None or not ranges.last_with_role(view, ("user",), row.id):
            raise SideroomError(phrase("There is no message of yours up to here."))
        if is_replaceable(view, row):
            return conversation, row
        branch = branches.write(store, view, row.id, blank=True)
    head = store.indexed(branch).head or ""
    return branch, store.guarded(lambda: reading.row(store, branch, head))


def step(store: Store, conversation: str, row_id: str | None, places: int) -> tuple[str, str]:
    with store.writing(conversation) as journal:
        journal.entry.require_active()
        row = ranges.last_with_role(journal, EXCHANGE_ROLES, row_id)
        if row is None:
            raise SideroomError(phrase("There is no message to step from."))
        if row_id is None and len(ranges.versions(journal, row)) == 1:  # an edit versions this one
            row = ranges.last_with_role(journal, ("user",)) or row
        version, end = _neighbour(journal, row, places)
        if is_replaceable(journal, row):
            if journal.entry.attempts:
                raise SideroomError(phrase("A reply is being written. Stop it, or wait for it."))
            moves, head = switch(journal, row.id, end)
            journal.commit(*moves, head)
            return conversation, version
        branch = branches.write(store, journal, end)
    return store.indexed(branch).id, version


def _neighbour(view: View, row: Row, places: int) -> tuple[str, str]:
    """The version so many places from this one, and the last row below it."""
    siblings = [each.id for each in ranges.versions(view, row)]
    if len(siblings) == 1:
        raise SideroomError(phrase("This message has no other version."))
    version = end = siblings[(siblings.index(row.id) + places) % len(siblings)]
    while below := ranges.children(view, end):
        end = below[-1].id
    return version, end
