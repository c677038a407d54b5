"""Reads a document in a process of its own.

So a library that hangs, crashes or prints costs that one file, keys keep echoing, and a stop ends
the work at once. Run as a program, this module is that process.
"""

import asyncio
import sys
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import msgpack

from sideroom.core.attachments import kinds, limits
from sideroom.core.attachments.extracts import Extract, UnreadableError


class _Order(NamedTuple):
    kind: str
    data: bytes
    pages: Sequence[int]
    charset: str | None


async def read(
    kind: str, data: bytes, *, pages: Sequence[int] = (), charset: str | None = None
) -> Extract:
    """With `pages`, only those pages of a PDF, as pictures. `charset` is a web server's word."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),  # -P: no module comes from the working folder
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
    )
    try:
        async with asyncio.timeout(limits.READING_SECONDS):
            answer, _ = await process.communicate(
                msgpack.encode(_Order(kind, data, pages, charset))
            )
    except TimeoutError:
        raise UnreadableError(f"it was not read within {limits.READING_SECONDS} seconds") from None
    finally:
        if process.returncode is None:
            process.kill()
            await process.communicate()
    if process.returncode:
        raise UnreadableError("it is damaged or cut off")
    found: Extract | str = msgpack.decode(answer, type=Extract | str)
    if isinstance(found, str):
        raise UnreadableError(found)
    return found


def _extract(order: _Order) -> Extract:
    if order.kind == kinds.PDF:
        from sideroom.core.attachments import pdf

        return pdf.read(order.data, order.pages)
    if order.kind == kinds.HTML:
        from sideroom.core.attachments import web_page

        return web_page.read(order.data, order.charset)
    from sideroom.core.attachments import office

    return office.read_zip(order.data) if order.kind == kinds.ZIP else office.read_ole(order.data)


def _serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    try:
        found: Extract | str = _extract(msgpack.decode(sys.stdin.buffer.read(), type=_Order))
    except UnreadableError as error:
        found = str(error)
    answers.write(msgpack.encode(found))
    answers.flush()


if __name__ == "__main__":
    _serve()
