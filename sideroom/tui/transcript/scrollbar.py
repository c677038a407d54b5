"""The scrollbar, measured in rows, so that no total height is ever needed."""

from sideroom.tui.transcript.entry import LABEL
from sideroom.tui.transcript.sheet import Place
from sideroom.tui.transcript.viewport import Viewport


def thumb(view: Viewport) -> range:
    """The lines of the screen that the thumb covers: none if everything is in sight."""
    if not view.visible or (view.top is None and view.at_start):
        return range(0)
    above, shown, total = _measure(view)
    size = max(1, min(round(view.height * shown / total), view.height - 1))
    share = 1 if view.top is None else min(above / max(total - shown, 1e-9), 1)
    start = round(share * (view.height - size))
    return range(start, start + size)


def drag(view: Viewport, line: int) -> None:
    """Bring the thumb's top to this line of the screen."""
    travel = view.height - len(thumb(view))
    if line >= travel or not view.visible:
        view.jump(None)
        return
    _, shown, total = _measure(view)
    rows, share = divmod(max(line, 0) / travel * (total - shown), 1)
    ordinal = view.window.page.first + int(rows)
    entries = (entry for entry in view.window.entries if entry.row.ordinal == ordinal)
    entry = next(entries, None)
    view.jump(
        Place(ordinal, LABEL + int(share * entry.below)) if entry and line > 0 else Place(ordinal)
    )


def _measure(view: Viewport) -> tuple[float, float, float]:
    """How many rows are above the screen, on it, and in all."""
    page, entries = view.window.page, view.window.entries
    last = max(page.last, entries[-1].row.ordinal) if entries else page.last
    top, bottom = (_rows_before(view, view.visible[index].place) for index in (0, -1))
    return top - page.first, bottom - top, max(last - page.first + 1, 1)


def _rows_before(view: Viewport, place: Place) -> float:
    index = view.window.index(place.ordinal)
    if index == len(view.window.entries) or place.part < LABEL:
        return place.ordinal
    parts = place.part - LABEL + place.line / max(view.sheet.height(place), 1)
    return place.ordinal + min(parts / view.window.entries[index].below, 1)
