"""The branches of one try side by side, and what can be done with all of them at once."""

from contextlib import ExitStack, suppress
from typing import Self

from sideroom.core.domain.conversations import Relayed
from sideroom.core.domain.drafts import Draft, Purpose
from sideroom.core.domain.errors import NotFoundError, SideroomError
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.tries import Try, TryResult
from sideroom.tui.state.history import Removal
from sideroom.tui.state.reports import Outcome, Report
from sideroom.tui.state.session import ConversationSession
from sideroom.tui.state.signals import Signal
from sideroom.tui.state.views import LoadedView, ViewMode
from sideroom.tui.state.workspace import Workspace


class Column:
    def __init__(
        self, name: str, session: ConversationSession, view: LoadedView, result: TryResult
    ) -> None:
        self.name = name
        self.session = session
        self.view = view  # the turns after the question, as they were first shown
        self.result = result
        self.report: Report | None = None  # what last went wrong
        self.changed = Signal[[]]()
        self._is_stale = False  # `result` is from before the last turn's end

    @property
    def is_busy(self) -> bool:
        return self.session.turns.is_replying or self.session.live is not None or self._is_stale

    def follow(self, until: ExitStack) -> None:
        """Keep up with the branch, and take its reports, until that stack is closed."""
        session = self.session
        until.enter_context(session.turns.compared())
        until.enter_context(session.changed.connected(self.changed.emit))
        until.enter_context(session.reported.connected(self._take_report))
        until.enter_context(session.turns.wrote.connected(self._read_result_soon))
        until.enter_context(session.rows_changed.connected(self._read_result_soon))
        until.callback(session.tasks.start(session.follow()).stop)
        self._read_result_soon()

    def ask(self, message: Draft | None) -> None:
        """With no message, the last one is answered again."""
        self.report, turns = None, self.session.turns
        if message:
            turns.send(message)
        else:
            turns.again()

    def _take_report(self, report: Report) -> None:
        if report.outcome is not Outcome.CALL_QUESTION:  # the turn's status says that
            self.report = report
        self.changed.emit()

    def _read_result_soon(self) -> None:
        self._is_stale |= self.session.turns.is_replying
        self.session.tasks.restart(self._read_result)

    async def _read_result(self) -> None:
        with suppress(SideroomError):  # the session's `follow` reports it
            self.result = await self.session.core.tries.result(self.session.id)
        self._is_stale = self.session.turns.is_replying
        self.changed.emit()


class Comparison:
    def __init__(
        self, workspace: Workspace, shown: Try, columns: list[Column], origin: ConversationSession
    ) -> None:
        """`origin` is the source, or a branch if that is gone. It stores the unsent follow-up."""
        self.shown = shown
        self.columns = columns
        self.origin = origin
        is_open = (column for column in columns if column.session is workspace.current)
        self.chosen = next(is_open, columns[0])
        self._workspace = workspace
        self._core = workspace.core

    @classmethod
    async def of(cls, workspace: Workspace, try_id: str) -> Self:
        core, columns = workspace.core, []
        shown = await core.tries.get(try_id)
        for branch, name in zip(shown.branches, core.tries.names(shown), strict=True):
            if branch.state == "active":
                view = LoadedView(ViewMode.CURRENT, await core.rows.page(branch.id, shown.segment))
                session = await workspace.session(branch.id)
                columns.append(Column(name, session, view, await core.tries.result(branch.id)))
        if not columns:
            raise NotFoundError(phrase("Every branch of that try is in the trash."))
        origin = columns[0].session
        if source := origin.conversation.source:
            with suppress(NotFoundError):
                origin = await workspace.session(source.conversation)
        await origin.drafts.claim()
        return cls(workspace, shown, columns, origin)

    @property
    def is_replying(self) -> bool:
        return any(column.session.turns.is_replying for column in self.columns)

    @property
    def follow_up(self) -> Draft:
        return self.origin.drafts.in_dialog(Purpose.FOLLOW_UP) or Draft(purpose=Purpose.FOLLOW_UP)

    def take_follow_up(self) -> Draft:
        message = Draft(self.follow_up.parts)
        self.origin.drafts.clear_dialog(Purpose.FOLLOW_UP)
        return message

    def ask_all(self, message: Draft | None = None) -> None:
        for column in self.columns:
            column.ask(message)

    async def stop(self) -> None:
        await self._workspace.stop_turns(*(column.session.id for column in self.columns))

    async def keep(self) -> Removal:
        """Discard all but the chosen branch, and go on in that."""
        workspace, kept = self._workspace, self.chosen.session.id
        others = [column.session.id for column in self.columns if column is not self.chosen]
        await workspace.stop_turns(*others)
        removal = Removal(tuple(await self._core.tries.keep(kept)), try_id=self.shown.id)
        if removal.conversations:
            workspace.history.removed(removal)
        await workspace.open_new_branch(kept)
        self._hand_over_follow_up()
        return removal

    async def relay(self, room: str) -> Relayed:
        """Relay the chosen branch's last reply as it is."""
        column = self.chosen
        live = (await self._core.conversations.status(column.session.id)).live
        reply = (await self._core.tries.result(column.session.id)).reply
        if column.session.turns.is_replying or live:
            raise SideroomError(
                phrase("That reply is still being written. Wait for it, or stop it.")
            )
        if reply is None:
            raise SideroomError(phrase("That branch has no reply to relay."))
        return await self._core.branches.relay_row(column.session.id, reply.id, room)

    async def discard(self, relayed: Relayed | None = None) -> Removal:
        """Discard every branch, and go back."""
        active = (await self._core.tries.get(self.shown.id)).active
        removal = await self._workspace.put_away(*active, relayed=relayed, try_id=self.shown.id)
        await self.go_back()
        self._hand_over_follow_up()
        return removal

    async def go_back(self) -> None:
        workspace, origin = self._workspace, self.origin
        source = self.chosen.session.conversation.source
        if source is None or source.conversation != origin.id:
            await workspace.open_any()
        else:
            await workspace.open(origin.id, None if workspace.current is origin else source.turn)

    def _hand_over_follow_up(self) -> None:
        """The try is decided, so what was typed goes to the composer that is shown now."""
        if self.follow_up.parts:
            self._workspace.current.drafts.restore([self.take_follow_up()])
