"""A group of the conversation screen's actions. No controller calls another."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from sideroom.core.domain.conversations import Conversation
from sideroom.core.domain.errors import SideroomError
from sideroom.core.domain.rows import Row
from sideroom.tui.input.actions import Handler
from sideroom.tui.screens.conversation.view import ConversationView
from sideroom.tui.state.session import ConversationSession
from sideroom.tui.state.views import ViewMode
from sideroom.wording.translation import tr


class Controller(ABC):
    def __init__(self, view: ConversationView) -> None:
        self.view = view
        self.workspace = view.workspace
        self.core = view.core

    @abstractmethod
    def handlers(self) -> Iterable[Handler]: ...

    @property
    def session(self) -> ConversationSession:
        return self.workspace.current

    @property
    def here(self) -> Conversation:
        return self.workspace.current.conversation

    @property
    def in_summary(self) -> bool:
        return self.workspace.view.mode is ViewMode.SUMMARY

    async def target_row(self) -> Row:
        """The row under the cursor, or else the newest."""
        if cursor := self.view.cursor:
            return cursor
        if newest := (await self.core.rows.page(self.here.id, "all", limit=1)).rows:
            return newest[0]
        raise SideroomError(tr("There is no message here yet."))
