"""Shows what each conversation's turns are doing, if that conversation is the one on screen."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from sideroom.core.errors import SideroomError
from sideroom.core.records import Listener
from sideroom.tui.conversation.part import ScreenPart
from sideroom.tui.talk import Talk

if TYPE_CHECKING:
    from sideroom.tui.screens.conversation import ConversationScreen


class _Asking(Listener):
    def __init__(self, talks: "Talks") -> None:
        self._talks = talks

    async def confirm(self, requests: int) -> bool:
        return await self._talks.agrees_to(requests)


class Talks(ScreenPart):
    def __init__(self, screen: "ConversationScreen") -> None:
        super().__init__(screen)
        self._talks: dict[str, Talk] = {}
        self.closing = False

    def of(self, conversation: str) -> Talk:
        if conversation not in self._talks:
            self._talks[conversation] = Talk(self.core, conversation, self)
        return self._talks[conversation]

    def _is_shown(self, talk: Talk) -> bool:
        return talk.conversation == self.id and not self.closing

    async def wind_down(self) -> None:
        self.closing = True
        for talk in self._talks.values():
            await talk.stop(compaction_too=True)

    def talk_sent(self, talk: Talk, text: str) -> None:
        """The stored draft holds the queue too, in case of a crash, until each reaches the log."""
        if self._is_shown(talk):
            self.screen.writing.save_soon()
        elif text:
            self.screen.start(partial(self._trim_draft, talk.conversation, text), talk.conversation)

    async def _trim_draft(self, conversation: str, text: str) -> None:
        drafts = self.screen.drafts
        drafts[conversation] = drafts.get(conversation, "").removeprefix(text).removeprefix("\n\n")
        with suppress(SideroomError):
            await self.core.leave_note(conversation, draft=drafts[conversation])

    def talk_returned(self, talk: Talk, texts: list[str]) -> None:
        if texts and self._is_shown(talk):
            composer = self.screen.composer
            composer.value = "\n\n".join(filter(None, [*texts, composer.value]))

    def talk_streamed(self, talk: Talk) -> None:
        if self._is_shown(talk) and self.screen.view != "summary":
            self.screen.transcript.set_live(talk.reply)

    def talk_changed(self, talk: Talk, *, rows: bool = False) -> None:
        if self._is_shown(talk):
            self.screen.show_state()
            if rows:
                self.screen.start(self.screen.read_again, "reload")

    def talk_failed(self, talk: Talk, message: str, remedy: str = "") -> None:
        if self._is_shown(talk):
            self.screen.say(message, remedy, trouble=True)
        elif not self.closing:
            self.screen.app.tell(f"In another conversation: {message}", "error")

    def asking(self) -> Listener:
        """For work outside a turn, which only needs the user's yes to a long catch-up."""
        return _Asking(self)

    async def agrees_to(self, requests: int) -> bool:
        from sideroom.tui.screens.question import Question

        text = (
            "This conversation is far longer than the model's window. To go on, the model has to "
            f"summarise it in parts, which takes about {requests:,} requests. A paid service "
            "charges for each.\n\nOr close this, and choose a model with a larger window."
        )
        question = Question("Catch up?", text, "Catch up")
        await self.screen.ask(question)
        try:
            return await asyncio.shield(question.decided)
        finally:
            await question.do_close()
