"""What a reader makes of a file's bytes."""

from typing import NamedTuple

from sideroom.core.attachments import limits
from sideroom.core.domain.events import Picture
from sideroom.core.domain.phrases import phrase

ENCRYPTED = phrase("it is encrypted. Save a copy without its password")
UNKNOWN_KIND = phrase(
    "its kind is unknown. Attach text, PDF, DOCX, HWP, HWPX, PNG, JPEG, WebP, GIF or HEIC"
)


class UnreadableError(Exception):
    """Its message gives the cause, and follows the file's name."""


class Rendering(NamedTuple):
    picture: Picture
    data: bytes  # PNG or JPEG, which every server takes


class Extract(NamedTuple):
    media_type: str
    text: str = ""
    renderings: tuple[Rendering, ...] = ()


def check_size(size: int) -> None:
    if not size:
        raise UnreadableError(phrase("it is empty"))
    if size > limits.MAX_FILE_BYTES:
        raise UnreadableError(
            phrase("it is over the limit of {limit} MB", limit=limits.MAX_FILE_BYTES >> 20)
        )
