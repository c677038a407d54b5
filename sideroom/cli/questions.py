"""A question at the terminal."""

import asyncio
import os
import sys
from contextlib import suppress

from sideroom.cli import streams

POLL_SECONDS = 0.05


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


async def answer_to(prompt: str) -> str:
    """A line that was typed after the prompt appeared. Waiting for it can be cancelled."""
    _drop_typed()
    streams.write_error(prompt)
    while not _has_input():  # noqa: ASYNC110 (the event loop cannot watch a Windows console)
        await asyncio.sleep(POLL_SECONDS)
    return os.read(sys.stdin.fileno(), 1024).decode(errors="replace").strip().lower()


if sys.platform == "win32":
    import msvcrt

    def _has_input() -> bool:
        return msvcrt.kbhit()

    def _drop_typed() -> None:
        while msvcrt.kbhit():
            msvcrt.getwch()

else:
    import select
    import termios

    def _has_input() -> bool:
        return bool(select.select([sys.stdin], [], [], 0)[0])

    def _drop_typed() -> None:
        with suppress(termios.error):
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
