"""Makes bytes into an attachment: reads them, and stores them under the store's claim."""

import asyncio

from sideroom.core.attachments import kinds, limits, pictures
from sideroom.core.attachments.extracts import Extract, UnreadableError
from sideroom.core.domain.errors import AttachmentError
from sideroom.core.domain.events import Attachment
from sideroom.core.storage import files
from sideroom.core.storage.store import Store


async def from_bytes(store: Store, name: str, data: bytes) -> Attachment:
    """Its file lasts until the store is closed, and from then on while a row or draft names it."""
    try:
        check_size(len(data))
        extract = await _extract(data)
    except UnreadableError as error:
        raise AttachmentError(name, str(error)) from None
    return await store.jobs.run(lambda: _stored(store, name, data, extract))


def check_size(size: int) -> None:
    if not size:
        raise UnreadableError("it is empty")
    if size > limits.MAX_FILE_BYTES:
        raise UnreadableError(f"it is over the limit of {limits.MAX_FILE_BYTES >> 20} MB")


async def _extract(data: bytes) -> Extract:
    if kind := kinds.by_signature(data):
        return Extract(kind, "", (await asyncio.to_thread(pictures.render_image, data),))
    raise UnreadableError("it is not an image")


def _stored(store: Store, name: str, data: bytes, extract: Extract) -> Attachment:
    with files.disk_errors(store.home.files):
        sha256 = store.claim.put(data)
    pictures.keep(store.home, sha256, extract.renderings)
    made = [each.picture for each in extract.renderings]
    return Attachment(name, extract.media_type, len(data), sha256, extract.text, made)
