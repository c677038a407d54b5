"""Starting a try, and opening the comparison of one again."""

from collections.abc import Iterable, Sequence
from functools import partial

from sideroom.core.domain.attachments import gist, gist_of
from sideroom.core.domain.conversations import BegunTry
from sideroom.core.domain.drafts import Draft
from sideroom.core.domain.rows import Row
from sideroom.core.domain.tries import FEWEST_BRANCHES, MOST_BRANCHES
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.conversation.banner import Note
from sideroom.tui.screens.conversation.controller import Controller
from sideroom.tui.state.history import Removal
from sideroom.wording import amounts
from sideroom.wording.conversations import undo_label
from sideroom.wording.translation import tr


class TryingController(Controller):
    def handlers(self) -> Iterable[Handler]:
        here, can_try = self.here, not self.in_summary
        can_try = can_try and bool(here.rows or self._message or self.session.attacher.waiting)
        yield Handler(Action.TRY, self._try, can_try)
        yield Handler(Action.TRY_MODELS, self._pick_models, can_try)
        if tries := self._tries_in_reach():
            yield Handler(Action.COMPARE, partial(self.pick_try, tries))
        elif here.try_id and here.is_branch and here.state == "active" and not self._message:
            yield Handler(Action.COMPARE, partial(self._compare, here.try_id))
        removal = self.workspace.history.last_removal
        if removal and removal.try_id and here.state == "active":
            hint = undo_label(removal.relayed) if self.view.banner.offers(Action.UNDO) else ""
            yield Handler(Action.UNDO, partial(self._undo, removal, removal.try_id), hint=hint)

    @property
    def _message(self) -> Draft | None:
        """What the composer holds, while it has the focus."""
        draft = self.session.drafts.current
        return draft if not self.view.is_reading and draft.can_be_sent else None

    @property
    def _at(self) -> str | None:
        return self.view.cursor.id if self.view.cursor else None

    def _tries_in_reach(self) -> list[BegunTry]:
        """Those that began at the cursor. In an empty composer, those that are not decided."""
        if cursor := self.view.cursor:
            return self.begun_at(cursor)
        return [each for each in self.session.tries if each.branches > 1 and not self._message]

    def begun_at(self, row: Row) -> list[BegunTry]:
        return [each for each in self.session.tries if each.turn == row.id]

    # Starting

    async def _try(self) -> None:
        """An empty composer shows no question, so then the dialog names it before it is sent."""
        if not await self.session.attacher.is_complete():
            return
        ticked = await self.core.tries.ticked(self.here.id)
        known = self.core.settings.reload().models or [None]
        is_usable = FEWEST_BRANCHES <= len(ticked.models) <= MOST_BRANCHES
        is_usable = is_usable and ticked.is_own and all(each in known for each in ticked.models)
        if is_usable and (self._message or self._at):
            await self._start(self._message, self._at, ticked.models)
        else:
            await self._pick_models()

    async def _pick_models(self) -> None:
        from sideroom.tui.screens.conversation.comparison.models import TryModelsDialog

        if not await self.session.attacher.is_complete():
            return
        tries, here, message, at = self.core.tries, self.here, self._message, self._at

        async def start(models: list[str | None]) -> None:
            await tries.remember_ticked(here.id, models)
            await self._start(message, at, models)

        text = (
            gist(message.text, message.attachments)
            if message
            else gist_of(await tries.question(here.id, at))
        )
        ticked = await tries.ticked(here.id)
        await self.view.ask(TryModelsDialog(text, here.model, ticked.models), start)

    async def _start(
        self, message: Draft | None, at: str | None, models: Sequence[str | None]
    ) -> None:
        made = await self.core.tries.create(self.here.id, models, message, at)
        if message:
            self.session.drafts.take(message)
            self.session.drafts.autosave.now()  # it is in the branches' logs
        await self._compare(made.id, is_new=True)

    # Comparing

    async def pick_try(self, tries: list[BegunTry]) -> None:
        from sideroom.tui.screens.picker import Option, Picker

        if len(tries) == 1:
            await self._compare(tries[0].id)
            return
        options = [
            Option(each.id, gist_of(each.question), amounts.branches(len(each.active)))
            for each in [await self.core.tries.get(begun.id) for begun in tries]
        ]
        await self.view.ask(Picker(tr("Compare which try?"), options), self._compare)

    async def _compare(self, try_id: str, *, is_new: bool = False) -> None:
        from sideroom.tui.screens.conversation.comparison.screen import ComparisonScreen
        from sideroom.tui.state.comparison import Comparison

        comparison = await Comparison.of(self.workspace, try_id)
        if is_new:
            comparison.ask_all()
        await self.view.ask(ComparisonScreen(comparison, self._say))

    def _say(self, note: Note) -> None:
        self.view.banner.say(note)
        if (removal := self.workspace.history.last_removal) and removal.relayed:
            self.view.transcript.follow_end(with_cursor=True)

    async def _undo(self, removal: Removal, try_id: str) -> None:
        await self.workspace.restore(*removal.conversations)
        self.view.banner.say(None)
        await self._compare(try_id)
