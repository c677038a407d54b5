"""Picks a segment, a format and a file."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from textual.widget import Widget

from sideroom.core.domain import times
from sideroom.core.domain.conversations import Conversation
from sideroom.core.domain.errors import FileExistsRefusalError
from sideroom.core.domain.exports import FORMATS, ToFile, file_stem, format_for
from sideroom.core.domain.rows import Segment
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.paths import typed_path
from sideroom.tui.screens.dialog import Dialog
from sideroom.tui.screens.messages import Confirmation
from sideroom.tui.widgets.bar import MUTED, Bar, BarLine, Part
from sideroom.tui.widgets.choices import Choices
from sideroom.tui.widgets.line_field import LineField
from sideroom.wording import amounts
from sideroom.wording.exports import ExportLabels
from sideroom.wording.rows import segment_name
from sideroom.wording.translation import tr, translated


def _draw(segment: Segment) -> list[BarLine]:
    name = segment_name(segment.fixed_key)
    name = tr("Today, {name}", name=name) if segment.key == "today" else name
    return [BarLine([Part(name)], [Part(amounts.messages(segment.rows), MUTED)])]


class ExportDialog(Dialog[str]):
    """Answers with a sentence that says what was written."""

    def __init__(self, conversation: Conversation, segments: list[Segment]) -> None:
        super().__init__(tr("Export"))
        self._conversation = conversation
        self._segments = segments
        self._choices = Choices(_draw, click=None)
        self._choices.styles.height = min(len(segments), 10)
        self._stem = self._stem_for(segments[0])
        self._path = LineField(f"{self._stem}.md")
        self._path.border_title = tr("File")
        self._with_reasoning = True
        self._reasoning = Bar()

    def body(self) -> Iterable[Widget]:
        self._choices.show(self._segments)
        self._show_reasoning()
        return (self._choices, self._path, self._reasoning)

    def handlers(self) -> Iterable[Handler]:
        yield from super().handlers()
        for handler in self._choices.handlers():
            yield handler._replace(run=partial(self._move, handler))
        yield Handler(Action.ACCEPT, self._export, hint=tr("Export"))
        yield Handler(Action.FORMAT, self._next_format, hint="Markdown / JSONL / HTML")
        yield Handler(Action.REASONING, self._toggle_reasoning)

    def _stem_for(self, segment: Segment) -> str:
        return file_stem(self._conversation.title, segment.fixed_key, times.today(self.zone))

    def _move(self, handler: Handler) -> None:
        """The name changes at once, since the next key may be waiting already."""
        handler.run()
        self.on_choices_moved()

    def on_choices_moved(self) -> None:
        """The name follows the segment, unless the user has typed another."""
        old, self._stem = self._stem, self._stem_for(self._segments[self._choices.index])
        if old != self._stem and old in self._path.value:
            was_selected = self._path.selected_text == self._path.value
            self._path.set_value(self._path.value.replace(old, self._stem))
            if was_selected:  # typing still replaces it
                self._path.select_all()

    def _next_format(self) -> None:
        name = self._path.value.strip()
        if name.endswith(("/", os.sep)) or not name:
            name += self._stem
        now = format_for(Path(name), "")
        following = FORMATS[(FORMATS.index(now or "md") + 1) % len(FORMATS)]
        self._path.set_value(f"{name[: -len(now) - 1] if now else name}.{following}")

    def _toggle_reasoning(self) -> None:
        self._with_reasoning = not self._with_reasoning
        self._show_reasoning()

    def _show_reasoning(self) -> None:
        text = (
            tr("With the model's reasoning")
            if self._with_reasoning
            else tr("Without the reasoning")
        )
        self._reasoning.show(BarLine([Part(f" {text}", MUTED, Action.REASONING)]))

    async def _export(self, overwrite: bool = False) -> None:
        to = ToFile(typed_path(self._path.value), overwrite)
        segment, form = self._segments[self._choices.index].key, format_for(to.path, "md")
        try:
            done = await self.core.files.export(
                self._conversation.id,
                segment,
                form,
                to,
                ExportLabels(),
                reasoning=self._with_reasoning,
            )
        except FileExistsRefusalError as error:
            question = Confirmation(tr("Replace the file?"), translated(error), tr("Replace it"))
            await self.ask(question, lambda _: self._export(overwrite=True))
        else:
            await self.answer(
                tr(
                    "Wrote {n:,} message to {path}.",
                    "Wrote {n:,} messages to {path}.",
                    n=done.rows,
                    path=done.path,
                )
            )
