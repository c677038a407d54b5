"""What a reader makes of a file's bytes."""

from typing import NamedTuple

from sideroom.core.attachments import limits
from sideroom.core.domain.events import Picture

ENCRYPTED = "it is encrypted. Save a copy without its password"
UNKNOWN_KIND = (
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
        raise UnreadableError("it is empty")
    if size > limits.MAX_FILE_BYTES:
        raise UnreadableError(f"it is over the limit of {limits.MAX_FILE_BYTES >> 20} MB")
