"""One call to the core that uses a model: how far it is, and the question that it waits on."""

import asyncio
from collections.abc import Callable

from sideroom.core.api import Sideroom
from sideroom.core.domain.errors import QuestionWithdrawnError
from sideroom.core.domain.progress import Activity, Listener, Progress, Wait
from sideroom.core.domain.spending import CatchUp
from sideroom.core.domain.text import one_line
from sideroom.core.domain.tools import CallQuestion, Permission
from sideroom.tui.state.tasks import Task


class ModelCall(Listener):
    """The user says yes to a catch-up with `agree`, and no by stopping `task`."""

    task: Task  # set by whoever starts the call

    def __init__(self, core: Sideroom, conversation: str, on_change: Callable[[], None]) -> None:
        self.status: Progress | None = None
        self.question: CatchUp | None = None
        self.call_question: CallQuestion | None = None
        self._core = core
        self._conversation = conversation
        self._on_change = on_change
        self._agreed = asyncio.Event()
        self._permission: asyncio.Future[Permission] | None = None

    def agree(self) -> None:
        self._agreed.set()
        self._set_question(None)

    def answer_call(self, permission: Permission) -> None:
        if self._permission and not self._permission.done():
            self._permission.set_result(permission)

    def permission(self, question: CallQuestion) -> None:
        return None

    async def ask_permission(self, question: CallQuestion) -> Permission:
        self._permission = asyncio.get_running_loop().create_future()
        self.call_question, tool = question, one_line(question.tool.name, 40)
        self._set_status(Progress(Activity.ASKING, subject=tool))
        try:
            return await self._permission
        finally:
            self.call_question = None
            self._set_status(None)

    def waiting(self, reason: Wait) -> None:
        self._set_status(Progress(reason))

    def progress(self, progress: Progress) -> None:
        self._set_status(progress)

    def allows(self, catch_up: CatchUp) -> bool:
        return False

    async def confirm(self, catch_up: CatchUp) -> bool:
        await self._ask(catch_up)
        return True

    async def _ask(self, question: CatchUp) -> None:
        """Return on a yes. No lock is held, so another process can make the question stale."""
        asked_at = await self._milestone()
        self._agreed.clear()
        self.status = None
        self._set_question(question)
        agreed = asyncio.ensure_future(self._agreed.wait())
        moved_on = asyncio.ensure_future(self._until_past(asked_at))
        try:
            await asyncio.wait([agreed, moved_on], return_when=asyncio.FIRST_COMPLETED)
        finally:
            agreed.cancel()
            moved_on.cancel()
            self._set_question(None)
        if moved_on.done():
            raise moved_on.exception() or QuestionWithdrawnError()

    async def _milestone(self) -> tuple[str | None, ...]:
        """Ids that change with a message, a reply or a compaction, but not with a notice."""
        core, conversation = self._core, self._conversation
        message = await core.rows.earlier_message(conversation, None)
        summary = await core.memory.summary(conversation)
        newest = (await core.rows.page(conversation, "all", limit=1)).rows
        replies = [row.id for row in newest if row.role == "assistant"]
        return (message.id if message else None, summary.through if summary else None, *replies)

    async def _until_past(self, milestone: tuple[str | None, ...]) -> None:
        async for _ in self._core.conversations.changes(self._conversation):
            if await self._milestone() != milestone:
                return

    def _set_status(self, status: Progress | None) -> None:
        if status != self.status:
            self.status = status
            self._on_change()

    def _set_question(self, question: CatchUp | None) -> None:
        if question != self.question:
            self.question = question
            self._on_change()
