"""The Markdown within one paragraph, heading or cell, as spans."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from sideroom.tui.transcript.lines import Span, clean

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

DEEPEST = 20  # levels of lists and quotes; a deeper block is shown as written

_SCHEMES = ("http://", "https://", "mailto:")
_ADDRESS = re.compile(r"(?:https?://|mailto:)(?:[^\s<>()\"`]|\([^\s<>()]*\))+")
_MARKUP = re.compile(r"[*`\\]|\b_|~~|\]\(|<(?:http|mailto)")
_STARS = re.compile(r"\*+")
_STYLES = {"strong": "bold", "em": "italic", "s": "strike"}
_ESCAPABLE = "*_`|#~"  # before anything else, a backslash is more likely a path or a formula
_LETTER = "\x01"  # stands in for a letter while parsing; clean text never holds it


def is_link(address: str) -> bool:
    return address.lower().startswith(_SCHEMES)


@cache
def parser() -> "MarkdownIt":
    """CommonMark, less every rule that hides or rewrites text. `parse` finds blocks only."""
    return _parser().disable("inline")


@cache
def _inline_parser() -> "MarkdownIt":
    return _parser()


def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    class Parser(MarkdownIt):
        def validateLink(self, url: str) -> bool:  # noqa: N802
            return is_link(url)

        def normalizeLink(self, url: str) -> str:  # noqa: N802
            return url

        def normalizeLinkText(self, link: str) -> str:  # noqa: N802
            return link

    hiding = ["reference", "lheading", "entity", "image", "newline", "text_join"]
    options = {"html": False, "maxNesting": DEEPEST + 2}
    return Parser("commonmark", options).enable(["table", "strikethrough"]).disable(hiding)


def linked(text: str, style: str = "") -> list[Span]:
    """Plain text, with the addresses in it made clickable."""
    spans = []
    at = 0
    for found in _ADDRESS.finditer(text) if ":" in text else ():
        address = found[0].rstrip(".,;:!?'*]")
        spans += [Span(text[at : found.start()], style), Span(address, f"{style} link", address)]
        at = found.start() + len(address)
    return [*spans, Span(text[at:], style)]


@lru_cache(maxsize=512)
def inline(source: str, style: str = "") -> tuple[Span, ...]:
    if not _MARKUP.search(source):
        return tuple(linked(source, style))
    tokens = _inline_parser().parseInline(_STARS.sub(_loosen, source))[0].children or []
    return tuple(_spans(tokens, style))


def _loosen(stars: re.Match[str]) -> str:
    """CommonMark refuses `**(this)**는`, for want of a space that Korean does not write."""
    before = stars.string[stars.start() - 1 : stars.start()]
    after = stars.string[stars.end() : stars.end() + 1]
    if after >= "\u3040" and after.isalpha() and before.strip() not in ("", "\\"):
        return _LETTER + stars[0]
    if before >= "\u3040" and before.isalpha() and after.strip():
        return stars[0] + _LETTER
    return stars[0]


def _spans(tokens: Sequence["Token"], base: str) -> Iterator[Span]:
    styles = [base]
    address = after_link = ""
    for number, token in enumerate(tokens):
        style = " ".join(styles)
        if token.type == "link_open":
            address, after_link = _link(token, tokens[number + 1].content)
            styles.append("link")
        elif token.type == "link_close":
            styles.pop()
            address = ""
            yield Span(after_link, f"{base} muted")
        elif token.nesting > 0:
            literal = _is_literal(token, tokens[number - 1].content if number else "")
            styles.append("" if literal else _STYLES[token.tag])
            yield Span(token.markup if literal else "", style)
        elif token.nesting < 0:
            yield Span("" if styles.pop() else token.markup, " ".join(styles))
        else:
            style += " literal" if token.type == "code_inline" else ""
            text = _text(token).replace(_LETTER, "")
            yield from [Span(text, style, address)] if address else linked(text, style)


def _link(token: "Token", text: str) -> tuple[str, str]:
    """A link's address, and what to show after its text so that it cannot mislead."""
    address, title = (
        clean(str(token.attrs.get(name, "")).replace(_LETTER, "")) for name in ("href", "title")
    )
    shown = " ".join(filter(None, ["" if text == address else address, title]))
    return address, f" ({shown})" if shown else ""


def _is_literal(opening: "Token", before: str) -> bool:
    """Whether emphasis is more likely `__init__` or `2*3*4`."""
    last = before[-1:]
    return opening.markup == "__" or (opening.tag != "s" and last.isascii() and last.isalnum())


def _text(token: "Token") -> str:
    if token.type == "hardbreak":
        return "\\\n"
    if token.type == "text_special" and token.content not in _ESCAPABLE:
        return token.markup
    return token.content
