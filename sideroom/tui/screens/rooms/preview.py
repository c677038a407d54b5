"""The last messages of the highlighted conversation."""

from contextlib import suppress

from sideroom.core.api import Sideroom
from sideroom.core.domain.conversations import Conversation
from sideroom.core.domain.errors import NotFoundError
from sideroom.core.domain.rows import Page
from sideroom.tui.state import views
from sideroom.tui.transcript.previews import PreviewingTranscript
from sideroom.wording.translation import tr

PREVIEW_ROWS = 8


class Preview(PreviewingTranscript, can_focus=False):
    _previewed: Conversation | None = None

    async def load(self, core: Sideroom, chosen: Conversation | None) -> None:
        if chosen == self._previewed:
            return
        page = Page([], 0, -1, views.ViewMode.CURRENT)
        if chosen:
            with suppress(NotFoundError):
                page = await core.rows.page(chosen.id, limit=PREVIEW_ROWS)
        fetch = views.fetcher(core, chosen.id if chosen else "", page)
        note = tr("Nothing in its current section.") if chosen else ""
        self.read_preview = core.attachments.preview
        self.show(fetch, page, zone=core.settings.config.zone, empty_note=note)
        self._previewed = chosen
