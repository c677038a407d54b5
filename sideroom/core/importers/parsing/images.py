"""The images that another tool's export holds. Each is stored as it is found, and not decoded."""

import binascii
from contextlib import suppress

import msgspec

from sideroom.core.attachments import kinds, limits
from sideroom.core.attachments.extracts import UnreadableError
from sideroom.core.domain.attachments import tidy_name
from sideroom.core.domain.events import Attachment, Json
from sideroom.core.domain.imports import Skipped
from sideroom.core.importers.parsing.fields import as_list, as_object, as_text, first_text
from sideroom.core.importers.parsing.types import ImportContext


def stored_image(name: str, data: bytes, context: ImportContext) -> Json | None:
    """As an entry of a row's `attachments`. None if it is no image that can be read."""
    kind = kinds.by_signature(data)
    if not (kind and kind in kinds.IMAGES and len(data) <= limits.MAX_FILE_BYTES):
        return None
    from sideroom.core.attachments import images

    try:
        picture = images.expected_picture(data)
    except UnreadableError:
        return None
    name = tidy_name(name) or kind.replace("/", ".")
    found: Json = msgspec.to_builtins(
        Attachment(name, kind, len(data), context.store_file(data), pictures=[picture])
    )
    return found


def inline_image(text: object, context: ImportContext, name: str = "") -> Json | None:
    """From base64, or a `data:` address. Any other address is not fetched."""
    return stored_image(name, from_base64(as_text(text).rpartition(";base64,")[2]), context)


def from_base64(text: str) -> bytes:
    with suppress(ValueError):
        return binascii.a2b_base64(text)
    return b""


def take_images(message: Json, key: str, context: ImportContext) -> list[Json]:
    """Take the images out of the list under `key`. What stays is counted by whoever reads it."""
    taken, kept = [], []
    for block in as_list(message.get(key)):
        data = block if key == "images" else _data_in(as_object(block))
        if data and (image := inline_image(data, context)):
            taken.append(image)
        else:
            kept.append(block)
    if taken:
        message[key] = kept
    return taken


def _data_in(block: Json) -> str:
    """Where Anthropic, pi, Gemini and OpenAI's two APIs put it."""
    inner = block.get("source") or block.get("inline_data") or block.get("inlineData")
    url = block.get("image_url")
    return first_text(as_object(inner or url or block), "data", "url") or as_text(url)


def take_exported_files(row: Json, context: ImportContext) -> None:
    """Store the files that Sideroom's own JSONL carries, and take their bytes out of the row."""
    for holder in [row, *map(as_object, as_list(row.get("tool_uses")))]:
        for each in map(as_object, as_list(holder.get("attachments"))):
            if "sha256" in each and "data" in each:
                data = from_base64(as_text(each.pop("data")))
                if not data or context.store_file(data) != each["sha256"]:
                    context.skip(Skipped.MISSING_FILES)
