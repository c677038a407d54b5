"""What the user is shown of an attachment: a preview, and a copy for another program to open."""

import asyncio
from contextlib import suppress
from pathlib import Path

from sideroom.core.attachments import kinds, pictures
from sideroom.core.attachments.extracts import UnreadableError
from sideroom.core.domain.attachments import preview_size
from sideroom.core.domain.errors import NotFoundError
from sideroom.core.domain.events import Attachment
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.text import one_line
from sideroom.core.storage import files
from sideroom.core.storage.home import Home

# Any other file opens as its text, so that no script or saved page is ever run.
_ENDINGS = {kinds.PDF: "pdf", kinds.DOCX: "docx", kinds.HWP: "hwp", kinds.HWPX: "hwpx"}
_ENDINGS |= {kind: kind.removeprefix("image/") for kind in kinds.IMAGES}


async def preview(home: Home, image: Attachment) -> bytes:
    """Its pixels at `preview_size`, as red, green and blue. Empty if its file is gone."""
    size = preview_size(image)
    path = home.cache / "{}.preview-{}x{}".format(image.sha256, *size)
    with suppress(OSError):
        return await asyncio.to_thread(path.read_bytes)

    def make(sent: bytes) -> bytes:
        from sideroom.core.attachments import images

        pixels = images.pixels(sent, size)
        with suppress(OSError):
            pictures.write_derived(home, image.sha256, path, pixels)
        return pixels

    with suppress(UnreadableError):
        for sent in await pictures.load(home, image):
            return await asyncio.to_thread(make, sent)
    return b""


def copy_to_open(home: Home, attachment: Attachment) -> Path:
    """A copy, since a viewer may write to it. It goes when the attachment does."""
    ending, sha256 = _ENDINGS.get(attachment.media_type), attachment.sha256
    original = home.files / sha256
    if not original.is_file():
        raise NotFoundError(
            phrase("The file of “{name}” is missing.", name=one_line(attachment.name, 80))
        )
    path = home.cache / f"{sha256}.{ending or 'txt'}"
    with files.disk_errors(home.cache):
        data = original.read_bytes() if ending else attachment.text.encode()
        pictures.write_derived(home, sha256, path, data)
    return path
