"""Branching, going back, discarding and relaying."""

from collections.abc import Iterable
from functools import partial

from sideroom.core.domain.conversations import Conversation, Relayed
from sideroom.core.domain.errors import SideroomError
from sideroom.core.domain.rows import Row
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.conversation.banner import Note
from sideroom.tui.screens.conversation.controller import Controller
from sideroom.tui.state.history import Removal
from sideroom.wording.conversations import moment, relay_outcome, undo_label


class BranchingController(Controller):
    def handlers(self) -> Iterable[Handler]:
        here, cursor, history = self.here, self.view.cursor, self.workspace.history
        is_active = here.state == "active"
        yield Handler(Action.BRANCH, partial(self._branch, None))
        yield Handler(Action.BRANCH_HERE, partial(self._branch, cursor), not self.in_summary)
        private_branch = partial(self._branch, cursor, private=True)
        yield Handler(Action.PRIVATE_BRANCH, private_branch, not self.in_summary)
        yield Handler(Action.BACK, self._go_back, history.has_way_back(here))
        yield Handler(Action.RELAY, self._relay)
        yield Handler(Action.DISCARD, self._discard, is_active and here.kind == "chat")
        yield Handler(Action.RESTORE, self._restore, not is_active)
        yield Handler(Action.BRANCHES, partial(self._pick_branch, cursor), here.branches > 0)
        if is_active and (removal := history.last_removal):
            hint = undo_label(removal.relayed) if self.view.banner.offers(Action.UNDO) else ""
            yield Handler(Action.UNDO, partial(self._undo, removal), hint=hint)
        if cursor and _source_of(cursor):
            yield Handler(Action.RELAY_SOURCE, partial(self.follow_link, cursor))

    async def _branch(self, at: Row | None, *, private: bool = False) -> None:
        branch = await self.core.branches.create(
            self.here.id, at.id if at else None, private=private
        )
        await self.workspace.open_new_branch(branch)

    async def _go_back(self) -> None:
        if not await self.workspace.go_back() and (rooms := self.view.perform(Action.ROOMS)):
            await rooms

    async def _discard(self, relayed: Relayed | None = None) -> None:
        text = f"Discarded “{self.here.title}”."
        if relayed:
            text = f"{relay_outcome(relayed)} The branch is discarded."
        removal = await self.workspace.put_away(self.here, relayed=relayed)
        if not await self.workspace.go_back():
            await self.workspace.open_any()
        self.view.banner.say(Note(text, {Action.UNDO: undo_label(removal.relayed)}))

    async def _undo(self, removal: Removal) -> None:
        await self.workspace.restore(*removal.conversations)
        await self.workspace.open(removal.conversations[0])
        if relayed := removal.relayed:
            text = f"The branch is back. Its relay stays in “{relayed.room_title}”."
            self.view.banner.say(Note(text))

    async def _restore(self) -> None:
        await self.workspace.restore(self.here.id)
        self.view.banner.say(None)
        await self.session.refresh()

    async def _relay(self) -> None:
        from sideroom.tui.screens.relay import RelayDialog, RelayResult

        async def finish(result: RelayResult) -> None:
            self.view.banner.say(Note(relay_outcome(result.sent)))
            await (self._discard(result.sent) if result.then_discard else self.session.refresh())

        everything = await self.core.conversations.listing()
        rooms = [each for each in everything if each.kind == "room" and each.id != self.here.id]
        if not rooms:
            raise SideroomError("A relay goes into another room, and there is none yet.")
        linked = await self.core.branches.default_room(self.here.id)
        room = next((each for each in rooms if each.id == linked), None)
        await self.session.refresh()  # the dialog shows its counts
        await self.view.ask(RelayDialog(self.session, rooms, room), finish)

    async def follow_link(self, row: Row) -> None:
        """Go to a relay's source, or to a branch that left from the row."""
        if source := _source_of(row):
            await self.workspace.open(source)
        elif row.branches:
            await self._pick_branch(row)

    async def _pick_branch(self, at: Row | None) -> None:
        """Lists the branches that left from this row, or all of them if none did."""
        from sideroom.tui.screens.picker import Option, Picker

        options = [
            Option(each.id, each.title, self._describe(each))
            for each in await self.core.conversations.listing()
            if each.is_branch
            and each.source
            and self.here.id in (each.source.conversation, each.source.room)
            and not (at and at.branches and each.source.turn != at.id)
        ]
        await self.view.ask(Picker("Branches", options), self.workspace.open)

    def _describe(self, branch: Conversation) -> str:
        left_at = branch.source and branch.source.left_at
        facts = [f"left {moment(left_at, self.view.zone)}"] if left_at else []
        return " · ".join([*facts, f"{branch.own:,} own"])


def _source_of(row: Row) -> str | None:
    """The conversation that a relay came from, unless that is private or gone."""
    return row.relay.source if row.relay and row.relay_title is not None else None
