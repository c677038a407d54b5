"""The conversation screen: its view, with the actions of its controllers."""

from collections.abc import Iterable
from functools import partial

from textual import events

from sideroom.core.domain.rows import Hit
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.input.queue import Keystroke
from sideroom.tui.screens.conversation.attaching import AttachingController
from sideroom.tui.screens.conversation.branching import BranchingController
from sideroom.tui.screens.conversation.browsing import BrowsingController
from sideroom.tui.screens.conversation.chapters import ChaptersController
from sideroom.tui.screens.conversation.chips import Chips
from sideroom.tui.screens.conversation.copying import CopyingController
from sideroom.tui.screens.conversation.erasing import ErasingController
from sideroom.tui.screens.conversation.hits import HitsController
from sideroom.tui.screens.conversation.listing import ListingController
from sideroom.tui.screens.conversation.managing import ManagingController
from sideroom.tui.screens.conversation.mentioning import MentioningController
from sideroom.tui.screens.conversation.recalling import RecallingController
from sideroom.tui.screens.conversation.remembering import RememberingController
from sideroom.tui.screens.conversation.tools import ToolsController
from sideroom.tui.screens.conversation.trying import TryingController
from sideroom.tui.screens.conversation.usage import UsageController
from sideroom.tui.screens.conversation.view import ConversationView
from sideroom.tui.screens.conversation.writing import WritingController
from sideroom.tui.state.tasks import Work
from sideroom.tui.state.views import ViewMode
from sideroom.tui.transcript.widget import Transcript


class ConversationScreen(ConversationView):
    SPARE_HINTS = (
        Action.RECORD,
        Action.SUMMARY,
        Action.PALETTE,
        Action.BRANCH_HERE,
        Action.TO_TRANSCRIPT,
        Action.SEARCH,
    )

    def __init__(self) -> None:
        super().__init__()
        self._attaching = AttachingController(self)
        self._mentioning = MentioningController(self)
        self.subscribe(self.state_shown, self._attaching.show_chips)
        self.subscribe(self.state_shown, self._mentioning.close_if_left)
        self._branching = BranchingController(self)
        self._browsing = BrowsingController(self)
        self._hits = HitsController(self)
        self._recalling = RecallingController(self)
        tools = ToolsController(self)
        self.subscribe(self.state_shown, tools.show_question)
        self._trying = TryingController(self)
        self._controllers = (
            self._branching,
            self._browsing,
            self._hits,
            self._recalling,
            CopyingController(self),
            ErasingController(self),
            ChaptersController(self),  # after copying, since it has its own way to copy
            ListingController(self),
            ManagingController(self),
            RememberingController(self),
            self._trying,
            UsageController(self),
            WritingController(self),
            self._attaching,  # after writing, since it stops a reading before it stops a reply
            self._mentioning,
            tools,  # last, since its question takes the paging keys
        )

    def handlers(self) -> Iterable[Handler]:
        yield from super().handlers()
        yield from self.app.global_handlers()
        for controller in self._controllers:
            yield from controller.handlers()

    def press(self, key: Keystroke) -> Work | None:
        if self.app.keymap.is_prose(key.text):
            self.focus_composer()
        before = self.session.drafts.current
        work = super().press(key)
        if self.session.drafts.current is not before and (key.text or key.name == "backspace"):
            self._mentioning.typed()
        self._mentioning.close_if_left()
        self.set_bookmark()
        return work

    def write(self, text: str) -> None:
        self.focus_composer()
        super().write(text)

    def paste(self, text: str) -> None:
        self.focus_composer()
        if not self._attaching.drop(text):
            self.write(text)
            self._mentioning.pasted(text)

    def on_chips_removed(self, message: Chips.Removed) -> None:
        self.request(partial(self._attaching.detach, message.attachment))

    def on_transcript_attachment_chosen(self, message: Transcript.AttachmentChosen) -> None:
        self.request(partial(self._attaching.open, message.attachment))

    async def open_hit(self, hit: Hit) -> None:
        self.focus_composer()
        await self._hits.open(hit)

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        self._hits.withdraw_note()

    def on_transcript_past_top(self) -> None:
        self.request(self._browsing.continue_into_record)

    def on_transcript_note_clicked(self) -> None:
        if self.mode is ViewMode.CURRENT:
            self.request(partial(self.perform, Action.SUMMARY))

    def on_transcript_row_chosen(self, message: Transcript.RowChosen) -> None:
        row, tries = message.row, self._trying.begun_at(message.row)
        if tries and row.branches == sum(each.branches for each in tries) > len(tries):
            self.request(partial(self._trying.pick_try, tries))
        else:
            self.request(partial(self._branching.follow_link, row))

    def on_transcript_quotation_chosen(self, message: Transcript.QuotationChosen) -> None:
        self.request(partial(self._recalling.open, message.quotation))
