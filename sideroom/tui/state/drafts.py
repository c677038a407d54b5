"""All the text that this window has typed in one conversation, until it is in the log."""

from collections.abc import Iterable

from sideroom.core.api.drafts import StoredDrafts
from sideroom.core.domain.drafts import Draft, Purpose
from sideroom.tui.state.autosave import Autosave
from sideroom.tui.state.signals import Signal
from sideroom.tui.state.tasks import Tasks


class ConversationDrafts:
    """A draft is in the composer, behind an edit, in the outbox or in a dialog. All are stored."""

    def __init__(self, stored: StoredDrafts, tasks: Tasks) -> None:
        self.outbox: list[Draft] = []  # sent by the user, and not yet in the log
        self.replaced = Signal[[]]()  # `current` was changed by something other than typing
        self._stored = stored
        self._stack = [Draft()]  # a new message, under any edits; the composer shows the last
        self._in_dialogs: dict[Purpose, Draft] = {}
        self.autosave = Autosave(tasks, self.unsent, stored.save)

    @property
    def current(self) -> Draft:
        return self._stack[-1]

    @property
    def is_editing(self) -> bool:
        return self.current.replaces is not None

    def unsent(self) -> list[Draft]:
        drafts = [*self.outbox, *self._stack, *self._in_dialogs.values()]
        return [draft for draft in drafts if not draft.is_empty]

    def typed(self, draft: Draft) -> None:
        """The composer holds this now."""
        self._stack[-1] = draft
        self.autosave.soon()

    def replace(self, draft: Draft) -> None:
        self._stack[-1] = draft
        self._changed()

    def begin_edit(self, edit: Draft) -> None:
        """What the composer held comes back after the edit. An edit of the same row goes on."""
        begun = next((each for each in self._stack if each.replaces == edit.replaces), edit)
        self._stack = [*(each for each in self._stack if each is not begun), begun]
        self._changed()

    def take(self, draft: Draft) -> Draft:
        """Remove the new message, or this edit."""
        new, *edits = self._stack
        self._stack = [Draft() if new is draft else new, *(e for e in edits if e is not draft)]
        self._changed()
        return draft

    def enqueue(self, draft: Draft) -> None:
        self.outbox.append(draft)
        self.autosave.soon()

    def mark_logged(self) -> None:
        """The outbox's first message is in the log. Saving at once keeps it from coming back."""
        del self.outbox[0]
        self.autosave.now()

    def return_outbox(self) -> None:
        unsent, self.outbox = self.outbox, []
        self.restore(unsent)

    def restore(self, drafts: Iterable[Draft]) -> None:
        """Take drafts back. Messages go before what has been typed since, and edits stay edits."""
        drafts = list(drafts)
        for draft in reversed(drafts):
            if draft.purpose is not Purpose.MESSAGE:
                later = self._in_dialogs.get(draft.purpose, Draft())
                self._in_dialogs[draft.purpose] = draft.followed_by(later)
            elif draft.replaces is None:
                self._stack[0] = draft.followed_by(self._stack[0])
        self._stack += [
            each for each in drafts if each.purpose is Purpose.MESSAGE and each.replaces
        ]
        if drafts:
            self._changed()

    def in_dialog(self, purpose: Purpose) -> Draft | None:
        return self._in_dialogs.get(purpose)

    def typed_in_dialog(self, draft: Draft) -> None:
        self._in_dialogs[draft.purpose] = draft
        self.autosave.soon()

    def clear_dialog(self, purpose: Purpose) -> None:
        self._in_dialogs.pop(purpose, None)
        self.autosave.now()

    def clear(self) -> None:
        self._stack, self._in_dialogs = [Draft()], {}
        self._changed()

    async def claim(self) -> None:
        """Take over what closed windows left in this conversation."""
        async with self.autosave.lock:
            if left := await self._stored.claim():
                self.autosave.invalidate()
                self.restore(left)

    async def drop_erased(self) -> None:
        async with self.autosave.lock:
            changes = await self._stored.erased()
            for change in changes:
                self.outbox[:] = map(change.applied_to, self.outbox)
                self._stack[:] = map(change.applied_to, self._stack)
                for purpose, draft in self._in_dialogs.items():
                    self._in_dialogs[purpose] = change.applied_to(draft)
        if changes:
            self._changed()

    async def close(self) -> None:
        """Save, and leave the drafts to the next window."""
        await self.autosave.save()
        self._stored.release()

    def _changed(self) -> None:
        self.autosave.soon()
        self.replaced.emit()
