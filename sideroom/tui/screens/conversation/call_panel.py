"""The question before a tool call. It takes no focus, so typing goes on and cannot answer it."""

from collections.abc import Callable, Iterable
from functools import partial

from textual.containers import Vertical
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Static

from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.tools import CallQuestion, Permission
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.shell import Shell
from sideroom.tui.widgets.bar import MUTED, Bar, BarLine, Part, width_of
from sideroom.tui.widgets.scrolling_text import ScrollingText
from sideroom.wording import tools as wording
from sideroom.wording.translation import tr, translated

# A key counts only after the question has been in view this long, with no such key pressed.
# So one that was typed before it appeared, or is held down, answers nothing.
UNREAD_SECONDS = 0.5
ARGUMENTS_SHARE = 0.35  # of the window's height

_BUTTONS = {
    Action.ALLOW_ONCE: (phrase("Once"), Permission.ONCE),
    Action.ALLOW_ALWAYS: (phrase("Always here"), Permission.ALWAYS),
    Action.DECLINE: (phrase("No"), Permission.NO),
}
_PAGING = (Action.PAGE_UP, Action.PAGE_DOWN, Action.LAST_ROW)


class CallPanel(Vertical):
    DEFAULT_CSS = """
    CallPanel {
        height: auto;
        padding: 0 1;
        border: round $warning;
    }
    CallPanel > ScrollingText {
        height: auto;
        scrollbar-size-vertical: 1;
    }
    """

    app: Shell

    def __init__(self, question: CallQuestion, answer: Callable[[Permission], None]) -> None:
        self.question = question
        self.is_answerable = False
        self._answer = answer
        self._arguments = ScrollingText(Content(wording.arguments(question)))
        self._buttons = Bar()
        self._timer: Timer | None = None
        title = Static(Content.styled(wording.question_title(question), "bold"))
        notes = [
            Static(Content.styled(translated(wording.BRANCH_NOTE), "$text-warning"))
        ] * question.in_branch
        super().__init__(title, self._arguments, *notes, self._buttons)

    def handlers(self) -> Iterable[Handler]:
        for action, (_, permission) in _BUTTONS.items():
            yield Handler(action, partial(self._press, permission))
        if self._arguments.max_scroll_y:
            yield from (each for each in self._arguments.handlers() if each.action in _PAGING)

    def on_mount(self) -> None:
        self._limit_height()
        self.watch(self._arguments, "scroll_y", self._draw)
        self.watch(self._arguments, "virtual_size", self._draw_soon)
        self.call_after_refresh(self._wait)

    def on_resize(self) -> None:
        self._limit_height()
        self._draw()

    def _limit_height(self) -> None:
        """In lines, since Textual ignores any other limit when it measures this panel."""
        self._arguments.styles.max_height = max(int(self.app.size.height * ARGUMENTS_SHARE), 1)

    @property
    def _is_in_view(self) -> bool:
        return self.app.screen is self.screen

    def _press(self, permission: Permission) -> None:
        if self.is_answerable:
            self._answer(permission)
        elif self._timer:
            self._wait()

    def _wait(self) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(UNREAD_SECONDS, partial(self._end_wait, self._is_in_view))

    def _end_wait(self, was_in_view: bool) -> None:
        """Keys that are held behind a slow action may be older than the question."""
        if was_in_view and self._is_in_view and self.app.inputs.is_idle:
            self.is_answerable = True
            self._draw()
        else:
            self._wait()

    def _draw_soon(self) -> None:
        self.call_after_refresh(self._draw)

    def _draw(self) -> None:
        key = partial(self.app.keymap.key_for, typing=True)
        style = "bold $primary" if self.is_answerable else MUTED
        lines: list[list[Part]] = [[]]
        if below := round(self._arguments.max_scroll_y - self._arguments.scroll_y):
            more = tr("▾ {below:,} more below: {key}", below=below, key=key(Action.PAGE_DOWN))
            lines.insert(0, [Part(more, "bold $text-warning", Action.PAGE_DOWN)])
        for action, (label, _) in _BUTTONS.items():
            button = Part(f"[{key(action)} {translated(label)}]", style, action)
            if lines[-1] and width_of([*lines[-1], button]) > self.content_size.width > 0:
                lines.append([])
            lines[-1] += [button, Part(" ")]
        self._buttons.show(*(BarLine(line) for line in lines))
