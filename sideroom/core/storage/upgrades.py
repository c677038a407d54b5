"""The log format's version, and the steps that read older formats.

Logs are never rewritten for an upgrade. Each step turns an event of an older shape into the next
one as it is read, and returns any other event unchanged. Steps are only ever appended.
"""

from collections.abc import Callable
from pathlib import Path

from sideroom.core.domain.errors import RefusedLogError
from sideroom.core.domain.events import Json
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.text import one_line

STEPS: tuple[Callable[[Json], Json], ...] = ()


def format_version() -> int:
    return 1 + len(STEPS)


def upgraded(event: Json) -> Json:
    for step in STEPS:
        event = step(event)
    return event


def refuse_if_newer(version: int, path: Path, title: str) -> None:
    if version > format_version():
        raise RefusedLogError(
            phrase(
                "{path} (“{title}”) has format version {version}, newer than this Sideroom reads "
                "({format_version}). It was left untouched: upgrade to open it.",
                path=path,
                title=one_line(title),
                version=version,
                format_version=format_version(),
            ),
            title,
        )
