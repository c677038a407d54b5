"""What only a real process in a real terminal can show."""

import os
import re
import shlex
import signal
import sys
import threading

import psutil
import pytest

from tests.support.commands import files_holding, suspended_import
from tests.support.core import SyncCore
from tests.support.stub_server import Reply
from tests.support.terminal import Terminal
from tests.support.tries import MODELS, use_models
from tests.support.turns import held_back

SIDEROOM = [sys.executable, "-m", "sideroom"]


def test_what_was_on_screen_survives_a_kill(stub):
    stub.script(Reply(["Shown before", " never"], pause_after=1, resume=threading.Event()))
    with Terminal(SIDEROOM) as terminal:
        terminal.sees("Sample room")
        terminal.send("안녕하세요 반갑습니다\r")
        terminal.sees("Shown before")
    with Terminal(SIDEROOM) as terminal:
        for text in ("안녕하세요 반갑습니다", "Shown before", "interrupted"):
            terminal.sees(text)
        terminal.send("\x11")
        assert terminal.ends() == 0


def test_a_kill_in_a_try_loses_nothing_that_a_column_showed(stub, home):
    replies = {name: held_back([f"Said by {name}", " never"], after=1) for name in MODELS}
    use_models(home, stub, replies)
    shown = ["어느 길로?", *(f"Said by {name}" for name in MODELS)]
    with Terminal(SIDEROOM) as terminal:
        terminal.sees("Sample room")
        terminal.send("어느 길로?\x1b[24~")  # f12
        terminal.sees("Try with")
        terminal.send("j j \r")
        terminal.sees(*shown)
        terminal.send("Half a follow-up")
        terminal.waits_for(lambda: files_holding(home, "Half a follow-up"))
    with Terminal(SIDEROOM) as terminal:
        terminal.sees("f12 Compare", "Write a message")
        terminal.send("\x1b[24~")
        terminal.sees(*shown, "Half a follow-up")
        terminal.waits_for(lambda: terminal.text.count("The last reply was") == 3)


def test_kitty_keys_work_and_a_signal_gives_the_terminal_back(stub):
    with Terminal(SIDEROOM) as terminal:
        terminal.sees("f1 Help")
        terminal.send("\x1b[116;5u첫째\x1b[13;2u둘째")  # ctrl+t, and shift+enter
        for text in ("BRANCH", "│ 첫째 ", "│ 둘째 "):
            terminal.sees(text)
        terminal.process.terminate()
        assert terminal.ends() == 0
    assert re.findall(rb"\x1b\[[<=>][0-9;]*u", terminal.raw) == [b"\x1b[>1u", b"\x1b[<u"]
    assert b"\x1b[?1049l" in terminal.raw


def test_a_pasted_log_with_colour_codes_is_text_and_sends_nothing(stub):
    log = "\x1b[32mok\x1b[0m first\r\x1b[1;31mfailed\x1b[0m second\rthird"
    with Terminal(SIDEROOM) as terminal:
        terminal.sees("f1 Help")
        terminal.send(f"\x1b[200~{log}\x1b[201~")
        for line in ("│ ␛[32mok␛[0m first", "│ ␛[1;31mfailed␛[0m second", "│ third"):
            terminal.sees(line)
        terminal.send("\r")
        terminal.waits_for(lambda: stub.requests)
    assert stub.requests[0]["messages"][-2]["content"].endswith(log.replace("\r", "\n"))


def test_a_synchronised_frame_is_sent_whole(stub):
    with Terminal(SIDEROOM) as terminal:
        terminal.sees("f1 Help")
        terminal.send("\x1b[?2026;2$yechoed")  # the terminal says that it takes such frames
        terminal.sees("echoed")
        terminal.send("\x11")
        assert terminal.ends() == 0
    assert terminal.raw.count(b"\x1b[?2026h") == terminal.raw.count(b"\x1b[?2026l") > 0


def test_a_terminal_that_hangs_up_keeps_the_draft(home):
    with Terminal(SIDEROOM) as terminal:
        terminal.sees("f1 Help")
        terminal.send("half a thought")
        terminal.sees("half a thought")
        terminal.hang_up()
    assert not (home / "errors.log").exists()
    with Terminal(SIDEROOM) as terminal:
        terminal.sees("half a thought")


def test_the_bar_of_a_rebuild_is_not_left_under_the_app(home):
    with SyncCore(home) as app:
        for number in range(3):
            app.create(f"Room {number}")
    (home / "index.db").unlink()
    script = (
        "from sideroom.cli import main, output; from sideroom.core.storage import groups, indexer\n"
        "indexer.MANY_LOGS, groups.MOST_LOGS, output.REDRAW_SECONDS = 0, 1, 0\n"
        "main.main()"
    )
    with Terminal([sys.executable, "-c", script]) as terminal:
        terminal.sees("f1 Help")
    before_the_app = terminal.raw.partition(b"\x1b[?1049h")[0]
    assert b"Indexing" in before_the_app
    assert before_the_app.endswith(b"\r\x1b[K")


def test_a_terminal_that_stops_reading_holds_up_no_reply(stub, home):
    words = [f"word{number} " * 200 + "\n\n" for number in range(30)]
    stub.script(Reply([*words, "The end."]))
    with Terminal(SIDEROOM) as terminal:
        terminal.sees("f1 Help")
        terminal.stall()
        terminal.send("Go on\r")
        terminal.waits_for(
            lambda: files_holding(home / "logs", '"role":"assistant","content":"word0')
        )
        terminal.send("my draft")
        terminal.waits_for(lambda: files_holding(home / "desk", "my draft"))
        terminal.stall(False)
        terminal.sees("The end.")


def test_the_screen_is_whole_after_a_suspension(stub):
    with Terminal(SIDEROOM) as terminal:
        terminal.sees("f1 Help")
        terminal.process.send_signal(signal.SIGTSTP)
        terminal.waits_for(lambda: psutil.Process(terminal.process.pid).status() == "stopped")
        terminal.forget()
        terminal.process.send_signal(signal.SIGCONT)
        for text in ("Sample room", "Write a message", "f1 Help"):
            terminal.sees(text)


def test_hangul_is_drawn_in_pythons_encoding_whatever_the_locale():
    told = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "utf-8"}
    with Terminal(SIDEROOM, env=os.environ | told) as terminal:
        terminal.sees("f1 Help")
        terminal.send("안녕")
        terminal.sees("│ 안녕")


@pytest.mark.parametrize("no_color", [True, False])
def test_no_color_sends_no_colour(no_color):
    told = {"COLORTERM": "truecolor"} | ({"NO_COLOR": "1"} if no_color else {})
    with Terminal(SIDEROOM, env=os.environ | told) as terminal:
        terminal.sees("Sample room", "f1 Help")
        hues = {colour for colour in terminal.colours if not is_grey(colour)}
    assert bool(hues) != no_color, hues


def is_grey(colour):
    return colour in ("default", "black", "white") or colour == colour[:2] * 3


def test_a_crash_in_the_screen_is_one_sentence_and_keeps_the_draft(home):
    script = (
        "from sideroom.cli.main import main; from sideroom.tui.widgets.composer import Composer\n"
        "draw = Composer.render_line\n"
        "Composer.render_line = lambda self, y: 1 / ('boom' not in self.text) and draw(self, y)\n"
        "main()"
    )
    with Terminal([sys.executable, "-c", script]) as terminal:
        terminal.sees("Sample room")
        terminal.send("my words, boom")
        assert terminal.ends() == 1
    assert b"Something went wrong (ZeroDivisionError)" in terminal.raw
    assert b"Traceback" not in terminal.raw
    assert "ZeroDivisionError" in (home / "errors.log").read_text()
    with Terminal(SIDEROOM) as terminal:
        terminal.sees("my words, boom")


@pytest.mark.parametrize("ending", ["ctrl+q", "SIGTERM", "SIGHUP"])
def test_the_app_ends_while_it_waits_for_a_lock_and_keeps_every_text(stub, tmp_path, ending):
    with Terminal(SIDEROOM) as terminal:
        terminal.sees("f1 Help")
        with suspended_import(tmp_path):
            terminal.send("sent\r")
            terminal.sees("1 queued")
            terminal.send("typed\x14")  # ctrl+t
            terminal.waits_for(lambda: terminal.text.rstrip().endswith("esc Stop"))
            terminal.send(" ahead")
            terminal.sees("› ", " ahead")
            if ending == "ctrl+q":
                terminal.send("\x11")
            else:
                terminal.process.send_signal(getattr(signal, ending))
            assert terminal.ends() == 0
    with Terminal(SIDEROOM) as terminal:
        terminal.sees("│ sent ", "│ typed ahead ")


def test_a_signal_ends_the_app_while_the_editor_is_open_and_keeps_what_it_saved():
    script = (
        "import signal, sys; open(sys.argv[1], 'w').write('saved'); print('on'); signal.pause()"
    )
    env = os.environ | {"VISUAL": shlex.join([sys.executable, "-c", script])}
    with Terminal(SIDEROOM, env=env) as terminal:
        terminal.sees("f1 Help")
        terminal.send("\x07")
        terminal.waits_for(lambda: b"on\r\n" in terminal.raw)
        terminal.process.terminate()
        assert terminal.ends() == 0  # the terminal stays open for as long as the editor runs
    with Terminal(SIDEROOM) as terminal:
        terminal.sees("│ saved")


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs to limit a running process")
def test_quitting_on_a_full_disk_prints_what_was_typed():
    with Terminal(SIDEROOM) as terminal:
        terminal.sees("f1 Help")
        terminal.process.rlimit(psutil.RLIMIT_FSIZE, (0, 0))
        terminal.send("소중한 글\x11")
        assert terminal.ends() == 1
    after_the_app = terminal.raw.rpartition(b"\x1b[?1049l")[2].decode()
    assert re.search(r"could not be saved.*소중한 글", after_the_app, re.DOTALL)
