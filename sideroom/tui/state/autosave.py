"""Stores a value soon after it changes."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from sideroom.core.domain.errors import SideroomError
from sideroom.tui.state.signals import Signal
from sideroom.tui.state.tasks import Tasks

T = TypeVar("T")

DELAY_SECONDS = 0.25


class Autosave(Generic[T]):
    def __init__(
        self, tasks: Tasks, read: Callable[[], T], write: Callable[[T], Awaitable[None]]
    ) -> None:
        self.error: SideroomError | None = None  # why the last save failed
        self.error_changed = Signal[[]]()
        self.scheduled = Signal[[]]()  # the value has changed
        self.lock = asyncio.Lock()  # held from reading the value until it is written
        self._tasks = tasks
        self._read = read
        self._write = write
        self._saved: T | None = read()
        self._timer: asyncio.TimerHandle | None = None

    def soon(self) -> None:
        self._timer = self._timer or asyncio.get_running_loop().call_later(DELAY_SECONDS, self.now)
        self.scheduled.emit()

    def now(self) -> None:
        self._tasks.start(self.save())

    def invalidate(self) -> None:
        """What is stored was changed in another way, so the next save must write."""
        self._saved = None

    async def save(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        async with self.lock:
            if (value := self._read()) == self._saved:
                return
            self.invalidate()  # a save that is stopped may or may not have written
            had_failed = bool(self.error)
            try:
                await self._write(value)
            except SideroomError as error:
                self.error = error
            else:
                self._saved, self.error = value, None
        if had_failed != bool(self.error):
            self.error_changed.emit()
