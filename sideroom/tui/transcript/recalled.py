"""The lines under a reply that say what was recalled for it."""

from collections.abc import Sequence

from sideroom.core.domain.rows import Quotation, Row
from sideroom.core.domain.text import one_line
from sideroom.core.domain.times import Zone
from sideroom.tui.transcript import labels
from sideroom.tui.transcript.lines import StyledLine, StyledSpan, drawable, indented, wrap
from sideroom.wording.rows import quotation_origin, recalled_count
from sideroom.wording.translation import tr

_INDENT = "  "
_LINES_OF_TEXT = 2


def lines(
    reply: Row, quotations: Sequence[Quotation] | None, zone: Zone, width: int
) -> list[StyledLine]:
    """`quotations` is None while they are folded."""
    unfolded = quotations is not None
    fold = labels.fold(recalled_count(reply), width, unfolded=unfolded, target=labels.FOLD_RECALLED)
    if quotations is None:
        return fold
    width -= len(_INDENT)
    listed = []
    for number, each in enumerate(quotations):
        target = f"{labels.QUOTATION}{number}"
        listed += wrap([StyledSpan(drawable(quotation_origin(each, zone)), "link", target)], width)
        listed += _start_of(each.text, width, target)
    if gone := len(reply.recalled) - len(quotations):
        listed += wrap(
            [StyledSpan(tr("{gone:,} cannot be shown from here", gone=gone), "muted italic")], width
        )
    return fold + indented(listed, StyledSpan(_INDENT))


def _start_of(text: str, width: int, target: str) -> list[StyledLine]:
    start = drawable(one_line(text, (_LINES_OF_TEXT + 1) * width))
    wrapped = wrap([StyledSpan(start, "muted", target)], width - 1)
    *shown, last = wrapped[:_LINES_OF_TEXT]
    if len(wrapped) > _LINES_OF_TEXT:
        last = last._replace(spans=(*last.spans, StyledSpan("…", "muted", target)))
    return [*shown, last]
