"""The bytes of an attachment's pictures. They are kept in `cache/`, and made again if missing."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sideroom.core.attachments import documents, kinds
from sideroom.core.attachments.extracts import Rendering, UnreadableError
from sideroom.core.domain.events import Attachment
from sideroom.core.storage import files
from sideroom.core.storage.home import Home


async def load(home: Home, attachment: Attachment) -> list[bytes]:
    """One for each of its pictures, or none if its file is missing or damaged."""
    paths = [_path(home, attachment.sha256, each.page) for each in attachment.pictures]
    with suppress(OSError):
        return await asyncio.to_thread(lambda: [path.read_bytes() for path in paths])
    try:
        data = await asyncio.to_thread((home.files / attachment.sha256).read_bytes)
        if attachment.media_type == kinds.PDF:
            pages = [each.page for each in attachment.pictures]
            renderings = (await documents.read(kinds.PDF, data, pages=pages)).renderings
        else:
            renderings = (await asyncio.to_thread(render_image, data),)
    except (OSError, UnreadableError):
        return []
    await asyncio.to_thread(keep, home, attachment.sha256, renderings)
    return [each.data for each in renderings]


def render_image(data: bytes) -> Rendering:
    from sideroom.core.attachments import images

    return images.render(data)


def keep(home: Home, sha256: str, renderings: Iterable[Rendering]) -> None:
    for picture, data in renderings:
        with suppress(OSError):  # it is then made each time
            write_derived(home, sha256, _path(home, sha256, picture.page), data)


def write_derived(home: Home, sha256: str, path: Path, data: bytes) -> None:
    files.make_folder(home.cache)
    files.replace(path, [data], durably=True)
    if not (home.files / sha256).exists():  # it was purged meanwhile
        path.unlink(missing_ok=True)


def _path(home: Home, sha256: str, page: int) -> Path:
    return home.cache / f"{sha256}.sent-{page}"
