"""What is known of attachments without reading their files."""

from collections.abc import Iterable

from sideroom.core.domain.events import Attachment, Json, StoredRow, ToolUse


def of_tool_uses(tool_uses: Iterable[Json]) -> list[Attachment]:
    uses = (ToolUse.from_json(use) for use in tool_uses if "attachments" in use)
    return [each for use in uses if use for each in use.attachments]


def of_row(row: StoredRow) -> list[Attachment]:
    """Its own, and those of its tools' results."""
    return [*row.attachments, *of_tool_uses(row.tool_uses)] if row.tool_uses else row.attachments


def label(attachment: Attachment) -> str:
    """How it is named to a model and to search, whatever the user's language."""
    return f"[{'Image' if attachment.is_image else 'Document'}: {attachment.name}]"
