"""A transcript that reads the previews of the images on its screen, and of no others."""

from collections.abc import Awaitable, Callable

from textual import work

from sideroom.core.domain.events import Attachment
from sideroom.tui.transcript.row_layout import RowLayout
from sideroom.tui.transcript.widget import Transcript

ReadPreview = Callable[[Attachment], Awaitable[bytes]]


class PreviewingTranscript(Transcript):
    read_preview: ReadPreview | None = None
    _is_previewing = False

    def _compose_frame(self) -> None:
        super()._compose_frame()
        if self.read_preview and not self._is_previewing and self._next_preview():
            self._is_previewing = True
            self._read_previews(self.read_preview)

    def _next_preview(self) -> tuple[RowLayout, Attachment] | None:
        for layout in dict.fromkeys(line.layout for line in self._view.visible if line.layout):
            for each in layout.attachments:
                if each.is_image and each.sha256 not in layout.previews:
                    return layout, each
        return None

    @work(group="previews")
    async def _read_previews(self, read: ReadPreview) -> None:
        while wanted := self._next_preview():
            layout, image = wanted
            layout.previews[image.sha256] = await read(image)
            self._redraw()
        self._is_previewing = False
