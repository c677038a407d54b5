"""A server's answer to a call, as text and images."""

import base64
import binascii
from contextlib import suppress

from mcp import types

from sideroom.core.attachments import kinds
from sideroom.core.models.providers import wire


def read(answer: types.CallToolResult) -> tuple[str, list[bytes]]:
    if not answer.content and answer.structured_content is not None:
        return wire.encode(answer.structured_content).decode(), []
    parts = list(map(_part, answer.content))
    text = "\n".join(each for each in parts if isinstance(each, str))
    return text, [each for each in parts if isinstance(each, bytes)]


def _part(block: types.ContentBlock) -> str | bytes:
    """A link stays text. Nothing is fetched for it."""
    match block:
        case types.TextContent():
            return block.text
        case types.ResourceLink():
            return f"[Link: {block.name}, {block.uri}]"
        case types.EmbeddedResource(resource=types.BlobResourceContents() as file):
            return _image(file.blob) or f"[A file that cannot be shown: {file.uri}]"
        case types.EmbeddedResource(resource=types.TextResourceContents() as document):
            return f"[{document.uri}]\n{document.text}"
        case types.ImageContent() | types.AudioContent():
            return _image(block.data) or f"[Content that cannot be shown: {block.mime_type}]"
    return "[Content that cannot be shown]"


def _image(encoded: str) -> bytes | None:
    with suppress(binascii.Error, ValueError):
        if kinds.by_signature(data := base64.b64decode(encoded)) in kinds.IMAGES:
            return data
    return None
