"""The lines above a row's text that name its attachments, with a preview of each image.

A preview is drawn in half blocks, two pixels to a cell, which any terminal with colours can show.
Its height is known before its pixels are read, so nothing moves when they come.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from sideroom.core.domain.attachments import preview_size
from sideroom.core.domain.events import Attachment
from sideroom.tui.transcript import labels
from sideroom.tui.transcript.lines import StyledLine, StyledSpan, drawable, wrap
from sideroom.tui.transcript.styles import pixels_style
from sideroom.wording.attachments import attachment_line
from sideroom.wording.translation import tr


def lines(
    attachments: Sequence[Attachment], previews: Mapping[str, bytes], width: int
) -> list[StyledLine]:
    """`previews` has the pixels of the images that have been read, by hash."""
    found = []
    for number, each in enumerate(attachments):
        target, pixels = f"{labels.ATTACHMENT}{number}", previews.get(each.sha256)
        name = StyledSpan(drawable(attachment_line(each)), "link", target)
        missing = (
            [StyledSpan(f" · {tr('its file is missing')}", "warning")] if pixels == b"" else []
        )
        found += wrap([name, *missing], width)
        if each.is_image:
            found += _preview(pixels or b"", preview_size(each), width, target)
    return found


@lru_cache(maxsize=64)
def _preview(pixels: bytes, size: tuple[int, int], width: int, target: str) -> list[StyledLine]:
    across, down = size
    shown = min(across, width)
    if len(pixels) != across * down * 3:
        blank = StyledSpan("░" * shown, "faint padding", target)
        return [StyledLine((blank,), ending="")] * (down // 2)

    def cell(x: int, y: int) -> StyledSpan:
        upper, lower = ((row * across + x * across // shown) * 3 for row in (y, y + 1))
        style = pixels_style(pixels[upper : upper + 3], pixels[lower : lower + 3])
        return StyledSpan("▀", style, target)

    rows = (tuple(cell(x, y) for x in range(shown)) for y in range(0, down, 2))
    return [StyledLine(spans, ending="") for spans in rows]
