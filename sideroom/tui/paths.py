"""A file's path as it is typed, or as a terminal pastes a file that is dropped on it."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sideroom.core.domain.errors import SideroomError
from sideroom.wording.translation import tr

MAX_DROPPED = 50_000  # characters

_FILE_URL = re.compile(r"file://(?:localhost)?(?=/)", re.IGNORECASE)
_WHOLE_PATH = re.compile(r"""['"]?(/|~[/\\]|[a-z]:[/\\]|\\\\|file://)""", re.IGNORECASE)


def typed_path(text: str) -> Path:
    """A file that has exactly this name comes first, whatever quotes or backslashes it holds."""
    text = text.strip()
    if text and os.path.lexists(exact := _absolute(text)):
        return exact
    if not (name := text and _unquoted(text)):
        raise SideroomError(tr("Type a file's name."))
    if url := _FILE_URL.match(name):
        from urllib.request import url2pathname

        name = url2pathname(name[url.end() :])
    if "\0" in name:
        raise SideroomError(tr("A file's name cannot hold a null character."))
    return _absolute(name)


def dropped_files(text: str) -> list[Path]:
    """The files, if the text is nothing but whole paths of files, as when they are dropped."""
    text = text.strip().removeprefix("& ")  # PowerShell's way of naming a file
    if len(text) > MAX_DROPPED or not _WHOLE_PATH.match(text):
        return []
    for names in _ways_to_split(text):
        with suppress(SideroomError):
            paths = [typed_path(name) for name in names if _WHOLE_PATH.match(name.strip())]
            if len(paths) == len(names) and all(map(os.path.isfile, paths)):
                return paths
    return []


def _ways_to_split(text: str) -> Iterator[list[str]]:
    yield [line for line in re.split(r"[\r\n]+", text) if line.strip()]
    with suppress(ValueError):
        yield shlex.split(text, posix=os.name == "posix")


def completions(text: str) -> tuple[str, list[str]]:
    """The text, completed as far as it is unambiguous, and the names that start like it."""
    folder, start = os.path.split(text)
    try:
        found = [
            each for each in typed_path(folder or ".").iterdir() if each.name.startswith(start)
        ]
    except OSError:
        found = []
    shown = [each for each in found if start or not each.name.startswith(".")]
    names = sorted(each.name + os.sep * each.is_dir() for each in shown)
    return os.path.join(folder, os.path.commonprefix(names)), names  # noqa: PTH118, RUF071


def _unquoted(text: str) -> str:
    quoted = text[0] in "'\""
    if os.name == "posix" and (quoted or "\\" in text):
        with suppress(ValueError):
            if len(words := shlex.split(text)) == 1:
                return words[0]
    if quoted and text[0] == text[-1]:
        return text[1:-1]
    return re.sub(r"\\(.)", r"\1", text) if os.name == "posix" else text


def _absolute(name: str) -> Path:
    return Path(os.path.expanduser(name)).absolute()  # noqa: PTH111 - pathlib's raises for ~nobody
