"""A text that may be longer than its dialog."""

from collections.abc import Iterable
from functools import partial

from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from sideroom.tui.input.actions import Action, Handler


class ScrollingText(VerticalScroll, can_focus=False):
    def __init__(self, text: Content) -> None:
        self._text = Static(text)
        super().__init__(self._text)

    def show(self, text: Content) -> None:
        self._text.update(text)
        self.scroll_home(animate=False, immediate=True)

    def handlers(self) -> Iterable[Handler]:
        page, whole = self.size.height, self.virtual_size.height
        yield Handler(Action.ROW_UP, partial(self._scroll, -1))
        yield Handler(Action.ROW_DOWN, partial(self._scroll, 1))
        yield Handler(Action.PAGE_UP, partial(self._scroll, -page))
        yield Handler(Action.PAGE_DOWN, partial(self._scroll, page))
        yield Handler(Action.FIRST_ROW, partial(self._scroll, -whole))
        yield Handler(Action.LAST_ROW, partial(self._scroll, whole))

    def _scroll(self, lines: int) -> None:
        self.scroll_relative(y=lines, animate=False, immediate=True)
