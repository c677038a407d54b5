"""A header's lists, relaying a row, sibling branches, and branches that are left blank."""

from sideroom.core.api import Sideroom
from sideroom.tui.screens.conversation import listing
from tests.support.rows import import_rows
from tests.support.scenes import scene_shown
from tests.support.turns import held_back
from tests.support.window import compacted_room, exchanges, window


async def listed(core):
    return {each.id for each in await core.conversations.listing()}


async def test_each_count_opens_its_own_list(stub, core):
    opens = {
        "2 held": "The backup is done.",
        "3 branches": "stub: 배를 빌리면",
        "2 relays": "(2 own, 4 borrowed)",
        "2 notices": "Notice from deploy",
    }
    async with scene_shown("relays", stub, core, (80, 24)) as app:
        for count, entry in opens.items():
            await app.press("escape")
            await app.click(count)
            await app.sees(entry, "esc Close")
        await app.press("escape")
        await app.click("messages")
        await app.sees("Record ✕")


async def test_an_entry_opens_its_place_even_behind_a_summary(core):
    room = await compacted_room(core)
    branch = await core.branches.create(room, title="North")
    await core.branches.relay(branch, "It floods.")
    await core.rooms.notice(room, "A new map.")
    await core.memory.compact(room, 0, "All of it")
    async with window(core, branch) as app:
        for keys, place, text in (
            (["2", "enter"], room, "It floods."),
            (["3", "enter"], room, "A new map."),
            (["1", "enter"], room, "It floods."),
        ):
            await app.press("tab", *keys)
            await app.sees(text, "Record ✕", "Write a message")
            assert (app.here, app.app.main.transcript.cursor_row.content) == (place, text)
        await app.press("tab", "1", "l")
        assert app.here == branch


async def test_a_long_list_is_read_as_it_is_scrolled(core, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_ENTRIES", 20)
    room = await import_rows(core, [("system", f"notice {n:02d}") for n in range(70)])
    async with window(core, room, size=(80, 24)) as app:
        await app.press("tab", "3")
        await app.sees("Notices: 70", "notice 69")
        while "▌notice 00" not in app.text:
            await app.press("pagedown")
            await app.rests()
        texts = [each.row.content for each in app.app.top._choices.items]
    assert texts == [f"notice {n:02d}" for n in reversed(range(70))]


async def test_going_off_air_says_what_landed_and_offers_its_lists(stub, core):
    async with scene_shown("off_air", stub, core, (100, 24)) as app:
        await app.sees("1 relay (from 강을 건너면?) and 1 notice (from cron) landed.")
        await app.click("[Notices]")
        await app.sees("Notices: 3", "The backup is done.")


async def test_going_off_air_during_a_reply_says_that_it_is_still_held(stub, core):
    stub.script(held_back("Thinking"))
    async with window(core, room := await core.conversations.create("R")) as app:
        await app.press("tab", "o", "tab", *"Hi", "enter")
        await app.until(lambda: stub.requests)
        await core.rooms.notice(room, "Waiting")
        await app.press("tab", "o", "y")
        await app.sees("1 notice will land when the reply ends.")


async def test_relay_on_a_row_sends_its_text_unchanged_and_a_look_leaves_no_draft(core):
    text = "  **Keep**\r\n\tthis \x1b one\n"
    room = await import_rows(core, [("user", "First"), ("assistant", text), ("user", "Last")])
    async with window(core, await core.branches.create(room)) as app:
        await app.press("tab", "r", "escape", "k", "r", "enter")
        await app.sees("1 relayed")
        await app.press("tab", "ctrl+r")
        await app.sees("What was worth keeping?")
    assert (await core.rows.replay(room))[-1].content == text


async def test_relay_starts_from_the_selection_and_keeps_an_unsent_relay(core):
    room = await import_rows(core, [("user", "Drag over this")])
    async with window(core, await core.branches.create(room)) as app:
        await app.press("ctrl+r", *"Unsent", "escape")
        y, line = next((y, line) for y, line in enumerate(app.lines) if "Drag" in line)
        await app.pilot.mouse_down(offset=(line.index("over"), y))
        await app.pilot.hover(offset=(60, y))
        await app.pilot.mouse_up(offset=(60, y))
        await app.sees("^c Copy")
        await app.press("ctrl+r")
        await app.sees("a relay that you had not sent")
        await app.press("enter")
    assert (await core.rows.replay(room))[-1].content == "Unsent\n\nover this"


async def test_the_list_of_branches_narrows_by_their_replies(stub, core):
    async with scene_shown("branches_told_apart", stub, core, (80, 24)) as app:
        await app.sees("stub: The south road takes", "No reply yet")
        await app.type("dry", "enter")
        assert "남쪽은 어때?" in app.header


async def test_keys_and_arrows_go_round_the_siblings_and_back_goes_to_the_source(core):
    room = await import_rows(core, exchanges(0, 1))
    first, gone, last = [await core.branches.create(room) for _ in range(3)]
    await core.conversations.discard(gone)
    await core.branches.create(first)
    async with window(core, first) as app:
        await app.sees("branch 1 of 2")
        await app.type("mine", "alt+pagedown")
        assert (app.here, app.draft) == (last, "")
        await app.click("▸")
        assert (app.here, app.draft) == (first, "mine")
        await app.click("◂")
        await app.press("ctrl+o")
        assert app.here == room


async def test_a_branch_that_is_left_blank_is_not_counted_and_one_with_a_draft_is(core):
    room = await import_rows(core, exchanges(0, 2))
    async with window(core, room) as app:
        await app.press("ctrl+t")
        assert app.here in await listed(core)
        await app.press("ctrl+t", "ctrl+o", "ctrl+o", "tab", "p", "ctrl+o")
        await app.press("tab", "home", "b", "x", "backspace", "ctrl+o")
        assert (app.here, await listed(core)) == (room, {room})
        assert "branch" not in "\n".join(app.lines[:-1])
        await app.press("ctrl+t", "x", "ctrl+o")
        assert "1 branch" in app.header


async def test_a_blank_branch_stays_over_a_restart_until_it_is_left(core):
    room = await import_rows(core, exchanges(0, 1))
    async with window(core, room) as app:
        await app.press("ctrl+t")
        branch = app.here
    async with window(core, branch) as app:
        assert await listed(core) == {room, branch}
        await app.press("ctrl+o")
    assert await listed(core) == {room}


async def test_a_draft_in_another_window_brings_a_blank_branch_back(core):
    room = await import_rows(core, exchanges(0, 1))
    branch = await core.branches.create(room, blank=True)
    async with window(core, branch) as app, Sideroom() as other:
        session = app.app.workspace.current
        await other.branches.leave(branch)
        await app.until(lambda: session.conversation.blank == "left")
        await app.press("x")
        await app.rests()
        assert await listed(core) == {room, branch}
