"""A task ends when it is stopped, at whatever moment."""

import asyncio
import socket

import anyio

from sideroom.tui.state.tasks import Tasks
from tests.support.providers import line_fixture  # noqa: F401


async def test_a_stop_is_not_lost_while_a_connection_is_being_made(line, monkeypatch):
    connecting, connect, errors = asyncio.Event(), anyio.connect_tcp, []
    monkeypatch.setattr(anyio, "connect_tcp", lambda **to: connecting.set() or connect(**to))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
        for steps in range(20):
            connecting.clear()
            task = Tasks(errors.append).start(line.ask(base_url=url, context_window=1000))
            await connecting.wait()
            for _ in range(steps):
                await asyncio.sleep(0)
            task.stop()
            await asyncio.wait([task.future], timeout=10)
            assert (task.future.cancelled(), errors) == (True, []), f"after {steps} steps"
