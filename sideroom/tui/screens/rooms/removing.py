"""Putting conversations away from the list, restoring them, and deleting them for good."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial

from textual.widget import Widget

from sideroom.core.domain.conversations import Conversation
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.base import ActionScreen
from sideroom.tui.screens.messages import Confirmation
from sideroom.tui.screens.rooms.listing import Listing
from sideroom.tui.state.history import Removal
from sideroom.tui.widgets.bar import plain
from sideroom.tui.widgets.scrolling_text import ScrollingText
from sideroom.wording import removals as wording
from sideroom.wording.conversations import undo_label
from sideroom.wording.translation import tr


class PurgeQuestion(Confirmation):
    """It scrolls, since it names everything that keeps a copy."""

    DEFAULT_CSS = (
        "PurgeQuestion ScrollingText"
        " { height: auto; max-height: 80vh; padding: 0 1; scrollbar-size-vertical: 1; }"
    )

    def body(self) -> Iterable[Widget]:
        self._scrolling = ScrollingText(plain(f"\n{self._text}"))
        yield self._scrolling

    def handlers(self) -> Iterable[Handler]:
        yield from super().handlers()
        yield from self._scrolling.handlers()


class RemovingActions:
    def __init__(
        self, screen: ActionScreen[None], reload: Callable[[str | None], Awaitable[None]]
    ) -> None:
        """`reload` reads the list again, and highlights a conversation if it is given one."""
        self._screen = screen
        self._workspace = screen.workspace
        self._reload = reload

    def in_list(self, listing: Listing, highlighted: Conversation | None) -> Iterable[Handler]:
        if removal := self._workspace.history.last_removal:
            label = undo_label(removal.relayed)
            yield Handler(Action.UNDO, partial(self._undo, removal), hint=label)
        if chosen := _chosen(listing, highlighted):
            label = tr("Archive") if chosen[0].kind == "room" else tr("Discard")
            label = tr("Put away {count:,}", count=len(chosen)) if listing.marked else label
            yield Handler(Action.PUT_AWAY, partial(self._put_away, chosen), hint=label)

    def in_trash(self, listing: Listing, highlighted: Conversation | None) -> Iterable[Handler]:
        if chosen := _chosen(listing, highlighted):
            restore, delete = tr("Restore"), tr("Delete")
            if listing.marked:
                restore = tr("Restore {count:,}", count=len(chosen))
                delete = tr("Delete {count:,}", count=len(chosen))
            purge = partial(self._confirm_purge, tr("Delete for good?"), chosen)
            yield Handler(Action.RESTORE, partial(self._restore, chosen), hint=restore)
            yield Handler(Action.PURGE, purge, hint=delete)
        if discarded := listing.discarded:
            empty = partial(self._confirm_purge, tr("Empty the trash?"), discarded)
            yield Handler(Action.EMPTY_TRASH, empty)

    async def _put_away(self, chosen: Sequence[Conversation]) -> None:
        await self._workspace.put_away(*chosen)
        self._screen.app.toast(wording.put_away(chosen))
        await self._reload(None)

    async def _undo(self, removal: Removal) -> None:
        await self._workspace.restore(*removal.conversations)
        await self._reload(removal.conversations[0])

    async def _restore(self, chosen: Sequence[Conversation]) -> None:
        await self._workspace.restore(*(each.id for each in chosen))
        self._screen.app.toast(tr("Restored {what}.", what=wording.named(chosen)))
        await self._reload(None)

    async def _confirm_purge(self, title: str, chosen: Sequence[Conversation]) -> None:
        """Only what the question names is deleted, whatever reaches the trash meanwhile."""
        going = [each.id for each in chosen]
        copies = await self._screen.core.conversations.copies(*going)
        yes = tr("Delete it") if len(going) == 1 else tr("Delete all {count:,}", count=len(going))
        question = PurgeQuestion(title, wording.purge_warning(chosen, copies), yes)
        await self._screen.ask(question, lambda _: self._purge(going))

    async def _purge(self, going: list[str]) -> None:
        await self._workspace.purge(*going)
        await self._reload(None)


def _chosen(listing: Listing, highlighted: Conversation | None) -> list[Conversation]:
    """The marked ones, if there are any."""
    return list(listing.marked.values()) or ([highlighted] if highlighted else [])
