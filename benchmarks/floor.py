"""The floor for the screen: a Textual app that only shows its argument and takes typing."""

import sys

from textual.app import App
from textual.widgets import Footer, Static, TextArea


class BareApp(App):
    CSS = "Static { height: 1fr; } TextArea, TextArea:focus { height: 3; border: round white; }"

    def compose(self):
        return [Static(sys.argv[1]), TextArea(), Footer()]


if __name__ == "__main__":
    BareApp().run()
