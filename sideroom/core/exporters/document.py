"""What every format's writer is given."""

from collections.abc import Iterable
from typing import NamedTuple

import orjson

from sideroom.core.domain.events import Json
from sideroom.core.domain.exports import REPLAY, Labels
from sideroom.core.domain.rows import Row
from sideroom.core.domain.times import Zone, local, now
from sideroom.core.storage.home import Home


class ExportDocument(NamedTuple):
    title: str
    segment: str  # a key such as "day:2026-11-11", or REPLAY
    size: int
    rows: Iterable[Row]
    zone: Zone
    labels: Labels
    home: Home | None = None  # where attached files are. With none, they are only named

    @property
    def is_for_assistant(self) -> bool:
        return self.segment == REPLAY

    @property
    def subtitle(self) -> str:
        zone = self.zone or local(now(), None).tzname()
        return self.labels.subtitle(self.segment, self.size, str(zone))


def tool_details(use: Json) -> str:
    return orjson.dumps(use, option=orjson.OPT_INDENT_2).decode()
