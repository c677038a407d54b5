"""A web page's readable text, without its menus, adverts and scripts."""

import trafilatura
import webencodings

from sideroom.core.attachments import kinds
from sideroom.core.attachments.extracts import Extract, UnreadableError
from sideroom.core.domain.phrases import phrase


def read(data: bytes, charset: str | None) -> Extract:
    """Where the server names no encoding, the page's own word or its bytes decide."""
    known = charset and webencodings.lookup(charset)
    page = webencodings.decode(data, known)[0] if known else data
    tree = trafilatura.load_html(page)
    title = "" if tree is None else " ".join((tree.findtext(".//title") or "").split())
    text = trafilatura.extract(page, output_format="markdown", favor_recall=True)
    if not (text := text or trafilatura.html2txt(page)):
        raise UnreadableError(
            phrase("the page has no text. It may need a browser to run its scripts")
        )
    return Extract(kinds.HTML, text if title in text[:1000] else f"# {title}\n\n{text}")
