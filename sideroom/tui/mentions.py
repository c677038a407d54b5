"""The files that an `@` in the composer could mean."""

import os
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sideroom.core.domain.attachments import is_address
from sideroom.core.domain.errors import SideroomError
from sideroom.core.domain.matching import fold
from sideroom.tui.paths import typed_path

LONGEST = 2000  # characters after the @
MOST_LISTED = 20_000  # of one folder

_MENTION = re.compile(r"(?:.*\s)?@(?!\s)(.*)")


class Mentioned(NamedTuple):
    name: str
    source: Path | str | None  # None for a folder


def mention_in(before_cursor: str) -> str | None:
    """What follows the last `@` that starts a word. It may hold spaces, as names do."""
    if "@" not in before_cursor[-LONGEST:]:
        return None
    found = _MENTION.fullmatch(before_cursor)
    return found[1] if found else None


class FolderListing:
    """Lists a folder once, and not for each key."""

    def __init__(self) -> None:
        self._folder: str | None = None
        self._listed: list[tuple[str, Mentioned]] = []

    def candidates(self, mention: str) -> list[Mentioned]:
        """Names that start with what was typed, then those that hold it. The newest come first."""
        if is_address(mention):
            is_whole = re.fullmatch(r"\S+//\S+", mention)
            return [Mentioned(mention, mention)] if is_whole else []
        if mention == "~":
            return [Mentioned(mention, None)]
        folder, typed = os.path.split(mention)
        if folder != self._folder:
            self._folder, self._listed = folder, [(fold(e.name), e) for e in _listed(folder)]
        typed = fold(typed)
        found = [
            (not name.startswith(typed), name != typed, at)
            for at, (name, _) in enumerate(self._listed)
            if typed in name and (typed.startswith(".") or not name.startswith("."))
        ]
        return [self._listed[at][1] for *_, at in sorted(found)]


def _listed(folder: str) -> list[Mentioned]:
    found = []
    with suppress(OSError, SideroomError), os.scandir(typed_path(folder or ".")) as entries:
        for each in islice(entries, MOST_LISTED):
            with suppress(OSError):  # a broken link
                source = None if each.is_dir() else Path(each.path)
                found.append((-each.stat().st_mtime, Mentioned(each.name, source)))
    return [candidate for _, candidate in sorted(found)]
