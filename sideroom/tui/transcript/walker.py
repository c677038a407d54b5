"""Going through the lines of the loaded rows, up or down from any location."""

from collections.abc import Iterator
from typing import NamedTuple

from sideroom.tui.transcript import labels
from sideroom.tui.transcript.buffer import RowBuffer
from sideroom.tui.transcript.lines import BLANK, StyledLine
from sideroom.tui.transcript.row_layout import ABOVE, LABEL, TEXT, RowLayout
from sideroom.tui.transcript.search_highlight import (
    SearchHighlight,
    best_text,
    first_marked,
    marked,
)
from sideroom.wording.translation import tr

WIDEST_TEXT = 132  # cells; longer lines are hard to read
_LINE_BITS, _PART_BITS = 16, 24
LAST = (1 << _LINE_BITS) - 1  # stands for the last line of any part


class LineLocation(NamedTuple):
    """Identifies a line, without depending on the height of anything before it."""

    ordinal: int
    part: int = ABOVE
    line: int = 0

    @property
    def within_row(self) -> int:
        return self.part << _LINE_BITS | self.line

    @property
    def number(self) -> int:
        """One integer that sorts as the locations do."""
        return self.ordinal << _PART_BITS + _LINE_BITS | self.within_row

    @classmethod
    def in_row(cls, ordinal: int, within_row: int) -> "LineLocation":
        return cls(ordinal, *divmod(max(within_row, 0), 1 << _LINE_BITS))

    @classmethod
    def from_number(cls, number: int) -> "LineLocation":
        return cls.in_row(*divmod(number, 1 << _PART_BITS + _LINE_BITS))


class LocatedLine(NamedTuple):
    location: LineLocation
    line: StyledLine
    layout: RowLayout | None  # None for the dividers and gaps between rows


class LineWalker:
    def __init__(self, buffer: RowBuffer) -> None:
        self.buffer = buffer
        self.width = 0
        self.top_note = ""
        self.detailed: str | None = None  # the id of the row whose label shows its details
        self.found: SearchHighlight | None = None

    def down(self, start: LineLocation) -> Iterator[LocatedLine]:
        """The lines from `start` on."""
        layouts = self.buffer.layouts
        for index in range(self.buffer.index(start.ordinal), len(layouts)):
            layout = layouts[index]
            begin = (
                start if layout.row.ordinal == start.ordinal else LineLocation(layout.row.ordinal)
            )
            for part in range(min(begin.part, layout.below), layout.below + 1):
                lines = self._located(index, part)
                yield from lines[min(begin.line, len(lines) - 1) if part == begin.part else 0 :]

    def up(self, start: LineLocation | None) -> Iterator[LocatedLine]:
        """The lines before `start`, or before the end, nearest first."""
        layouts = self.buffer.layouts
        after = len(layouts) if start is None else self.buffer.index(start.ordinal + 1)
        for index in reversed(range(after)):
            layout = layouts[index]
            end = LineLocation(layout.row.ordinal, layout.below, LAST)
            end = min(start or end, end)
            for part in reversed(range(end.part + 1)):
                yield from reversed(
                    self._located(index, part)[: end.line if part == end.part else LAST]
                )

    def height(self, location: LineLocation) -> int:
        """How many lines the part at this location has."""
        index = self.buffer.index(location.ordinal)
        return len(self._located(index, location.part)) if index < len(self.buffer.layouts) else 0

    def first_match(self) -> LineLocation | None:
        """Where the search matched best. Only the piece that holds it is laid out."""
        if not (self.found and (layout := self.buffer.find(self.found.row))):
            return None
        best = best_text([piece.text for piece in layout.pieces], self.found.marking)
        if best is None:
            return None
        part = TEXT + best
        return LineLocation(layout.row.ordinal, part, first_marked(self._lines(layout, part)))

    def note(self) -> list[StyledLine]:
        if not self.top_note:
            return []
        return [*labels.divider(self.top_note, self.width, "primary", labels.NOTE), BLANK]

    def _located(self, index: int, part: int) -> list[LocatedLine]:
        layout = self.buffer.layouts[index]
        owner = None
        if part == ABOVE:
            lines = self._above(index)
        elif part >= layout.below:
            lines = self._below(index)
        else:
            owner, lines = layout, self._lines(layout, part)
        ordinal = layout.row.ordinal
        return [
            LocatedLine(LineLocation(ordinal, part, at), line, owner)
            for at, line in enumerate(lines)
        ]

    def _lines(self, layout: RowLayout, part: int) -> list[StyledLine]:
        width, found = min(self.width, WIDEST_TEXT), self.found
        lines = layout.lines(part, width, detailed=layout.row.id == self.detailed)
        if found and found.row == layout.row.id and part != LABEL:
            return marked(tuple(lines), found.marking)
        return lines

    def _above(self, index: int) -> list[StyledLine]:
        layout = self.buffer.layouts[index]
        previous = self.buffer.layouts[index - 1] if index else None
        if previous is None and not self.buffer.has_start:
            return []
        lines = [] if previous else self.note()
        before = previous.when and previous.when.date() if previous else self.buffer.known_day
        if layout.when and before != layout.when.date():
            lines += [*labels.day_divider(layout.when.date(), self.width), BLANK]
        return lines

    def _below(self, index: int) -> list[StyledLine]:
        layouts = self.buffer.layouts
        row = layouts[index].row
        after = layouts[index + 1].row if index + 1 < len(layouts) else None
        lines = [BLANK]
        # This divider replaces the blank line, so that a compaction moves no text.
        if row.compacted and after and after.on_path and not after.compacted:
            lines = labels.divider(tr("everything above is compacted"), self.width)
        if row.borrowed and (not after.borrowed if after else self.buffer.has_end):
            lines += [*labels.divider(tr("branch begins here"), self.width, "accent"), BLANK]
        return lines
