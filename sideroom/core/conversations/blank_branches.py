"""A branch that the app made, and that was left with nothing of its own, is in no list or count.

It is only marked, so it still opens by its id, and whatever is written to it takes the mark off.
`queries` also lists it if it has a branch, has relayed or has lost its source, since none of those
writes to its log.
"""

from sideroom.core.conversations import drafts
from sideroom.core.domain.events import SettingsChanged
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


def is_left(store: Store, view: View) -> bool:
    return view.entry.blank == "left" and not drafts.files_of(store, view.entry.id)
