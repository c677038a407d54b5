"""`core.erasing`"""

from sideroom.core.api.services import ApiSection
from sideroom.core.domain.erasures import EraseReport, Erasure


class Erasing(ApiSection):
    """Taking a text back from every log, draft and index. There is no undo."""

    def of_text(self, text: str) -> Erasure:
        """That exact text, wherever it stands."""
        from sideroom.core.conversations import erasing

        return erasing.of_text(text)

    async def of_row(self, conversation: str, row: str) -> Erasure:
        """A whole row, with its attachments and its copies."""
        from sideroom.core.conversations import erasing

        return await self._store.call(erasing.of_row, conversation, row)

    async def find(self, erasure: Erasure) -> EraseReport:
        """What `erase` would change just now."""
        from sideroom.core.conversations import erasing

        return await self._store.call(erasing.find, erasure)

    async def erase(self, erasure: Erasure) -> EraseReport:
        """If this is stopped once it has begun, a later call finishes it."""
        from sideroom.core.conversations import erasing

        return await self._store.call(erasing.erase, erasure)

    def mark(self) -> int:
        """Changes whenever any process erases. It costs one `stat`."""
        return self._store.erasure_mark()
