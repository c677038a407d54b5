"""Files that only the user can read."""

import os
from collections.abc import Iterable
from pathlib import Path

from sideroom.core.errors import DiskError

_BUFFER_BYTES = 1 << 20


def private(path: str, flags: int) -> int:
    """An `opener` for `open`."""
    return os.open(path, flags, 0o600)


def make_folder(path: Path) -> None:
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)


def replace(
    path: Path, pieces: Iterable[bytes], *, sync: bool = False, by_way_of: Path | None = None
) -> None:
    """Swap the file's content in one step, so that a killed process leaves the old or the new."""
    partial = by_way_of or path.with_name(f"{path.name}.{os.urandom(4).hex()}.partial")
    try:
        with open(partial, "wb", _BUFFER_BYTES, opener=private) as file:
            file.writelines(pieces)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def sync_folder(path: Path) -> None:
    """Make a new or a removed name survive a power cut. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def disk_error(folder: Path, cause: Exception) -> DiskError:
    reason = cause.strerror if isinstance(cause, OSError) and cause.strerror else cause
    return DiskError(
        f"Cannot write to {folder}: {reason}. Nothing that was stored is lost; "
        "make room or fix the permissions, and try again."
    )
