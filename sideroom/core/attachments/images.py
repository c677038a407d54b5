"""Makes any image into one that can be sent: upright, small, opaque and without its metadata."""

import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

from PIL import ExifTags, Image, ImageOps

from sideroom.core.attachments import kinds, limits
from sideroom.core.attachments.extracts import Rendering, UnreadableError
from sideroom.core.domain.events import Picture
from sideroom.core.domain.phrases import phrase

_JPEG_QUALITIES = (85, 70, 50, 25)  # the first that fits is taken
_SIDEWAYS = (5, 6, 7, 8)  # of EXIF's orientations
_LOSSLESS = ("PNG", "GIF")  # screenshots and drawings, whose letters JPEG would blur

Image.MAX_IMAGE_PIXELS = None  # `_opened` has its own limits
warnings.filterwarnings("ignore", module=r"PIL\.")  # of odd metadata, which is not used


def render(data: bytes) -> Rendering:
    """An animation gives its first frame."""
    with _opened(data) as image:
        return encoded(_scaled(image, limits.MAX_SIDE), is_lossless=image.format in _LOSSLESS)


def expected_picture(data: bytes) -> Picture:
    """What `render` will give, from the header alone. Its size in bytes is a high guess."""
    with _opened(data) as image:
        width, height = _within(image.size, limits.MAX_SIDE)
        # A PNG's note may follow its pixels, and is not worth decoding them for.
        turn = image.getexif().get(ExifTags.Base.Orientation) if "exif" in image.info else None
    size = min(2 * len(data), limits.MAX_PICTURE_BYTES)
    return Picture(height, width, size) if turn in _SIDEWAYS else Picture(width, height, size)


def pixels(data: bytes, size: tuple[int, int]) -> bytes:
    """Red, green and blue, of an image that `render` has made."""
    with _opened(data) as image:
        image.draft(None, size)
        return image.convert("RGB").resize(size, reducing_gap=2).tobytes()


def encoded(image: Image.Image, page: int = 0, *, is_lossless: bool = False) -> Rendering:
    image.info = {}  # some of it would be written again
    for quality in (None,) * is_lossless + _JPEG_QUALITIES:
        file = BytesIO()
        if quality:
            image.save(file, "JPEG", quality=quality)
        else:
            image.save(file, "PNG", compress_level=3)
        if file.tell() <= limits.MAX_PICTURE_BYTES:
            break
    return Rendering(Picture(*image.size, file.tell(), page), file.getvalue())


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    kind = kinds.by_signature(data)
    formats = ["PNG", "JPEG", "GIF", "WEBP"]
    if kind == kinds.PNG:
        data = _without_damaged_metadata(data)
    if kind == "image/heic":
        import pi_heif

        pi_heif.register_heif_opener()
        formats = ["HEIF"]
    most = limits.MAX_JPEG_PIXELS if kind == kinds.JPEG else limits.MAX_PIXELS
    try:
        with Image.open(BytesIO(data), formats=formats) as image:
            if image.width * image.height > most:
                raise UnreadableError(
                    phrase(
                        "it has {width:,} × {height:,} pixels, over the limit of {most} megapixels",
                        width=image.width,
                        height=image.height,
                        most=most // 10**6,
                    )
                )
            yield image
    except UnreadableError:
        raise
    except Exception as error:  # each decoder has errors of its own
        raise UnreadableError(phrase("the image is damaged or cut off")) from error


def _scaled(image: Image.Image, side: int) -> Image.Image:
    size = _within(image.size, side)
    image.draft(None, size)
    if image.mode.startswith("I"):  # 16 bits, which a conversion would cut off at white
        image = image.point(lambda value: value / 257)
    if image.mode not in ("RGB", "L") or image.has_transparency_data:
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image = ImageOps.exif_transpose(image.resize(size, reducing_gap=2))
    if image.mode == "RGBA":  # some servers show what is transparent as black
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return image


def _within(size: tuple[int, int], side: int) -> tuple[int, int]:
    scale = min(side / max(size), 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def _without_damaged_metadata(png: bytes) -> bytes:
    """Browsers skip such a chunk, and Pillow refuses the file."""
    kept, at = [png[:8]], 8
    while png[at + 4 : at + 8].isalpha() and png[at + 4 : at + 8] != b"IDAT":
        chunk = png[at : (at := at + 12 + int.from_bytes(png[at : at + 4]))]
        if chunk[4:5].isupper() or zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:]):
            kept.append(chunk)
    return b"".join([*kept, png[at:]])
