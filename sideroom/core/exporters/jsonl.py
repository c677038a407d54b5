"""Plain JSONL, which `import` reads back."""

from collections.abc import Iterable, Iterator

import orjson

from sideroom.core.exporters import Heading
from sideroom.core.records import Row


def render(heading: Heading, rows: Iterable[Row]) -> Iterator[bytes]:
    for row in rows:
        yield orjson.dumps(row.to_json(), option=orjson.OPT_APPEND_NEWLINE)
