"""What it means for a row to contain a text, and how to show where."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

import orjson

from sideroom.core.domain.attachments import label
from sideroom.core.domain.events import StoredRow, ToolUse
from sideroom.core.domain.text import printable

Span = tuple[int, int]  # where something starts and ends in a text
Marking = re.Pattern[str]  # what a search matched, to be found again in any folded text

MOST_MARKS = 2000

_PIECE = 256
_SPACES = re.compile(r"\s+")


def searchable_text(row: StoredRow) -> str:
    """What search and recall look at in a row. It starts with the content.

    A change here needs a new `schema.VERSION`.
    """
    if not (row.attachments or row.tool_uses):
        return row.content
    attached = (f"{label(each)}\n{each.text}".rstrip() for each in row.attachments)
    # Recall's own results are left out: they only repeat other rows.
    served = (use for use in map(ToolUse.from_json, row.tool_uses) if use and use.server)
    return "\n\n".join(filter(None, [row.content, *attached, *map(_tool_text, served)]))


def _tool_text(use: ToolUse) -> str:
    call = f"[Tool {use.name}: {orjson.dumps(use.arguments).decode()}]"
    return "\n".join([call, *map(label, use.attachments), use.result])


def fold(text: str) -> str:
    """The form in which texts are compared: without case, and with composed characters."""
    if text.isascii():
        return text.lower()
    composed = unicodedata.normalize("NFC", text)
    folded = composed.casefold()
    return folded if folded == composed else unicodedata.normalize("NFC", folded)


def exactly(folded: str) -> Marking:
    return re.compile(re.escape(folded))


def marks(content: str, pattern: Marking) -> list[Span]:
    """Where a pattern matches the folded content, as places in the content as it was written."""
    return list(islice(_marks(content, pattern), MOST_MARKS))


def _marks(content: str, pattern: Marking) -> Iterator[Span]:
    folded = fold(content)
    spans = (each.span() for each in pattern.finditer(folded))
    if len(folded) == len(content) == len(content.casefold()):
        yield from spans
        return
    # Some letters fold to more characters or fewer, so each place is found within a short piece.
    pieces = _pieces(content)
    start, piece, before, size = 0, "", 0, 0

    def origin(offset: int) -> Span:
        nonlocal start, piece, before, size
        while offset >= before + size:
            start, before = start + len(piece), before + size
            size = len(fold(piece := next(pieces)))
        low, high = _origin(piece, offset - before)
        return start + low, start + high

    for first, end in spans:
        yield origin(first)[0], origin(end - 1)[1]


def _pieces(content: str) -> Iterator[str]:
    start = 0
    while start < len(content):
        yield content[start : (start := _boundary(content, start + _PIECE))]


def excerpt_at(content: str, span: Span, width: int) -> tuple[str, str, str]:
    """One printable line of at most `width` cells: before the span, the span, and after it."""
    start, end = span
    reach = max(width, 1) * 8
    before = _flat(content[max(start - reach, 0) : start]).lstrip()
    after = _flat(content[end : end + reach]).rstrip()
    before = "…" + before if start > reach else before
    after = after + "…" if end + reach < len(content) else after
    whole = _flat(content[start:end])
    if not whole:
        return "", "", _clip(after.lstrip(), width)
    match = _clip(whole, width - bool(before) - bool(after))
    room = width - _cells(match)
    lead = max(room // 3, room - _cells(after), 1)
    before = _clip(before[::-1], min(lead, room))[::-1]
    return before, match, _clip(after, room - _cells(before)) if match == whole else ""


def _boundary(text: str, at: int) -> int:
    """The first place from `at` on where the two sides fold apart as they do together."""
    while at < len(text) and (
        "\u1160" <= text[at] <= "\u11ff" or unicodedata.category(text[at]).startswith("M")
    ):
        at += 1
    return min(at, len(text))


def _origin(text: str, offset: int) -> Span:
    """The span of the letter, with its marks, that gave the folded text's character at `offset`."""
    low, high = 0, len(text)
    while (second := _boundary(text, low + 1)) < high:
        middle = _boundary(text, (low + high + 1) // 2)
        middle = middle if middle < high else second
        size = len(fold(text[low:middle]))
        if offset < size:
            high = middle
        else:
            low, offset = middle, offset - size
    return low, high


def _flat(text: str) -> str:
    return _SPACES.sub(" ", printable(text))


def _cells(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


def _clip(text: str, cells: int) -> str:
    if len(text) <= cells and _cells(text) <= cells:
        return text
    used = 1
    for kept, character in enumerate(text):
        used += _cells(character)
        if used > cells:
            return text[:kept] + "…" * (cells > 0)
    return text
