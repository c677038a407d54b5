"""A transcript that keeps up with one conversation. A screen can hold several."""

from contextlib import ExitStack
from functools import partial

from sideroom.core.domain.events import Attachment
from sideroom.tui.state import views
from sideroom.tui.state.session import ConversationSession
from sideroom.tui.state.tasks import Task, Tasks
from sideroom.tui.state.views import LoadedView, ViewMode
from sideroom.tui.transcript.row_layout import RowLayout
from sideroom.tui.transcript.walker import WIDEST_TEXT, LineLocation
from sideroom.tui.transcript.widget import Position, Transcript


class SessionTranscript(Transcript):
    def __init__(self, tasks: Tasks, end_key: str = "") -> None:
        """`tasks` are its screen's, which also calls `disconnect` when it closes."""
        super().__init__()
        self._tasks = tasks
        self._key_to_end = end_key
        self._connections = ExitStack()
        self._reading: Task | None = None
        self._is_previewing = False

    @property
    def top_line(self) -> LineLocation | None:
        return self._view.visible[0].location if self._view.visible else None

    @property
    def text_width(self) -> int:
        return min(self._view.walker.width, WIDEST_TEXT)

    def connect(self, session: ConversationSession, view: LoadedView) -> None:
        self.disconnect()
        self._session = session
        is_summary = view.mode is ViewMode.SUMMARY
        self.show(
            views.fetcher(session.core, session.id, view.page),
            view.page,
            zone=session.core.settings.config.zone,
            position=Position(*view.position) if view.position else None,
            cursor=view.cursor,
            found=view.found,
            fold_summaries=not is_summary,
            quote=partial(session.core.memory.recalled, session.id),
            end_key="" if is_summary else self._key_to_end,
        )
        if is_summary:
            return
        self._show_live()
        self._connections.enter_context(session.streamed.connected(self._show_live))
        self._connections.enter_context(session.rows_changed.connected(self._read_rows_soon))

    def disconnect(self) -> None:
        self._connections.close()
        if self._reading:
            self._reading.stop()

    def _compose_frame(self) -> None:
        super()._compose_frame()
        if not self._is_previewing and self._next_preview():
            self._is_previewing = True
            self.call_after_refresh(lambda: self._tasks.start(self._read_previews()))

    def _next_preview(self) -> tuple[RowLayout, Attachment] | None:
        """An image on the screen whose pixels have not been read."""
        for layout in dict.fromkeys(line.layout for line in self._view.visible if line.layout):
            for each in layout.attachments:
                if each.is_image and each.sha256 not in layout.previews:
                    return layout, each
        return None

    async def _read_previews(self) -> None:
        while wanted := self._next_preview():
            layout, image = wanted
            layout.previews[image.sha256] = await self._session.core.attachments.preview(image)
            self._redraw()
        self._is_previewing = False

    def _show_live(self) -> None:
        self.set_live(self._session.live)

    def _read_rows_soon(self) -> None:
        self._reading = self._tasks.restart(self._read_rows)

    async def _read_rows(self) -> None:
        await self.update(self._session.live)
