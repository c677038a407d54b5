"""The words around the rows in a Markdown or HTML export."""

from datetime import date

from sideroom.core.domain.events import Attachment, Json
from sideroom.core.domain.rows import Row
from sideroom.core.domain.text import counted, one_line
from sideroom.wording import tools
from sideroom.wording.attachments import attachment_line
from sideroom.wording.rows import day_name, segment_name, speaker


class ExportLabels:
    reasoning = "Reasoning"
    sources = tools.SOURCES
    summary = "Everything earlier, in short"

    def subtitle(self, segment: str, rows: int, zone: str) -> str:
        return f"{segment_name(segment)} · {counted(rows, 'message')} · times in {zone}"

    def day(self, day: date) -> str:
        return day_name(day)

    def speaker(self, row: Row) -> str:
        return speaker(row)

    def marks(self, row: Row) -> list[str]:
        applies = {
            "interrupted": row.interrupted,
            "borrowed": row.borrowed,
            "other version": not row.on_path,
        }
        return [mark for mark, shown in applies.items() if shown]

    def attachment(self, attachment: Attachment) -> str:
        return attachment_line(attachment)

    def tool_use(self, use: Json) -> str:
        name = use.get("name")
        title = f"Tool use: {one_line(name, 80)}" if isinstance(name, str) and name else "Tool use"
        return f"{title} ({outcome})" if (outcome := tools.outcome(use)) else title
