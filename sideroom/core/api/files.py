"""`core.files`"""

import asyncio
from pathlib import Path

from sideroom.core.api.services import ApiSection
from sideroom.core.domain.events import Kind
from sideroom.core.domain.exports import Exported, Labels, ToFile, Write
from sideroom.core.domain.imports import Download, ImportReport


class Files(ApiSection):
    """Bringing conversations in, and writing them out."""

    async def downloads(self) -> list[Download]:
        """What the downloads folder has that looks like an export, the newest first."""

        def find() -> list[Download]:
            from sideroom.core.importers.downloads import find_downloads

            return find_downloads()

        return await asyncio.to_thread(find)

    async def import_file(
        self, path: Path, title: str | None = None, kind: Kind | None = None, copy: bool = False
    ) -> ImportReport:
        """Read a file or a folder, which is recognised by its content. Twice adds nothing.

        With `copy`, a conversation that was continued here comes in again as a separate one.
        """
        from sideroom.core.importers.importing import import_file

        return await self._store.call(import_file, self._services.zone, path, title, kind, copy)

    async def export(
        self,
        conversation: str,
        segment: str,
        form: str,
        to: Write | ToFile,
        labels: Labels,
        *,
        reasoning: bool = True,
        with_files: bool = True,
    ) -> Exported:
        """Write out a segment, with the model's reasoning and attached files, or without."""
        from sideroom.core.exporters.export import export

        zone = self._services.zone
        return await self._store.call(
            export, conversation, segment, form, to, zone, labels, reasoning, with_files
        )

    async def transfer(
        self, conversation: str, at: str | None, form: str, to: Write | ToFile, labels: Labels
    ) -> Exported:
        """Write out the replay at this row, by default the head, for another assistant."""
        from sideroom.core.exporters.export import transfer

        zone = self._services.zone
        return await self._store.call(transfer, conversation, at, form, to, zone, labels)
