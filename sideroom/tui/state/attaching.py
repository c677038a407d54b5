"""Reads files and web pages for one conversation's draft, beside the keys."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from sideroom.core.api import Sideroom
from sideroom.core.domain.errors import SideroomError
from sideroom.core.domain.events import Attachment
from sideroom.core.domain.phrases import in_sequence, message_of
from sideroom.tui.state.drafts import ConversationDrafts
from sideroom.tui.state.reports import Outcome, Report
from sideroom.tui.state.signals import Signal
from sideroom.tui.state.tasks import Task, Tasks, finished


class PastedImage(NamedTuple):
    name: str
    data: bytes


Source = Path | str | PastedImage  # a string is a web address


class Attacher:
    """One source is read at a time, so they are attached in their order."""

    def __init__(
        self, core: Sideroom, conversation: str, drafts: ConversationDrafts, tasks: Tasks
    ) -> None:
        self.waiting: list[Source] = []  # the first is being read
        self.changed = Signal[[]]()
        self.reported = Signal[[Report]]()
        self._core = core
        self._conversation = conversation
        self._drafts = drafts
        self._tasks = tasks
        self._task: Task | None = None
        self._has_failed = False

    def add(self, sources: Iterable[Source]) -> None:
        self.waiting += sources
        if self._task is None:
            self._has_failed = False
            self._task = self._tasks.start(self._read_all(), self._ended)
        self.changed.emit()

    async def stop(self) -> None:
        if task := self._task:
            task.stop()
        await finished(task)

    async def is_complete(self) -> bool:
        """Wait for what is being read. False if any of that was not attached."""
        if self._task is None:
            return True
        await finished(self._task)
        return not self._has_failed

    async def _read_all(self) -> None:
        failures = []
        while self.waiting:
            try:
                await self._attach(await self._read(self.waiting[0]))
            except SideroomError as error:
                failures.append(message_of(error))
            del self.waiting[0]
            self.changed.emit()
        self._task = None  # at once, so that what is added from now on gets a task
        if failures:
            self._has_failed = True
            self.reported.emit(
                Report(Outcome.NOT_ATTACHED, SideroomError(in_sequence(" ", failures)))
            )

    async def _read(self, source: Source) -> Attachment:
        if isinstance(source, PastedImage):
            return await self._core.attachments.from_bytes(*source)
        return await self._core.attachments.read(source)

    async def _attach(self, attachment: Attachment) -> None:
        together = self._drafts.current.attaching([attachment]).attachments
        await self._core.attachments.check_fit(self._conversation, together)
        self._drafts.typed(self._drafts.current.attaching([attachment]))

    def _ended(self, task: Task) -> None:
        if task is self._task:  # it was stopped, or broke
            self._task, self.waiting, self._has_failed = None, [], True
            self.changed.emit()
        if task.error:
            self.reported.emit(Report(Outcome.FAILED, task.error))
