"""The field in which messages are written. A large paste is shown as one mark."""

import re
from collections.abc import Iterable

from textual.widgets.text_area import Edit, EditResult, Location

from sideroom.core.domain.drafts import PastedText
from sideroom.tui.widgets.fields import TextField, with_plain_breaks
from sideroom.wording.translation import tr

# In characters. A text field that held more would make every later key slow.
LARGE_PASTE = 20_000
LARGE_TEXT = 200_000

_BRACKETED = re.compile("(⟦[^⟦⟧]*⟧)")


class Composer(TextField):
    def __init__(self) -> None:
        super().__init__()
        self._pastes: dict[str, PastedText] = {}  # by their marks

    @property
    def parts(self) -> list[str | PastedText]:
        if not self._pastes:
            return [self.text]
        return [self._pastes.get(piece, piece) for piece in _BRACKETED.split(self.text)]

    @property
    def value(self) -> str:
        return "".join(part if isinstance(part, str) else part.text for part in self.parts)

    def load(self, parts: Iterable[str | PastedText]) -> None:
        """Start afresh, so that undo cannot bring in another conversation's text."""
        self._pastes = {}
        text = "".join(
            self.as_shown(part) if isinstance(part, str) else self._mark(part) for part in parts
        )
        if text or self.text:
            self.load_text(text)
            self.move_cursor(self.document.end)
        self.history.clear()

    def as_shown(self, text: str, limit: int = LARGE_TEXT) -> str:
        text = with_plain_breaks(text)
        return text if len(text) < limit else self._mark(PastedText(text))

    def paste(self, text: str) -> None:
        self.type_text(self.as_shown(text, LARGE_PASTE))

    def _mark(self, paste: PastedText) -> str:
        number, size = len(self._pastes) + 1, len(paste.text)
        words = tr("pasted text {number}: {size:,} characters", number=number, size=size)
        mark = f"⟦{words}⟧"
        self._pastes[mark] = paste
        return mark

    def edit(self, edit: Edit) -> EditResult:
        """A mark is one unit: it goes whole or stays whole, and undo brings it back."""
        if self._pastes:
            top, bottom = edit.top, edit.bottom
            edit.to_location = self._outside_marks(bottom, edge=1)
            edit.from_location = self._outside_marks(top, edge=int(top == bottom))
        return super().edit(edit)

    def _outside_marks(self, location: Location, edge: int) -> Location:
        line, column = location
        if line >= self.document.line_count:  # deleting the last line ends below it
            return location
        for mark in _BRACKETED.finditer(self.document.get_line(line)):
            if mark[0] in self._pastes and mark.start() < column < mark.end():
                return line, mark.span()[edge]
        return location
