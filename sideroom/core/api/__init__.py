"""The way into the core. With `domain`, it is all that a front end imports.

Each section imports its heavier modules inside the call that needs them, to keep start-up short.
"""

from pathlib import Path
from typing import Self

from sideroom.core.api.attachments import Attachments
from sideroom.core.api.bookmarks import Bookmarks
from sideroom.core.api.branches import Branches
from sideroom.core.api.conversations import Conversations
from sideroom.core.api.drafts import Drafts
from sideroom.core.api.erasing import Erasing
from sideroom.core.api.files import Files
from sideroom.core.api.memory import Memory
from sideroom.core.api.models import Models
from sideroom.core.api.pins import Pins
from sideroom.core.api.rooms import Rooms
from sideroom.core.api.rows import Rows
from sideroom.core.api.services import Services
from sideroom.core.api.settings import Settings
from sideroom.core.api.tools import Tools
from sideroom.core.api.tries import Tries
from sideroom.core.api.turns import Turns
from sideroom.core.domain.errors import SideroomError
from sideroom.core.domain.progress import OnProgress, OnWarning
from sideroom.core.storage.home import Home


class Sideroom:
    """One home, used as `async with Sideroom() as core`. Every refusal is a `SideroomError`.

    Conversations are named by id: see `Conversations.resolve`. Cancelling a call stops it, also
    while it waits for a lock.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self.home = Home.locate(folder)
        self._services = services = Services(self.home)
        self._warnings: list[SideroomError] = []
        services.store.on_warning = self._warnings.append
        self.attachments = Attachments(services)
        self.bookmarks = Bookmarks(services)
        self.branches = Branches(services)
        self.conversations = Conversations(services)
        self.drafts = Drafts(services)
        self.erasing = Erasing(services)
        self.files = Files(services)
        self.memory = Memory(services)
        self.models = Models(services)
        self.pins = Pins(services)
        self.rooms = Rooms(services)
        self.rows = Rows(services)
        self.settings = Settings(services)
        self.tools = Tools(services)
        self.tries = Tries(services)
        self.turns = Turns(services)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._services.close()

    def report_to(self, progress: OnProgress, warning: OnWarning) -> None:
        """Hear of slow work, waits and damage, on a worker thread. Earlier damage is told now.

        `progress` sees the context variables of the task whose call it reports on.
        """

        def warn(problem: SideroomError) -> None:
            self._warnings.append(problem)
            warning(problem)

        store = self._services.store
        store.jobs.on_progress, store.on_warning = progress, warn
        for problem in self._warnings:
            warning(problem)
