"""Makes a file, a web address or bytes into an attachment, stored under the store's claim.

Its file lasts until the store is closed, and from then on while a row or a draft names it.
"""

import asyncio
import stat
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sideroom.core.attachments import documents, kinds, limits, pictures
from sideroom.core.attachments.extracts import UNKNOWN_KIND, Extract, UnreadableError, check_size
from sideroom.core.domain.attachments import tidy_name
from sideroom.core.domain.errors import AttachmentError
from sideroom.core.domain.events import Attachment
from sideroom.core.domain.phrases import message_of, phrase
from sideroom.core.domain.text import one_line
from sideroom.core.storage import files
from sideroom.core.storage.store import Store

_PAGE_TYPES = (kinds.HTML, "application/xhtml+xml")


async def from_file(store: Store, path: Path) -> Attachment:
    """Only its name is kept, since its folders can tell who and where the user is."""
    name = path.name or str(path)
    with _refusing(name):
        data = await asyncio.to_thread(_read_file, path)
    return await from_bytes(store, name, data)


async def from_address(store: Store, address: str) -> Attachment:
    with _refusing(address):
        from sideroom.core.attachments import web

        found = await web.fetch(address)
        extract = await _extract(found.data, found.media_type in _PAGE_TYPES, found.charset)
    return await store.jobs.run(lambda: _stored(store, found.address, found.data, extract))


async def from_bytes(store: Store, name: str, data: bytes) -> Attachment:
    with _refusing(name):
        extract = await _extract(data)
    return await store.jobs.run(lambda: _stored(store, name, data, extract))


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except UnreadableError as error:
        raise AttachmentError(one_line(tidy_name(name)), message_of(error)) from None


def _read_file(path: Path) -> bytes:
    try:
        facts = path.stat()
        if not stat.S_ISREG(facts.st_mode):  # a pipe or a device might never end
            raise UnreadableError(
                phrase("it is a folder") if path.is_dir() else phrase("it is not a plain file")
            )
        check_size(facts.st_size)
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise UnreadableError(phrase("there is no such file")) from None
    except PermissionError:
        raise UnreadableError(phrase("permission denied")) from None
    except OSError as error:
        raise UnreadableError(str(error.strerror).lower()) from None


async def _extract(data: bytes, is_page: bool = False, charset: str | None = None) -> Extract:
    check_size(len(data))
    kind = kinds.by_signature(data) or (kinds.HTML if is_page else None)
    if kind and kind in kinds.IMAGES:
        return Extract(kind, "", (await asyncio.to_thread(pictures.render_image, data),))
    if kind:
        extract = await documents.read(kind, data, charset=charset)
    else:
        extract = Extract(kinds.TEXT, await asyncio.to_thread(_decoded, data, charset))
    if len(extract.text) > limits.MAX_CHARACTERS:
        raise UnreadableError(
            phrase(
                "its text is over the limit of {limit:,} characters", limit=limits.MAX_CHARACTERS
            )
        )
    text = extract.text.replace("\r\n", "\n").replace("\r", "\n").strip("\n")
    if not (text.strip() or extract.renderings):
        raise UnreadableError(phrase("it has no text"))
    return extract._replace(text=unicodedata.normalize("NFC", text))


def _decoded(data: bytes, charset: str | None) -> str:
    """A byte-order mark comes first, then a web server's word, and then UTF-8."""
    import webencodings

    try:
        text: str = webencodings.decode(
            data, webencodings.lookup(charset or "") or "utf-8", "strict"
        )[0]
    except UnicodeDecodeError:
        is_binary = b"\0" in data
        raise UnreadableError(
            UNKNOWN_KIND if is_binary else phrase("it is not UTF-8 text. Save it as UTF-8")
        ) from None
    if "\0" in text:
        raise UnreadableError(UNKNOWN_KIND)
    return text


def _stored(store: Store, name: str, data: bytes, extract: Extract) -> Attachment:
    with files.disk_errors(store.home.files):
        sha256 = store.claim.put(data)
    pictures.keep(store.home, sha256, extract.renderings)
    made = [each.picture for each in extract.renderings]
    return Attachment(tidy_name(name), extract.media_type, len(data), sha256, extract.text, made)
