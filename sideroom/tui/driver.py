"""Textual's driver for POSIX terminals, with two changes."""

from contextlib import suppress
from functools import cached_property
from typing import TextIO

from textual import constants
from textual.drivers.linux_driver import LinuxDriver

_PLAIN_KITTY_KEYS = "\x1b[=1;1u"
_FRAME_BEGINS = "\x1b[?2026h"
_STANDARD_ERROR = 2  # where Textual draws


class PosixDriver(LinuxDriver):
    _in_frame = False

    def start_application_mode(self) -> None:
        """Lower the Kitty keyboard protocol to the level that tells shift+enter from enter.

        At Textual's level, five syllables from an input method are too long for its parser.
        """
        super().start_application_mode()  # type: ignore[no-untyped-call]
        if not constants.DISABLE_KITTY_KEY:
            self.write(_PLAIN_KITTY_KEYS)

    def write(self, data: str) -> None:
        """Write at once, a frame in one piece. Textual's thread would wait behind other work."""
        self._in_frame |= data == _FRAME_BEGINS
        with suppress(OSError):  # the terminal is gone, and there is still a draft to save
            self._terminal.write(data)
        if not self._in_frame:
            self.flush()

    def flush(self) -> None:
        self._in_frame = False
        with suppress(OSError):
            self._terminal.flush()

    @cached_property
    def _terminal(self) -> TextIO:
        return open(_STANDARD_ERROR, "w", 1 << 16, errors="replace", closefd=False)
