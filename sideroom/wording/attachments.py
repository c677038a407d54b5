"""Words for attachments."""

from sideroom.core.domain import tokens
from sideroom.core.domain.attachments import is_address
from sideroom.core.domain.events import Attachment
from sideroom.core.domain.text import one_line
from sideroom.wording.translation import tr


def kind_name(attachment: Attachment) -> str:
    if attachment.is_image:
        return tr("Image")
    return tr("Web page") if is_address(attachment.name) else tr("Document")


def size_in_tokens(*attachments: Attachment) -> str:
    return tr(
        "about {n:,} token",
        "about {n:,} tokens",
        n=sum(map(tokens.estimate_attachment, attachments)),
    )


def attachment_line(attachment: Attachment) -> str:
    return f"{kind_name(attachment)}: {one_line(attachment.name)}"
