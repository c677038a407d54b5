"""Choosing a conversation's tools, and the question before a call."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.conversation.controller import Controller

if TYPE_CHECKING:
    from sideroom.tui.screens.conversation.call_panel import CallPanel


class ToolsController(Controller):
    _panel: "CallPanel | None" = None

    def handlers(self) -> Iterable[Handler]:
        yield Handler(Action.TOOLS, self._choose)
        if self._panel:
            yield from self._panel.handlers()

    def show_question(self) -> None:
        """Each question gets a panel of its own, even if it repeats the last."""
        turns = self.session.turns
        if turns.call_question is (self._panel.question if self._panel else None):
            return
        if self._panel:
            self._panel.display = False
            self._panel.remove()
            self._panel = None
        if turns.call_question:
            from sideroom.tui.screens.conversation.call_panel import CallPanel

            self._panel = CallPanel(turns.call_question, turns.answer_call)
            self.view.mount(self._panel, before=self.view.composer)

    async def _choose(self) -> None:
        from sideroom.tui.screens.tools import ToolsDialog

        allowed = await self.core.tools.allowed(self.here.id)
        await self.view.ask(ToolsDialog(self.session, allowed))
