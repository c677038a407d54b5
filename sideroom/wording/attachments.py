"""Words for attachments."""

from sideroom.core.domain import tokens
from sideroom.core.domain.attachments import is_address
from sideroom.core.domain.events import Attachment
from sideroom.core.domain.text import counted, one_line


def kind_name(attachment: Attachment) -> str:
    if attachment.is_image:
        return "Image"
    return "Web page" if is_address(attachment.name) else "Document"


def size_in_tokens(*attachments: Attachment) -> str:
    return f"about {counted(sum(map(tokens.estimate_attachment, attachments)), 'token')}"


def attachment_line(attachment: Attachment) -> str:
    return f"{kind_name(attachment)}: {one_line(attachment.name)}"
