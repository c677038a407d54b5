"""Brings in the files that imported rows name."""

from contextlib import suppress
from pathlib import Path

from sideroom.core.attachments import limits
from sideroom.core.domain.imports import Skipped
from sideroom.core.importers.parsing.types import ImportContext
from sideroom.core.storage import blobs
from sideroom.core.storage.erasing.fields import NO_FILE
from sideroom.core.storage.store import Store


def copy_files_of_log(store: Store, claim: blobs.Claim, log: Path, context: ImportContext) -> None:
    """From the `files` folder beside the log. A file that is not there costs only itself."""
    named = blobs.named_in_files([log]) - {NO_FILE}
    claim.add(named)
    for sha256 in sorted(named):
        store.jobs.stop_if_asked()
        if (store.home.files / sha256).exists():
            continue
        data = _read(log.parent / store.home.files.name / sha256)
        if not data or claim.put(data) != sha256:
            context.skip(Skipped.MISSING_FILES)


def _read(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= limits.MAX_FILE_BYTES:
            return path.read_bytes()
    return b""
