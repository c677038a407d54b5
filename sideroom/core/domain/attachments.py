"""What is known of attachments without reading their files."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from sideroom.core.domain.errors import SideroomError
from sideroom.core.domain.events import Attachment, Json, StoredRow, ToolUse
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.text import checked_text, one_line, storable

MAX_ATTACHMENTS = 100
MAX_NAME = 2000
PREVIEW_PIXELS = (48, 20)

_ADDRESS = re.compile(r"https?://", re.IGNORECASE)


def is_address(text: str) -> bool:
    return bool(_ADDRESS.match(text))


def tidy_name(name: str) -> str:
    """One printable line, with a macOS name's Hangul composed, and without a password."""
    name = re.sub(r"//[^/]*@", "//", name, count=1) if is_address(name) else name
    return one_line(unicodedata.normalize("NFC", storable(name)), MAX_NAME)


def preview_size(image: Attachment) -> tuple[int, int]:
    """The height is even, since a cell shows two pixels."""
    width, height = next(((p.width or 1, p.height or 1) for p in image.pictures), (1, 1))
    scale = min(PREVIEW_PIXELS[0] / width, PREVIEW_PIXELS[1] / height, 1)
    return max(round(width * scale), 1), max(round(height * scale / 2), 1) * 2


def checked_message(text: str, attachments: Sequence[Attachment]) -> str:
    """Its text as it can be stored. With attachments, it needs none."""
    if len(attachments) > MAX_ATTACHMENTS:
        raise SideroomError(
            phrase("A message can have at most {limit} attachments.", limit=MAX_ATTACHMENTS)
        )
    return "" if attachments and not text.strip() else checked_text(text, phrase("message"))


def joined(*groups: Iterable[Attachment]) -> tuple[Attachment, ...]:
    """All of them in order, each file once."""
    return tuple({each.sha256: each for group in groups for each in group}.values())


def gist(text: str, attachments: Iterable[Attachment]) -> str:
    """A message's text or, if it has none, its attachments' names."""
    return text.strip() or ", ".join(each.name for each in attachments)


def gist_of(row: StoredRow) -> str:
    return gist(row.content, row.attachments)


def of_tool_uses(tool_uses: Iterable[Json]) -> list[Attachment]:
    uses = (ToolUse.from_json(use) for use in tool_uses if "attachments" in use)
    return [each for use in uses if use for each in use.attachments]


def of_row(row: StoredRow) -> list[Attachment]:
    """Its own, and those of its tools' results."""
    return [*row.attachments, *of_tool_uses(row.tool_uses)] if row.tool_uses else row.attachments


def sent_with(rows: Iterable[StoredRow]) -> list[Attachment]:
    """Those whose pictures a request holds. No server takes an image from the assistant."""
    return [
        each
        for row in rows
        for each in (of_tool_uses(row.tool_uses) if row.role == "assistant" else row.attachments)
    ]


def label(attachment: Attachment) -> str:
    """How it is named to a model and to search, whatever the user's language."""
    return f"[{'Image' if attachment.is_image else 'Document'}: {attachment.name}]"
