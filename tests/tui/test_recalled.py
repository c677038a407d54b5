"""What was recalled for a reply, folded under it."""

from tests.support.rows import import_rows
from tests.support.window import exchanges, window

KEY = {
    "role": "user",
    "content": "파란 열쇠는 우물 밑에 [b]있다",
    "created_at": "2025-02-19T12:04Z",
}


async def asked_about_the_key(core):
    earlier = [KEY, ("summary", "We talked."), *exchanges(0, 20)]
    room = await import_rows(core, earlier, "Game room")
    await core.turns.say(room, "열쇠 어디 있지?")
    return room


async def test_a_click_unfolds_it_and_another_opens_the_row_in_the_record(stub, core):
    async with window(core, await asked_about_the_key(core)) as app:
        await app.sees("▸ Recalled 1 earlier message")
        assert "우물" not in app.text
        await app.click("Recalled 1")
        await app.sees("▾ Recalled", "19 Feb 2025", "파란 열쇠는 우물 밑에 [b]있다")
        await app.click("19 Feb 2025")
        await app.sees("Record ✕", "Wednesday, 19 February 2025", "우물 밑에")


async def test_keys_fold_it_and_open_the_row(stub, core):
    async with window(core, await asked_about_the_key(core)) as app:
        await app.press("tab", "z")
        await app.sees("우물 밑에")
        await app.press("z")
        await app.loses("우물 밑에")
        await app.press("l")
        await app.sees("우물 밑에", "19 Feb 2025")
        await app.press("enter")
        await app.sees("Record ✕", "우물 밑에")


async def test_in_a_branch_it_opens_the_source_and_back_returns(stub, core):
    room = await import_rows(core, [KEY, ("summary", "We talked.")], "Game room")
    branch = await core.branches.create(room)
    async with window(core, branch) as app:
        await app.say("열쇠 어디 있지?")
        await app.click("Recalled 1")
        await app.click("in Game room")
        await app.until(lambda: app.here == room)
        await app.press("ctrl+o")
        assert app.here == branch


async def test_a_row_that_was_purged_is_counted_and_not_shown(stub, core):
    other = await import_rows(core, [KEY], "Other")
    room = await core.conversations.create("Room")
    await core.memory.set_recall(room, "everywhere")
    await core.turns.say(room, "열쇠 어디 있지?")
    await core.conversations.archive(other)
    await core.conversations.purge(other)
    async with window(core, room) as app:
        await app.click("Recalled 1")
        await app.sees("1 cannot be shown from here")


async def test_unfolding_a_long_reply_brings_its_end_into_view(stub, core):
    stub.script("\n\n".join(f"paragraph {number}" for number in range(60)))
    async with window(core, await asked_about_the_key(core)) as app:
        await app.press("tab", "pageup", "pageup", "z")
        await app.sees("우물 밑에")
