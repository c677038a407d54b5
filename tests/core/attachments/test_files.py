"""A file is stored once, and lasts exactly as long as something names it."""

import hashlib
import subprocess
import sys

from msgspec.structs import replace

from tests.support.attachments import attached, picture, stored_files
from tests.support.core import SyncCore, store_of

RED, BLUE = picture("red"), picture("blue")


def with_file(app, data):
    """A new chat whose one message names the file."""
    attachment, chat = app.run(attached(app.core, data)), app.create("Chat", "chat")

    def write(store):
        with store.writing(chat) as journal:
            journal.commit(replace(journal.new_row("user", "Look"), attachments=[attachment]))

    app.run(store_of(app.core).call(write))
    return chat


def purge(app, chat):
    app.discard(chat)
    app.purge(chat)


def hashes(*files):
    return {hashlib.sha256(data).hexdigest() for data in files}


def test_a_file_goes_with_the_last_conversation_that_names_it(app, home):
    first, second, _ = with_file(app, RED), with_file(app, RED), with_file(app, BLUE)
    branch = app.branch(second, private=True)
    assert sorted(path.read_bytes() for path in home.glob("logs/files/*")) == sorted([RED, BLUE])
    for chat in (first, second):
        purge(app, chat)
        assert stored_files(home) == hashes(RED, BLUE)
    app.assert_sound()
    purge(app, branch)
    assert stored_files(home) == hashes(BLUE)


def test_a_log_that_cannot_be_opened_keeps_its_files(app, home):
    chat, newer = with_file(app, RED), with_file(app, RED)
    app.append(newer, {"event": "upgraded", "version": 99})
    purge(app, chat)
    assert stored_files(home) == hashes(RED)


def test_a_file_that_another_window_is_about_to_send_outlives_a_purge(app, home):
    chat = with_file(app, RED)
    with SyncCore(home) as other:
        other.run(attached(other.core, RED))
        purge(app, chat)
        app.conversations()
        assert stored_files(home) == hashes(RED)
    assert stored_files(home) == set()


def test_the_next_command_deletes_what_a_killed_process_had_attached(app, home):
    with_file(app, RED)
    script = f"""
import os
from sideroom.core.api import Sideroom
claim = Sideroom()._services.store.claim
claim.put({RED!r}), claim.put({BLUE!r}), os._exit(0)"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert stored_files(home) == hashes(RED, BLUE)
    app.conversations()
    assert (stored_files(home), list(home.glob("logs/*.claim"))) == (hashes(RED), [])
