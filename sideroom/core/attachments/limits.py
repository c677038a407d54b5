"""The most that is read, and the most that is sent. docs/attachments.md lists them."""

from collections.abc import Iterable

from sideroom.core.domain.events import Attachment

MAX_FILE_BYTES = 100 << 20
MAX_PIXELS = 100_000_000
MAX_JPEG_PIXELS = 210_000_000  # it is decoded at a fraction of its size
MAX_PAGES = 2000
MAX_UNPACKED_BYTES = 400 << 20
MAX_CHARACTERS = 8_000_000  # in any script they fit a row
MAX_REDIRECTS = 10
FETCHING_SECONDS = 60
READING_SECONDS = 120

MAX_SIDE = 1568
MAX_PICTURE_BYTES = 1 << 20
# Of one request. Anthropic takes 100 images, and Gemini 20 MB, in which base64 adds a third.
MAX_PICTURES = 100
MAX_PICTURES_BYTES = 13 << 20


def picture_load(attachments: Iterable[Attachment]) -> float:
    """The share of a request's limits on images that these take."""
    sizes = [picture.size for each in attachments for picture in each.pictures]
    return max(len(sizes) / MAX_PICTURES, sum(sizes) / MAX_PICTURES_BYTES)
