"""Real commands, in the test's home."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

from tests.support.rows import write_rows


def start(*arguments, before=""):
    """A real command in the test's home. `before` is Python to run in it first."""
    code = f"{before}\nfrom sideroom.cli.main import main\nmain()"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], **pipes)


def command(*arguments, before="", stdin=b""):
    """A real command's exit status, output and complaints."""
    with start(*arguments, before=before) as process:
        printed, complaints = process.communicate(stdin, timeout=60)
    return process.returncode, printed.decode(), complaints.decode()


def files_holding(home, *texts):
    """The names of the files that have any of them."""
    found = (path for path in home.rglob("*") if path.is_file())
    wanted = [text.encode() for text in texts]
    return sorted(path.name for path in found if any(map(path.read_bytes().__contains__, wanted)))


_SUSPEND_WITH_THE_INDEX = """
import signal
from sideroom.core.storage.locks import Lock
acquire = Lock.try_acquire
def acquire_and_suspend(lock):
    is_held = acquire(lock)
    if is_held and lock.path.name == "index":
        Lock.try_acquire = acquire
        signal.raise_signal(signal.SIGSTOP)
    return is_held
Lock.try_acquire = acquire_and_suspend
"""


@contextmanager
def suspended_import(folder):
    """A real import that is suspended, as by ctrl+z, while it holds the index. Then it goes on."""
    file = write_rows(folder / "Imported.jsonl", [{"role": "user", "content": "From a file"}])
    with start("import", file, before=_SUSPEND_WITH_THE_INDEX) as process:
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        try:
            yield
        finally:
            process.send_signal(signal.SIGCONT)
