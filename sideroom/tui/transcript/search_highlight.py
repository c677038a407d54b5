"""Highlighting what a search matched, within one row."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from sideroom.core.domain.matching import Marking, fold, marks
from sideroom.tui.transcript.lines import StyledLine, restyled

STYLE = "found"


class SearchHighlight(NamedTuple):
    row: str
    marking: Marking


@lru_cache(maxsize=64)
def marked(lines: tuple[StyledLine, ...], marking: Marking) -> list[StyledLine]:
    """The lines with each match highlighted, even if it wraps onto the next line."""
    copies = [line.text[line.margin : line.end] + line.ending for line in lines]
    matches = marks("".join(copies), marking)
    result, start = [], 0
    for line, copy in zip(lines, copies, strict=True):
        end, shift = start + line.end - line.margin, line.margin - start
        spans = line.spans
        for first, last in matches:
            if first < end and last > start:
                spans = restyled(spans, max(first, start) + shift, min(last, end) + shift, STYLE)
        result.append(line._replace(spans=spans))
        start += len(copy)
    return result


def first_marked(lines: Sequence[StyledLine]) -> int:
    """The number of the first highlighted line, or 0 if the match was in hidden markup."""
    has_match = (any(STYLE in span.style for span in line.spans) for line in lines)
    return next((number for number, holds in enumerate(has_match) if holds), 0)


def best_text(texts: Sequence[str], marking: Marking) -> int | None:
    """The index of the first text that has the most different matches, if any has one."""
    variety = [sum(map(len, set(marking.findall(fold(text))))) for text in texts]
    return variety.index(max(variety)) if any(variety) else None
