"""Textual's driver for POSIX terminals, with two changes."""

import os
import sys
from contextlib import suppress

from textual import constants
from textual.drivers.linux_driver import LinuxDriver

_PLAIN_KITTY_KEYS = "\x1b[=1;1u"


class PosixDriver(LinuxDriver):
    def start_application_mode(self) -> None:
        """Lower the Kitty keyboard protocol to the level that tells shift+enter from enter.

        At Textual's level, five syllables from an input method are too long for its parser.
        """
        super().start_application_mode()  # type: ignore[no-untyped-call]
        if not constants.DISABLE_KITTY_KEY:
            self.write(_PLAIN_KITTY_KEYS)

    def write(self, data: str) -> None:
        """Write at once. Textual's writing thread has to wait until the app has nothing to do."""
        if terminal := sys.__stderr__:
            unsent = memoryview(data.encode(terminal.encoding, "replace"))
            with suppress(OSError):  # the terminal is gone, and there is still a draft to save
                while unsent:
                    unsent = unsent[os.write(terminal.fileno(), unsent) :]
