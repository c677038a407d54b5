"""Reading the summary by its chapters, and correcting one, on the screen."""

import pytest

from sideroom.core.domain.drafts import Draft, Purpose
from tests.support.rows import import_rows
from tests.support.turns import honest, use_model
from tests.support.window import window


async def add_chapter(core, room, topic):
    await core.turns.say(room, f"Where is the {topic}?")
    await core.memory.compact(room, 0)


@pytest.fixture
async def room(home, stub, core, clock):
    """An imported summary, and then two chapters on days of their own."""
    use_model(home, stub, 100_000, summary=honest("Told"))
    rows = [("user", "The very first words"), ("summary", "Imported story")]
    room = await import_rows(
        core, [{"role": r, "content": c, "created_at": clock.now()} for r, c in rows]
    )
    for topic in ("ferry", "lantern"):
        clock.advance(days=1)
        await add_chapter(core, room, topic)
    return room


async def texts(core, room):
    return [each.text for each in await core.memory.chapters(room)]


def at_cursor(app):
    return app.app.main.transcript.cursor_row.content


async def test_each_chapter_has_its_dates_and_opens_the_record_where_it_begins(core, room):
    day = (await core.memory.chapters(room))[1].began_at[:7]
    async with window(core, room) as app:
        await app.press("tab", "s")
        await app.sees("Chapter 1 of 3", "Imported story", f"Chapter 2 of 3 · {day}")
        await app.press("j", "enter")
        await app.sees("Record ✕")
        assert at_cursor(app) == "Where is the ferry?"
        await app.press("s", "j", "y", "enter")
        assert at_cursor(app) == "Where is the lantern?"
        assert app.app.clipboard == (await texts(core, room))[2]
        await app.press("s", "g", "up", "up", "enter", "enter")
        assert at_cursor(app) == "The very first words"


async def test_a_branch_opens_its_sources_record_and_a_private_one_says_it_cannot(core, room):
    async with window(core, await core.branches.create(room)) as app:
        await app.press("tab", "s", "j", "enter")
        assert (app.here, at_cursor(app)) == (room, "Where is the ferry?")
    async with window(core, private := await core.branches.create(room, private=True)) as app:
        await app.press("tab", "s", "j", "enter")
        await app.sees("Summary ✕", "this chapter stands")
        assert app.here == private


async def test_a_correction_changes_only_its_chapter(core, room):
    first, second, third = await texts(core, room)
    async with window(core, room) as app:
        await app.press("tab", "s", "j", "e")
        await app.loses("Imported story")
        await app.type("Truly: ", "enter")
        await app.sees("Chapter 2 of 3", "Truly: ")
        assert at_cursor(app).startswith("Truly: ")
    assert await texts(core, room) == [first, f"Truly: {second}", third]


async def test_an_unsaved_correction_outlasts_the_window_and_a_compaction(core, room):
    first, second, third = await texts(core, room)
    async with window(core, room) as app:
        await app.press("tab", "s", "j", "j", "e", *"Mine: ")
    await add_chapter(core, room, "well")
    async with window(core, room) as app:
        await app.press("tab", "s", "e")
        await app.sees("chapter 3 ·", "unsaved earlier", "Mine: ")
        await app.press("enter")
    assert (await texts(core, room))[:3] == [first, second, f"Mine: {third}"]


async def test_a_stored_correction_that_names_no_chapter_replaces_the_whole(core, room):
    stored = core.drafts.of(room)
    summary = await core.memory.summary(room)
    await stored.save([Draft(("All new",), Purpose.CORRECTION, summary.id)])
    stored.release()
    async with window(core, room) as app:
        await app.press("tab", "s", "e", "enter")
    assert await texts(core, room) == ["All new"]


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
async def test_a_long_summary_has_contents_and_is_corrected_where_it_is_read(core, line_break):
    def part(number):
        story = "긴 이야기 and more. " * 9
        return f"## Part {number:03d}\n\n{story}\n\n```sh\n# no heading\n```\n\nEnd."

    text = "\n\n".join(map(part, range(400))).replace("\n", line_break)
    room = await import_rows(core, [("user", "Hello"), ("summary", text)])
    async with window(core, room) as app:
        await app.press("tab", "s", "g", *"no heading")
        await app.sees("Nothing matches")
        await app.press("ctrl+u", *"333", "enter")
        assert "Part 333" in app.lines[2]
        await app.press("e")
        await app.sees("## Part 333")
        await app.type("Mine", "ctrl+j", "enter")
        await app.sees("Summary ✕", "Mine", "Part 333")
    assert "End.\n\nMine\n## Part 333" in (await core.memory.summary(room)).content
