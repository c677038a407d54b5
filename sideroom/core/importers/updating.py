"""Brings a conversation that was imported before up to date with a file. Nothing is removed.

The file may be a newer export, or the same one from which an earlier version read less. So rows
may be new at the end or in the middle, and a row's text may be longer than the stored one. The
longer text becomes a new version, and the old one stays beside it.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from sideroom.core import conversation_ranges as ranges
from sideroom.core.domain import ids
from sideroom.core.domain.erasures import ERASED
from sideroom.core.domain.events import (
    Event,
    HeadMoved,
    Imported,
    RowAmended,
    SettingsChanged,
    StoredRow,
)
from sideroom.core.domain.imports import ImportResult, Outcome
from sideroom.core.domain.progress import Wait
from sideroom.core.importers.staging import StagedConversation
from sideroom.core.storage import codec
from sideroom.core.storage.index.entry import CatalogEntry
from sideroom.core.storage.locks import Lease
from sideroom.core.storage.store import Store
from sideroom.core.storage.view import View


class _KnownRow(NamedTuple):
    """A stored row without its text."""

    position: int  # in the order of writing
    parent_id: str | None
    through: str | None
    on_path: bool
    length: float  # infinite if something was erased from it, so that no text counts as longer


def find_earlier(
    store: Store, staged: StagedConversation, candidates: Iterable[CatalogEntry], *, exact: bool
) -> str | None:
    """The candidate that an earlier import of this conversation made.

    A conversation with no id of its own must hold all of the candidate's imported turns or, if
    `exact`, be the same in everything.
    """
    ranked = sorted(candidates, key=lambda entry: (_is_continued(entry), -entry.imported))
    for entry in ranked:
        if _has_imported(entry, staged):
            return entry.id
    for entry in ranked:
        if staged.has_identity or (not exact and _is_contained(store, entry, staged)):
            return entry.id
    return None


def update(
    store: Store, conversation: str, staged: StagedConversation
) -> tuple[CatalogEntry, ImportResult]:
    with store.lease(conversation, Wait.IMPORT) as lease:
        before = store.indexed(lease)
        if _has_imported(before, staged):
            return before, ImportResult(conversation, "unchanged", 0)
        outcome = store.guarded(lambda: _write(store, lease, staged))
        after = store.indexed(lease)
    added = after.rows - before.rows if outcome == "updated" else 0
    return after, ImportResult(conversation, outcome, added)


def imported_event(conversation: str, staged: StagedConversation) -> Imported:
    return Imported(conversation, staged.origins[0], staged.size, staged.digest)


def _length(row: StoredRow) -> int:
    """A row that has gained an image counts as longer."""
    return len(row.content) + len(row.attachments)


def _is_continued(entry: CatalogEntry) -> bool:
    return entry.written > entry.imported


def _has_imported(entry: CatalogEntry, staged: StagedConversation) -> bool:
    return any(digest == staged.digest for _, digest in entry.imports)


def _is_contained(store: Store, entry: CatalogEntry, staged: StagedConversation) -> bool:
    def imported_texts() -> dict[str, int | None]:
        with store.reading(entry.id) as view:
            rows = ranges.read(view, ranges.segment(view, "record", None))
            imported = (row for row in rows if row.ordinal < entry.imported)
            return {
                row.id: None if ERASED in row.content else hash(row.content)  # None matches any
                for row in imported
                if row.role != "summary"
            }

    unmatched, our_id = store.guarded(imported_texts), ids.translator(entry.id)
    for row in staged.rows():
        if unmatched.pop(our_id(row.id), None) not in (None, hash(row.content)):
            return False
    return not unmatched


def _write(store: Store, lease: Lease, staged: StagedConversation) -> Outcome:
    with store.writing(lease) as journal:
        changes = _Changes(journal, staged)
        if not changes.any:
            return "unchanged"
        if _is_continued(journal.entry):
            return "continued"
        # The moves share a line, so that the index works out the rows' places only once.
        ending = codec.encode(*changes.ending(), imported_event(journal.id, staged))
        store.extend(journal, chain(map(codec.encode, changes.new_rows()), [ending]))
        return "updated"


class _Changes:
    """What the file has that the stored conversation lacks."""

    def __init__(self, view: View, staged: StagedConversation) -> None:
        self._entry = view.entry
        self._staged = staged
        self._translate = ids.translator(view.entry.id)
        self._known = {
            row.id: _KnownRow(
                row.ordinal,
                row.parent_id,
                row.through,
                row.on_path,
                math.inf if ERASED in row.content else _length(row),
            )
            for row in ranges.read(view, ranges.segment(view, "record", None))
        }
        self._versions: dict[str, str] = {}  # the id of a row's longer version, by the row's id
        self._parents: dict[str, str] = {}  # of the stored rows that a row is put in front of
        self._new: set[str] = set()
        self.any = bool(staged.system and not view.entry.system)
        for row in staged.rows():
            self._compare(row)
        self.any |= bool(self._parents)

    def _compare(self, row: StoredRow) -> None:
        row_id = self._translate(row.id)
        known = self._known.get(row_id)
        if known and _length(row) > known.length:
            version = self._versions[row_id] = self._translate(f"{row.id}\0{_length(row)}")
            row_id, known = version, self._known.get(version)
        if known is None:
            self._new.add(row_id)  # also a shell that healing removed, as it may have a new child
            self.any |= not row.is_shell
        elif (parent := self._our_id(row.parent_id)) and parent != known.parent_id:
            above = self._known.get(parent)
            if above.position > known.position if above else parent in self._new:
                self._parents[row_id] = parent

    def _our_id(self, file_id: str | None) -> str | None:
        return None if file_id is None else self._newest(self._translate(file_id))

    def _newest(self, row_id: str | None) -> str | None:
        return self._versions.get(row_id or "", row_id)

    def new_rows(self) -> Iterator[StoredRow]:
        for row in self._staged.rows():
            if (row_id := self._our_id(row.id)) in self._new:
                parent, through = self._our_id(row.parent_id), self._our_id(row.through)
                yield replace(row, id=row_id, parent_id=parent, through=through)

    def ending(self) -> Iterator[Event]:
        """The events that link the stored rows to the new ones, and set the head."""
        for row_id, known in self._known.items():
            parent = self._parents.get(row_id) or self._newest(known.parent_id)
            through = self._newest(known.through)
            if row_id not in self._versions and (parent, through) != known[1:3]:
                yield RowAmended(row_id, parent, UNSET if through == known.through else through)
        # An older export must not take the head back along the path.
        head = self._our_id(self._staged.head)
        stored = (
            self._known.get(each or "") for each in (head, self._translate(self._staged.head))
        )
        is_behind = any(row and row.on_path for row in stored)
        yield HeadMoved(self._newest(self._entry.head) if is_behind else head)
        if self._staged.system and not self._entry.system:
            yield SettingsChanged(system=self._staged.system)
