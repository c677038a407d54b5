"""Cost, effort and the context meter, on the screen."""

import re

from tests.support.rows import import_rows
from tests.support.stub_server import Reply, prompt_text
from tests.support.turns import asks_for_summary, honest, turns, use_model
from tests.support.window import window

SONNET = "claude-sonnet-4-6"  # dollars for a million tokens: 3 in, 0.30 cached, 15 out


async def test_a_reply_a_conversation_a_day_and_a_month_show_their_cost(home, stub, core):
    (home / "config.toml").write_text(stub.config(name=SONNET))
    stub.responder = lambda _: Reply("Aye", usage=(1000, 0, 10_000))
    await core.turns.say(await core.conversations.create("Other"), "Hello")
    async with window(core, await core.conversations.create("R")) as app:
        await app.say("One")
        await app.say("Two")
        await app.press("tab", "$")
        await app.sees(
            "This reply: $0.15",
            "This conversation: $0.31",
            "Today, in all conversations: $0.46",
            "This month, in all conversations: $0.46",
        )


async def test_a_branch_has_not_paid_for_what_it_borrowed(home, stub, core):
    (home / "config.toml").write_text(stub.config(name=SONNET))
    await core.turns.say(room := await core.conversations.create("R"), "Hello")
    async with window(core, await core.branches.create(room)) as app:
        await app.press("tab", "$")
        await app.sees("This conversation: nothing")
        assert "This reply" not in app.text


async def test_the_catch_up_question_gives_an_amount(home, stub, core):
    use_model(home, stub, 2048, name=SONNET)
    async with window(core, await import_rows(core, turns(200)), size=(160, 30)) as app:
        await app.type("Hello", "enter")
        await app.sees("f4 Catch up")
        assert re.search(r"requests to the model, for roughly \$0\.\d*[1-9]", app.text)


async def test_the_effort_is_chosen_for_one_conversation(home, stub, core):
    (home / "config.toml").write_text(stub.config())
    room = await core.conversations.create("R")
    async with window(core, await core.branches.create(room)) as app:
        await app.press("tab", "f", *"high", "enter", "tab")
        await app.say("Think")
        assert "stub (high)" in app.header
        await app.press("tab", "f", *"default", "enter", "tab")
        await app.say("As you like")
    assert [body.get("reasoning_effort") for body in stub.requests] == ["high", None]
    assert (await core.conversations.describe(room)).effort is None


async def test_a_cut_prompt_is_told_and_the_meter_takes_the_true_window(home, stub, core):
    def respond(body):
        count = min(len(prompt_text(body)) // 4, 4000)
        return Reply(honest() if asks_for_summary(body) else "OK", usage=(count, 0, 1))

    stub.responder = respond
    (home / "config.toml").write_text(stub.config())
    async with window(core, await import_rows(core, turns(440))) as app:
        await app.type("Hello", "enter")
        await app.click("f4 Catch up")
        await app.rests()
        await app.sees("read only 4,000")
        assert "Try again" not in app.text
        await app.press("tab", "$")
        await app.sees("tokens of 4,000")
