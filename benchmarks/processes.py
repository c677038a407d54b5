"""Whole processes, timed, in an environment with no keys and no model but ours."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

SIDEROOM = Path(sys.executable).with_name("sideroom")
MEGABYTE = 1 << 20


class MeasureError(Exception):
    """What was to be measured did not happen."""


class Finished(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def isolate(scratch, model_url):
    """Replace this process's environment, which every child inherits."""
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    os.environ.clear()
    os.environ.update(
        kept,
        HOME=str(scratch),
        TMPDIR=str(scratch),
        SIDEROOM_HOME=str(scratch / "unused"),
        OLLAMA_HOST=model_url,
        PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring",
        LANG="C.UTF-8",
        TERM="xterm-256color",
        COLORTERM="truecolor",
    )


def script(name, *options):
    """The command that runs one of this folder's files."""
    return [sys.executable, "-P", *options, Path(__file__).with_name(f"{name}.py")]


def run(command, timeout, env=None, text="", *, keep_output=True):
    with subprocess.Popen(
        [*script("stopwatch", "-S"), *command],
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE if keep_output else subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        process_group=0,
    ) as process:
        try:
            output, errors = process.communicate(text, timeout)
        except subprocess.TimeoutExpired:
            raise MeasureError(f"timed out after {timeout:g} s") from None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    complaint, _, figures = errors.rstrip().rpartition("\n")
    if process.returncode:
        raise MeasureError(complaint.strip().rpartition("\n")[2] or "it exited with an error")
    seconds, peak = map(float, figures.split())
    return Finished(seconds, peak / MEGABYTE, output or "")
