"""What the model has used and cost, and how hard it is asked to think."""

from collections.abc import Iterable

from sideroom.core.domain.conversations import EFFORTS
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.spending import Spending
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.conversation.controller import Controller
from sideroom.wording.settings import effort_name
from sideroom.wording.translation import tr, translated

_EFFORT_HINTS = {
    "": phrase("as the model chooses"),
    "none": phrase("quickest"),
    "max": phrase("slowest, and costs most"),
}


class UsageController(Controller):
    def handlers(self) -> Iterable[Handler]:
        yield Handler(Action.USAGE, self._show_usage)
        yield Handler(Action.EFFORT, self._pick_effort)

    async def _show_usage(self) -> None:
        from sideroom.tui.screens.spending import SpendingDialog

        models, periods = self.core.models, {}
        row = await self.target_row() if self.here.rows else None
        if row and row.usage and not row.borrowed:
            periods[tr("This reply")] = {row.model or "": Spending.of(row)}
        periods[tr("This conversation")] = await models.spent_in(self.here.id)
        periods[tr("Today, in all conversations")] = await models.spent_today()
        periods[tr("This month, in all conversations")] = await models.spent_in_month()
        await self.view.ask(SpendingDialog(self._context_size(), periods))

    def _context_size(self) -> str:
        tokens, model = self.here.tokens, self.session.model
        if model is None:
            return tr("Context: about {n:,} token", "Context: about {n:,} tokens", n=tokens)
        if model.window_is_known:
            return tr(
                "Context: about {n:,} token of {window:,}",
                "Context: about {n:,} tokens of {window:,}",
                n=tokens,
                window=model.window,
            )
        return tr(
            "Context: about {n:,} token of {window:,} (assumed)",
            "Context: about {n:,} tokens of {window:,} (assumed)",
            n=tokens,
            window=model.window,
        )

    async def _pick_effort(self) -> None:
        from sideroom.tui.screens.picker import Option, Picker

        async def use(effort: str) -> None:
            await self.core.conversations.change(self.here.id, effort=effort)
            await self.session.refresh()

        levels, in_use = ["", *EFFORTS], self.here.effort or ""
        hints = _EFFORT_HINTS | {in_use: tr("in use")}
        options = [
            Option(each, effort_name(each), translated(hints.get(each, ""))) for each in levels
        ]
        await self.view.ask(
            Picker(tr("How hard the model thinks"), options, levels.index(in_use)), use
        )
