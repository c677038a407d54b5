"""A branch that the app made, and that was left with nothing of its own, is in no list or count.

It is only marked, so it still opens by its id, and whatever is written to it takes the mark off.
`queries` also lists it if it has a branch, has relayed or has lost its source, since none of those
writes to its log.
"""

from contextlib import suppress

from sideroom.core.conversations import drafts
from sideroom.core.domain.errors import NotFoundError
from sideroom.core.domain.events import SettingsChanged
from sideroom.core.storage import queries
from sideroom.core.storage.store import Store
from sideroom.core.storage.view import View


def leave(store: Store, branch: str) -> None:
    with store.writing(branch) as journal:
        if journal.entry.blank == "open" and not drafts.files_of(store, branch):
            journal.commit(SettingsChanged(blank="left"))


def reopen(store: Store, branch: str) -> None:
    with store.writing(branch) as journal:
        if journal.entry.blank == "left":
            journal.commit(SettingsChanged(blank="open"))


class _InUseError(Exception):
    """Something has been done in the branch since it was found blank."""


def purge_copies_of(store: Store, source: str) -> None:
    """Before the source's own purge. No list would lead the user to these copies of its text."""

    def check(view: View) -> None:
        if view.entry.blank != "left" or drafts.files_of(store, view.entry.id):
            raise _InUseError

    with store.catalog() as catalog:
        found = queries.left_blank(catalog, source)
    for branch in found:
        with suppress(_InUseError, NotFoundError):
            store.purge(branch, check, scrub=False)
