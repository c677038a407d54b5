"""Dialogs that ask for a text. Each stays open until the text is used, so a refusal loses none."""

from collections.abc import Awaitable, Callable, Iterable

from textual.widget import Widget

from sideroom.core.domain.drafts import Draft
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.dialog import Dialog
from sideroom.tui.widgets.fields import TextField, with_plain_breaks
from sideroom.tui.widgets.line_field import LineField
from sideroom.wording.translation import tr


class LinePrompt(Dialog[None]):
    def __init__(
        self,
        title: str,
        use: Callable[[str], Awaitable[object]],
        text: str = "",
        placeholder: str = "",
    ) -> None:
        super().__init__(title)
        self._use = use
        self._line = LineField(text, placeholder)

    def body(self) -> Iterable[Widget]:
        yield self._line

    def handlers(self) -> Iterable[Handler]:
        yield from super().handlers()
        yield Handler(Action.ACCEPT, self._accept)

    async def _accept(self) -> None:
        await self._use(self._line.value)
        self.close()


class TextPrompt(Dialog[None]):
    """Changes to `original` are stored as a draft until they are used or given up."""

    def __init__(
        self,
        title: str,
        use: Callable[[Draft], Awaitable[object]],
        original: Draft,
        placeholder: str = "",
        cursor_at: int = 0,
    ) -> None:
        super().__init__(title)
        self._use = use
        self._cursor_at = cursor_at
        self._original = original
        self._drafts = self.workspace.current.drafts
        self._editor = TextField(self._draft.text, placeholder)
        self._is_warned = False

    @property
    def _changes(self) -> Draft | None:
        return self._drafts.in_dialog(self._original.purpose)

    @property
    def _draft(self) -> Draft:
        return self._changes or self._original

    def body(self) -> Iterable[Widget]:
        if self._changes:
            self.say(tr("You left this text unsaved earlier."))
        yield self._editor

    def on_mount(self) -> None:
        before = self._editor.value[: self._cursor_at].split("\n")
        self._editor.move_cursor((len(before) - 1, len(before[-1])))
        if self._cursor_at:
            self.call_after_refresh(self._editor.scroll_cursor_visible, center=True)

    def handlers(self) -> Iterable[Handler]:
        for handler in super().handlers():
            labels = {Action.NEW_LINE: tr("New line"), Action.EDITOR: tr("Editor")}
            yield handler._replace(hint=labels.get(handler.action))
        yield Handler(Action.ACCEPT, self._accept, hint=tr("Save"))
        yield Handler(Action.CLOSE, self._give_up)

    def field_changed(self) -> None:
        self._is_warned = False
        if (text := self._editor.value) == with_plain_breaks(self._original.text):
            self._drafts.clear_dialog(self._original.purpose)
        else:
            self._drafts.typed_in_dialog(self._draft.holding([text]))

    async def _accept(self) -> None:
        await self._use(self._draft)
        self._finish()

    def _give_up(self) -> None:
        if self._changes and not self._is_warned:
            self._is_warned = True
            self.say(tr("Press that key once more to give up your changes."), "$text-warning")
        else:
            self._finish()

    def _finish(self) -> None:
        self._drafts.clear_dialog(self._original.purpose)
        self.close()
