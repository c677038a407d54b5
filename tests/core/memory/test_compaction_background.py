"""A compaction in the background, and the turns that arrive meanwhile."""

import asyncio

import pytest

from sideroom.core.api import Sideroom
from tests.support.rows import import_rows
from tests.support.stub_server import Reply, prompt_text
from tests.support.turns import (
    Ear,
    held_back,
    honest,
    labels_in,
    live_texts,
    numbers_in,
    record_of,
    stopped,
    summary_requests,
    turns,
    until,
    use_model,
)

CROWDED = 54  # turns: worth compacting in a window of 4,096 tokens, with room for a short one more
FILLING = "word " * 400  # a message that cannot wait for the compaction


@pytest.fixture
async def room(home, stub, core):
    use_model(home, stub, 4096)
    return await import_rows(core, turns(CROWDED))


async def begun(stub, work, reply):
    stub.script(reply)
    task = asyncio.create_task(work)
    await until(reply.paused.is_set)
    return task


async def roles_added(core, room):
    return [row.role for row in (await record_of(core, room))[CROWDED:]]


async def test_a_room_with_space_or_without_a_model_is_left_alone(home, stub, core, room):
    assert (
        await core.memory.compact_if_crowded(await import_rows(core, turns(40), "Small")) is False
    )
    (home / "config.toml").write_text("")
    assert await core.memory.compact_if_crowded(room) is False
    assert stub.requests == []


async def test_turns_that_arrive_meanwhile_stay_live(stub, core, room):
    compaction = await begun(
        stub, core.memory.compact_if_crowded(room), summary := held_back(honest("SUMMARY"))
    )
    reply = await core.turns.say(room, "Meanwhile")
    assert await core.memory.compact_if_crowded(room) is False
    summary.resume.set()
    assert await compaction is True
    live = await core.rows.replay(room)
    assert (live[0].parent_id, live[-2].content, live[-1].id) == (reply.id, "Meanwhile", reply.id)
    await core.turns.say(room, "After")
    assert numbers_in([stub.requests[0], stub.requests[-1]]) == list(range(CROWDED))
    assert len(summary_requests(stub)) == 1


async def test_a_summary_lands_between_replies(stub, core, room):
    compaction = await begun(
        stub, core.memory.compact(room), summary := held_back(honest("SUMMARY"))
    )
    turn = await begun(
        stub, core.turns.say(room, "Meanwhile"), reply := held_back(["O", "K"], after=1)
    )
    summary.resume.set()
    while not await core.models.spent_today():  # the summary is paid for
        await asyncio.sleep(0)
    assert await core.memory.summary(room) is None
    reply.resume.set()
    assert (await compaction).parent_id == (await turn).id
    assert await roles_added(core, room) == ["user", "assistant", "summary"]


async def test_a_summary_overtaken_by_another_process_is_made_again(stub, core, room):
    compaction = await begun(
        stub, core.memory.compact(room, keep=2), stale := held_back(honest("STALE"))
    )
    async with Sideroom() as other:
        await other.memory.compact(room, keep=10, summary="THEIRS")
    stale.resume.set()
    assert labels_in(await compaction) == ["SUMMARY"]
    assert "THEIRS" in prompt_text(stub.requests[-1])
    assert "STALE" not in str(await record_of(core, room))


@pytest.mark.parametrize("notice", [False, True])
async def test_a_summary_of_a_replaced_version_is_made_again(stub, core, room, notice):
    if notice:
        await core.rooms.notice(room, "It moves behind the new version")
    compaction = await begun(
        stub, core.memory.compact(room, keep=0), stale := held_back(honest("STALE"))
    )
    stub.script("Another version")
    await core.turns.again(room)
    stale.resume.set()
    await compaction
    assert await live_texts(core, room) == ["SUMMARY"]
    assert "Another version" in prompt_text(stub.requests[-1])


@pytest.mark.parametrize("work", ["compact", "compact_if_crowded"])
async def test_a_turn_that_needs_the_summary_waits_for_it_and_pays_nothing(stub, core, room, work):
    compaction = await begun(
        stub, getattr(core.memory, work)(room), summary := held_back(honest("SHARED"))
    )
    turn = asyncio.create_task(core.turns.say(room, FILLING, ear := Ear()))
    await until(lambda: ear.steps)
    summary.resume.set()
    assert (await turn).content == "OK"
    assert await compaction
    assert "SHARED" in prompt_text(stub.requests[-1])
    assert len(stub.requests) == 2
    assert await roles_added(core, room) == ["user", "summary", "assistant"]


async def test_no_second_summary_starts_while_a_turn_writes_one(stub, core, room):
    turn = await begun(stub, core.turns.say(room, FILLING), summary := held_back(honest("SUMMARY")))
    assert await core.memory.compact_if_crowded(room) is False
    requested = asyncio.create_task(core.memory.compact(room, keep=0))
    summary.resume.set()
    await asyncio.gather(turn, requested)
    assert numbers_in(summary_requests(stub)) == list(range(CROWDED))


@pytest.mark.parametrize("fails", [False, True])
async def test_a_waiting_turn_outlives_the_compaction(stub, core, room, fails):
    doomed = held_back("Half", error="overloaded")
    compaction = await begun(stub, core.memory.compact_if_crowded(room), doomed)
    turn = asyncio.create_task(core.turns.say(room, FILLING, ear := Ear()))
    await until(lambda: ear.steps)
    doomed.resume.set() if fails else compaction.cancel()
    assert (await turn).content == "OK"
    assert isinstance((await asyncio.gather(compaction, return_exceptions=True))[0], BaseException)
    assert await roles_added(core, room) == ["user", "summary", "assistant"]


async def test_the_compaction_outlives_a_waiting_turn(stub, core, room):
    compaction = await begun(
        stub, core.memory.compact_if_crowded(room), summary := held_back(honest("SUMMARY"))
    )
    turn = asyncio.create_task(core.turns.say(room, FILLING, ear := Ear()))
    await until(lambda: ear.steps)
    await stopped(turn)
    summary.resume.set()
    assert await compaction is True
    assert (await live_texts(core, room))[-1] == FILLING
    assert (await core.turns.again(room)).content == "OK"
    assert len(stub.requests) == 2


async def test_a_notice_held_during_a_turns_compaction_lands_after_the_reply(stub, core, room):
    turn = await begun(stub, core.turns.say(room, FILLING), summary := held_back(honest("SUMMARY")))
    await core.rooms.notice(room, "Meanwhile")
    stub.script(Reply("Done"))
    summary.resume.set()
    await turn
    assert (await live_texts(core, room))[-3:] == [FILLING, "Done", "Meanwhile"]
