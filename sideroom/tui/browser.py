"""The user's web browser."""

import os
import sys
import threading
import webbrowser


def open_in_browser(url: str) -> None:
    """Never waits. With no desktop it does nothing, as a text browser would take the terminal."""
    has_desktop = any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
    if has_desktop or sys.platform in ("darwin", "win32"):
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
