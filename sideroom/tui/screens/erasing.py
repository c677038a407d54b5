"""Asks for a text to erase. It stays open until the text has been found somewhere."""

from collections.abc import Awaitable, Callable, Iterable

from textual.widget import Widget

from sideroom.core.domain.erasures import EraseReport, Erasure
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.dialog import Dialog
from sideroom.tui.widgets.line_field import LineField
from sideroom.wording.translation import tr


class ErasePrompt(Dialog[tuple[Erasure, EraseReport]]):
    def __init__(
        self, find: Callable[[Erasure], Awaitable[EraseReport]], *, is_hidden: bool
    ) -> None:
        super().__init__(tr("Erase a text everywhere"))
        self._find = find
        self._line = LineField(placeholder=tr("The exact text"))
        self._line.password = is_hidden
        self.say(tr("You will see where it is before anything is erased."))

    def body(self) -> Iterable[Widget]:
        yield self._line

    def handlers(self) -> Iterable[Handler]:
        yield from super().handlers()
        yield Handler(Action.ACCEPT, self._accept, hint=tr("Find it"))

    async def _accept(self) -> None:
        erasure = self.core.erasing.of_text(self._line.value.strip())
        await self.answer((erasure, await self._find(erasure)))
