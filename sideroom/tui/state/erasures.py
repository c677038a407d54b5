"""Drops from this window what any process has erased."""

import asyncio
from contextlib import suppress

from sideroom.core.domain.errors import SideroomError
from sideroom.tui.state import views
from sideroom.tui.state.signals import Signal
from sideroom.tui.state.workspace import Workspace

POLL_SECONDS = 0.25


class ErasureWatcher:
    def __init__(self, workspace: Workspace) -> None:
        self.noticed = Signal[[]]()  # whatever else holds text that was read must forget it
        self._workspace = workspace
        self._seen = workspace.core.erasing.mark()
        self._checking = asyncio.Lock()

    async def follow(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            with suppress(SideroomError):  # the conversation's own `follow` reports it
                await self.check()

    async def check(self) -> None:
        workspace = self._workspace
        async with self._checking:
            if self._seen == (mark := workspace.core.erasing.mark()):
                return
            self._seen = mark
            self.noticed.emit()
            for session in workspace.sessions:
                await session.drafts.drop_erased()
            workspace.leaving.emit()
            session = workspace.current
            view = await views.at_bookmark(workspace.core, session.id, session.bookmark)
            if session is workspace.current:
                workspace.show(view)
            await session.refresh()
