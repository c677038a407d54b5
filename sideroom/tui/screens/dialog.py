"""What every dialog shares: a titled box, a line for messages, and its keys as buttons."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TypeVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from sideroom.core.domain.text import one_line
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.base import ActionScreen
from sideroom.tui.widgets.bar import MUTED, plain
from sideroom.wording.errors import explain

T = TypeVar("T")


class Dialog(ActionScreen[T], ModalScreen[None]):
    AUTO_FOCUS = "LineField, TextField"
    CSS_PATH = [Path(__file__).with_suffix(".tcss")]  # noqa: RUF012 - also for other folders

    def __init__(self, title: str) -> None:
        super().__init__()
        self.add_class("dialog")
        self._box = Vertical(id="box")
        self._box.border_title = plain(one_line(title, 60))
        self._message = Static(id="message")

    def body(self) -> Iterable[Widget]:
        return ()

    def compose(self) -> ComposeResult:
        with self._box:
            yield from self.body()
            yield self._message
            yield self.footer

    def handlers(self) -> Iterable[Handler]:
        yield from super().handlers()
        yield Handler(Action.CLOSE, self.close)

    def say(self, message: str, style: str = MUTED) -> None:
        self._message.update(plain(message, style))
        self._message.display = bool(message)

    def show_error(self, error: BaseException) -> None:
        self.say(explain(error), "$text-error")

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.request(partial(self.perform, Action.CLOSE))
