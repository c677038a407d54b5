"""Markdown tables as aligned columns."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

from sideroom.tui.transcript.inline import inline
from sideroom.tui.transcript.lines import BLANK, Line, Span, cells, wrap

NARROWEST = 4  # cells; with less for each column, rows are shown as running text

_BAR = re.compile(r"(?<!\\)\|")
_DIVIDER = Span(" │ ", "faint")

Cell = tuple[Span, ...]


def table(source: Sequence[str], width: int, shown: int = 0) -> list[Line]:
    """Lay out a table's source lines. The first `shown` only help to size the columns."""
    header, delimiters, *body = source
    rules = _split(delimiters)
    count = len(rules)
    rows = [_row(header, count, "bold"), *(_row(line, count) for line in body)]
    wanted = [max(1, *map(cells, column)) for column in zip(*rows, strict=True)]
    room = width - len(_DIVIDER.text) * (count - 1)
    rows = rows[max(shown - 1, 0) :]
    if room < sum(min(size, NARROWEST) for size in wanted):
        running = ([span for cell in row for span in (_DIVIDER, *cell)][1:] for row in rows)
        return [line for spans in running for line in wrap(spans, width)]
    sizes = _share(wanted, room)
    laid_out = [_lines(row, sizes, rules) for row in rows]
    if not shown:
        rule = "─┼─".join("─" * size for size in sizes)
        laid_out.insert(1, [Line((Span(rule, "faint"),))])
    return [line for lines in laid_out for line in lines]


def _split(line: str) -> list[str]:
    texts = _BAR.split(line.lstrip("> ").rstrip().removeprefix("|"))
    return [text.strip().replace("\\|", "|") for text in (texts if texts[-1] else texts[:-1])]


@lru_cache(maxsize=256)
def _row(line: str, count: int, style: str = "") -> list[Cell]:
    """Exactly `count` cells: the last one takes in any that are too many."""
    texts = _split(line)
    texts += [""] * (count - len(texts))
    return [inline(text, style) for text in (*texts[: count - 1], " | ".join(texts[count - 1 :]))]


def _share(wanted: list[int], room: int) -> list[int]:
    """Narrow columns get what they want, and the wide ones share the rest."""
    sizes = wanted.copy()
    for done, column in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        sizes[column] = min(wanted[column], room // (len(wanted) - done))
        room -= sizes[column]
    return sizes


def _lines(row: list[Cell], sizes: list[int], rules: list[str]) -> list[Line]:
    lines = []
    for parts in zip_longest(*map(wrap, row, sizes), fillvalue=BLANK):
        spans: list[Span] = []
        for part, size, rule in zip(parts, sizes, rules, strict=True):
            gap = size - cells(part.spans)
            left = 0 if not rule.endswith(":") else gap // 2 if rule.startswith(":") else gap
            spans += [_DIVIDER, Span(" " * left), *part.spans, Span(" " * (gap - left))]
        lines.append(Line(tuple(span for span in spans[1:-1] if span.text)))
    return lines
