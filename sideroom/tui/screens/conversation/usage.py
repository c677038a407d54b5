"""What the model has used and cost, and how hard it is asked to think."""

from collections.abc import Iterable

from sideroom.core.domain.conversations import EFFORTS
from sideroom.core.domain.spending import Spending
from sideroom.core.domain.text import counted
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.conversation.controller import Controller

_EFFORT_HINTS = {"": "as the model chooses", "none": "quickest", "max": "slowest, and costs most"}


class UsageController(Controller):
    def handlers(self) -> Iterable[Handler]:
        yield Handler(Action.USAGE, self._show_usage)
        yield Handler(Action.EFFORT, self._pick_effort)

    async def _show_usage(self) -> None:
        from sideroom.tui.screens.spending import SpendingDialog

        models, periods = self.core.models, {}
        row = await self.target_row() if self.here.rows else None
        if row and row.usage and not row.borrowed:
            periods["This reply"] = {row.model or "": Spending.of(row)}
        periods["This conversation"] = await models.spent_in(self.here.id)
        periods["Today, in all conversations"] = await models.spent_today()
        periods["This month, in all conversations"] = await models.spent_in_month()
        await self.view.ask(SpendingDialog(self._context_size(), periods))

    def _context_size(self) -> str:
        size = f"Context: about {counted(self.here.tokens, 'token')}"
        if model := self.session.model:
            return f"{size} of {model.window:,}" + ("" if model.window_is_known else " (assumed)")
        return size

    async def _pick_effort(self) -> None:
        from sideroom.tui.screens.picker import Option, Picker

        async def use(effort: str) -> None:
            await self.core.conversations.change(self.here.id, effort=effort)
            await self.session.refresh()

        levels, in_use = ["", *EFFORTS], self.here.effort or ""
        hints = _EFFORT_HINTS | {in_use: "in use"}
        options = [Option(each, each or "default", hints.get(each, "")) for each in levels]
        await self.view.ask(Picker("How hard the model thinks", options, levels.index(in_use)), use)
