"""Searching in the app, and stepping through the hits in the record."""

from tests.support.rows import import_rows
from tests.support.window import exchanges, window


def marked(app):
    """Below the search's filters, or the conversation's header."""
    top = 5 if "SEARCH" in app.header else 2
    return [part.text for strip in app.strips[top:] for part in strip if part.style.reverse]


def at_cursor(app):
    return app.app.main.transcript.cursor_row.content


def dated(role, content, day, **more):
    return {"role": role, "content": content, "created_at": f"{day}T12:00:00Z", **more}


async def test_exact_hits_come_first_and_then_those_by_words_with_the_words_marked(core):
    rows = [("user", "열쇠 우물 이야기"), ("user", "파란 열쇠는 우물 밑에"), ("user", "다른 얘기")]
    async with window(core, await import_rows(core, rows)) as app:
        await app.press("ctrl+f", *"열쇠 우물")
        await app.sees("1 message, newest first · 1 by words")
        assert marked(app) == ["열쇠 우물", "열쇠", "우물"]
        await app.press("down", "enter")
        await app.sees("Record ✕", "2 of 2")
        assert (at_cursor(app), marked(app)) == ("파란 열쇠는 우물 밑에", ["열쇠", "우물"])


async def test_a_title_is_found_and_opens_its_conversation(core):
    other = await import_rows(core, [("user", "Nothing of the kind")], "우물가의 열쇠")
    async with window(core, await core.conversations.create("Here")) as app:
        await app.press("ctrl+f", *"열쇠 우물")
        await app.sees("Nothing found. tab searches everywhere.")
        await app.press("tab")
        await app.sees("1 title", "우물가의 열쇠")
        await app.press("enter")
        await app.sees("Nothing of the kind")
        assert app.here == other


async def test_it_narrows_by_speaker_and_by_date_with_the_mouse_or_keys(core):
    rows = [
        dated("user", "key one", "2025-03-02"),
        dated("assistant", "key two", "2025-03-03", sender="미나"),
        dated("user", "key three", "2025-06-09"),
    ]
    async with window(core, await import_rows(core, rows)) as app:
        await app.press("ctrl+f", *"key")
        await app.click("Anyone")
        await app.press("down", "enter")
        await app.sees("2 messages", "key one", "key three")
        await app.click("Any time")
        await app.type("2025년 3월", "enter")
        await app.sees("1 message,", "key one", "2025-03-01 to 2025-03-31")
        await app.press("f2", *"any", "enter")
        await app.sees("2 messages")
        await app.press("f2", *"미나", "enter")
        await app.sees("1 message,", "key two")
        await app.press("f3", *"since 2025-04", "enter")
        await app.sees("The filters above leave some messages out")
        await app.press("f3", "enter")
        await app.sees("key two", "Any time")


async def test_it_opens_on_the_last_search_read_afresh_and_typing_replaces_that(core):
    room = await import_rows(core, exchanges(0, 5))
    async with window(core, room) as app:
        await app.press("ctrl+f", *"answer")
        await app.sees("5 messages")
        await app.press("down", "down", "enter")
        await core.rooms.notice(room, "A late answer")
        await app.press("ctrl+f")
        await app.sees("6 messages", "▌answer 002")
        await app.type("question 004")
        await app.sees("│ question 004 ", "▌question 004")
        await app.press("escape")
        await app.loses("Next]")


async def test_keys_step_through_the_hits_past_a_page_and_stop_at_both_ends(core):
    async with window(core, await import_rows(core, exchanges(0, 52))) as app:
        await app.press("ctrl+f", *"answer", "enter", "alt+up")
        await app.sees("“answer”: 1 of 50+", "That was the first hit.")
        await app.press("alt+down")
        assert (at_cursor(app), marked(app)) == ("answer 050", ["answer"])
        await app.press("tab", *">" * 51)
        await app.sees("That was the last hit.")
        await app.press("<")
        assert (at_cursor(app), app.draft) == ("answer 001", "")
        await app.press("h")
        await app.loses("of 52")
        await app.press("<")
        assert "Record ✕" not in app.text


async def test_stepping_crosses_conversations_and_passes_one_that_was_deleted(core):
    oldest, gone, newest = [
        await import_rows(core, [dated("user", f"key {day}", f"2025-03-0{day}")], f"Room {day}")
        for day in (1, 2, 3)
    ]
    async with window(core, oldest) as app:
        await app.press("ctrl+l", "ctrl+f", *"key", "enter")
        await app.sees("1 of 3")
        assert app.here == newest
        await core.conversations.archive(gone)
        await core.conversations.purge(gone)
        await app.click("Next]")
        await app.sees("2 of 2", "key 1")
        assert app.here == oldest
