"""Opening the earlier rows that were recalled for a reply."""

from collections.abc import Iterable
from functools import partial

from sideroom.core.domain.rows import Quotation, Row
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.conversation.controller import Controller
from sideroom.wording.rows import quotation_origin, recalled_count


class RecallingController(Controller):
    def handlers(self) -> Iterable[Handler]:
        if (cursor := self.view.cursor) and cursor.recalled:
            yield Handler(Action.RECALLED, partial(self._pick, cursor))

    async def open(self, quotation: Quotation) -> None:
        await self.workspace.open(quotation.conversation, quotation.row.id)

    async def _pick(self, reply: Row) -> None:
        from sideroom.tui.screens.picker import Option, Picker

        options = [
            Option(each, each.text, quotation_origin(each, self.view.zone, brief=True))
            for each in await self.core.memory.recalled(self.here.id, reply)
        ]
        await self.view.ask(Picker(recalled_count(reply), options), self.open)
