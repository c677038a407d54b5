"""Kills real Sideroom processes in the middle of their work, and counts what that cost.

python -m benchmarks.soak --kills 1000 --seed 1
"""

import argparse
import asyncio
import hashlib
import json
import operator
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, takewhile
from pathlib import Path

from PIL import Image

from sideroom.core.api import Sideroom
from tests.support.commands import files_holding
from tests.support.tools import OwnServer

WRITERS = 8
ROOMS = 3
WORDS = 25
IMPORT_ROWS = 1500
CALLS = 3  # in a reply, of 0.1 s each
TURNS = ("streaming", "calling tools")
OPERATIONS = {
    "streaming": "Turns.say",
    "attaching": "Attachments.read",
    "branching": "Branches.create",
    "relaying": "Branches.relay",
    "calling tools": "Turns.say",
    "importing": "Files.import_file",
    "erasing": "Erasing.erase",
}

# The real command line. It only says when its operation starts and ends, and loads first what
# that would load, so that the kills fall in the work and not in Python's start-up.
COMMAND = """
import os, sys, filelock
from sideroom.cli.main import main
from importlib import import_module
marks, (section, name) = int(sys.argv.pop(1)), sys.argv.pop(1).split(".")
section = getattr(import_module(f"sideroom.core.api.{section.lower()}"), section)
if name == "import_file":
    import sideroom.core.importers.importing
if name == "erase":
    import sideroom.core.conversations.erasing
if name == "read":  # attaching ends when the message is in the log
    import sideroom.core.attachments.images, sideroom.core.turns.turn
    from sideroom.cli.output import Output
    Output.accepted = lambda _: os.write(marks, b">")
operation = getattr(section, name)
async def marked(*args, **kwargs):
    os.write(marks, b"<")
    result = await operation(*args, **kwargs)
    if name != "read":
        os.write(marks, b">")
    return result
setattr(section, name, marked)
main()
"""


def new_call(index):
    mark = os.urandom(8).hex()
    function = {"name": "slow", "arguments": json.dumps({"text": mark})}
    return {"index": index, "id": mark, "function": function}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        choices = [{"delta": {"content": f"말{os.urandom(2).hex()} "}} for _ in range(WORDS)]
        if "tools" in request and request["messages"][-1]["role"] != "tool":
            choices = [choices[0], {"delta": {"tool_calls": list(map(new_call, range(CALLS)))}}]
        try:
            for choice in [*choices, {"delta": {}, "finish_reason": "stop"}]:
                self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())
                time.sleep(0.008)
        except ConnectionError:
            pass

    def log_message(self, *_):
        pass


@contextmanager
def model_for(home):
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        (home / "config.toml").write_text(
            'model = "soak"\n[models.soak]\nprovider = "openai"\nname = "soak"\n'
            f'base_url = "{url}/v1"\ncontext_window = 10000000\n'
        )
        yield url
        server.shutdown()


def write_rows(path, name):
    roles = ("user", "assistant")
    rows = ({"role": roles[n % 2], "content": f"{name} {n}"} for n in range(IMPORT_ROWS))
    path.write_text("\n".join(map(json.dumps, rows)))


class Soak:
    def __init__(self, home, url, rooms, kills):
        self.home, self.rooms, self.wanted = home, rooms, kills
        self.server = OwnServer(home)
        cleared = ("_API_KEY", "_BASE_URL", "_PROXY")
        self.env = {k: v for k, v in os.environ.items() if not k.upper().endswith(cleared)}
        self.env |= {"SIDEROOM_HOME": str(home), "OLLAMA_HOST": url, "LANGUAGE": "en"}
        self.lock = threading.Lock()
        self.under_way, self.otherwise = Counter(), Counter()
        self.seconds = dict.fromkeys(OPERATIONS, 0.02) | {"streaming": WORDS * 0.008}
        self.seconds["calling tools"] = CALLS * 0.1 + WORDS * 0.008
        self.shown = {}  # each reply as printed, by its question
        self.acknowledged = set()  # the texts and titles of commands that succeeded
        self.secrets = {}  # each text that was to be erased, by the name of its command
        self.failures = []
        self.calls = []  # the marks of those that reached the server, once all writers have ended

    def write(self, writer, seed):
        dice, to_import = random.Random(f"{seed}/{writer}"), None
        file = self.home.parent / f"{writer}.jsonl"
        for number in count():
            with self.lock:
                if self.under_way.total() >= self.wanted:
                    return
                behind = sorted(OPERATIONS, key=self.under_way.__getitem__)
            activity, name = dice.choice(behind[:3]), f"w{writer}-{number}"
            room, other = dice.sample(self.rooms[1:], 2)
            if activity == "importing":  # a killed import is often tried again
                again = to_import not in {None, *self.acknowledged} and dice.random() < 0.5
                name = to_import = to_import if again else name
                write_rows(file, name)
            if activity == "attaching":  # often a file that another writer is attaching too
                Image.new("RGB", (800, 600), dice.randrange(self.wanted)).save(file, "PNG")
            if activity == "erasing":
                self.secrets[name] = f"비밀{os.urandom(8).hex()}"
                asyncio.run(relay(self.home, other, [name, f"{name} {self.secrets[name]}"], room))
            arguments = {
                "erasing": ["erase", self.secrets.get(name), "--yes"],
                "attaching": ["say", room, name, "--attach", str(file)],
                "streaming": ["say", room, name],
                "calling tools": ["say", self.rooms[0], name, "--allow", "slow"],
                "branching": ["branch", room, "--title", name],
                "relaying": ["relay", other, name, "--to", room],
                "importing": ["import", str(file), "--title", name],
            }[activity]
            self.run(activity, name, arguments, dice)

    def run(self, activity, name, arguments, dice):
        marks, theirs = os.pipe()
        command = [sys.executable, "-c", COMMAND, str(theirs), OPERATIONS[activity], *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "pass_fds": [theirs]}
        with subprocess.Popen(command, env=self.env, bufsize=0, **pipes) as process:
            os.close(theirs)
            os.read(marks, 1)
            printed = b""
            if activity in TURNS and dice.random() < 0.85:
                printed = process.stdout.read(1)
            delay = dice.uniform(0, 1.1 * self.seconds[activity])
            time.sleep(delay)
            process.send_signal(signal.SIGKILL)
            ended = os.read(marks, 1) == b">"
            os.close(marks)
            printed += process.stdout.read()
            complaint = process.stderr.read().decode()
        with self.lock:
            # The range of delays settles where about one kill in seven comes too late.
            self.seconds[activity] *= 0.75 if ended else 1.05
            if activity in TURNS:
                self.shown[name] = printed.decode(errors="ignore").removesuffix("\n")
            if ended:
                self.acknowledged.add(name)
            if process.returncode > 0 or "sideroom:" in complaint:
                self.failures.append(complaint)
            elif ended:
                self.otherwise["after the operation had ended"] += bool(process.returncode)
            elif activity in TURNS and not printed:
                self.otherwise["in a turn, before any of its reply"] += 1
            else:
                self.under_way[activity] += 1


async def records(home):
    async with Sideroom(home) as core:
        listed = await core.conversations.listing()
        pages = [await core.rows.page(each.id, "record", limit=-1) for each in listed]
        return {each.id: (each, page.rows) for each, page in zip(listed, pages, strict=True)}


async def relay(home, source, texts, room):
    async with Sideroom(home) as core:
        for text in texts:
            await core.branches.relay(source, text, room)


def is_half_erased(soak, name, texts):
    """Its row must be whole or erased, and so must every copy. An erased text is in no file."""
    secret = soak.secrets[name]
    copies = {text for text in texts if text.startswith(f"{name} ")}
    if copies == {f"{name} {secret}"}:
        return name in soak.acknowledged
    return copies != {f"{name} [erased]"} or bool(files_holding(soak.home, secret))


def shared_start(one, other):
    return sum(takewhile(bool, map(operator.eq, one, other)))


def audit(soak, found):
    """What the kills cost. Every count should be 0."""
    rows = [row for room in soak.rooms for row in found[room][1]]
    others = [pair for conversation, pair in found.items() if conversation not in soak.rooms]
    questions = {row.id: row.content for row in rows if row.role == "user"}
    replies = [(questions.get(r.parent_id), r.content) for r in rows if r.role == "assistant"]
    names = Counter(row.content for row in rows if row.role != "assistant")
    names.update(each.title for each, _ in others)
    kept = dict(replies)
    relayed = {row.content for _, its in found.values() for row in its if row.role == "relay"}
    ran = soak.calls
    outcomes = {use["id"]: use.get("outcome") for row in rows for use in row.tool_uses}

    named = {each.sha256 for row in rows for each in row.attachments}
    files = [*soak.home.glob("logs/files/*"), *soak.home.glob("cache/*")]
    whole = {hashlib.sha256(path.read_bytes()).hexdigest() for path in files}

    def is_whole(each, its_rows):
        if not each.source:
            return [r.content for r in its_rows] == [
                f"{each.title} {n}" for n in range(IMPORT_ROWS)
            ]
        path = [None, *(row.id for row in found[each.source.conversation][1])]
        return [row.source_id for row in its_rows] == path[1 : path.index(each.source.message) + 1]

    return {
        "characters shown and then lost": sum(
            len(text) - shared_start(text, kept.get(name, "")) for name, text in soak.shown.items()
        ),
        "rows duplicated": names.total() - len(names) + len(replies) - len(kept),
        "rows off the path": sum(not row.on_path for _, rows in found.values() for row in rows),
        "rows still held": sum(each.held for each, _ in found.values()),
        "finished operations that are missing": len(soak.acknowledged - names.keys()),
        "branches and imports that are not whole": sum(not is_whole(*pair) for pair in others),
        "calls that ran twice": len(ran) - len(set(ran)),
        "calls that ran and are in no row": len(set(ran) - outcomes.keys()),
        "calls whose row tells the wrong outcome": sum(
            outcome != "unknown" and (outcome is None) != (mark in ran)
            for mark, outcome in outcomes.items()
        ),
        "attached files that are missing": len(named - whole),
        "files that no row names": sum(path.name[:64] not in named for path in files),
        "erasures that are not whole": sum(
            is_half_erased(soak, name, relayed) for name in soak.secrets
        ),
        "commands that failed": len(soak.failures),
    }


async def make_rooms(home):
    async with Sideroom(home) as core:
        rooms = [await core.conversations.create(f"Room {n}") for n in range(ROOMS + 1)]
        OwnServer(home)
        await core.tools.switch(rooms[0], ["own"])
        return rooms


def run(folder, kills, seed):
    """The soak, and its costs by name."""
    home = folder / "home"
    rooms = asyncio.run(make_rooms(home))
    with model_for(home) as url, ThreadPoolExecutor(WRITERS) as writers:
        soak = Soak(home, url, rooms, kills)
        list(writers.map(soak.write, range(WRITERS), [seed] * WRITERS))
    soak.calls = [text for _, text in soak.server.calls]
    found = asyncio.run(records(home))
    (home / "index.db").unlink()
    rebuilt = asyncio.run(records(home))
    differing = sum(found.get(each) != rebuilt.get(each) for each in found | rebuilt)
    return soak, audit(soak, found) | {"conversations that differ after a rebuild": differing}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=1000, help="of operations under way")
    parser.add_argument("--seed", type=int, default=1)
    options, began = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        soak, costs = run(Path(folder), options.kills, options.seed)
    print(f"{WRITERS} writers, seed {options.seed}, {time.monotonic() - began:.0f} s")
    figures = {f"kills while {activity}": soak.under_way[activity] for activity in OPERATIONS}
    figures |= {f"further kills {when}": number for when, number in soak.otherwise.items()}
    figures["characters shown"] = sum(map(len, soak.shown.values()))
    figures["tool calls run"] = len(soak.calls)
    for name, number in (figures | costs).items():
        print(f"{number:>8,}  {name}")
    print(*set(soak.failures), sep="", end="", file=sys.stderr)
    return any(costs.values())


if __name__ == "__main__":
    sys.exit(main())
