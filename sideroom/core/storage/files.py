"""Files that only the user can read."""

import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from sideroom.core.domain.errors import DiskError
from sideroom.core.domain.phrases import cause_of, phrase

_BUFFER_BYTES = 1 << 16
_SYNCS_AT_ONCE = 8
_RENAME_PAUSES = (0.01, 0.05, 0.25) if os.name == "nt" else ()


def private(path: str, flags: int) -> int:
    """An `opener` for `open`."""
    return os.open(path, flags, 0o600)


def make_folder(path: Path) -> None:
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)


def replace(path: Path, pieces: Iterable[bytes], *, durably: bool = False) -> None:
    """Swap the file's content in one step, so that a killed process leaves the old or the new."""
    aside = path.with_name(f"{path.name}.{os.urandom(4).hex()}.partial")
    with staged(path, pieces, aside) as descriptor:
        if durably:
            sync(descriptor)


@contextmanager
def staged(path: Path, pieces: Iterable[bytes], aside: Path) -> Iterator[int]:
    """Write aside, give the descriptor to sync, and then put the file in its place."""
    try:
        with open(aside, "wb", _BUFFER_BYTES, opener=private) as file:
            file.writelines(pieces)
            file.flush()
            yield file.fileno()
        rename(aside, path)
    finally:
        aside.unlink(missing_ok=True)


def rename(old: Path, new: Path) -> None:
    """Windows refuses while a reader has either file open, which is never for long."""
    for pause in _RENAME_PAUSES:
        with suppress(PermissionError):
            old.replace(new)
            return
        time.sleep(pause)
    old.replace(new)


def sync(descriptor: int) -> None:
    """Make a file's content survive a power cut."""
    if sys.platform == "darwin":  # its fsync leaves the data in the drive's own cache
        import fcntl

        with suppress(OSError):  # some file systems lack this call
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_together(descriptors: Sequence[int]) -> None:
    """A disk serves syncs that come at once in about the time of one."""
    if len(descriptors) == 1:
        sync(descriptors[0])
        return
    with ThreadPoolExecutor(_SYNCS_AT_ONCE) as threads:
        list(threads.map(sync, descriptors))


def sync_folder(path: Path) -> None:
    """Make a new or a removed name survive a power cut. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            sync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def disk_errors(folder: Path) -> Iterator[None]:
    """Turn a failure of the disk into an error for the user."""
    try:
        yield
    except OSError as error:
        raise DiskError(
            phrase(
                "Cannot write to {folder}: {cause}. Nothing that was stored is lost; make room or "
                "fix the permissions, and try again.",
                folder=folder,
                cause=cause_of(error),
            )
        ) from error
