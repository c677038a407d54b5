"""How far a summary in parts has come, so that a failure does not waste the parts before it."""

from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

import orjson

from sideroom.core.storage import files
from sideroom.core.storage.store import Store


class Checkpoint(NamedTuple):
    read: int  # characters of the text to be summarised
    digest: str  # of those characters
    so_far: str  # what the model made of them


class CheckpointFile(NamedTuple):
    """Run its methods with `Store.call`."""

    conversation: str
    job: Literal["catch-up", "merge"]
    erasure_mark: int  # when the work began

    def _path(self, store: Store) -> Path:
        return store.home.desk / f"{self.conversation}.{self.job}"

    def load(self, store: Store) -> Checkpoint | None:
        with suppress(OSError, ValueError):
            match orjson.loads(self._path(store).read_bytes()):
                case [int(read), str(digest), str(so_far)]:
                    return Checkpoint(read, digest, so_far)
        return None

    def save(self, store: Store, checkpoint: Checkpoint) -> None:
        with store.existing(self.conversation):
            if store.erasure_mark() != self.erasure_mark:  # it may retell what has been erased
                return
            files.make_folder(store.home.desk)
            files.replace(self._path(store), [orjson.dumps(list(checkpoint))])

    def remove(self, store: Store) -> None:
        self._path(store).unlink(missing_ok=True)
