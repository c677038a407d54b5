"""A home's logs, index and locks, and the threads that work on them."""

import asyncio
import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from sideroom.core import files
from sideroom.core.errors import NotFoundError
from sideroom.core.home import Home
from sideroom.core.records import Json, OnProgress, Progress
from sideroom.core.storage import apply, entry, log
from sideroom.core.storage.index import Index, is_damage
from sideroom.core.storage.journal import Journal
from sideroom.core.storage.locks import Lock
from sideroom.core.storage.log import Log

P = ParamSpec("P")
T = TypeVar("T")

STAGED_SUFFIX = ".staged"


class StoppedError(Exception):
    """Ends a long job on its thread, once nobody waits for it."""


class _Job(threading.local):
    stop: threading.Event | None = None


class Store:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.on_progress: OnProgress = lambda _: None  # both are called on a worker thread
        self.on_warning: Callable[[str], None] = lambda _: None
        self.refused: dict[str, str] = {}  # why a log cannot be opened, by its id
        self._threads = ThreadPoolExecutor(6, "store")
        self._job = _Job()
        self._cleanup = ExitStack()
        with self.disk_errors():
            files.make_folder(home.logs)
            self._locks = home.data / "locks"
            with suppress(OSError):
                files.make_folder(self._locks)
            if not os.access(self._locks, os.W_OK):
                self._locks = self._scratch
            self.index = Index(home.data / "index.db", self._locks / "index")

    @cached_property
    def _scratch(self) -> Path:
        """Takes the derived files when the home cannot, so that a full disk can still be read."""
        from tempfile import TemporaryDirectory

        return Path(self._cleanup.enter_context(TemporaryDirectory(prefix="sideroom-")))

    async def call(
        self, work: Callable[Concatenate["Store", P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run a whole operation in one hop. A cancelled caller waits until it has ended."""
        stop = threading.Event()

        def job() -> T:
            self._job.stop = stop
            return self.guarded(lambda: work(self, *args, **kwargs))

        future = asyncio.get_running_loop().run_in_executor(self._threads, job)
        try:
            return await asyncio.shield(future)
        except asyncio.CancelledError:
            stop.set()
            with suppress(Exception):
                await future
            raise

    def guarded(self, work: Callable[[], T]) -> T:
        """Run `work`, and once more on a fresh index if this one proves damaged.

        So it must not read after a write that it cannot repeat.
        """
        with self.disk_errors():
            try:
                self._connect()
                return work()
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
            self.index.start_again()
            return work()

    def _connect(self) -> None:
        try:
            self.index.connect()
        except (OSError, sqlite3.Error) as error:
            if isinstance(error, sqlite3.Error) and is_damage(error):
                raise
            self._cleanup.callback(self.index.close)
            self.index = Index(self._scratch / "index.db", self._scratch / "index")

    @contextmanager
    def disk_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            if isinstance(error, sqlite3.Error) and is_damage(error):
                raise
            raise files.disk_error(self.home.data, error) from error

    def stop_if_asked(self) -> None:
        if self._job.stop and self._job.stop.is_set():
            raise StoppedError

    def report(self, progress: Progress) -> None:
        self.stop_if_asked()
        self.on_progress(progress)

    def log(self, conversation: str) -> Log:
        return Log(self.home.logs / (conversation + log.SUFFIX))

    def write_lock(self, conversation: str) -> Lock:
        return Lock(self._locks / f"{conversation}.write")

    def lease(self, conversation: str) -> Lock:
        """Held for as long as a reply streams, or the log is being made or purged."""
        return Lock(self._locks / f"{conversation}.lease")

    @contextmanager
    def importing(self, conversation: str) -> Iterator[None]:
        mark = self._locks / f"{conversation}.import"
        with self.lease(conversation):
            try:
                mark.touch(0o600)
                yield
            finally:
                mark.unlink(missing_ok=True)

    def is_importing(self, conversation: str) -> bool:
        mark = self._locks / f"{conversation}.import"
        return mark.exists() and self.lease(conversation).is_taken()

    @contextmanager
    def locked(self, conversation: str) -> Iterator[Log]:
        with self.write_lock(conversation):
            file = self.log(conversation)
            if not file.path.exists():
                raise NotFoundError("That conversation no longer exists.")
            yield file

    @contextmanager
    def journal(self, conversation: str) -> Iterator[Journal]:
        with self.locked(conversation) as file:
            yield Journal(conversation, file, self.index, self.report)

    def publish(self, conversation: str, lines: Iterable[bytes]) -> None:
        """Write a log aside and then give it its name, so that it appears whole or not at all.

        The caller holds the lease, which tells a staged file from one that a crash left.
        """
        path = self.log(conversation).path
        staged = path.with_suffix(STAGED_SUFFIX)
        try:
            with open(staged, "wb", log.BLOCK, opener=files.private) as file:
                file.writelines(lines)
                file.flush()
                os.fsync(file.fileno())
            staged.replace(path)
            files.sync_folder(self.home.logs)
        finally:
            if staged.exists():
                staged.unlink()

    def create(self, conversation: str, events: Iterable[Json]) -> None:
        with self.lease(conversation):
            self.publish(conversation, map(log.encode, events))

    def forget(self, conversation: str) -> None:
        """Drop a conversation whose log is gone from the index."""
        with self.write_lock(conversation), self.index.transaction() as db:
            known = entry.load(db, conversation)
            if known and not self.log(conversation).path.exists():
                apply.forget(db, known)

    def close(self) -> None:
        self._threads.shutdown()
        self.index.close()
        self._cleanup.close()
