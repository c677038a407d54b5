"""Picks a segment, a format and a file."""

import re
from collections.abc import Iterable
from pathlib import Path

from textual.widget import Widget

from sideroom.core.domain.conversations import Conversation
from sideroom.core.domain.errors import FileExistsRefusalError
from sideroom.core.domain.exports import FORMATS, ToFile, format_for
from sideroom.core.domain.rows import Segment
from sideroom.core.domain.text import counted
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.paths import typed_path
from sideroom.tui.screens.dialog import Dialog
from sideroom.tui.screens.messages import Confirmation
from sideroom.tui.widgets.bar import MUTED, BarLine, Part
from sideroom.tui.widgets.choices import Choices
from sideroom.tui.widgets.line_field import LineField
from sideroom.wording.exports import ExportLabels
from sideroom.wording.rows import segment_name


def _draw(segment: Segment) -> list[BarLine]:
    name = segment_name(segment.fixed_key)
    name = f"Today, {name}" if segment.key == "today" else name
    return [BarLine([Part(name)], [Part(counted(segment.rows, "message"), MUTED)])]


class ExportDialog(Dialog[str]):
    """Answers with a sentence that says what was written."""

    def __init__(self, conversation: Conversation, segments: list[Segment]) -> None:
        super().__init__("Export")
        self._conversation = conversation.id
        self._segments = segments
        name = "-".join(re.findall(r"\w+", conversation.title))[:60] or "conversation"
        self._path = LineField(f"{name}.md")
        self._path.border_title = "File"
        self._choices = Choices(_draw, click=None)
        self._choices.styles.height = min(len(segments), 10)

    def body(self) -> Iterable[Widget]:
        self._choices.show(self._segments)
        return (self._choices, self._path)

    def handlers(self) -> Iterable[Handler]:
        yield from super().handlers()
        yield from self._choices.handlers()
        yield Handler(Action.ACCEPT, self._export, hint="Export")
        yield Handler(Action.FORMAT, self._next_format, hint="Markdown / JSONL / HTML")

    def _next_format(self) -> None:
        name = self._path.value.strip()
        now = format_for(Path(name), "")
        following = FORMATS[(FORMATS.index(now or "md") + 1) % len(FORMATS)]
        self._path.set_value(f"{name[: -len(now) - 1] if now else name}.{following}")

    async def _export(self, overwrite: bool = False) -> None:
        to = ToFile(typed_path(self._path.value), overwrite)
        segment = self._segments[self._choices.index].key
        try:
            done = await self.core.files.export(
                self._conversation, segment, format_for(to.path, "md"), to, ExportLabels()
            )
        except FileExistsRefusalError as error:
            question = Confirmation("Replace the file?", str(error), "Replace it")
            await self.ask(question, lambda _: self._export(overwrite=True))
        else:
            await self.answer(f"Wrote {counted(done.rows, 'message')} to {to.path}.")
