"""Asks for a date, and shows how it is read while it is typed."""

from collections.abc import Awaitable, Callable
from datetime import date

from sideroom.core.domain.conversations import Conversation
from sideroom.core.domain.errors import SideroomError
from sideroom.tui.screens.prompts import LinePrompt
from sideroom.wording.dates import day_name
from sideroom.wording.translation import tr


class JumpDialog(LinePrompt):
    def __init__(self, conversation: Conversation, jump: Callable[[date], Awaitable[None]]) -> None:
        hint = tr("Such as Nov 9, 11월 9일, 11/9 or last Friday")
        super().__init__(tr("Jump to a date"), lambda _: jump(self._day()), placeholder=hint)
        self._conversation = conversation

    def _day(self) -> date:
        return self.core.rows.day_in(self._conversation, self._line.value)

    def on_mount(self) -> None:
        self.field_changed()

    def field_changed(self) -> None:
        try:
            self.say(day_name(self._day()), "")
        except SideroomError:
            self.say(" ")  # the line stays, so that the dialog does not move
