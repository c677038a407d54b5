"""What the tests of tools share: `mcp.json`, the server's journal, and a user who is asked."""

import asyncio
import json
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from sideroom.core.domain.tools import Permission
from tests.support import mcp_server
from tests.support.stub_server import Reply
from tests.support.turns import Ear


class OwnServer:
    """`tests.support.mcp_server`, named "own" in a home's `mcp.json`."""

    def __init__(self, home):
        self.home, self.journal = home, home.parent / "server.jsonl"
        self.journal.touch()
        self.name(own=self.entry())

    def entry(self, **more):
        return {"command": sys.executable, "args": [mcp_server.__file__, str(self.journal)]} | more

    def name(self, **entries):
        self.home.mkdir(exist_ok=True)
        (self.home / "mcp.json").write_text(json.dumps({"mcpServers": entries}))

    def _noted(self, kind):
        lines = map(json.loads, self.journal.read_text().split("\n")[:-1])
        return [line for line in lines if kind in line]

    @property
    def calls(self):
        return [(line["call"], line["text"]) for line in self._noted("call")]

    @property
    def starts(self):
        """The ids of its processes."""
        return [line["start"] for line in self._noted("start")]


class McpHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.headers.append(self.headers)
        message = json.loads(self.rfile.read(int(self.headers["content-length"])))
        reply = mcp_server.answer(message, self.server.journal)
        self.send(200 if reply else 202, reply)

    def send(self, status, body=None, **headers):
        data = json.dumps(body).encode() if body else b""
        self.send_response(status)
        for name, value in {"content-type": "application/json", **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def over_http(journal, handler=McpHandler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.journal, server.headers = journal, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def calling(*names, text="hi", before=""):
    return Reply(before, calls=[(name, {"text": text}) for name in names], finish="tools")


def offered(body):
    return [tool.get("function", tool)["name"] for tool in body.get("tools", [])]


class Agreeing(Ear):
    def permission(self, question):
        return Permission.ONCE


class Asked(Ear):
    """Gives these answers in turn, and then waits for more in `answers`."""

    def __init__(self, *answers):
        super().__init__()
        self.questions, self.answers = [], asyncio.Queue()
        for answer in answers:
            self.answers.put_nowait(Permission(answer))

    def permission(self, question):
        return None

    async def ask_permission(self, question):
        self.questions.append(question)
        return await self.answers.get()
