"""The rooms screen, and what holds on every screen."""

import asyncio

import pytest

from tests.support.rows import import_rows
from tests.support.window import exchanges, window

AWKWARD = "[b [/x] <think> Vec<u8>"


async def test_branches_are_nested_filtered_previewed_and_opened(core):
    room = await import_rows(core, exchanges(0, 2))
    branch = await core.branches.create(room, title="북쪽 길")
    await core.branches.create(branch, title="Deeper")
    await import_rows(core, [("user", "Seen in the preview")], "A chat", "chat")
    async with window(core, room) as app:
        await app.press("ctrl+l")
        await app.sees("■ Game room", "   ⑂ 북쪽 길", "     ⑂ Deeper", "2 branches")
        await app.type("CHAT")
        await app.sees("Seen in the preview")
        await app.press("ctrl+u", *"북쪽", "enter")
        assert app.here == branch


async def test_a_room_that_has_gained_rows_is_marked_until_it_is_opened(core):
    room = await import_rows(core, exchanges(0, 2))
    async with window(core, room) as app:
        await app.press("ctrl+t", "ctrl+r", "!", "enter", "ctrl+l")
        await app.sees("1 new", "1 relay")
        await app.press("up", "enter", "ctrl+l")
        await app.sees("ROOMS")
        assert "1 new" not in app.text


async def test_rename_archive_restore_and_purge(core):
    room = await import_rows(core, exchanges(0, 2))
    branch = await core.branches.create(room, title="Side")
    async with window(core, room) as app:
        await app.press("ctrl+l", "f2", *"Old times", "enter")
        await app.sees("■ Old times")
        await app.press("f8", "f4")
        await app.sees("TRASH", "archived")
        await app.press("f9")
        await app.sees("are empty")
        await app.press("f4", "f8", "f4", "f8")
        await app.sees("Delete for good?", "the branch “Side”")
        await app.press("y")
        await app.sees("are empty")
        await app.press("escape", "escape")
        await app.sees("its source is gone", "answer 001")
        assert app.here == branch


async def test_the_list_follows_other_processes_and_undoes_its_own_discard(core):
    async with window(core, await core.conversations.create("Chat", "chat")) as app:
        await app.press("ctrl+l", "f8")
        await app.sees("No conversations")
        await app.press("f9")
        await core.conversations.create("From elsewhere")
        await app.sees("· Chat", "From elsewhere")


async def test_a_long_list_is_whole_by_the_first_key(core, monkeypatch):
    monkeypatch.setattr("sideroom.tui.screens.rooms.screen.FIRST_LISTED", 2)
    oldest, *_, newest = [
        await core.conversations.create(f"Chat {name}", "chat") for name in "ABCD"
    ]
    async with window(core, newest) as app:
        await app.press("ctrl+l", "down", "down", "down", "enter")
        assert app.here == oldest


async def test_a_new_chat_is_named_by_its_first_message_and_can_be_made_a_room(core):
    async with window(core, await core.conversations.create("R")) as app:
        await app.press("ctrl+l", "ctrl+t")
        await app.say("Soup recipes")
        await app.press("f6")
        await app.until(lambda: "ROOM  Soup recipes" in app.header)
        await app.press("ctrl+n", *"Garden", "enter")
        await app.until(lambda: "ROOM  Garden" in app.header)


async def test_the_theme_is_remembered(core, home):
    room = await core.conversations.create("R")
    async with window(core, room) as app:
        await app.press("ctrl+p", *"theme", "enter", *"sideroom-light", "enter")
    async with window(core, room) as app:
        assert app.app.theme == "sideroom-light"


async def test_titles_and_messages_stay_text_on_every_screen(core):
    room = await import_rows(core, [("user", f"{AWKWARD}\x1b[31m")], AWKWARD + "\x1b]0;x\x07")
    branch = await core.branches.create(room, title=AWKWARD)
    await core.branches.relay(branch, AWKWARD)
    async with window(core, branch, size=(120, 40)) as app:
        screens = [(), ("ctrl+r",), ("ctrl+l",), ("escape", "escape", "ctrl+f", "<")]
        screens += [("escape", "f2"), ("escape", "f8"), ("ctrl+l", "f4", "f8"), ("escape", "f9")]
        for keys in screens:
            await app.press(*keys)
            await app.sees(AWKWARD)
            assert "\x1b" not in app.text
        await app.sees(f"Restored “{AWKWARD}”")


async def test_an_unexpected_error_is_short_logged_and_loses_no_text(core, monkeypatch):
    async def broken(*_, **__):
        raise ZeroDivisionError

    async with window(core, await core.conversations.create("R")) as app:
        monkeypatch.setattr(core.branches, "create", broken)
        await app.type("my words", "ctrl+t")
        await app.sees("Something went wrong")
        assert app.draft == "my words"
        assert "ZeroDivisionError" in core.home.error_log.read_text()
        core.home.error_log.unlink()


@pytest.mark.parametrize(
    ("keys", "call"), [(["ctrl+l"], "page"), (["ctrl+f", "q"], "search")], ids=["preview", "search"]
)
@pytest.mark.parametrize("turns_later", range(0, 12, 3))
async def test_a_screen_can_close_while_it_loads(core, monkeypatch, keys, call, turns_later):
    """The answer comes at various moments of Textual's removing the screen's widgets."""
    real, asked, answered = getattr(core.rows, call), asyncio.Event(), asyncio.Event()

    async def late(*arguments, **options):
        result = await real(*arguments, **options)
        asked.set()
        await answered.wait()
        for _ in range(turns_later):
            await asyncio.sleep(0)
        return result

    async with window(core, await import_rows(core, exchanges(0, 3))) as app:
        await app.rests()
        monkeypatch.setattr(core.rows, call, late)
        await app.press(*keys)
        await app.until(asked.is_set)
        app.app.screen_change_signal.subscribe(app.app, lambda _: answered.set(), immediate=True)
        await app.press("escape", *"fine")
        await app.rests()
        assert (app.draft, "went wrong" in app.text) == ("fine", False)
