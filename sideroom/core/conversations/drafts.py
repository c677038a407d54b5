"""Stored drafts: in `desk/`, one file for each conversation and window that has any.

A window holds a file's lock for as long as it has drafts in it, and only erasing touches the file.
The lock ends with the process, and the next window that opens the conversation takes the file over.
So no draft is overwritten or shown twice, and saving never waits for another process.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec

from sideroom.core.domain.drafts import Draft, PastedText, Purpose
from sideroom.core.domain.erasures import DraftChange
from sideroom.core.domain.errors import NotFoundError
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.progress import Wait
from sideroom.core.storage import blobs, files
from sideroom.core.storage.locks import Lock
from sideroom.core.storage.store import Store


class DraftFiles:
    """The files that one window holds for one conversation."""

    def __init__(self, store: Store, conversation: str) -> None:
        self._store = store
        self._conversation = conversation
        self._held: dict[Path, Lock] = {}
        self._found: dict[Path, list[Draft]] = {}  # held, but the window has not been given them
        self._stored: dict[Path, list[Draft]] = {}  # what the held files had when last looked at
        self._erased: list[DraftChange] = []  # which the window has not been told of

    def find(self) -> None:
        """Lock and read the files that no running window holds."""
        for path in files_of(self._store, self._conversation):
            with suppress(OSError):
                # The first read saves a lock if there are no drafts. Only the second is final.
                if path not in self._held and _read(path) and self._hold(path):
                    if drafts := _read(path):
                        self._found[path] = self._stored[path] = drafts
                        # So that a file goes when this window closes, if it is taken off its draft.
                        self._store.claim.add(blobs.named_in_files([path]))
                    else:
                        self._held.pop(path).release()

    def take_found(self) -> list[Draft]:
        """Hand over what `find` read. `save` replaces only drafts that were handed over."""
        found, self._found = self._found, {}
        return [draft for drafts in found.values() for draft in drafts]

    def save(self, drafts: Sequence[Draft]) -> None:
        """Replace everything that this window has stored or claimed here."""
        with files.disk_errors(self._store.home.desk):
            kept = None
            for change in self._find_erased():
                drafts = list(map(change.applied_to, drafts))
            if drafts:
                files.make_folder(self._store.home.desk)
                files.replace(kept := self._file_to_write(), [msgspec.json.encode(drafts)])
                self._stored[kept] = list(drafts)
            # Checked after the write, so that a purge at the same moment leaves nothing behind.
            is_purged = self._store.stamp(self._conversation) is None
            for path in [each for each in self._own() if is_purged or each != kept]:
                path.unlink(missing_ok=True)
                self._stored.pop(path, None)
                self._held.pop(path).release()
        if drafts and is_purged:
            raise NotFoundError(phrase("That conversation no longer exists."))

    def take_erased(self) -> list[DraftChange]:
        erased, self._erased = self._find_erased(), []
        return erased

    def _find_erased(self) -> list[DraftChange]:
        """Only an erasure writes to a file that this window holds."""
        for path, before in self._stored.items():
            if len(now := _read(path)) == len(before):
                self._erased += [
                    DraftChange(*pair)
                    for pair in zip(before, now, strict=True)
                    if pair[0] != pair[1]
                ]
                self._stored[path] = now
        return self._erased

    def release(self) -> None:
        self._found, self._stored = {}, {}
        while self._held:
            self._held.popitem()[1].release()

    def _own(self) -> list[Path]:
        return [path for path in self._held if path not in self._found]

    def _file_to_write(self) -> Path:
        for path in self._own():
            if path.suffix != ".json":
                return path
        numbers = count(1)
        while True:
            path = self._store.home.desk / f"{self._conversation}.drafts-{next(numbers)}"
            if self._hold(path):
                if not path.exists():
                    return path
                self._held.pop(path).release()  # a closed window's, which has not been claimed

    def _hold(self, path: Path) -> bool:
        lock = self._store.lock(path.name, Wait.WRITE)
        if is_ours := lock.try_acquire():
            self._held[path] = lock
        return is_ours


def files_of(store: Store, conversation: str) -> list[Path]:
    """The files with a conversation's drafts, whichever window holds them."""
    folder = store.home.desk
    own = re.compile(re.escape(conversation) + r"\.(json|drafts-\d+)")
    try:
        names = os.listdir(folder)  # noqa: PTH208 - a Path for each of thousands is slow
    except OSError:
        return []
    return [folder / name for name in sorted(filter(own.fullmatch, names))]


def _read(path: Path) -> list[Draft]:
    """A file that is damaged, or from a newer version, gives nothing and is left as it is."""
    with suppress(OSError, ValueError, msgspec.DecodeError):
        if path.suffix == ".json":
            return msgspec.json.decode(path.read_bytes(), type=_OldDrafts).upgraded()
        return msgspec.json.decode(path.read_bytes(), type=list[Draft])
    return []


_OldText = tuple[str, tuple[str, ...]]  # as it was shown, and the pastes that its marks stand for
_OLD_MARK = re.compile(r"(⟦pasted text \d+: [\d,]+ characters⟧)")


class _OldDrafts(msgspec.Struct):
    """`<id>.json`, in which versions up to 0.2.0 kept the drafts of all windows."""

    draft: _OldText = ("", ())
    editing: str | None = None
    aside: _OldText = ("", ())
    queued: tuple[str, ...] = ()
    relay: str = ""

    def upgraded(self) -> list[Draft]:
        drafts = [
            *(Draft().holding([text]) for text in self.queued),
            Draft().holding(_old_parts(*self.aside)),
            Draft(replaces=self.editing).holding(_old_parts(*self.draft)),
            Draft(purpose=Purpose.RELAY).holding([self.relay]),
        ]
        return [draft for draft in drafts if draft.parts]


def _old_parts(shown: str, pastes: Sequence[str]) -> list[str | PastedText]:
    marked = {
        f"⟦pasted text {number}: {len(text):,} characters⟧": PastedText(text)
        for number, text in enumerate(pastes, 1)
    }
    return [marked.get(piece, piece) for piece in _OLD_MARK.split(shown)]
