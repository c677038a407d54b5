"""Deleting a conversation for good, and finishing what a killed process left in `logs/`."""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sideroom.core.domain.errors import DiskError
from sideroom.core.domain.progress import Wait
from sideroom.core.storage import blobs, files
from sideroom.core.storage.folder import CLAIM_SUFFIX, PURGING_SUFFIX, STAGED_SUFFIX, LogFolder
from sideroom.core.storage.indexer import Indexer


def begin_purge(folder: LogFolder, conversation: str) -> None:
    """From here on the conversation is gone. The caller holds its write lock."""
    files.rename(folder.path(conversation), folder.path(conversation, PURGING_SUFFIX))
    files.sync_folder(folder.home.logs)


def finish_purge(
    folder: LogFolder,
    indexer: Indexer,
    conversation: str,
    claim: blobs.Claim | None = None,
    *,
    scrub: bool = True,
) -> None:
    """The renamed log is the mark of a purge under way, so it is the last thing to go."""
    mark = folder.path(conversation, PURGING_SUFFIX)
    with folder.lease(conversation, Wait.PURGE):
        if not mark.exists():
            return
        notes = folder.home.desk_files(conversation)
        attached = blobs.named_in_files([mark, *notes])
        if claim:
            claim.settle(attached)
        blobs.delete_unnamed(folder, attached, *notes)
        os.truncate(mark, 0)
        for note in notes:
            note.unlink(missing_ok=True)
        indexer.forget(conversation)
        if scrub:
            indexer.index.scrub()
        mark.unlink()


def clear_leftovers(folder: LogFolder, indexer: Indexer, paths: Iterable[Path]) -> None:
    """Those whose lease is held are still in use. What fails is tried again by the next read."""
    for path in paths:
        with suppress(OSError, sqlite3.OperationalError, DiskError):
            lease = folder.lease(path.stem)
            if path.suffix == PURGING_SUFFIX and not lease.is_taken():
                finish_purge(folder, indexer, path.stem)
            elif path.suffix == CLAIM_SUFFIX and lease.try_acquire():
                blobs.end_claim(folder, lease)
            elif path.suffix == STAGED_SUFFIX and lease.try_acquire():
                try:
                    path.unlink()
                finally:
                    lease.release()
