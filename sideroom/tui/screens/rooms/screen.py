"""Every conversation: rooms with their branches under them, then chats; or the trash."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from textual.app import ComposeResult
from textual.widget import Widget

from sideroom.core.domain.conversations import ACTIVE, PUT_AWAY, Conversation, nested
from sideroom.core.domain.errors import NotFoundError
from sideroom.core.domain.matching import fold
from sideroom.core.domain.rows import Page
from sideroom.core.domain.text import counted
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.base import ActionScreen
from sideroom.tui.screens.messages import Confirmation
from sideroom.tui.screens.prompts import LinePrompt
from sideroom.tui.screens.rooms import items
from sideroom.tui.state import views
from sideroom.tui.state.history import Removal
from sideroom.tui.transcript.widget import Transcript
from sideroom.tui.widgets.bar import MUTED, Bar, BarLine, Part
from sideroom.tui.widgets.choices import Choices
from sideroom.tui.widgets.line_field import LineField
from sideroom.wording.conversations import copies_left, undo_label

Item = tuple[int, Conversation]  # with its depth in the tree

WIDE = 110  # columns, from which the preview is beside the list
FIRST_LISTED = 60
PREVIEW_ROWS = 8
COPIES_TO_NAME = 8


async def open_rooms(over: ActionScreen[None]) -> None:
    """The first screenful is shown before the rest is read. Keys wait for the whole list."""
    conversations = await over.core.conversations.listing(limit=FIRST_LISTED)
    screen = RoomsScreen(conversations, await over.workspace.rows_seen())
    await over.ask(screen)
    if len(conversations) == FIRST_LISTED:
        await screen.painted()
        await screen.reload(over.workspace.current.id)


class Panes(Widget):
    BLANK = True


class RoomsScreen(ActionScreen[None]):
    CSS_PATH = "screen.tcss"
    AUTO_FOCUS = "LineField"
    BLANK = True  # its widgets cover all of it
    SPARE_HINTS = (Action.SEARCH, Action.RENAME, Action.OPEN, Action.CLOSE, Action.IMPORT_FILE)

    def __init__(self, conversations: list[Conversation], seen: dict[str, int]) -> None:
        super().__init__()
        self._active = nested(conversations)
        self._trash: list[Item] | None = None  # None while the active ones are shown
        self._is_partial = len(conversations) == FIRST_LISTED
        self._seen = seen
        self._previewed: Conversation | None = None
        self._title = Bar(id="header")
        self._filter = LineField(placeholder="Type to filter by title")
        self._choices = Choices(self._draw, items.LINES, click=Action.OPEN)
        self._preview = Transcript(id="preview")
        self._preview.can_focus = False
        self._panes = Panes(self._choices, self._preview, id="panes")

    @property
    def _in_trash(self) -> bool:
        return self._trash is not None

    @property
    def _selected(self) -> Conversation | None:
        return self._choices.current[1] if self._choices.current else None

    def compose(self) -> ComposeResult:
        self._show_list(self.workspace.current.id)
        self.on_resize()
        yield from (self._title, self._filter, self._panes, self.footer)

    def on_mount(self) -> None:
        self.tasks.start(self._follow())

    def on_resize(self) -> None:
        """Textual's breakpoints would restyle and lay out the screen twice as it opens."""
        self._panes.set_class(self.app.size.width >= WIDE, "wide")

    def handlers(self) -> Iterable[Handler]:
        yield from super().handlers()
        yield from self._choices.handlers()
        labels = {Action.NEW_ROOM: "New room", Action.IMPORT_FILE: "Import", Action.HELP: ""}
        for handler in self.app.global_handlers():
            yield handler._replace(hint=labels.get(handler.action))
        yield Handler(Action.NEW_CHAT, self._new_chat)
        if self._in_trash:
            yield Handler(Action.TRASH, self._leave_trash, hint="Rooms")
            yield Handler(Action.CLOSE, self._leave_trash)
        else:
            yield Handler(Action.TRASH, self._open_trash)
            yield Handler(Action.CLOSE, self._leave)
        if (removal := self.workspace.history.last_removal) and not self._in_trash:
            yield Handler(
                Action.UNDO, partial(self._undo, removal), hint=undo_label(removal.relayed)
            )
        if chosen := self._selected:
            is_active, is_room = chosen.state == "active", chosen.kind == "room"
            put_away = "Archive" if is_room else "Discard"
            yield Handler(Action.OPEN, partial(self.workspace.open, chosen.id))
            yield Handler(Action.RENAME, partial(self._rename, chosen), hint="Rename")
            yield Handler(
                Action.MAKE_ROOM, partial(self._make_room, chosen), is_active and not is_room
            )
            yield Handler(Action.PUT_AWAY, partial(self._put_away, chosen), is_active, put_away)
            yield Handler(Action.RESTORE, partial(self._restore, chosen), not is_active)
            yield Handler(Action.PURGE, partial(self._confirm_purge, chosen), not is_active)

    # The list

    async def reload(self, select: str | None = None) -> None:
        """The active list is read in the trash too, so that leaving it never has to wait."""
        active = await self.core.conversations.listing(ACTIVE)
        trash = await self.core.conversations.listing(PUT_AWAY) if self._in_trash else None
        self._seen = await self.workspace.rows_seen()
        self._active, self._is_partial = nested(active), False
        if trash is not None and self._in_trash:
            self._trash = nested(trash)
        self._show_list(select or (self._selected and self._selected.id), self._choices.index)

    async def _follow(self) -> None:
        async for _ in self.core.conversations.any_change():
            await self.reload()

    def field_changed(self) -> None:
        self._show_list()

    def _show_list(self, select: str | None = None, index: int = 0) -> None:
        key, listed = self.app.keymap.key_for, self._active if self._trash is None else self._trash
        empty = f"No conversations. {key(Action.NEW_ROOM)} makes a room."
        if words := fold(self._filter.value).split():
            titles = ((fold(each.title), each) for _, each in listed)
            listed = [(0, each) for title, each in titles if all(word in title for word in words)]
            empty = f"No title matches. {key(Action.SEARCH, typing=True)} searches the messages."
        elif self._in_trash:
            empty = f"The trash and the archive are empty. {key(Action.TRASH)} goes back."
        index = next((n for n, (_, each) in enumerate(listed) if each.id == select), index)
        self._choices.show(listed, index, empty)
        name = " TRASH AND ARCHIVE " if self._in_trash else " ROOMS "
        count = "" if self._is_partial else f" {counted(len(listed), 'conversation')}"
        self._title.show(BarLine([Part(name, "bold reverse $primary"), Part(count, MUTED)]))

    def _draw(self, item: Item) -> list[BarLine]:
        depth, each = item
        return items.draw(each, depth, each.rows - self._seen.get(each.id, each.rows), self.zone)

    def on_choices_moved(self) -> None:
        self.show_footer()
        self.tasks.restart(self._show_preview)

    async def _show_preview(self) -> None:
        if (chosen := self._selected) == self._previewed:
            return
        page = Page([], 0, -1, views.ViewMode.CURRENT)
        if chosen:
            with suppress(NotFoundError):
                page = await self.core.rows.page(chosen.id, limit=PREVIEW_ROWS)
        fetch = views.fetcher(self.core, chosen.id if chosen else "", page)
        note = "Nothing in its current section." if chosen else ""
        self._preview.show(fetch, page, zone=self.zone, empty_note=note)
        self._previewed = chosen

    # Actions

    async def _open_trash(self) -> None:
        self._trash = nested(await self.core.conversations.listing(PUT_AWAY))
        self._filter.set_value("")
        self._show_list()

    def _leave_trash(self) -> None:
        self._trash = None
        self._filter.set_value("")
        self._show_list()

    async def _leave(self) -> None:
        """If the open conversation has been put away or deleted, another is opened."""
        current = self.workspace.current
        if self._is_partial or any(each.id == current.id for _, each in self._active):
            self.close()
            current.refresh_soon()
        else:
            await self.workspace.open_any()

    async def _new_chat(self) -> None:
        await self.workspace.open(await self.core.conversations.create(None, "chat"))

    async def _rename(self, chosen: Conversation) -> None:
        async def rename(title: str) -> None:
            await self.core.conversations.change(chosen.id, title)
            await self.reload(chosen.id)

        await self.ask(LinePrompt("Rename", rename, chosen.title))

    async def _make_room(self, chosen: Conversation) -> None:
        await self.core.conversations.change(chosen.id, room=True)
        await self.reload(chosen.id)

    async def _put_away(self, chosen: Conversation) -> None:
        await self.workspace.put_away(chosen)
        is_room, title = chosen.kind == "room", chosen.title
        self.app.toast(f"Archived “{title}”." if is_room else f"Discarded “{title}”.")
        await self.reload()

    async def _undo(self, removal: Removal) -> None:
        await self.workspace.restore(*removal.conversations)
        await self.reload(removal.conversations[0])

    async def _restore(self, chosen: Conversation) -> None:
        await self.workspace.restore(chosen.id)
        self.app.toast(f"Restored “{chosen.title}”.")
        await self.reload()

    async def _confirm_purge(self, chosen: Conversation) -> None:
        copies = copies_left(await self.core.conversations.copies(chosen.id))
        text = f"“{chosen.title}” and its {counted(chosen.rows, 'message')} cannot be brought back."
        if len(copies) > COPIES_TO_NAME:
            copies[COPIES_TO_NAME:] = [f"and {len(copies) - COPIES_TO_NAME:,} more"]
        if copies:
            text += "\n\nThese keep copies of its text, and stay:"
            text += "".join(f"\n• {copy}" for copy in copies)
        question = Confirmation("Delete for good?", text, "Delete it")
        await self.ask(question, lambda _: self._purge(chosen))

    async def _purge(self, chosen: Conversation) -> None:
        await self.workspace.purge(chosen.id)
        await self.reload()
