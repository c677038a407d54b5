"""Cutting a text into pieces that can each be laid out alone.

Cutting is cheap and laying out is not. So a huge row costs only the pieces that are on screen,
and a growing reply only its last piece.
"""

import re
from bisect import bisect_left
from typing import Literal, NamedTuple

from rich.cells import split_graphemes

LONGEST = 4000  # characters; no cut depends on text further ahead than this
LONG = 1600  # from here on, the end of any line will do for a cut
MOST_PIECES = 50_000  # whatever follows is shown as written

Prose = Literal["markdown", "typed"]

_OPENING = re.compile(
    r"^([ \t]*)((?:[-*+]|\d+[.)]) +)?(?:(`{3,})([^`\n]*)|(~{3,})([\w +#.-]*))\n", re.MULTILINE
)
_BLOCK_END = re.compile(r"\n\n(?=\S)")
_LINE_END = re.compile(r"\n(?=\S)")


class Piece(NamedTuple):
    kind: Literal["markdown", "typed", "fence", "code", "table"]
    text: str  # ends in a newline, unless a very long line goes on in the next piece
    context: str = ""  # the language of code, or the first lines of a table that this continues
    indent: int = 0
    style: str = ""


class _Scan(NamedTuple):
    """Where a piece starts, and what is open there."""

    at: int = 0
    fence: str = ""
    context: str = ""
    indent: int = 0


class Document:
    """The pieces of a text that may grow."""

    def __init__(self, prose: Prose) -> None:
        self.pieces: list[Piece] = []
        self._prose: Prose = prose
        self._text = ""
        self._scans = [_Scan()]  # one for each piece, and one for the end

    def read(self, text: str) -> list[Piece]:
        text = text.replace("\r\n", "\n").lstrip("\n").rstrip()
        settled = len(self._text) - LONGEST - 1 if text.startswith(self._text) else 0
        keep = bisect_left(self._scans, settled, key=lambda scan: scan.at)
        del self.pieces[keep:], self._scans[keep + 1 :]
        self._text = text
        text += "\n" if text else ""
        scan = self._scans[-1]
        while scan.at < len(text):
            if len(self.pieces) >= MOST_PIECES:
                end = _reach(text, scan.at)
                piece, scan = Piece("typed", text[scan.at : end]), _Scan(end)
            else:
                piece, scan = _code(text, scan) if scan.fence else _prose(text, scan, self._prose)
            self.pieces.append(piece)
            self._scans.append(scan)
        return self.pieces


def _reach(text: str, at: int) -> int:
    """The furthest that a piece may go: to the end of a line, else of a word, else of a letter."""
    limit = at + LONGEST
    if limit >= len(text):
        return len(text)
    if end := text.rfind("\n", at, limit) + 1 or text.rfind(" ", at + LONG, limit) + 1:
        return end
    tail = limit - 32
    return tail + (split_graphemes(text[tail:limit])[0][-1][0] or 32)


def _cut(text: str, at: int, least: int, reach: int) -> int:
    found = _BLOCK_END.search(text, at + least, min(reach, at + LONG))
    found = found or _LINE_END.search(text, at + LONG, reach)
    return found.end() if found else reach


def _find_fence(fence: re.Pattern[str], text: str, at: int, end: int) -> re.Match[str] | None:
    """Looking for one character first is many times quicker than the pattern alone."""
    possible = text.find("`", at, end) >= 0 or text.find("~", at, end) >= 0
    return fence.search(text, at, end) if possible else None


def _code(text: str, scan: _Scan) -> tuple[Piece, _Scan]:
    at, fence, language, indent = scan
    reach = _reach(text, at)
    closing = re.compile(rf"^[ \t]{{0,{indent + 3}}}{fence}+[ \t]*\n", re.MULTILINE)
    found = _find_fence(closing, text, at, reach)
    if found and found.start() == at:
        return Piece("fence", "\n", indent=indent), _Scan(found.end())
    # A cut can mislead the highlighter, so short code stays whole.
    end = found.start() if found else reach
    end = _cut(text, at, LONG // 2, end) if end - at > LONG else end
    return Piece("code", text[at:end], language, indent), scan._replace(at=end)


def _prose(text: str, scan: _Scan, prose: Prose) -> tuple[Piece, _Scan]:
    at = scan.at
    reach = _reach(text, at)
    if opening := _OPENING.match(text, at, reach):
        return _open_fence(opening)
    # Far into a huge text, several blocks share a piece, which keeps the cutting quick.
    end = _cut(text, at, min(at // 128, LONG // 2), reach)
    if opening := _find_fence(_OPENING, text, at, end):
        end = opening.start()
    if prose == "typed":
        return Piece("typed", text[at:end]), _Scan(end)
    if scan.context and (rows := _table_rows(text[at:end])):
        return Piece("table", rows, scan.context), scan._replace(at=at + len(rows))
    indent = 0
    if at and text[at:end].lstrip("\n").startswith(" "):  # the rest of a list item
        if outdent := _LINE_END.search(text, at, end):
            end = outdent.end()
        indents = [len(line) - len(line.lstrip(" ")) for line in text[at:end].split("\n") if line]
        indent = min(indents, default=0)
    source = text[at:end]
    return Piece("markdown", source, indent=indent), _Scan(end, context=_open_table(source))


def _open_fence(opening: re.Match[str]) -> tuple[Piece, _Scan]:
    marker = opening[2] or ""
    info = (opening[4] or opening[6] or "").strip()
    language = info.split()[0].lower() if info else ""
    indent = len(opening[1].expandtabs(4)) + len(marker)
    inside = _Scan(opening.end(), opening[3] or opening[5], language, indent)
    return Piece("fence", f"{marker}{info}\n", indent=indent), inside


def _table_rows(source: str) -> str:
    """The leading lines that could be rows of a table."""
    rows = re.match(r"(?:[^\n|]*\|.*\n)*", source)
    return rows[0] if rows else ""


def _open_table(source: str) -> str:
    """The table that the source breaks off in, if any."""
    if "|" not in source or source.endswith("\n\n"):
        return ""
    lines = source.split("\n")
    for number in range(len(lines) - 2, 0, -1):
        if "|" not in lines[number]:
            break
        if "-" in lines[number] and not lines[number].strip("|-: "):
            return "\n".join(lines[number - 1 :])
    return ""
