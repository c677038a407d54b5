"""What a summary takes out and keeps, and which summaries are refused."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sideroom.core.domain.errors import ContextOverflowError, ModelError, SideroomError
from tests.support.rows import import_rows, write_rows
from tests.support.stub_server import Reply, prompt_text
from tests.support.turns import (
    Ear,
    every_provider,
    honest,
    labels_in,
    live_texts,
    log_of,
    numbers_in,
    only_charges_since,
    record_of,
    sideroom,
    summary_requests,
    turns,
    use_model,
)


def cap_of(body):
    return body.get("max_tokens") or body["options"]["num_predict"]


@every_provider
async def test_a_summary_stands_for_the_turns_before_the_tail(home, stub, core, provider):
    use_model(home, stub, 4096, provider)
    room = await import_rows(core, turns(10))
    rows = await record_of(core, room)
    summary = await core.memory.compact(room, keep=4)
    assert (summary.through, summary.parent_id) == (rows[5].id, rows[9].id)
    assert numbers_in(stub.requests) == [0, 1, 2, 3, 4, 5]
    await core.turns.say(room, "Next")
    assert "SUMMARY" in prompt_text(stub.requests[-1])
    assert numbers_in(stub.requests[-1:]) == [6, 7, 8, 9]


async def test_a_second_compaction_meets_the_first_ones_tail(stub, core):
    stub.script(honest("FIRST"), honest("SECOND"))
    room = await import_rows(core, turns(10))
    rows = await record_of(core, room)
    await core.memory.compact(room, keep=6)
    with pytest.raises(SideroomError, match="nothing to compact"):
        await core.memory.compact(room, keep=6)
    assert (await core.memory.compact(room, keep=2)).through == rows[7].id
    assert "FIRST" in prompt_text(stub.requests[-1])
    assert numbers_in(stub.requests[-1:]) == [4, 5, 6, 7]
    assert await live_texts(core, room) == ["FIRST SECOND", rows[8].content, rows[9].content]


@pytest.mark.parametrize("keep", [0, 2])
async def test_a_correction_keeps_the_boundary(stub, core, keep):
    room = await import_rows(core, turns(6))
    first = await core.memory.compact(room, keep=keep)
    await core.turns.say(room, "Later")
    before = await live_texts(core, room)
    corrected = await core.memory.correct_summary(room, "Right", of=first.id)
    assert corrected.through == first.through
    assert await live_texts(core, room) == ["Right", *before[1:]]
    with pytest.raises(SideroomError, match="newer summary"):
        await core.memory.correct_summary(room, "Late", of=first.id)


async def test_a_branchs_correction_keeps_all_that_it_borrowed(core):
    room = await import_rows(core, turns(6))
    await core.memory.compact(room, keep=2, summary="Wrong")
    branch = await core.branches.create(room)
    for text in ("Better", "Right"):
        await core.memory.correct_summary(branch, text)
    assert await live_texts(core, branch) == ["Right", *(await live_texts(core, room))[1:]]


@every_provider
@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (Reply(" \n"), "empty"),
        (Reply("It began with", finish="length"), "cut off"),
        (Reply("Long. " * 1000), "too long"),
        (Reply("<think>\nOnly this\n</think>"), "empty"),
        (Reply("It began with", finish="something_new"), "broke off"),
        (Reply("It began with", finish=None), "before it was finished"),
    ],
)
async def test_a_faulty_summary_changes_nothing(home, stub, core, provider, answer, fault):
    use_model(home, stub, 4096, provider, summary=answer)
    room = await import_rows(core, turns(10))
    before = log_of(home, room)
    with pytest.raises(ModelError, match=fault):
        await core.memory.compact(room)
    assert only_charges_since(before, home, room) == len(stub.requests)
    assert len(stub.requests) <= 5


async def test_a_cut_off_summary_is_asked_for_again_shorter(home, stub, core):
    use_model(home, stub, 100_000)
    stub.script(Reply("ramble " * 5000, finish="length"))
    assert labels_in(await core.memory.compact(await import_rows(core, turns(10)))) == ["SUMMARY"]
    first, second = (int(prompt_text(body).split()[-2]) for body in stub.requests)
    assert second == first // 2


async def test_a_model_that_will_not_be_brief_still_gets_through_a_catch_up(home, stub, core):
    use_model(home, stub, 2048, summary=honest("Long. " * 290))
    room = await import_rows(core, turns(100))
    assert (await core.turns.say(room, "Hello")).content == "OK"
    assert (set(numbers_in(stub.requests)), stub.overflows) == (set(range(100)), 0)


async def test_a_refused_summary_costs_no_answer_while_the_replay_fits(home, stub, core):
    use_model(home, stub, 2048, summary=Reply("ramble " * 150, finish="length"))
    room = await import_rows(core, turns(32))
    assert (await core.turns.say(room, "Hello", ear := Ear())).content == "OK"
    assert numbers_in(stub.requests[-1:]) == list(range(32))
    assert "cut off" in ear.notes[0]
    with pytest.raises(ModelError, match="cut off"):
        await core.turns.say(room, "long " * 500)
    assert await core.memory.summary(room) is None
    assert (await core.models.spent_today())["stub"].usage.output > 8 * 150


@every_provider
@pytest.mark.parametrize("shown", ["Thinking", ""])
async def test_a_model_that_thinks_gets_room_for_it(home, stub, core, provider, shown):
    def thinker(body):
        assert stub.count_tokens(prompt_text(body)) + cap_of(body) <= 8192
        enough = cap_of(body) > 2500
        return Reply(honest(), reasoning=shown) if enough else Reply("", shown, finish="length")

    use_model(home, stub, 8192, provider, summary=thinker)
    assert await core.memory.compact(await import_rows(core, turns(110)), keep=0)
    assert numbers_in(stub.requests[1:]) == list(range(110))


async def test_a_server_that_refuses_the_cap_is_asked_without_one(stub, core):
    stub.script(Reply(status=400, error="max_tokens is too large: 16000. At most 4096."))
    assert labels_in(await core.memory.compact(await import_rows(core, turns(10)))) == ["SUMMARY"]
    assert ["max_tokens" in body for body in stub.requests] == [True, False]


@pytest.mark.parametrize("window", [2048, 8192])
async def test_one_compaction_frees_a_third_of_the_window(home, stub, core, window):
    def longest(body):
        return honest()(body).ljust(cap_of(body) * 4 - 40, "s")

    use_model(home, stub, window, summary=longest)
    room = await core.conversations.create("Room")
    freed = []
    for _ in range(30):
        await core.turns.say(room, "x" * (window // 5))
        before = (await core.conversations.describe(room)).tokens
        if await core.memory.compact_if_crowded(room):
            freed.append(before - (await core.conversations.describe(room)).tokens)
    assert min(freed) >= window / 3
    chapters = [body for body in summary_requests(stub) if "<chapters>" not in prompt_text(body)]
    assert (len(chapters), stub.overflows) == (len(freed), 0)


@pytest.mark.parametrize("action", ["again", "edit"])
async def test_a_new_version_can_compact_first(home, stub, core, action):
    use_model(home, stub, 2048)
    room = await import_rows(core, turns(34))
    *_, asked, old = await record_of(core, room)
    await (core.turns.again(room) if action == "again" else core.turns.edit(room, asked.id, "«99»"))
    live = await live_texts(core, room)
    assert [live[0].split()[0], *live[-2:]] == [
        "SUMMARY",
        asked.content if action == "again" else "«99»",
        "OK",
    ]
    assert not (await core.rows.get(room, old.id)).on_path
    assert 33 not in numbers_in(stub.requests)


SIZES = st.sampled_from([1, 300, 1500, 9000])
ACTIONS = st.sampled_from(["say", "say", "say", "notice", "again", "compact", "ahead", "branch"])


@settings(max_examples=15)
@given(
    provider=st.sampled_from(["openai", "anthropic", "ollama"]),
    steps=st.lists(st.tuples(ACTIONS, SIZES, st.sampled_from("x말")), min_size=4, max_size=12),
)
async def test_every_request_holds_the_whole_replay(home, stub, core, provider, steps):
    use_model(home, stub, 4096, provider)
    room = here = await core.conversations.create("Room")
    for number, (action, size, letter) in enumerate([("say", 1, "x"), *steps]):
        text = f"«{number}» {letter * size}"
        if action == "notice":
            await core.rooms.notice(room, text)
        elif action == "branch":
            here = await core.branches.create(here)
        elif action == "ahead":
            await core.memory.compact_if_crowded(here)
        elif action == "compact":
            await core.turns.say(here, "So?")
            await core.memory.compact(here, keep=number % 2)
        else:
            if action == "again":
                here, _ = await core.turns.place_for_version(here, None, "again")
            try:
                reply = await (
                    core.turns.say(here, text) if action == "say" else core.turns.again(here)
                )
            except ContextOverflowError:
                assert max(map(len, await live_texts(core, here))) > 1500
                continue
            sent = prompt_text(stub.requests[-1])
            for row in await core.rows.replay(here):
                if row.id != reply.id:
                    _, found, sent = sent.partition(row.content)
                    assert found


def test_say_catches_up_reports_it_and_compacts_ahead(home, stub, tmp_path):
    use_model(home, stub, 2048)
    sideroom("import", write_rows(tmp_path / "Room.jsonl", turns(200)), "--title", "Room")
    said = sideroom("say", "Room", "Hello")
    assert (said.returncode, said.stdout) == (0, "OK\n")
    assert "Catching up" in said.stderr
    assert "part 2 of" in said.stderr
    stub.script("long " * 1300)
    sideroom("say", "Room", "Tell me more")
    assert json.loads(sideroom("show", "Room", "--json").stdout)["live"] == 1
