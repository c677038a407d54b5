"""Sending, editing and recalling messages, and never losing what was typed."""

import asyncio
from contextlib import suppress

from sideroom.core.errors import SideroomError
from sideroom.core.records import Row
from sideroom.tui import visit
from sideroom.tui.conversation.part import ScreenPart
from sideroom.tui.talk import Outgoing

SAVE_AFTER_SECONDS = 0.25


class Writing(ScreenPart):
    editing: Row | None = None
    _set_aside = ""  # the draft, while the composer holds an edit
    _recalled: tuple[Row, ...] = ()
    _recalled_text = ""
    _save_timer: asyncio.TimerHandle | None = None

    def facts(self) -> set[str]:
        composer = self.screen.composer
        if self.screen.focused is not composer:
            return set()
        # Once the user changes a recalled message or moves in it, the arrows are the text's again.
        recalling = self._recalled and composer.cursor_at_end_of_text
        recalling = recalling and composer.text == self._recalled_text
        facts = {
            "editing": self.editing,
            "recalling": recalling,
            "may_recall": recalling or not composer.text,
        }
        return {fact for fact, holds in facts.items() if holds}

    def begin(self, draft: str) -> None:
        self.editing, self._set_aside, self._recalled = None, "", ()
        # The note holds the queue too, in case of a crash; here, the queue is still alive.
        for outgoing in self.screen.talk.queue:
            draft = draft.removeprefix(outgoing.text).removeprefix("\n\n")
        self.screen.composer.value = draft

    def save_soon(self) -> None:
        if self._save_timer is None:
            self._save_timer = asyncio.get_running_loop().call_later(
                SAVE_AFTER_SECONDS, lambda: self.screen.start(self.save, "draft")
            )

    async def save(self) -> None:
        """A full disk is told of when a message is sent, and not at every key."""
        if self._save_timer:
            self._save_timer.cancel()
            self._save_timer = None
        screen = self.screen
        typed = screen.composer.value
        untouched_edit = self.editing and typed == self.editing.content
        texts = [outgoing.text for outgoing in screen.talk.queue]
        texts += [self._set_aside, "" if untouched_edit else typed]
        note = {"draft": "\n\n".join(filter(None, texts)), "seen": self.conversation.rows}
        if screen.view != "summary":
            note |= visit.bookmark(screen.view, screen.transcript.position)
        screen.drafts[self.id] = str(note["draft"])
        with suppress(SideroomError):
            await self.core.leave_note(self.id, **note)

    async def do_send(self) -> None:
        screen, text = self.screen, self.screen.composer.value
        if not text.strip():
            return
        replaces = None
        screen.banner.clear()
        if editing := self.editing:
            conversation, row = await self.core.place_for_version(self.id, editing.id, "edit")
            self.do_cancel_edit()
            await self._move_to(conversation)
            replaces = row.id
        else:
            screen.composer.value = ""
        screen.talk.send(Outgoing(text, replaces))
        await screen.show_newest()

    async def _move_to(self, conversation: str) -> None:
        if conversation != self.id:
            await self.screen.branching.enter(conversation)
            self.screen.say("That was an earlier turn, so this is a branch from there.")

    async def do_stop(self) -> None:
        await self.screen.talk.stop()

    async def do_edit(self) -> None:
        pointed = await self.pointed_at()
        row = (
            pointed if pointed.role == "user" else await self.core.earlier_message(self.id, pointed)
        )
        if row is None:
            raise SideroomError("There is no message of yours up to here.")
        composer = self.screen.composer
        self._set_aside = self._set_aside if self.editing else composer.value
        self.editing, composer.value = row, row.content
        self.screen.set_focus(composer)
        self.screen.show_state()

    def do_cancel_edit(self) -> None:
        self.screen.composer.value = self._set_aside
        self.editing, self._set_aside = None, ""
        self.screen.show_state()

    async def do_again(self) -> None:
        at = self.cursor.id if self.cursor else None
        self.screen.banner.clear()
        await self._move_to((await self.core.place_for_version(self.id, at, "again"))[0])
        self.screen.talk.send(Outgoing(""))
        await self.screen.show_newest()

    async def do_previous_version(self) -> None:
        await self._step(-1)

    async def do_next_version(self) -> None:
        await self._step(1)

    async def _step(self, step: int) -> None:
        before = self.id
        conversation, version = await self.core.step_version(
            before, (await self.pointed_at()).id, step
        )
        await self._move_to(conversation)
        if conversation == before:
            await self.screen.show_view(self.screen.view, at=version)

    async def do_older_message(self) -> None:
        recalled = self._recalled if self.screen.composer.text else ()
        if row := await self.core.earlier_message(self.id, recalled[-1] if recalled else None):
            self._recall((*recalled, row))

    def do_newer_message(self) -> None:
        self._recall(self._recalled[:-1])

    def _recall(self, rows: tuple[Row, ...]) -> None:
        self._recalled = rows
        self.screen.composer.value = rows[-1].content if rows else ""
        self._recalled_text = self.screen.composer.text
