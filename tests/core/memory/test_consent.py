"""The question before a catch-up holds no lock, and a summary is judged by what it is."""

import asyncio

import pytest

from sideroom.core.api import Sideroom
from sideroom.core.domain.errors import ModelError, SideroomError
from sideroom.core.models.providers import streaming
from tests.support.rows import import_rows
from tests.support.stub_protocols import OpenAI
from tests.support.stub_server import Reply
from tests.support.turns import Ear, honest, live_texts, stopped, turns, until, use_model


class Undecided(Ear):
    def __init__(self):
        super().__init__()
        self.decided = asyncio.Event()

    async def confirm(self, catch_up):
        self.asked.append(catch_up.requests)
        return await self.decided.wait()


@pytest.fixture
async def room(home, stub, core):
    use_model(home, stub, 2048)
    return await import_rows(core, turns(200))


async def asking(work):
    task = asyncio.create_task(work(ear := Undecided()))
    await until(lambda: ear.asked)
    return task, ear


async def test_notices_land_and_no_reply_is_shown_while_the_user_is_asked(core, room):
    turn, ear = await asking(lambda ear: core.turns.say(room, "Hello", ear))
    assert (await core.conversations.status(room)).live is None
    assert await core.rooms.notice(room, "Meanwhile") is False
    ear.decided.set()
    await turn
    assert (await live_texts(core, room))[-3:] == ["Hello", "Meanwhile", "OK"]
    assert len(ear.asked) == 1


async def test_a_script_goes_on_while_the_user_is_asked_and_its_reply_stays(core, room):
    turn, ear = await asking(lambda ear: core.turns.say(room, "Hello", ear))
    async with Sideroom() as script:
        await script.turns.say(room, "From a script")
    ear.decided.set()
    with pytest.raises(SideroomError, match="went on in another window"):
        await turn
    assert (await live_texts(core, room))[-3:] == ["Hello", "From a script", "OK"]


async def test_this_window_can_go_on_while_a_requested_compaction_asks(core, room):
    compaction, _ = await asking(lambda ear: core.memory.compact(room, listener=ear))
    assert (await core.turns.say(room, "Hello")).content == "OK"
    await stopped(compaction)


@pytest.mark.parametrize("word", ["length", "stop", "refusal"])
async def test_a_delta_is_never_taken_for_an_ending(home, stub, core, word):
    room = await import_rows(core, turns(8))
    use_model(home, stub, 4096, summary=lambda _: Reply(["wave", word], finish="refusal"))
    with pytest.raises(ModelError, match="refused"):
        await core.memory.compact(room)
    use_model(home, stub, 4096, summary=lambda body: Reply([honest()(body), " wave", word]))
    assert (await core.memory.compact(room)).content.endswith(f" wave{word}")


async def test_an_endless_summary_is_given_up_at_the_windows_size(home, stub, core, monkeypatch):
    monkeypatch.setattr(streaming, "MAX_CHARACTERS", 100_000)
    room = await import_rows(core, turns(8))
    use_model(home, stub, 4096, summary=lambda _: Reply(frames=[OpenAI.text("x" * 1000)] * 200))
    with pytest.raises(ModelError, match="too long"):
        await core.memory.compact(room)


async def test_endless_tool_arguments_are_stopped_at_a_limit(stub, core, monkeypatch):
    monkeypatch.setattr(streaming, "MAX_OTHER_CHARACTERS", 1 << 20)
    call = {"index": 0, "function": {"name": "search_history", "arguments": "x" * 100_000}}
    stub.script(
        Reply(frames=[{"choices": [{"delta": {"content": ".", "tool_calls": [call]}}]}] * 20)
    )
    with pytest.raises(ModelError, match="stopped after 1 MB of tool calls"):
        await core.turns.say(await core.conversations.create("Room"), "Hello")
