"""Markdown blocks as lines. Line breaks and blank lines stay where they were written."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sideroom.tui.transcript.highlight import highlight
from sideroom.tui.transcript.inline import DEEPEST, inline, linked, parser
from sideroom.tui.transcript.lines import BLANK, Line, Span, indented, padded, wrap
from sideroom.tui.transcript.tables import table

if TYPE_CHECKING:
    from markdown_it.token import Token

NARROWEST = 8  # cells; nothing is indented so far that less is left

_BLOCK_MARKUP = re.compile(r"^(?:[ #>+_~`-]|\*[ *]*(?: |$)|\d+[.)])|\||\n\n", re.MULTILINE)
_HEADINGS = {"h1": "bold underline primary", "h2": "bold primary"}
_QUOTE = Span("│ ", "faint")
_CODE_EDGE = Span("▏", "code faint")


def markdown(source: str, width: int) -> list[Line]:
    text = source.strip("\n")
    if not text.strip():
        return [BLANK]
    lines = _blocks(text, width) if _BLOCK_MARKUP.search(text) else wrap(inline(text), width)
    return [BLANK] * source.startswith("\n") + lines + [BLANK] * source.endswith("\n")


def typed(text: str, width: int) -> list[Line]:
    return wrap(linked(text), width)


def code(text: str, language: str, width: int) -> list[Line]:
    return _panel(highlight(text, language), width)


def fence(label: str, width: int) -> list[Line]:
    """The line above or below code."""
    lines = _panel([Span(label, "code muted")], width)
    return [line._replace(margin=len(line.text), ending="") for line in lines]


def _panel(spans: list[Span], width: int) -> list[Line]:
    return [padded(line.behind(_CODE_EDGE), width, "code") for line in wrap(spans, width - 2)]


def _blocks(text: str, width: int) -> list[Line]:
    tokens = parser().parse(text)
    if any(token.level >= DEEPEST for token in tokens):
        return typed(text, width)
    return _Blocks(iter(tokens), text.split("\n")).children(width) or [BLANK]


class _Blocks:
    """One walk through the parser's tokens."""

    def __init__(self, tokens: Iterator["Token"], source: list[str]) -> None:
        self._tokens = tokens
        self._source = source

    def children(self, width: int) -> list[Line]:
        """The blocks up to the end of the one that is open."""
        lines: list[Line] = []
        for token in self._tokens:
            if token.nesting < 0:
                break
            if lines and token.map and not self._source[token.map[0] - 1].strip("> "):
                lines.append(BLANK)
            lines += self._block(token, width)
        return lines

    def _block(self, token: "Token", width: int) -> list[Line]:
        match token.type:
            case "paragraph_open" | "heading_open":
                style = _HEADINGS.get(token.tag, "" if token.tag == "p" else "bold")
                content = next(self._tokens).content
                next(self._tokens)
                return wrap(inline(content or token.markup, style), width)
            case "list_item_open":
                marker = f"{token.info}{token.markup} " if token.info else "• "
                return self._behind(Span(marker, "muted"), None, width)
            case "blockquote_open":
                return self._behind(_QUOTE, _QUOTE, width)
            case "fence" | "code_block":
                label = fence(token.info, width) if token.info else []
                return label + code(token.content.removesuffix("\n"), token.info.lower(), width)
            case "table_open":
                return self._table(token, width)
            case "hr":
                return [Line((Span("─" * width, "faint"),))]
        return self.children(width)

    def _behind(self, first: Span, rest: Span | None, width: int) -> list[Line]:
        if width - len(first.text) < NARROWEST:
            return wrap([first], width) + self.children(width)
        return indented(self.children(width - len(first.text)) or [BLANK], first, rest)

    def _table(self, token: "Token", width: int) -> list[Line]:
        # The parser drops cells beyond the header's, so the rows are read from the source.
        for inner in self._tokens:
            if inner.type == "table_close":
                break
        start, end = token.map or (0, 0)
        return table(self._source[start:end], width)
