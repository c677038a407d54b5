"""What the tests of turns and compaction share: a counting model, rooms to import, a listener."""

import asyncio
import json
import re
import subprocess
import sys
import threading
from itertools import islice

import pytest

from sideroom.core.domain.progress import Listener
from tests.support.stub_server import PROTOCOLS, PROVIDERS, Reply, prompt_text

every_provider = pytest.mark.parametrize("provider", PROVIDERS)
every_protocol = pytest.mark.parametrize("provider", PROTOCOLS)


_TIMES = re.compile(r"\[\w+day [-\d]{10} \d\d:\d\d\]\n+|\n+\[From the app, (?s:.*)message\.\]")


def without_times(body):
    """A request's text, without the time marks and the turn's context."""
    return _TIMES.sub("", prompt_text(body))


def asks_for_summary(body):
    return "Write the summary of " in prompt_text(body)


def honest(label="SUMMARY", words=40):
    """A model's summary: the label, then the first different words of the text, without marks."""

    def summarise(body):
        text = re.search(r"(?s)<(conversation|chapters)>(.*)</\1>", prompt_text(body))[2]
        different = dict.fromkeys(word[:12] for word in re.findall(r"\w+", text))
        return " ".join([label, *islice(different, words)])

    return summarise


def labels_in(summary):
    """How each of a summary's chapters starts."""
    return re.findall(r"(?m)^## Chapter: .*\n\n(\w+)", getattr(summary, "content", summary))


def summary_requests(stub):
    return [body for body in stub.requests if asks_for_summary(body)]


def reply_requests(stub):
    return [body for body in stub.requests if not asks_for_summary(body)]


def use_model(home, stub, window, provider="openai", *, summary=None, reply="OK", **settings):
    """The stub counts tokens and refuses more than `window`. An answer may be a function."""

    def respond(body):
        return (summary or honest()) if asks_for_summary(body) else reply

    stub.window, stub.responder = window, respond
    (home / "config.toml").write_text(
        stub.config(provider, **{"context_window": window} | settings)
    )


def turns(number, length=200):
    """Each is about length / 4 tokens, and holds its number between two marks."""
    return [
        {"role": ("user", "assistant")[n % 2], "content": f"«{n}» ".ljust(length - 1, "x") + "."}
        for n in range(number)
    ]


def numbers_in(bodies):
    """The numbers of the turns that were sent, apart from recalled ones."""
    sent = (re.sub(r"(?s)<quote .*</quote>", "", prompt_text(body)) for body in bodies)
    return [int(n) for text in sent for n in re.findall(r"«(\d+)»", text)]


async def record_of(core, conversation):
    return (await core.rows.page(conversation, "record", limit=-1)).rows


async def live_texts(core, conversation):
    """A summary that the model wrote is given as its labels."""
    rows = await core.rows.replay(conversation)
    return [" ".join(labels_in(row)) or row.content for row in rows]


def log_of(home, conversation):
    return (home / "logs" / f"{conversation}.jsonl").read_bytes()


def only_charges_since(before, home, conversation):
    """How many requests were charged. Nothing else may have been added to the log."""
    now = log_of(home, conversation)
    assert now.startswith(before)
    lines = map(json.loads, now[len(before) :].splitlines())
    events = [event["event"] for line in lines for event in line.get("events", [line])]
    assert set(events) == {"usage"}
    return len(events)


def held_back(text, after=0, **more):
    """A reply that waits, after so many deltas, until `.resume.set()`."""
    return Reply(text, pause_after=after, resume=threading.Event(), **more)


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.002)


async def stopped(task):
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


def sideroom(*arguments):
    command = [sys.executable, "-m", "sideroom", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=60)


class Ear(Listener):
    def __init__(self, agrees=True):
        self.agrees = agrees
        self.waited = self.has_accepted = False
        self.shown, self.steps, self.notes, self.asked, self.catch_ups = [], [], [], [], []

    @property
    def text(self):
        return self.shown[-1].content if self.shown else ""

    def waiting(self, reason):
        self.waited = reason

    def accepted(self):
        self.has_accepted = True

    def live(self, reply):
        self.shown.append(reply)

    def progress(self, progress):
        self.steps.append(progress)

    def warn(self, problem):
        self.notes.append(str(problem))

    def allows(self, catch_up):
        self.catch_ups.append(catch_up)
        return False

    async def confirm(self, catch_up):
        self.asked.append(catch_up.requests)
        return self.agrees
