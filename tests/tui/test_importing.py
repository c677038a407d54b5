"""Importing in the app: the file, the report, and the list of what came in."""

import json

from tests.support.foreign_files import chatgpt_exchange, zipped
from tests.support.rows import talk, write_rows
from tests.support.window import window


async def test_the_import_dialog_completes_names_and_reports(core, tmp_path):
    (tmp_path / "old talk.jsonl").write_text('{"role": "user", "content": "From before"}\n')
    (tmp_path / "bad.jsonl").write_text('{"role": "wizard", "content": ""}\n')
    async with window(core, await core.conversations.create("R")) as app:
        await app.press("f7", *f"'{tmp_path}/bad.jsonl'", "enter")
        await app.sees("wizard")
        await app.press("ctrl+u", *f"{tmp_path}/ol", "tab", "enter")
        await app.sees("Imported 1 message in 1 conversation.", "enter Open")
        await app.press("enter")
        await app.sees("From before")


async def test_a_download_is_offered_and_any_of_its_conversations_opens(core, downloads):
    downloads.mkdir()
    chats = [chatgpt_exchange(f"Chat {number}") for number in range(40)]
    (downloads / "export.zip").write_bytes(zipped({"conversations.json": chats}))
    async with window(core, await core.conversations.create("R"), size=(80, 24)) as app:
        await app.press("f7")
        await app.sees("▌export.zip", "ChatGPT ·")
        await app.type("nowhere.zip", "enter")  # what is typed counts, and not the list
        await app.sees("Cannot read")
        await app.press("ctrl+u", "enter")
        await app.sees("Imported 80 messages in 40 conversations.", "2 messages · new")
        await app.type("27", "enter")
        await app.sees("Chat 27!")
        await app.press("f7")
        await app.click("export.zip")
        await app.sees("Already here: 40", "already here")
        await app.press("escape", *"back")
        assert app.draft == "back"


async def test_a_partial_import_says_so_and_its_long_report_scrolls(core, tmp_path):
    shards = {f"conversations-{number:03d}.json": b'[{"mapping": ' for number in range(30)}
    shards["conversations-030.json"] = json.dumps([chatgpt_exchange("Whole"), 7]).encode()
    (file := tmp_path / "export.zip").write_bytes(zipped(shards))
    async with window(core, await core.conversations.create("R"), size=(80, 24)) as app:
        await app.press("f7")
        await app.paste(str(file))
        await app.press("enter")
        await app.sees("Imported only in part", "Imported 2 messages", "▌Whole", "tab Report")
        assert "Skipped" not in app.text
        await app.press("tab")
        await app.sees("conversations-006.json")
        await app.press(*["pagedown"] * 5)
        await app.sees("conversations-029.json", "Skipped entries that are not conversations: 1")
        await app.press("escape", "enter")
        await app.sees("Whole!")


async def test_what_was_continued_here_can_come_in_as_a_copy(stub, core, tmp_path):
    file = write_rows(tmp_path / "Old.jsonl", talk("u1 a1"))
    room = (await core.files.import_file(file)).conversations[0].conversation
    await core.turns.say(room, "Went on here")
    write_rows(file, talk("u1 a1 u2 a2"))
    async with window(core, room) as app:
        await app.press("f7")
        await app.paste(str(file))
        await app.press("enter")
        await app.sees("left alone", "To get it as copies: f5")
        await app.click("f5 Copies")
        await app.sees("▌Old (from the file)")
        assert "f5" not in app.text
        await app.press("enter")
        assert await app.contents() == ["u1", "a1", "u2", "a2"]
    assert (await core.conversations.describe(room)).rows == 4
