"""The main job on the screen: talk, branch, relay, go back, discard."""

from tests.support.rows import import_rows
from tests.support.stub_server import StubServer, prompt_text
from tests.support.turns import log_of
from tests.support.window import compacted_room, exchanges, window


async def test_the_first_run_opens_a_sample_with_a_summary_a_branch_and_a_relay(core):
    async with window(core) as app:
        await app.sees("Sample room", "1 branch", "5 messages (2 own, 3 borrowed)")
    async with window(core):
        room, branch = sorted(await core.conversations.listing(), key=lambda each: each.is_branch)
    assert (room.compacted, room.relays, branch.source.room) == (True, 1, room.id)


async def test_the_sample_is_not_made_again_once_it_is_purged(core):
    async with window(core):
        pass
    for each in await core.conversations.listing():
        await (core.conversations.discard if each.is_branch else core.conversations.archive)(
            each.id
        )
        await core.conversations.purge(each.id)
    async with window(core) as app:
        await app.sees("New room", "Write below")


async def test_a_branch_holds_the_whole_replay_and_leaves_the_room_as_it_was(stub, core, home):
    room = await compacted_room(core)
    log = (home / "logs" / f"{room}.jsonl").read_bytes()
    async with window(core, room) as app:
        await app.sees("answer 159", "321 messages")
        await app.press("ctrl+t")
        await app.sees("branch begins here")
        for words in ("from Game room", "121 messages (0 own, 121 borrowed)", "Back", "Discard"):
            assert words in app.header
        branch = app.here
        await app.say("North?")
        await app.until(lambda: "North?" in app.header and "(2 own, 121 borrowed)" in app.header)
        await app.press("f8")
        await app.sees("Discarded “North?”")
        assert app.here == room
        await app.click("Undo]")
        await app.until(lambda: app.here == branch)
        await app.click("← Back")
        await app.until(lambda: app.here == room)
    sent = prompt_text(stub.requests[0])
    assert all(words in sent for words in ("The story so far", "question 100", "experiment"))
    assert "answer 099" not in sent
    assert (home / "logs" / f"{room}.jsonl").read_bytes() == log


async def test_keys_in_one_burst_keep_their_order(stub, core):
    room = await import_rows(core, exchanges(0, 2))
    async with window(core, room) as app:
        await app.press("ctrl+t", *"abx", "backspace", "c", "enter", *"next")
        await app.sees("OK")
        assert (await app.contents())[-2:] == ["abc", "OK"]
        assert (app.draft, (await core.conversations.describe(room)).rows) == ("next", 4)


async def test_a_drafted_relay_is_sent_only_by_the_user(stub, core):
    room = await import_rows(core, exchanges(0, 2))
    stub.script("It floods.", "Draft of the note.")
    async with window(core, await core.branches.create(room)) as app:
        await app.say("North?")
        await app.press("ctrl+r", "f5")
        await app.sees("Draft of the note.")
        assert (await core.conversations.describe(room)).relays == 0
        await app.type(" Really.", "f8")
        await app.sees("Relay from North? · 6 messages (2 own, 4 borrowed)", "note. Really.")
        assert app.here == room
        await app.click("Relay from North?")
        await app.sees("This is discarded")
        await app.press("f9")
        assert (await core.conversations.describe(app.here)).state == "active"


async def test_a_relay_with_a_long_title_keeps_its_count_on_one_line(core):
    room = await import_rows(core, exchanges(0, 1))
    await core.branches.relay(
        await core.branches.create(room, title="A title as long as a first message makes it"), "!"
    )
    async with window(core, room, size=(80, 24)) as app:
        await app.sees("makes it", "2 messages (0 own, 2 borrowed)")


async def test_a_closed_relay_dialog_keeps_its_text(core):
    room = await import_rows(core, exchanges(0, 1))
    async with window(core, await core.branches.create(room)) as app:
        await app.press("ctrl+r", "enter")
        await app.sees("The relay is empty.")
        await app.type("half a thought", "escape", "ctrl+r", "!", "enter")
        await app.sees("1 relayed")
    assert (await core.rows.replay(room))[-1].content == "half a thought!"


async def test_branching_at_the_cursor_works_with_a_korean_keyboard_and_back_keeps_the_place(core):
    room = await compacted_room(core)
    async with window(core, room) as app:
        await app.press("tab", *"ㅏ" * 30)
        await app.loses("answer 159")
        before, cursor = app.lines[4:-4], app.app.main.transcript.cursor_row
        await app.press("ㅠ")
        await app.sees("branch begins here")
        assert (await core.rows.replay(app.here))[-1].source_id == cursor.id
        await app.press("tab", "backspace", "tab")
        await app.until(lambda: app.lines[4:-4] == before)


async def test_back_from_a_branch_opened_later_shows_the_point_it_left_from(core):
    room = await compacted_room(core)
    old = (await core.rows.search("answer 042"))[0].row
    async with window(core, await core.branches.create(room, old.id)) as app:
        await app.press("ctrl+o")
        await app.sees("answer 042", "⑂ 1 branch", "Record")
        await app.click("⑂ 1 branch")
        await app.sees("Branches", "New branch")
        await app.press("enter")
        await app.sees("86 borrowed")


async def test_a_private_branch_names_no_source_and_leaves_to_where_the_window_was(core):
    room = await import_rows(core, exchanges(0, 2))
    async with window(core, room) as app:
        await app.press("tab", "p")
        await app.sees("private: no link back")
        assert "Game room" not in app.text
        await app.press("tab", "d")
        assert app.here == room
        await app.press("tab", "u")
        await app.sees("private: no link back")


async def test_only_the_actions_that_apply_are_offered(core):
    room = await import_rows(core, exchanges(0, 2))
    async with window(core, room) as app:
        await app.press("f8", "ctrl+p", *"discard")
        await app.sees("Nothing matches.")
        await app.press("escape", "ctrl+p", *"on air", "enter")
        await app.sees("ON AIR")
        await app.click("Branch")
        await app.sees("f8 Discard")
    assert (await core.conversations.describe(room)).state == "active"


async def test_keys_can_be_rebound(core, home):
    (home / "config.toml").write_text('[keys]\nbranch = "Ctrl+B"\n')
    room = await import_rows(core, exchanges(0, 1))
    async with window(core, room) as app:
        await app.sees("^b Branch")
        await app.press("ctrl+t")
        assert app.here == room
        await app.press("ctrl+b")
        assert app.here != room


async def test_a_relay_can_be_sent_when_enter_makes_new_lines_and_a_room_must_be_picked(core, home):
    (home / "config.toml").write_text('[keys]\nsend = "ctrl+j"\nnew_line = "enter"\n')
    rooms = [await core.conversations.create(title) for title in ("One", "Two")]
    async with window(core, chat := await core.conversations.create("Chat", "chat")) as app:
        await app.press("ctrl+r", "a", "enter", "b")
        await app.sees("^j Relay")
        await app.press("f8", *"Two", "enter")
        await app.sees("is discarded")
    assert [row.content for row in await core.rows.replay(rooms[1])] == ["a\nb"]
    assert (await core.conversations.describe(chat)).state == "discarded"


async def test_undo_after_relay_and_discard_says_that_the_relay_stays(core):
    room = await import_rows(core, exchanges(0, 1))
    async with window(core, branch := await core.branches.create(room)) as app:
        await app.press("ctrl+r", *"Worth keeping", "f8")
        await app.click("[f9 Undo the discard only]")
        await app.sees("The branch is back. Its relay stays in “Game room”.")
        assert app.here == branch
    assert (await core.conversations.describe(room)).relays == 1


async def test_setting_up_a_model_in_a_branch_changes_only_the_branch(stub, core, home):
    room = await import_rows(core, exchanges(0, 1))
    log = log_of(home, room)
    with StubServer() as other:
        other.models = ["newer"]
        async with window(core, room) as app:
            await app.press("ctrl+t", "f3", "down", "enter", *"llama.cpp", "enter", "ctrl+u")
            await app.type(other.base_url(), "enter", "enter", "enter")
            await app.until(lambda: "newer" in app.header)
            await app.say("In the branch")
            await app.press("f8")
            assert ("newer" in app.header, log_of(home, room)) == (False, log)
            await app.say("In the room")
    assert "In the branch" in prompt_text(other.requests[-1])
    assert ["In the room" in prompt_text(body) for body in stub.requests] == [True]
    assert core.settings.reload().model == "stub"


async def test_the_model_in_use_is_highlighted_so_enter_changes_nothing(stub, core, home):
    second = f'[models.other]\nprovider = "openai"\nname = "big"\nbase_url = "{stub.base_url()}"\n'
    (home / "config.toml").write_text(stub.config() + second)
    async with window(core, room := await core.conversations.create("R", model="other")) as app:
        await app.press("f3")
        await app.sees("▌other")
        await app.press("enter")
    assert (await core.conversations.describe(room)).model == "other"
