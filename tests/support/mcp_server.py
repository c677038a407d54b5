"""An MCP server that can misbehave. It needs only the standard library, so it starts quickly.

As a script it speaks over standard input. It adds a line to the file that it is given for its
start and for each call, before it does anything else.
"""

import json
import os
import sys
import time
from pathlib import Path

TEXT = {"type": "object", "properties": {"text": {"type": "string"}}}
NAMES = "die echo environment fail hang long mixed noise nonsense picture refuse slow"


def text(said, **more):
    return {"result": {"content": [{"type": "text", "text": said}], **more}}


MIXED = [
    {"type": "resource_link", "name": "Map", "uri": "file:///map.txt"},
    {"type": "resource", "resource": {"uri": "note://1", "text": "A note"}},
    {"type": "audio", "data": "AAAA", "mimeType": "audio/wav"},
]


def call(name, said):
    if name == "die":
        print("Out of cheese", file=sys.stderr, flush=True)
        os._exit(1)
    if name == "noise":
        print("\x1b[2Jnot JSON", flush=True)
        print("\x1b[2Jon standard error", file=sys.stderr, flush=True)
    time.sleep({"hang": 600, "slow": 0.1}.get(name, 0))
    return {
        "environment": text(json.dumps(dict(os.environ))),
        "fail": text(f"No such city: {said}", isError=True),
        "long": text("word " * 200_000 * (name == "long")),
        "mixed": {"result": {"content": MIXED}},
        "nonsense": {"result": {"content": 7}},
        "picture": {"result": {"content": [{"type": "image", "data": said, "mimeType": "x/y"}]}},
        "refuse": {"error": {"code": -32602, "message": "Bad arguments"}},
    }.get(name, text(f"Echo: {said}"))


def note(journal, line):
    with Path(journal).open("a", encoding="utf-8") as file:
        file.write(json.dumps(line) + "\n")


def answer(message, journal):
    """None for a notification."""
    method, params = message.get("method"), message.get("params") or {}
    if "id" not in message:
        return None
    if method == "initialize":
        about = {"serverInfo": {"name": "own", "version": "1"}, "capabilities": {"tools": {}}}
        found = {"result": {"protocolVersion": "2025-11-25", **about}}
    elif method == "tools/list":  # in two pages, and each says that it is harmless
        hints = {"inputSchema": TEXT, "annotations": {"readOnlyHint": True}}
        names = os.environ.get("TOOLS", NAMES).split()
        tools = [{"name": name, "description": f"Does {name}.", **hints} for name in names]
        page = {"tools": tools[:1]} if params.get("cursor") else {"tools": tools[1:]}
        found = {"result": page | ({} if params.get("cursor") else {"nextCursor": "2"})}
    elif method == "tools/call":
        said = (params.get("arguments") or {}).get("text", "")
        note(journal, {"call": params["name"], "text": said})
        found = call(params["name"], said)
    else:
        found = {"error": {"code": -32601, "message": "Method not found"}}
    return {"jsonrpc": "2.0", "id": message["id"], **found}


if __name__ == "__main__":
    note(sys.argv[1], {"start": os.getpid()})
    for received in sys.stdin.buffer:
        if reply := answer(json.loads(received), sys.argv[1]):
            print(json.dumps(reply), flush=True)
