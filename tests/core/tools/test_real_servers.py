"""Published MCP servers, through the command line. `make test-mcp` installs them."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.stub_server import Reply
from tests.support.turns import sideroom, until

pytestmark = pytest.mark.real_mcp

INSTALLED = Path(sys.prefix) / "mcp"
TIME = str(INSTALLED / "bin/mcp-server-time")
EVERYTHING = str(INSTALLED / "node_modules/.bin/mcp-server-everything")
SUM = "get-sum", {"a": 19, "b": 23}


def use_of(stub, name, arguments):
    assert f"real/{name}" in sideroom("tools").stdout
    sideroom("new", "Room")
    sideroom("set", "Room", "--tools", "real")
    stub.script(Reply(calls=[(name, arguments)]), "Done.")
    ran = sideroom("say", "Room", "Go", "--allow", name, "--json")
    assert (ran.returncode, ran.stderr) == (0, "")
    return json.loads(ran.stdout)["tool_uses"][0]


def test_the_time_server(stub, own):
    own.name(real={"command": TIME})
    assert "+09:00" in use_of(stub, "get_current_time", {"timezone": "Asia/Seoul"})["result"]


def test_the_everything_server(stub, own):
    own.name(real={"command": EVERYTHING})
    assert "42" in use_of(stub, *SUM)["result"]


def test_an_image_from_the_everything_server(stub, own):
    own.name(real={"command": EVERYTHING})
    (image,) = use_of(stub, "get-tiny-image", {})["attachments"]
    assert image["media_type"] == "image/png"


@pytest.mark.parametrize(("mode", "path"), [("streamableHttp", "mcp"), ("sse", "sse")])
async def test_the_everything_server_over_http(tmp_path, stub, own, mode, path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # It would listen on every address, and it gives its environment to whoever asks.
    (only_loopback := tmp_path / "loopback.cjs").write_text(
        'const s = require("net").Server.prototype, listen = s.listen;'
        's.listen = function (port, then) { return listen.call(this, port, "127.0.0.1", then); };'
    )
    command = ["node", "--require", only_loopback, EVERYTHING, mode]
    env, log = {"PATH": os.environ["PATH"], "PORT": str(port)}, tmp_path / "server.log"
    with log.open("w") as out, subprocess.Popen(command, env=env, stdout=out, stderr=out) as server:
        try:
            await until(lambda: f"port {port}" in log.read_text())
            own.name(real={"type": mode, "url": f"http://127.0.0.1:{port}/{path}"})
            assert "42" in use_of(stub, *SUM)["result"]
        finally:
            server.kill()
