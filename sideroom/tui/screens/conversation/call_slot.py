"""The place on a screen where the question before a tool call appears."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from textual.widget import Widget

from sideroom.tui.input.actions import Handler
from sideroom.tui.state.turns import TurnRunner

if TYPE_CHECKING:
    from sideroom.tui.screens.conversation.call_panel import CallPanel


class CallSlot:
    def __init__(self, above: Widget) -> None:
        self._above = above
        self._panel: CallPanel | None = None

    def handlers(self) -> Iterable[Handler]:
        return self._panel.handlers() if self._panel else ()

    def show(self, turns: TurnRunner) -> None:
        """Each question gets a panel of its own, even if it repeats the last."""
        if turns.call_question is (self._panel.question if self._panel else None):
            return
        if self._panel:
            self._panel.display = False
            self._panel.remove()
            self._panel = None
        if turns.call_question and self._above.is_attached:
            from sideroom.tui.screens.conversation.call_panel import CallPanel

            self._panel = CallPanel(turns.call_question, turns.answer_call)
            self._above.screen.mount(self._panel, before=self._above)
