"""Reading the summary by its chapters, and correcting one."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from sideroom.core.domain.drafts import Draft, Purpose, ScrollPosition
from sideroom.core.domain.errors import SideroomError
from sideroom.core.domain.matching import excerpt_at
from sideroom.core.domain.rows import Chapter, Page, Row
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.conversation.controller import Controller
from sideroom.tui.state import views
from sideroom.tui.state.tasks import WaitListener
from sideroom.tui.state.views import LoadedView, ViewMode
from sideroom.tui.transcript import outline
from sideroom.tui.transcript.walker import LineLocation
from sideroom.tui.widgets.fields import with_plain_breaks
from sideroom.wording.rows import chapter_dates
from sideroom.wording.translation import tr


class ChaptersController(Controller):
    """The transcript draws each chapter as a row, whose ordinal is the chapter's number."""

    _chapters: Sequence[Chapter] = ()
    _left_at: tuple[str, ScrollPosition | None] = ("", None)  # in which summary, for the record

    def handlers(self) -> Iterable[Handler]:
        if (summary := self.workspace.view.summary) is None:
            yield Handler(Action.SUMMARY, self._open, self.here.compacted)
        elif self._chapters:
            yield Handler(Action.CHAPTER_START, partial(self._open_record, summary))
            yield Handler(Action.CONTENTS, self._pick_place)
            is_active = self.here.state == "active"
            yield Handler(Action.CORRECT, partial(self._correct, summary), is_active)
            yield Handler(Action.COPY, self._copy)

    @property
    def _chapter(self) -> Chapter:
        """The one with the cursor, or else the one at the top of the screen."""
        transcript = self.view.transcript
        cursor = transcript.cursor_row if self.view.is_reading else None
        return self._chapters[(cursor or transcript.top_line or LineLocation(1)).ordinal - 1]

    def _name(self, chapter: Chapter) -> str:
        total = len(self._chapters)
        name = (
            tr("Chapter {number} of {total}", number=chapter.number, total=total)
            if total > 1
            else tr("Summary")
        )
        return f"{name} · {chapter_dates(chapter, self.view.zone)}"

    # Reading

    async def _open(self, position: ScrollPosition | None = None) -> None:
        summary = await self.core.memory.summary(self.here.id)
        if summary is None:
            raise SideroomError(tr("There is no summary yet."))
        self._chapters = await self.core.memory.chapters(self.here.id, summary.id)
        rows = [self._row(each) for each in self._chapters]
        if self._left_at[0] == summary.id:
            position, self._left_at = self._left_at[1], ("", None)
        page = Page(rows, 1, len(rows), ViewMode.SUMMARY)
        shown = LoadedView(ViewMode.SUMMARY, page, position or (1, 0, "1"), summary=summary)
        self.workspace.show(shown)

    def _row(self, chapter: Chapter) -> Row:
        number, text, name = chapter.number, with_plain_breaks(chapter.text), self._name(chapter)
        return Row(
            str(number), None, "summary", text, chapter.ended_at, sender=name, ordinal=number
        )

    @property
    def _position(self) -> ScrollPosition:
        """A transcript has none of its own while it shows its end."""
        top = self.view.transcript.top_line or LineLocation(1)
        return top.ordinal, top.within_row, str(self._chapter.number)

    async def _pick_place(self) -> None:
        from sideroom.tui.screens.picker import Option, Picker

        def options() -> Iterator[Option[tuple[Row, int]]]:
            for chapter, row in zip(self._chapters, self.workspace.view.page.rows, strict=True):
                *_, start = excerpt_at(chapter.text.lstrip("#*- "), (0, 0), 24)
                yield Option((row, 0), self._name(chapter), start)
                for offset, heading in outline.headings(row.content):
                    yield Option((row, offset), f"› {heading}")

        def go(place: tuple[Row, int]) -> None:
            row, offset = place
            line = outline.line_at(row.content, offset, width) if offset else ()
            position = row.ordinal, LineLocation(row.ordinal, *line).within_row, row.id
            self.workspace.show(self.workspace.view._replace(position=position))

        places, width = list(options()), self.view.transcript.text_width
        numbers = [option.value[0].ordinal for option in places]
        await self.view.ask(Picker(tr("Contents"), places, numbers.index(self._chapter.number)), go)

    async def _open_record(self, summary: Row) -> None:
        chapter, position = self._chapter, self._position
        if not (chapter.conversation and chapter.row):
            raise SideroomError(
                tr("The messages that this chapter stands for are not in this record.")
            )
        if chapter.conversation == self.here.id:
            shown = await views.at_row(self.core, self.here.id, ViewMode.RECORD, chapter.row)
            self.workspace.show(shown)
        else:
            await self.workspace.open(chapter.conversation, chapter.row, ViewMode.RECORD)
        self._left_at = summary.id, position

    def _copy(self) -> None:
        self.view.app.copy_to_clipboard(self._chapter.text)
        self.view.app.toast(tr("Copied the chapter."))

    # Correcting

    async def _correct(self, summary: Row) -> None:
        """An unsaved correction comes first, of whichever chapter and summary it is."""
        from sideroom.tui.screens.prompts import TextPrompt

        memory, here = self.core.memory, self.here.id
        chapter: Chapter | None = self._chapter
        of: str | None = summary.id
        if unsaved := self.session.drafts.in_dialog(Purpose.CORRECTION):
            of = unsaved.replaces
            then = await memory.chapters(here, of)
            chapter = next((each for each in then if each.number == unsaved.chapter), None)

        async def save(draft: Draft) -> None:
            if draft is original:
                return
            if chapter:
                await memory.correct_chapter(here, chapter, draft.text, WaitListener())
            else:
                await memory.correct_summary(here, draft.text, of, WaitListener())
            await self._open(self._position)

        original = Draft((), Purpose.CORRECTION, of)
        title = tr("Correct the summary")
        if chapter:
            original = Draft((chapter.text,), Purpose.CORRECTION, of, chapter.number)
            if len(self._chapters) > 1:
                title = tr("Correct the summary, chapter {number}", number=chapter.number)
            title += f" · {chapter_dates(chapter, self.view.zone)}"
        prompt = TextPrompt(title, save, original, cursor_at=self._offset_read(chapter))
        await self.view.ask(prompt.add_class("full"))

    def _offset_read(self, chapter: Chapter | None) -> int:
        """How far into the chapter the top of the screen is."""
        transcript = self.view.transcript
        top = transcript.top_line
        if not (chapter and top and top.ordinal == chapter.number):
            return 0
        text = with_plain_breaks(chapter.text)
        return outline.offset_at(text, top.part, top.line, transcript.text_width)
