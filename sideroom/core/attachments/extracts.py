"""What a reader makes of a file's bytes."""

from typing import NamedTuple

from sideroom.core.domain.events import Picture


class UnreadableError(Exception):
    """Its message gives the cause, and follows the file's name."""


class Rendering(NamedTuple):
    picture: Picture
    data: bytes  # PNG or JPEG, which every server takes


class Extract(NamedTuple):
    media_type: str
    text: str = ""
    renderings: tuple[Rendering, ...] = ()
