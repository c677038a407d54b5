"""`core.drafts`"""

from collections.abc import Sequence

from sideroom.core.api.services import ApiSection
from sideroom.core.conversations.drafts import DraftFiles
from sideroom.core.domain.drafts import Draft
from sideroom.core.domain.erasures import DraftChange
from sideroom.core.storage.store import Store


class StoredDrafts:
    """One window's drafts in one conversation. No other window gets them until `release`.

    Its calls must not overlap.
    """

    def __init__(self, store: Store, conversation: str) -> None:
        self._jobs = store.jobs
        self._files = DraftFiles(store, conversation)

    async def claim(self) -> list[Draft]:
        """Take over the drafts that closed windows left. The next `save` replaces them."""
        await self._jobs.run(self._files.find)
        return self._files.take_found()

    async def save(self, drafts: Sequence[Draft]) -> None:
        """Store these in place of all that were saved or claimed here. It waits for no lock."""
        await self._jobs.run(lambda: self._files.save(drafts))

    async def erased(self) -> list[DraftChange]:
        """What erasures have done to the stored drafts since the last call."""
        return await self._jobs.run(self._files.take_erased)

    def release(self) -> None:
        """Leave what is stored to the next window. The end of the process does the same."""
        self._files.release()


class Drafts(ApiSection):
    """Text that was typed and not sent. It is in no record."""

    def of(self, conversation: str) -> StoredDrafts:
        """A window asks once for each conversation, and keeps the result."""
        return StoredDrafts(self._store, conversation)
