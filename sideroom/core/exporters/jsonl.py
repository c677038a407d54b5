"""Plain JSONL, which `import` reads back."""

from collections.abc import Iterator

import orjson

from sideroom.core.domain import attachments
from sideroom.core.exporters.attached import with_originals
from sideroom.core.exporters.document import ExportDocument


def render(document: ExportDocument) -> Iterator[bytes]:
    for row in document.rows:
        data = row.to_json()
        if document.home and (attached := attachments.of_row(row)):
            data = with_originals(document.home, data, {each.sha256 for each in attached})
        yield orjson.dumps(data, option=orjson.OPT_APPEND_NEWLINE)
