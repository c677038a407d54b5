import json
from html.parser import HTMLParser
from itertools import islice, repeat
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

from sideroom.core.domain.errors import SideroomError
from sideroom.core.domain.events import Relay
from sideroom.core.domain.exports import FORMATS
from sideroom.core.domain.rows import Row
from sideroom.core.exporters.document import ExportDocument
from sideroom.core.exporters.export import render
from sideroom.wording.exports import ExportLabels

HEADING = ExportDocument("Game room", "from:0", 2, [], ZoneInfo("Asia/Seoul"), ExportLabels())
MORNING, PAST_MIDNIGHT = "2026-11-11T02:18:00.000000Z", "2026-11-11T15:05:00.000000Z"
RECALL = {"name": "recall", "arguments": {"text": "```"}, "result": "<b>hit</b>"}
ROWS = [
    Row("s", None, "summary", "Earlier", MORNING, borrowed=True),
    Row("u", "s", "user", "북쪽 길?\n  *as* <typed>", MORNING),
    Row("a", "u", "assistant", "Snow", MORNING, reasoning="```\nHmm", tool_uses=[RECALL]),
    Row("b", "u", "assistant", "Sn", MORNING, interrupted=True, on_path=False),
    Row(
        "r",
        "a",
        "relay",
        "Go south",
        PAST_MIDNIGHT,
        relay=Relay(1, 52, "x", False),
        relay_title="North",
    ),
]


def exported(format_name, rows, heading=HEADING):
    return b"".join(render(format_name, heading._replace(rows=rows))).decode()


def saying(text, role="assistant"):
    return Row("u", None, role, text, MORNING)


def markdown_headings(text):
    tokens = MarkdownIt().parse(text)
    return [
        "".join(child.content for child in tokens[index + 1].children if child.type == "text")
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0
    ]


class Page(HTMLParser):
    def __init__(self, rows, heading=HEADING):
        super().__init__()
        self.source = exported("html", rows, heading)
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(self.source)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data if "body" in self.tags else ""


@pytest.mark.parametrize("format_name", FORMATS)
def test_rows_are_written_as_they_come(format_name):
    pieces = islice(render(format_name, HEADING._replace(rows=repeat(saying("Endless")))), 10)
    assert b"Endless" in b"".join(pieces)


def test_an_unknown_format_is_refused():
    with pytest.raises(SideroomError, match="md, jsonl, html"):
        render("pdf", HEADING)


def test_jsonl_is_the_rows_and_nothing_else():
    lines = exported("jsonl", ROWS).removesuffix("\n").split("\n")
    assert [json.loads(line) for line in lines] == [row.to_json() for row in ROWS]
    assert exported("jsonl", []) == ""


def test_markdown_names_the_range_and_each_row():
    text = exported("md", ROWS)
    assert "Current section · 2 messages · times in Asia/Seoul" in text
    assert markdown_headings(text) == [
        "Game room",
        "Summary · 2026-11-11 11:18 · borrowed",
        "You · 2026-11-11 11:18",
        "Assistant · 2026-11-11 11:18",
        "Assistant · 2026-11-11 11:18 · interrupted · other version",
        "Relay from North · 53 messages (1 own, 52 borrowed) · 2026-11-12 00:05",
    ]
    assert "\n북쪽 길?\n  *as* <typed>\n" in text
    assert "> **Reasoning**\n>\n> ```\n> Hmm\n\n> **Tool use: recall**" in text


def test_markdown_for_another_assistant():
    text = exported("md", ROWS, HEADING._replace(segment="replay"))
    assert "## User · " in text
    assert "## You" not in text
    assert "Hmm" not in text
    assert text.index("another assistant") < text.index("Earlier") < text.index("so far")


@pytest.mark.parametrize("title", ["*a* _b_ snake_case `c` <d> [e](f) &amp; \\ #", "~~x~~ R&D"])
def test_a_title_stays_text_in_markdown(title):
    assert markdown_headings(exported("md", [], HEADING._replace(title=title))) == [title]


BLOCK_PARTS = ["```", "````py", "~~~", "\n", "\n", "\r", "  ", "- ", "> ", "x", "-->"]
BLOCK_PARTS += ["<!--", "<pre>", "<SCRIPT", "<?", "<![CDATA[", "<!A", "<div>", "</pre>"]


@given(parts=st.lists(st.sampled_from(BLOCK_PARTS), max_size=10))
def test_no_row_swallows_the_next(parts):
    text = exported("md", [saying("".join(parts)), ROWS[0]])
    assert "".join(parts) in text
    assert markdown_headings(text)[-1] == "Summary · 2026-11-11 11:18 · borrowed"


def test_a_closed_fence_is_left_alone():
    assert exported("md", [saying("```\nx\n```")]).endswith("\n\n```\nx\n```\n")


def test_the_page_has_days_labels_and_folds():
    page = Page(ROWS)
    for shown in (
        "Current section",
        "Wednesday, 11 November 2026",
        "Thursday, 12 November 2026",
        "53 messages (1 own, 52 borrowed) 00:05",
        "interrupted other version",
        "<b>hit</b>",
    ):
        assert page.text.count(shown) == 1
    assert page.tags.count("details") == 3
    assert "default-src 'none'" in page.source


def test_the_page_shows_text_as_written():
    page = Page([saying("<think>Vec<u8> &lt;\nnext\x1b\n\n[1]: https://example.com")])
    assert "<think>Vec<u8> &lt;\nnext␛\n[1]: https://example.com" in page.text
    assert "article :is(p, th, td) { white-space: pre-wrap;" in page.source


@pytest.mark.parametrize("role", ["user", "system"])
def test_the_page_shows_typed_text_as_typed(role):
    text = "Open __init__.py in C:\\work\\.cache, **compute** 2*3*4 and $x^2$"
    assert text in Page([saying(text, role)]).text


@pytest.mark.parametrize("text", [">" * 300 + " deep", "x" * 500_001 + "<deep>"], ids=len)
def test_text_too_deep_or_long_to_format_is_still_shown(text):
    assert text in Page([saying(text)]).text


def test_code_is_highlighted_where_its_language_is_known():
    page = Page([saying("```python\ndef f(): pass\n```\n```nonesuch\n<i>\n```")])
    assert '<span class="k">def</span>' in page.source
    assert "<i>" in page.text


def test_only_web_and_mail_links_are_links_and_images_are_not_fetched():
    text = (
        "[a](https://example.com) <mailto:me@example.com> ![cat](http://example.com/c.png) "
        "[b](javascript:x) [c](file:///x) [d](//example.com) ![e](data:image/png;base64,AA)"
    )
    page = Page([saying(text)])
    assert [value for name, value in page.attributes if name in ("href", "src")] == [
        "https://example.com",
        "mailto:me@example.com",
        "http://example.com/c.png",
    ]
    assert "Image: cat [b](javascript:x)" in page.text


MARKUP_PARTS = ["<script>", "<img src=x>", "</title>", '" onclick="x', "```", "html", "\n", "`"]
MARKUP_PARTS += ["![", "[", "](", "http://x", ")", "|", "<pre", " ", "$", "\\text{", "}"]


@given(parts=st.lists(st.sampled_from(MARKUP_PARTS), max_size=12))
def test_no_text_becomes_markup(parts):
    text = "".join(parts)
    row = replace(saying(text), sender=text, model=text, reasoning=text, tool_uses=[{"name": text}])
    page = Page([row], HEADING._replace(title=text, segment=f"day:{text}"))
    assert not {"script", "img"} & set(page.tags)
    assert not {"onclick", "src"} & {name for name, _ in page.attributes}
    assert page.source.count("</title>") == 1


@given(
    st.lists(
        st.sampled_from(
            [
                "```",
                "```py",
                "````",
                "~~~",
                "  ```",
                "- ```",
                "> x",
                "<div>",
                "<!--",
                "x",
                "",
                "\r```",
            ]
        ),
        max_size=9,
    )
)
@settings(max_examples=500)
def test_no_mix_of_fences_swallows_the_next_row(lines):
    rows = [
        Row(str(n), None, "user", text, "2026-11-11T02:18:00.000000Z")
        for n, text in enumerate(["\n".join(lines), "after"])
    ]
    written = b"".join(render("md", HEADING._replace(rows=rows))).decode()
    assert MarkdownIt().render(written).endswith("<p>after</p>\n")
