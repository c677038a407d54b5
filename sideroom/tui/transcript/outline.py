"""Places in a long Markdown text: its headings, and which line shows which character."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from sideroom.markdown.pieces import Piece, Splitter
from sideroom.tui.transcript.layout import lay_out
from sideroom.tui.transcript.row_layout import TEXT

_HEADING = re.compile(r"^#{1,3} +(\S.*)", re.MULTILINE)


def headings(text: str) -> list[tuple[int, str]]:
    """Each after its offset. A comment in a code block is none."""
    return [
        (start + found.start(), found[1].strip("#*_ "))
        for start, piece in _pieces(text)
        if piece.kind == "markdown"
        for found in _HEADING.finditer(piece.text)
    ]


def line_at(text: str, offset: int, width: int) -> tuple[int, int]:
    """The part, and the line within it, that draws a line of the text."""
    earlier = [each for each in _pieces(text) if each[0] <= offset]
    start, piece = earlier[-1]
    return TEXT + len(earlier) - 1, _lines_before(piece, offset - start, width)


def offset_at(text: str, part: int, line: int, width: int) -> int:
    """The start of the text's line that is drawn at this place."""
    earlier = list(_pieces(text))[: max(part - TEXT + 1, 0)]
    if not earlier:
        return 0
    start, piece = earlier[-1]
    starts = [0, *(found.end() for found in re.finditer(r"\n(?=.)", piece.text))]
    after = bisect_right(starts, line, key=lambda at: _lines_before(piece, at, width))
    return text.rfind("\n", 0, start + starts[after - 1]) + 1


def _lines_before(piece: Piece, offset: int, width: int) -> int:
    return len(lay_out(piece._replace(text=piece.text[:offset]), width)) if offset else 0


def _pieces(text: str) -> Iterator[tuple[int, Piece]]:
    """Each with its offset. An opening fence's piece is only a part of its line."""
    at = 0
    for piece in Splitter("markdown").split(text):
        written = piece.text.rstrip()
        at = max(text.find(written, at), at)
        yield at, piece
        at += len(written)
