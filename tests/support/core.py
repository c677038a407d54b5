"""The API without `await`, and raw logs."""

import asyncio
import json
import os
import shutil
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from sideroom.core.api import Sideroom
from sideroom.core.domain import times
from sideroom.core.domain.conversations import ACTIVE, PUT_AWAY
from sideroom.core.domain.drafts import Draft
from sideroom.core.domain.events import Delta, ReplyBegun, StoredRow
from sideroom.core.domain.progress import Listener, Wait
from sideroom.wording.exports import ExportLabels
from tests.support.rows import import_rows, texts
from tests.support.stub_server import Reply

SECTIONS = tuple(Sideroom.__annotations__)
EVERY_STATE = ACTIVE + PUT_AWAY
IN_MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None  # where fsync is free
NEVER = threading.Event()
# Calls whose own name would not say which section of the API they belong to.
RENAMED = {
    "branch": ("branches", "create"),
    "conversations": ("conversations", "listing"),
    "create": ("conversations", "create"),
    "look": ("conversations", "status"),
    "row": ("rows", "get"),
}


def store_of(core):
    return core._services.store


class SyncCore:
    """One open Sideroom, whose methods return when they are done."""

    def __init__(self, home):
        self.folder, self.core, self.warnings = home, Sideroom(home), []
        self.core.report_to(lambda _: None, lambda problem: self.warnings.append(str(problem)))
        self._runner = asyncio.Runner()
        self.run = self._runner.run

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.run(self.core.__aexit__())
        self._runner.close()

    def __getattr__(self, name):
        section, name = RENAMED.get(name, (None, name))
        sections = [getattr(self.core, each) for each in ([section] if section else SECTIONS)]
        (call,) = [getattr(each, name) for each in sections if hasattr(each, name)]
        return lambda *args, **kwargs: self.run(call(*args, **kwargs))

    def bring(self, rows, *options):
        """Import rows as plain JSONL, and give the conversation's id."""
        return self.run(import_rows(self.core, rows, *options))

    def leave_draft(self, conversation, text):
        """As a window does that is then closed."""
        stored = self.core.drafts.of(conversation)
        self.run(stored.save([Draft((text,))]))
        stored.release()

    def drafts_left(self, conversation):
        stored = self.core.drafts.of(conversation)
        texts = [draft.text for draft in self.run(stored.claim())]
        stored.release()
        return texts

    def rows(self, conversation, segment="record"):
        return self.page(conversation, segment, limit=-1).rows

    def texts(self, conversation, segment="record"):
        return texts(self.rows(conversation, segment))

    def path(self, conversation):
        """The path's texts, bookkeeping included."""
        below = {row.parent_id: row for row in self.rows(conversation) if row.on_path}
        found, row = [], below.get(None)
        while row:
            found.append(row.content)
            row = below.get(row.id)
        return found

    def ids(self, conversation):
        return {row.content: row.id for row in self.rows(conversation)}

    def written(self, how, conversation, which, form="jsonl"):
        """The bytes of an `export` or a `transfer`."""
        pieces = []
        getattr(self, how)(conversation, which, form, pieces.append, ExportLabels())
        return b"".join(pieces)

    def log(self, conversation):
        return self.folder / "logs" / f"{conversation}.jsonl"

    def append(self, conversation, *events):
        with self.log(conversation).open("a") as file:
            file.writelines(json.dumps(event) + "\n" for event in events)

    def crash(self, conversation, text, *deltas):
        """Leave in the log what a process leaves that is killed while it streams a reply."""
        replay = self.replay(conversation)
        head = max(replay, key=lambda row: row.ordinal).id if replay else None
        key = {"turn": os.urandom(8).hex(), "attempt": os.urandom(8).hex()}
        asked = StoredRow(key["turn"], head, "user", text, times.now())

        def begin(store):
            with store.lease(conversation, Wait.REPLY) as lease:
                lease.attempt = key["attempt"]
                with store.writing(lease) as journal:
                    journal.commit(asked, ReplyBegun(**key, parent_id=asked.id))
                store.stream(lease, [Delta(**key, text=each) for each in deltas], sync=False)

        self.run(store_of(self.core).call(begin))
        return key

    @contextmanager
    def streaming(self, stub, turn, first="half"):
        """Runs the block while a reply is under way, and then stops it. `turn` takes a listener."""
        shown = asyncio.Event()

        class Watcher(Listener):
            def live(self, reply):
                if reply.content:
                    shown.set()

        async def start():
            task = asyncio.create_task(turn(Watcher()))
            task.add_done_callback(lambda _: shown.set())
            await shown.wait()
            return task

        async def stop(task):
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task

        stub.script(Reply([first, "never"], pause_after=1, resume=NEVER))
        task = self.run(start())
        try:
            yield
        finally:
            self.run(stop(task))

    def answers(self):
        """All that a user could learn."""
        return {
            each.id: (each, self.rows(each.id), self.replay(each.id))
            for each in self.conversations(EVERY_STATE)
        }

    def logs(self):
        return {p.name: p.read_bytes() for p in (self.folder / "logs").rglob("*") if p.is_file()}

    def assert_sound(self):
        """A second read writes nothing, and the logs alone give the same answers."""
        answers, logs = self.answers(), self.logs()
        with fresh_core() as rebuilt:
            shutil.copytree(self.folder / "logs", rebuilt.folder / "logs", dirs_exist_ok=True)
            assert rebuilt.answers() == answers
            assert (rebuilt.logs(), rebuilt.warnings) == (logs, [])


@contextmanager
def fresh_core(config=""):
    with tempfile.TemporaryDirectory(dir=IN_MEMORY) as folder:
        (Path(folder) / "config.toml").write_text(config)
        with SyncCore(Path(folder)) as window:
            yield window
