"""Where messages are written."""

import re

from sideroom.tui.widgets.editor import Editor, with_plain_breaks

LARGE_PASTE = 20_000  # characters; a text field would make every later key slow with more

_STAND_IN = re.compile(r"⟦pasted text \d+: [\d,]+ characters⟧")


class Composer(Editor):
    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholder=placeholder)
        self._pasted: dict[str, str] = {}

    @property
    def value(self) -> str:
        return _STAND_IN.sub(lambda found: self._pasted.get(found[0], found[0]), self.text)

    @value.setter
    def value(self, text: str) -> None:
        """Start afresh, so that undo cannot bring in another conversation's text."""
        self._pasted.clear()
        if text or self.text:
            self.load_text(self._shortened(text))
            self.move_cursor(self.document.end)
        self.history.clear()

    def paste(self, text: str) -> None:
        self.type(self._shortened(text))

    def _shortened(self, text: str) -> str:
        text = with_plain_breaks(text)
        if len(text) < LARGE_PASTE:
            return text
        stand_in = f"⟦pasted text {len(self._pasted) + 1}: {len(text):,} characters⟧"
        self._pasted[stand_in] = text
        return stand_in
