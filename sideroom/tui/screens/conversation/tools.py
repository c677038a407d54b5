"""Choosing a conversation's tools, and the question before a call."""

from collections.abc import Iterable

from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.conversation.call_slot import CallSlot
from sideroom.tui.screens.conversation.controller import Controller
from sideroom.tui.screens.conversation.view import ConversationView


class ToolsController(Controller):
    def __init__(self, view: ConversationView) -> None:
        super().__init__(view)
        self._question = CallSlot(view.composer)

    def handlers(self) -> Iterable[Handler]:
        yield Handler(Action.TOOLS, self._choose)
        yield from self._question.handlers()

    def show_question(self) -> None:
        self._question.show(self.session.turns)

    async def _choose(self) -> None:
        from sideroom.tui.screens.tools import ToolsDialog

        allowed = await self.core.tools.allowed(self.here.id)
        await self.view.ask(ToolsDialog(self.session, allowed))
