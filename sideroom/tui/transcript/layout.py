"""One piece of text as lines, remembered by its content.

So a streaming reply lays out only the piece that changed, and the row that it becomes none.
"""

import re
from functools import lru_cache

from sideroom.tui.transcript import highlight, markdown
from sideroom.tui.transcript.inline import parser
from sideroom.tui.transcript.lines import Line, Span, clean, indented
from sideroom.tui.transcript.pieces import Document, Piece
from sideroom.tui.transcript.tables import table

RECOLOUR_EVERY = 8  # lines


def lay_out(piece: Piece, width: int) -> list[Line]:
    """At least one line. The list is shared: do not change it."""
    has_code = piece.kind == "code" or "```" in piece.text
    return _lay_out(piece, width, highlight.loaded() if has_code else 0)


def lay_out_growing(piece: Piece, width: int) -> list[Line]:
    """The same text, but the newest lines of code are coloured one by one, which is cheaper."""
    if piece.kind != "code":
        return lay_out(piece, width)
    lines = piece.text.removesuffix("\n").split("\n")
    settled = (len(lines) - 1) // RECOLOUR_EVERY * RECOLOUR_EVERY
    texts = ["\n".join(lines[:settled]), *lines[settled:]] if settled else lines
    return [line for text in texts for line in lay_out(piece._replace(text=text + "\n"), width)]


def code_blocks(text: str) -> list[tuple[str, str]]:
    """The language and the code, as written, of each fenced block."""
    blocks: list[tuple[str, list[str]]] = []
    previous = ""
    for piece in Document("markdown").read(text):
        if piece.kind == "code":
            if previous != "code":
                blocks.append((piece.context, []))
            blocks[-1][1].append(_dedent(piece.text, piece.indent))
        elif piece.kind == "markdown" and "```" in piece.text:  # within a quote
            fences = (token for token in parser().parse(piece.text) if token.type == "fence")
            blocks += [(token.info.strip().lower(), [token.content]) for token in fences]
        previous = piece.kind
    return [(language, "".join(parts).removesuffix("\n")) for language, parts in blocks]


@lru_cache(maxsize=256)
def _lay_out(piece: Piece, width: int, _lexers: int) -> list[Line]:
    text = _dedent(clean(piece.text), piece.indent).removesuffix("\n")
    indent = max(0, min(piece.indent, width // 2, width - markdown.NARROWEST))
    lines = _lines(piece, text, width - indent)
    if not piece.text.endswith("\n"):
        lines[-1] = lines[-1]._replace(ending="")
    if piece.style:
        lines = [_styled(line, piece.style) for line in lines]
    return indented(lines, Span(" " * indent)) if indent else lines


def _lines(piece: Piece, text: str, width: int) -> list[Line]:
    match piece.kind:
        case "markdown":
            return markdown.markdown(text, width)
        case "typed":
            return markdown.typed(text, width)
        case "fence":
            return markdown.fence(text, width)
        case "code":
            return markdown.code(text, piece.context, width)
        case "table":
            head = clean(piece.context).removesuffix("\n").split("\n")
            return table(head + text.split("\n"), width, shown=len(head))


def _dedent(text: str, indent: int) -> str:
    return re.sub(rf"(?m)^ {{1,{indent}}}", "", text) if indent else text


def _styled(line: Line, style: str) -> Line:
    spans = tuple(span._replace(style=f"{style} {span.style}") for span in line.spans)
    return line._replace(spans=spans)
