"""The models that the user last ticked for a try. They are files in `desk/`.

A room and its branches share a choice. Another room is only offered it, since its text may not be
meant for those providers. A file that cannot be read or written is no error.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from sideroom.core.domain.tries import TickedModels
from sideroom.core.storage import files
from sideroom.core.storage.store import Store

_NAME = "try-models"


def _paths(store: Store, conversation: str) -> tuple[Path, Path]:
    """The conversation's own choice, and the last one that was made anywhere."""
    with store.reading(conversation) as view:
        entry = view.entry
    owner = entry.room_id if entry.is_branch and entry.room_id else entry.id
    owner = owner if store.stamp(owner) else entry.id
    return store.home.desk / f"{owner}.{_NAME}", store.home.desk / _NAME


def load(store: Store, conversation: str) -> TickedModels:
    own, last = _paths(store, conversation)
    for path in (own, last):
        with suppress(OSError, ValueError, msgspec.DecodeError):
            models = msgspec.json.decode(path.read_bytes(), type=list[str | None])
            return TickedModels(models, is_own=path == own)
    return TickedModels([], is_own=False)


def save(store: Store, conversation: str, models: Sequence[str | None]) -> None:
    paths = _paths(store, conversation)
    with suppress(OSError):
        files.make_folder(store.home.desk)
        for path in paths:
            files.replace(path, [msgspec.json.encode(models)])
