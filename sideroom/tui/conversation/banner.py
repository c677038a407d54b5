"""A message that stays above the composer until the user has moved on."""

from textual.widgets import Static

from sideroom.core.text import one_line
from sideroom.tui.widgets.bar import Bar, plain

_REMEDIES = {"again": "Try again", "model": "Set up a model", "undo": "Undo", "restore": "Restore"}


class Banner(Static):
    remedy = ""

    def say(self, message: str, remedy: str = "", key: str = "", *, trouble: bool = False) -> None:
        self.remedy = remedy
        content = plain(one_line(message, 400), "$text-warning" if trouble else "")
        if remedy:
            button = plain(f"[{key} {_REMEDIES[remedy]}]", "bold $primary")
            fits = content.cell_length + button.cell_length + 6 <= self.app.size.width
            content += plain("  " if fits else "\n") + button
        self.update(content)
        self.display = True

    def clear(self) -> None:
        if self.display:
            self.display, self.remedy = False, ""

    def on_click(self) -> None:
        if self.remedy:
            self.post_message(Bar.Pressed(self.remedy))
        self.clear()
