"""The draft's attachments above the composer, each with its size in tokens."""

from collections.abc import Sequence

from textual import events
from textual.message import Message

from sideroom.core.domain.attachments import tidy_name
from sideroom.core.domain.events import Attachment
from sideroom.tui.state.attaching import Source
from sideroom.tui.widgets.bar import MUTED, Bar, BarLine, Part
from sideroom.wording.attachments import attachment_line, size_in_tokens
from sideroom.wording.translation import tr

MOST_LINES = 5
_CROSS = " ✕"


class Chips(Bar):
    class Removed(Message):
        """The user clicked an attachment's cross."""

        def __init__(self, attachment: Attachment) -> None:
            super().__init__()
            self.attachment = attachment

    def __init__(self, remove_key: str) -> None:
        super().__init__(id="chips")
        self._remove_key = remove_key.replace("ctrl+", "^")
        self._attached: Sequence[Attachment] = ()
        self._waiting: Sequence[Source] = ()
        self._most = MOST_LINES
        self._is_unseen = False
        self._by_line: list[Attachment | None] = []

    def show_draft(
        self, attached: Sequence[Attachment], waiting: Sequence[Source], window_height: int
    ) -> None:
        self._attached, self._waiting = attached, waiting
        self._most = max(min(MOST_LINES, window_height // 5), 2)
        self._draw()

    def mark_unseen(self, is_unseen: bool) -> None:
        """Whether the conversation's model cannot see images."""
        self._is_unseen = is_unseen
        self._draw()

    def on_click(self, event: events.Click) -> None:
        x, y = event.get_content_offset_capture(self)
        is_on_cross = x >= self.size.width - len(_CROSS) and 0 <= y < len(self._by_line)
        if is_on_cross and event.chain == 1 and (attachment := self._by_line[y]):
            self.post_message(self.Removed(attachment))

    def _draw(self) -> None:
        attached, room = self._attached, self._most - bool(self._waiting)
        earlier = attached[: len(attached) - room + 1] if len(attached) > room else ()
        shown = attached[len(earlier) :]
        lines = list(map(self._chip, shown))
        if earlier:
            size = Part(
                f"  {size_in_tokens(*earlier)}  {' ' * len(self._remove_key + _CROSS)}", MUTED
            )
            lines.insert(0, BarLine([Part(tr("{more:,} more", more=len(earlier)), MUTED)], [size]))
        self._by_line = [*[None] * bool(earlier), *shown]
        if self._waiting:
            first, more = self._waiting[0], len(self._waiting) - 1
            name = tidy_name(first if isinstance(first, str) else first.name)
            lines.append(
                BarLine(
                    [Part(tr("Reading {name}…", name=name), MUTED)],
                    [Part("  " + tr("{more:,} more", more=more) if more else "", MUTED)],
                )
            )
        if self.display != bool(lines):
            self.display = bool(lines)
        if lines:
            self.show(*lines)

    def _chip(self, attachment: Attachment) -> BarLine:
        size = Part(f"  {size_in_tokens(attachment)}", MUTED)
        if self._is_unseen and attachment.pictures:
            size = Part(f"  {tr('this model cannot see images')}", "$text-warning")
        key = self._remove_key if attachment is self._attached[-1] else ""
        remove = Part(f"  {key:>{len(self._remove_key)}}", "bold $footer-key-foreground")
        name = Part(attachment_line(attachment), "$text-primary")
        return BarLine([name], [size, remove, Part(_CROSS)])
