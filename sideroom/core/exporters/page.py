"""One HTML page that needs nothing else, runs no script and fetches nothing."""

from collections.abc import Iterator
from datetime import datetime
from html import escape
from importlib.resources import files

from sideroom.core.domain import attachments
from sideroom.core.domain.events import Attachment
from sideroom.core.domain.rows import Row
from sideroom.core.domain.times import local
from sideroom.core.exporters.attached import picture_urls
from sideroom.core.exporters.document import ExportDocument, tool_details
from sideroom.core.exporters.prose import code_html, literal, prose_html
from sideroom.markdown.pieces import dialect_of

_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'"
)
_OPENING = """\
<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<header><h1>{title}</h1><p>{subtitle}</p></header>
<main>
"""


def render(document: ExportDocument) -> Iterator[bytes]:
    yield _OPENING.format(
        policy=_POLICY,
        title=literal(document.title),
        style=files(__package__).joinpath("page.css").read_text("utf-8"),
        subtitle=literal(document.subtitle),
    ).encode()
    day = None
    for row in document.rows:
        when = local(row.created_at, document.zone)
        if when.date() != day:
            day = when.date()
            yield f'<h2 class="day">{literal(document.labels.day(day))}</h2>\n'.encode()
        yield _article(row, when, document).encode()
    yield b"</main>\n</body>\n</html>\n"


def _article(row: Row, when: datetime, document: ExportDocument) -> str:
    labels = document.labels
    byline = " ".join(
        [
            f"<b>{literal(labels.speaker(row))}</b>",
            f'<time datetime="{when.isoformat(timespec="seconds")}">{when:%H:%M}</time>',
            *([f"<span>{literal(row.model)}</span>"] if row.model else []),
            *(f'<span class="mark">{literal(mark)}</span>' for mark in labels.marks(row)),
        ]
    )
    body = _fold(labels.reasoning, prose_html(row.reasoning, "markdown")) if row.reasoning else ""
    for use in row.tool_uses:
        details = f"<pre><code>{code_html(tool_details(use), 'json')}</code></pre>"
        body += _fold(literal(labels.tool_use(use)), details)
    body += "".join(_attachment(each, document) for each in attachments.of_row(row))
    text = prose_html(row.content, dialect_of(row.role))
    body += _fold(labels.summary, text) if row.role == "summary" else text
    if row.sources:
        links = "".join(
            f'<li><a href="{escape(each.url)}">{literal(each.title or each.url)}</a></li>\n'
            for each in row.sources
        )
        body += f"<p><b>{literal(labels.sources)}</b></p>\n<ol>\n{links}</ol>\n"
    classes = row.role if row.on_path else f"{row.role} other"
    return f'<article class="{classes}">\n<header>{byline}</header>\n{body}</article>\n'


def _attachment(attachment: Attachment, document: ExportDocument) -> str:
    title = literal(document.labels.attachment(attachment))
    images = "".join(f'<img alt="" src="{url}">' for url in picture_urls(document.home, attachment))
    if attachment.is_image:
        return f"<figure><figcaption>{title}</figcaption>{images}</figure>\n"
    return _fold(title, f"<pre>{literal(attachment.text)}</pre>{images}")


def _fold(title: str, inside: str) -> str:
    return f"<details><summary>{title}</summary>\n{inside}</details>\n"
