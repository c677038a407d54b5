"""Imports bring in the images that an export holds, and exports carry attachments."""

import base64
import json
import re

import pytest

from sideroom.core.domain.errors import BadFileError
from tests.support.attachments import image_bytes, picture, stored_files
from tests.support.core import fresh_core
from tests.support.foreign_files import (
    chatgpt_conversation,
    chatgpt_node,
    code_line,
    pi_header,
    pi_message,
    tavern_line,
    text_block,
    write_json,
    write_lines,
    zipped,
)

RED, BLUE = picture("red"), picture("blue", form="WEBP")
DATA = base64.b64encode(RED).decode()
URL = f"data:image/png;base64,{DATA}"
ANTHROPIC = {"type": "image", "source": {"type": "base64", "data": DATA}}
BROKEN = {"type": "image", "source": {"type": "base64", "data": DATA[:40]}}
FILES = "images and other files"


def imported(app, path):
    """Each row's text with its attachments' bytes, and what was skipped."""
    report = app.import_file(path)
    files = app.folder / "logs" / "files"
    rows = app.replay(report.conversations[0].conversation)
    found = [(r.content, *((files / a.sha256).read_bytes() for a in r.attachments)) for r in rows]
    return found, report.skipped


@pytest.mark.parametrize(
    "lines",
    [
        [
            code_line("a", None, "user", [ANTHROPIC, BROKEN]),
            code_line("b", "a", "user", [text_block("Look"), ANTHROPIC]),
        ],
        [
            pi_header(),
            pi_message("a", None, "user", [{"type": "image", "data": DATA}, BROKEN]),
            pi_message("b", "a", "user", [text_block("Look"), {"type": "image", "data": DATA}]),
        ],
        [
            tavern_line("", True, extra={"media": [{"url": URL}, {"url": "/user/images/a.png"}]}),
            tavern_line("Look", True, extra={"image": URL}),
        ],
    ],
    ids=["Claude Code", "pi", "SillyTavern"],
)
def test_a_transcripts_images_are_stored_once(app, home, tmp_path, lines):
    found = imported(app, write_lines(tmp_path / "chat.jsonl", lines))
    assert (found, len(stored_files(home))) == (([("", RED), ("Look", RED)], {FILES: 1}), 1)
    app.assert_sound()


def test_a_list_of_messages_may_hold_them_in_any_apis_way(app, stub, tmp_path):
    remote = {"type": "image_url", "image_url": {"url": f"{stub.url}/image"}}
    messages = [
        {"content": [ANTHROPIC]},
        {"content": [{"type": "image_url", "image_url": {"url": URL}}, remote]},
        {"content": [{"type": "input_image", "image_url": URL}]},
        {"parts": [{"inline_data": {"mime_type": "image/png", "data": DATA}}]},
        {"content": "", "images": [DATA]},
    ]
    file = write_json(tmp_path / "list.json", [each | {"role": "user"} for each in messages])
    assert (imported(app, file), stub.seen) == (([("", RED)] * 5, {FILES: 1}), [])


def chatgpt_export(path, files):
    def pointer(address, **metadata):
        return {
            "content_type": "image_asset_pointer",
            "asset_pointer": address,
            "metadata": metadata,
        }

    parts = pointer("file-service://file-A1"), pointer("sediment://file_gone"), "Look"
    named = {"attachments": [{"id": "file-A1", "name": "지도.png"}, {"id": "file_gone"}]}
    nodes = {
        "a": chatgpt_node(None, "user", *parts, metadata=named),
        "b": chatgpt_node("a", "tool", pointer("sediment://file_00b")),
        "c": chatgpt_node("b", "tool", pointer("sediment://file_00b", dalle={"gen_id": "1"})),
        "d": chatgpt_node("c", "assistant", "There"),
    }
    path.write_bytes(zipped({"conversations.json": [chatgpt_conversation("c", nodes)], **files}))
    return path


@pytest.mark.parametrize(
    "names",
    [("file-A1-map.png", "dalle-generations/file_00b-1.webp"), ("file-A1.dat", "file_00b.dat")],
)
def test_chatgpts_images_come_in_also_after_an_import_without_them(app, stub, tmp_path, names):
    assert imported(app, chatgpt_export(tmp_path / "a.zip", {}))[0] == [("Look",), ("There",)]
    export = chatgpt_export(tmp_path / "b.zip", dict(zip(names, (RED, BLUE), strict=True)))
    rows, skipped = imported(app, export)
    assert (rows, skipped[FILES]) == ([("Look", RED), ("", BLUE), ("There",)], 2)
    (chat,) = app.import_file(export).conversations
    assert chat.outcome == "unchanged"
    app.say(chat.conversation, "And now?")
    assert (len(image_bytes(stub.requests[0])), "지도.png" in str(stub.requests[0])) == (1, True)


@pytest.fixture
def room(app):
    photo = picture(form="JPEG", comment=b"Secret place")
    attachments = [
        app.from_bytes('<a> "1"].jpg', photo),
        app.from_bytes("notes", b"<b>\n```\nNorth"),
    ]
    app.say(made := app.create("Room"), "Look", attachments=attachments)
    return made


@pytest.mark.parametrize("form", ["html", "md"])
def test_a_page_holds_images_without_their_metadata_and_text_as_text(app, room, form):
    page = app.written("export", room, "all", form).decode()
    (image,) = map(base64.b64decode, re.findall(r"data:image/jpeg;base64,([\w+/=]+)", page))
    assert (image[:2], b"Secret" in image, re.search(r"(?<!\\)<a>", page)) == (
        b"\xff\xd8",
        False,
        None,
    )
    assert (
        "<pre>&lt;b&gt;\n```\nNorth</pre>" if form == "html" else "> ````\n> <b>\n> ```\n"
    ) in page


def test_a_transfer_names_images_and_holds_documents(app, room):
    text = app.written("transfer", room, None, "md").decode()
    assert ("Image: " in text, "> North" in text, "base64" in text) == (True, True, False)


@pytest.mark.parametrize("as_array", [False, True])
def test_jsonl_brings_the_originals_to_another_home(app, home, room, tmp_path, as_array):
    lines = list(map(json.loads, app.written("export", room, "all").splitlines()))
    file = (write_json if as_array else write_lines)(tmp_path / "room.jsonl", lines)
    with fresh_core() as other:
        rows, skipped = imported(other, file)
        assert (rows, skipped) == (imported(app, file)[0], {})
        assert (len(rows[0]), stored_files(other.folder)) == (3, stored_files(home))
        assert b'"data"' not in b"".join(other.logs().values())


def test_a_refused_import_leaves_no_file(app, room, tmp_path):
    (file := tmp_path / "room.jsonl").write_bytes(app.written("export", room, "all") + b"{\n")
    with fresh_core() as other:
        with pytest.raises(BadFileError):
            other.import_file(file)
        assert other.logs() == {}
