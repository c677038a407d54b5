"""Finding exports in the downloads folder."""

import json
import os

import pytest

from sideroom.core.importers import downloads as finding
from tests.support import foreign_files as foreign
from tests.support.foreign_files import zipped

CHATGPT = [foreign.chatgpt_exchange("Soup")]
CLAUDE = [foreign.claude_conversation("Soup", [foreign.claude_message("m", "human", "Hi", 0)])]
HI = {"role": "user", "content": "Hi"}


def lines(*entries):
    return "".join(json.dumps(each) + "\r\n" for each in entries).encode()


def fill(folder, files):
    """Each is older than the one before."""
    for age, (name, content) in enumerate(files.items()):
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        os.utime(folder / name.partition("/")[0], (1e9 - age, 1e9 - age))


async def test_every_kind_is_found_newest_first_and_can_be_imported(core, downloads):
    log = core.home.logs / f"{await core.conversations.create('R')}.jsonl"
    inner = zipped({"conversations-000.json": CHATGPT})
    kinds = {
        "a.ZIP": (zipped({"a.png": b"", "export/conversations.json": CHATGPT}), "ChatGPT"),
        "data.zip": (zipped({"users.json": [], "conversations.json": CLAUDE}), "Claude.ai"),
        "portal.zip": (zipped({"Activity/Conversations__part-0001.zip": inner}), None),
        "unzipped/conversations.json": (lines(CLAUDE), "Claude.ai"),
        "대화 (1).json": (b"\xef\xbb\xbf" + json.dumps(CHATGPT, indent=2).encode(), "ChatGPT"),
        "code.jsonl": (lines(foreign.code_line("u", None, "user", "Hi")), "Claude Code"),
        "pi.jsonl": (lines(foreign.pi_header(), foreign.pi_message("u", None, "user", "Hi")), "pi"),
        "tavern.jsonl": (lines(foreign.tavern_line("Hi")), "SillyTavern"),
        "messages.json": (lines({"messages": [HI]}), None),
        "plain.jsonl": (lines(HI), None),
        "long.jsonl": (lines(HI | {"content": "word " * 20_000}), None),
        "log.jsonl": (log.read_bytes(), "Sideroom"),
    }
    fill(downloads, {name: content for name, (content, _) in kinds.items()})
    found = await core.files.downloads()
    assert [(each.path.name, each.maker) for each in found] == [
        (name.partition("/")[0], maker) for name, (_, maker) in kinds.items()
    ]
    for each in found:
        assert (await core.files.import_file(each.path)).conversations


async def test_nothing_else_is_offered(core, downloads):
    assert await core.files.downloads() == []  # there is no such folder
    export = zipped({"conversations.json": CHATGPT})
    others = {
        "photos.zip": zipped({"a.png": b"", "package.json": {}}),
        "half.zip": export[:-30],
        "export.zip.part": export,
        ".hidden.zip": export,
        "empty.json": b"",
        "table.json": lines([{"name": "x", "role": "admin"}]),
        "index.json": lines({"mapping": {"title": "text"}, "messages": {"hello": "Hi"}}),
        "posts.jsonl": lines({"content": "A post"}),
        "noise.json": bytes(range(256)),
        "project/notes.json": lines(HI),
    }
    fill(downloads, others)
    if os.name == "posix":
        os.mkfifo(downloads / "pipe.json")
        (downloads / "gone.zip").symlink_to("nowhere")
    assert await core.files.downloads() == []


@pytest.mark.parametrize("limit", ["MOST_LOOKED_AT", "MOST_OFFERED"])
async def test_a_full_folder_is_not_read_whole(core, downloads, monkeypatch, calls, limit):
    fill(downloads, {f"{number}.jsonl": lines(HI) for number in range(5)})
    monkeypatch.setattr(finding, limit, 2)
    opened = calls(finding, "_head")
    assert [each.path.stem for each in await core.files.downloads()] == ["0", "1"]
    assert len(opened) == 2
