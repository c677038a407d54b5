"""The bytes of attachments, as an export carries them."""

import asyncio
import base64
from contextlib import suppress

from sideroom.core.attachments import kinds, pictures
from sideroom.core.domain.events import Attachment, Json
from sideroom.core.domain.text import MAX_ROW_BYTES
from sideroom.core.storage.home import Home


def picture_urls(home: Home | None, attachment: Attachment) -> list[str]:
    """As a model is sent them, so a page that is shared does not tell where a photo was taken."""
    if home is None or not attachment.pictures:
        return []
    return [
        f"data:{kinds.by_signature(data)};base64,{base64.b64encode(data).decode()}"
        for data in asyncio.run(pictures.load(home, attachment))
    ]


def with_originals(home: Home, row: Json, named: set[str]) -> Json:
    """With `data` in each attachment, for as long as the line can be imported again."""
    room = MAX_ROW_BYTES

    def filled(attachment: Json) -> Json:
        nonlocal room
        with suppress(OSError, KeyError, TypeError):
            path = home.files / attachment["sha256"]
            if attachment["sha256"] in named and (size := path.stat().st_size) <= room:
                room -= size
                return attachment | {"data": base64.b64encode(path.read_bytes()).decode()}
        return attachment

    def holding(holder: Json) -> Json:
        listed = holder.get("attachments")
        return (
            holder | {"attachments": list(map(filled, listed))}
            if isinstance(listed, list)
            else holder
        )

    row = holding(row)
    return row | {"tool_uses": list(map(holding, row["tool_uses"]))} if "tool_uses" in row else row
