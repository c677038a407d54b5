"""The things outside the terminal: the user's editor and the system's clipboard."""

import os
import shlex
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from textual.app import SuspendNotSupported

from sideroom.core.errors import SideroomError

if TYPE_CHECKING:
    from sideroom.tui.app import SideroomApp


def edit_outside(app: "SideroomApp", text: str) -> str:
    default = "notepad" if os.name == "nt" else "vi"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or default
    with TemporaryDirectory(prefix="sideroom-") as folder:
        path = Path(folder, "message.md")
        path.write_text(text, "utf-8")
        try:
            with app.suspend():
                failure = _run(editor, path)  # an exception here would leave the app suspended
        except SuspendNotSupported:
            failure = "this terminal cannot run it"
        if failure:
            raise SideroomError(
                f"Your text is as it was: the editor “{editor}” failed ({failure})."
            )
        return path.read_text("utf-8-sig", "replace").removesuffix("\n")


def _run(editor: str, path: Path) -> str | None:
    try:
        status = subprocess.call([*shlex.split(editor, posix=os.name == "posix"), path])
    except (OSError, ValueError) as error:
        return getattr(error, "strerror", None) or str(error)
    return f"exit status {status}" if status else None


def copy_to_system(text: str) -> None:
    """Some terminals ignore the copy sequence. Over SSH, this machine's clipboard is no use."""
    import pyperclip

    if "SSH_CONNECTION" not in os.environ:
        with suppress(pyperclip.PyperclipException, OSError):
            pyperclip.copy(text)
