"""Attaching in the app: dropping, @, the clipboard, the draft, previews and opening."""

import asyncio
import os
import shlex
import shutil
import threading
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from sideroom.core.attachments import pictures
from sideroom.tui.paths import dropped_files
from tests.support.attachments import image_bytes, picture, stored_files
from tests.support.stub_server import Reply, prompt_text
from tests.support.turns import use_model
from tests.support.window import window

NAME = "스크린샷 [1] (it's).png"


@pytest.fixture
def shot(tmp_path, monkeypatch):
    (folder := tmp_path / "my files").mkdir()
    monkeypatch.chdir(folder)
    (folder / "notes.txt").write_text("North road")
    (folder / NAME).write_bytes(picture("red", (560, 280)))
    return folder / NAME


@pytest.fixture
async def room(core, stub):
    return await core.conversations.create("Room")


def names(app):
    return [each.name for each in app.app.workspace.current.drafts.current.attachments]


def escaped(path):
    return "".join(f"\\{each}" if each in " []()'\"\\$&" else each for each in str(path))


WAYS = [str, escaped, Path.as_uri, lambda path: shlex.quote(str(path)), '"{}"'.format]


@given(
    name=st.text("a 가[]()'$&%#", min_size=1, max_size=8).filter(lambda n: n == n.strip()),
    way=st.sampled_from(WAYS),
    gap=st.sampled_from([" ", "\n", "\r\n"]),
)
def test_a_path_is_known_as_any_terminal_pastes_it(shot, name, way, gap):
    (other := shot.with_name(name)).touch()
    assert dropped_files(way(other) + gap) == [other]
    if way is not str or gap != " ":
        assert dropped_files(way(shot) + gap + way(other)) == [shot, other]
    for text in (f"see {way(other)}", f"{way(other)} is it", name, way(shot.parent), "/\0"):
        assert dropped_files(text) == []


async def test_a_dropped_image_is_sized_sent_and_previewed(core, stub, room, shot):
    async with window(core, room) as app:
        await app.paste(escaped(shot) + " ")
        await app.sees(f"Image: {NAME}", "about 2")
        assert (app.draft, stub.requests) == ("", [])
        await app.press("enter")
        await app.sees("OK", "▀" * 40)
        assert (len(image_bytes(stub.requests[0])), names(app)) == (1, [])
        styles = {part.style for strip in app.strips for part in strip if "▀" in part.text}
        assert {(each.color.name, each.bgcolor.name) for each in styles} == {("#ff0000",) * 2}


async def test_a_path_can_stay_text(core, stub, room, shot):
    (program := shot.with_name("program")).write_bytes(b"\0\1")
    async with window(core, room) as app:
        await app.paste(f"What is {shot}?")
        await app.press("enter")
        for path, told in ((shot, "Image: "), (program, "its kind is unknown")):
            await app.paste(str(path))
            await app.sees(told, "Paste it as text")
            await app.press("f9", "enter")
            assert (await app.contents())[-2] == str(path)
    assert not any(map(image_bytes, stub.requests))


async def test_a_path_that_a_terminal_typed_is_not_sent_as_text(core, stub, room, shot):
    async with window(core, room) as app:
        await app.type(escaped(shot), "enter")
        await app.sees(f"Image: {NAME}")
        assert (app.draft, stub.requests) == ("", [])


async def test_an_at_completes_a_name(core, stub, room, shot):
    async with window(core, room) as app:
        await app.type("이건? @../MY f", "tab", *"스크", "tab", *"and @notes.t", "enter")
        await app.rests()
        assert (app.draft, names(app), stub.requests) == ("이건? and ", [NAME, "notes.txt"], [])


async def test_an_at_that_names_nothing_stays_text(core, stub, room, shot):
    async with window(core, room) as app:
        await app.say("ask @notes")
        await app.say("me@notes.txt")
        await app.type("@notes.txt", "escape", "enter")
        await app.rests()
        await app.paste(f"See {stub.url}/page and @{stub.url}/page")
        await app.press("enter")
        assert (await app.contents())[:6:2] == ["ask @notes", "me@notes.txt", "@notes.txt"]
    assert not any("North road" in prompt_text(body) for body in stub.requests)
    assert "/page" not in [seen.path for seen in stub.seen]


async def test_an_at_attaches_an_address(core, stub, room):
    stub.routes["/page"] = Reply(body=b"North road", headers={"content-type": "text/plain"})
    async with window(core, room) as app:
        await app.type("@")
        await app.paste(f"{stub.url}/page")
        await app.press("enter")
        await app.sees(f"Web page: {stub.url}/page")
        assert (app.draft, stub.requests) == ("", [])


async def test_the_clipboards_image_is_pasted(core, room, monkeypatch):
    monkeypatch.setattr("PIL.ImageGrab.grabclipboard", lambda: Image.new("RGB", (9, 9)))
    async with window(core, room) as app:
        await app.press("ctrl+v")
        await app.sees("Image: Pasted 20")


async def test_removing_undoing_and_coming_back_to_a_draft(core, home, room, shot):
    async with window(core, room) as app:
        await app.type("ab", "left")
        await app.paste(f"{shot}\n{shot.with_name('notes.txt')}")
        await app.rests()
        await app.press("ctrl+x", "c")
        assert (app.draft, names(app)) == ("acb", [NAME])
        await app.press("f9")
        await app.click("✕")
        assert names(app) == ["notes.txt"]
    shot.with_name("notes.txt").unlink()
    async with window(core, room) as app:
        await app.sees("Document: notes.txt")
        await app.press("enter")
        await app.rests()
    assert (await core.rows.replay(room))[0].attachments[0].text == "North road"
    await core.__aexit__()
    assert len(stored_files(home)) == 1


async def test_an_edit_keeps_attachments_until_they_are_removed(core, stub, room, shot):
    await core.turns.say(room, "Look", attachments=[await core.attachments.read(shot)])
    async with window(core, room) as app:
        for keys, images in (("!",), 1), (("ctrl+x",), 0):
            await app.press("tab", "e", *keys, "enter")
            await app.rests()
            assert len(image_bytes(stub.requests[-1])) == images


async def test_a_try_keeps_the_drafts_attachments(core, stub, room, shot):
    async with window(core, room) as app:
        await app.paste(str(shot))
        await app.press("f12", "enter")
        await app.until(lambda: len(stub.requests) == 3)
        assert ([len(image_bytes(body)) for body in stub.requests], names(app)) == ([1] * 3, [])


@pytest.fixture
def slow_reading(monkeypatch):
    go, render = threading.Event(), pictures.render_image
    monkeypatch.setattr(pictures, "render_image", lambda data: go.wait(20) and render(data))
    yield go
    go.set()


async def test_keys_echo_during_a_reading_and_sending_waits_for_it(
    core, stub, room, shot, slow_reading
):
    async with window(core, room) as app:
        await app.paste(str(shot))
        await app.type("Look")
        await app.sees(f"Reading {NAME}…", "│ Look")
        await app.begin("enter")
        slow_reading.set()
        await app.sees("OK")
        assert len(image_bytes(stub.requests[0])) == 1


async def test_a_reading_can_be_stopped(core, room, shot, slow_reading):
    async with window(core, room) as app:
        await app.paste(str(shot))
        await app.press("escape")
        assert ("Reading" in app.text, names(app)) == (False, [])


async def test_a_refusal_keeps_the_draft_and_sends_nothing(
    core, home, stub, room, shot, slow_reading
):
    use_model(home, stub, 2000)
    shot.with_name("wall.png").write_bytes(picture(size=(1500, 1500)))
    async with window(core, room) as app:
        await app.type("Read this @wall.p", "enter")
        await app.begin("enter")
        slow_reading.set()
        await app.sees("“wall.png” is too large for the window")
        await app.rests()
        assert (app.draft, names(app), stub.requests) == ("Read this ", [], [])


async def test_the_user_is_told_that_a_model_cannot_see(core, home, stub, room, shot):
    use_model(home, stub, 100_000, vision=False)
    async with window(core, room) as app:
        await app.paste(str(shot))
        await app.sees("this model cannot see images")
        await app.press("enter")
        await app.sees("Images were left out", "Choose a model")


async def test_the_original_is_opened_and_a_script_only_as_text(
    core, home, stub, room, shot, monkeypatch
):
    for name in ("xdg-open", "open"):
        (opener := shot.with_name(name)).write_text('#!/bin/sh\ncp "$1" "opened.${1##*.}"')
        opener.chmod(0o700)
    monkeypatch.setenv("PATH", f"{shot.parent}{os.pathsep}{os.environ['PATH']}")
    script = await core.attachments.from_bytes("run.command", b"echo")
    await core.turns.say(room, "", attachments=[await core.attachments.read(shot), script])
    async with window(core, room) as app:
        await app.press("tab", "k", "l", "enter")
        await app.click("Document: run.command")
        await app.until(lambda: len(list(shot.parent.glob("opened.*"))) == 2)
    assert await asyncio.to_thread(shot.with_name("opened.png").read_bytes) == shot.read_bytes()
    assert shot.with_name("opened.txt").exists()


async def test_only_the_images_on_the_screen_are_read(core, home, stub, room, calls):
    for number in range(12):
        image = await core.attachments.from_bytes(f"shot {number}", picture((number, 0, 0)))
        await core.turns.say(room, "", attachments=[image])
    shutil.rmtree(home / "cache")
    (home / "logs" / "files" / image.sha256).unlink()
    read = calls(type(core.attachments), "preview")
    async with window(core, room) as app:
        await app.sees("shot 11 · its file is missing", "▀")
        await app.rests()
    assert len(read) == 2
