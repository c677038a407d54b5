"""Asks for a text. The dialog stays until it has been put to use, so a refusal loses nothing."""

from collections.abc import Awaitable, Callable, Iterable

from textual.widget import Widget
from textual.widgets import Input

from sideroom.tui.screens.dialog import Dialog
from sideroom.tui.widgets.editor import Editor, line_field

Use = Callable[[str], Awaitable[object]]


class Prompt(Dialog[str]):
    def __init__(
        self, title: str, text: str = "", placeholder: str = "", *, do: Use | None = None
    ) -> None:
        super().__init__(title)
        self._use = do
        self.field = self.make_field(text, placeholder)

    def make_field(self, text: str, placeholder: str) -> Editor | Input:
        return line_field(text, placeholder)

    def body(self) -> Iterable[Widget]:
        yield self.field

    async def do_accept(self) -> None:
        if self._use:
            await self._use(self.field.value)
        await self.answer(self.field.value)


class TextPrompt(Prompt):
    HINTS = {"accept": "Save", "new_line": "New line", "editor": "Editor"}  # noqa: RUF012

    def make_field(self, text: str, placeholder: str) -> Editor:
        field = Editor(text, placeholder)
        self._given_up = field.value
        return field

    def _may_leave(self) -> bool:
        unchanged, self._given_up = self.field.value == self._given_up, self.field.value
        if not unchanged:
            self.say("Press that key once more to give up your changes.", "$text-warning")
        return unchanged

    async def do_close(self) -> None:
        if self._may_leave():
            await super().do_close()

    def do_quit(self) -> None:
        if self._may_leave():
            self.app.do_quit()
