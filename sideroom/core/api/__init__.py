"""The way into the core. With `domain`, it is all that a front end imports.

To keep start-up short, a section is imported when it is first used, and its heavier modules inside
the call that needs them.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sideroom.core.domain.errors import SideroomError
from sideroom.core.storage.home import Home

if TYPE_CHECKING:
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
    from sideroom.core.api.settings import Settings
    from sideroom.core.api.tools import Tools
    from sideroom.core.api.tries import Tries
    from sideroom.core.api.turns import Turns
    from sideroom.core.domain.progress import OnProgress, OnWarning


class Sideroom:
    """One home, used as `async with Sideroom() as core`. Every refusal is a `SideroomError`.

    Conversations are named by id: see `Conversations.resolve`. Cancelling a call stops it, also
    while it waits for a lock.
    """

    attachments: "Attachments"
    bookmarks: "Bookmarks"
    branches: "Branches"
    conversations: "Conversations"
    drafts: "Drafts"
    erasing: "Erasing"
    files: "Files"
    memory: "Memory"
    models: "Models"
    pins: "Pins"
    rooms: "Rooms"
    rows: "Rows"
    settings: "Settings"
    tools: "Tools"
    tries: "Tries"
    turns: "Turns"

    def __init__(self, folder: Path | None = None) -> None:
        from sideroom.core.api.services import Services

        self.home = Home.locate(folder)
        self._services = services = Services(self.home)
        self._warnings: list[SideroomError] = []
        services.store.on_warning = self._warnings.append

    if not TYPE_CHECKING:  # or mypy would accept any name

        def __getattr__(self, name):
            if name not in Sideroom.__annotations__:
                raise AttributeError(name)
            section = getattr(import_module(f"{__name__}.{name}"), name.title())(self._services)
            setattr(self, name, section)
            return section

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._services.close()

    def report_to(self, progress: "OnProgress", warning: "OnWarning") -> None:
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
