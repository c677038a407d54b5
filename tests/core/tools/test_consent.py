"""No call runs unless the user agreed, and nobody waits while the user is asked."""

import asyncio

import pytest

from sideroom.core.api import Sideroom
from sideroom.core.domain.errors import QuestionWithdrawnError
from sideroom.core.domain.tools import CallQuestion, Permission, ToolName
from tests.support.commands import start
from tests.support.core import import_rows
from tests.support.stub_server import Reply, prompt_text
from tests.support.tools import Asked, calling
from tests.support.turns import (
    asks_for_summary,
    held_back,
    honest,
    log_of,
    record_of,
    stopped,
    turns,
    until,
    use_model,
)

ECHO = ToolName("own", "echo")


@pytest.fixture
def questions_for(core, stub):
    async def count(conversation, *answers, calls=("echo",)):
        stub.script(calling(*calls), "Done.")
        await core.turns.say(conversation, "Go", user := Asked(*answers))
        return user.questions

    return count


@pytest.fixture
def asking(core, stub, room):
    async def begin(conversation=room):
        stub.script(calling("echo", before="Let me see."))
        turn = asyncio.create_task(core.turns.say(conversation, "Go", user := Asked()))
        await until(lambda: user.questions)
        return turn, user

    return begin


async def test_with_nobody_to_ask_a_call_is_declined_whatever_its_hints(core, stub, own, room):
    stub.script(calling("echo"), "As you wish.")
    (made,) = (await core.turns.say(room, "Go")).tool_uses
    assert (made["outcome"], own.calls) == ("declined", [])
    assert "declined" in prompt_text(stub.requests[-1])


async def test_once_and_no_hold_for_one_call_and_the_reply_is_one_row(
    core, own, room, questions_for
):
    asked = await questions_for(room, "once", "no", "once", calls=["echo"] * 3)
    assert asked == [CallQuestion(ECHO, {"text": "hi"}, in_branch=False)] * 3
    _, reply = await record_of(core, room)
    assert [each.get("outcome") for each in reply.tool_uses] == [None, "declined", None]
    assert (reply.interrupted, len(own.calls)) == (False, 2)


async def test_always_holds_for_that_tool_there_until_it_is_revoked(core, own, room, questions_for):
    assert len(await questions_for(room, "always", "no", calls=["echo", "echo", "slow"])) == 2
    assert await questions_for(room) == []
    assert await core.tools.allowed(room) == [ECHO]
    await core.tools.revoke(room, ECHO)
    assert len(await questions_for(room, "no")) == 1
    assert len(own.calls) == 3


async def test_always_ends_when_the_name_stands_for_another_program(own, room, questions_for):
    await questions_for(room, "always")
    own.name(own=own.entry(args=[*own.entry()["args"], "--everything"]))
    assert len(await questions_for(room, "no")) == 1


async def test_a_branch_has_its_sources_servers_and_permissions_of_its_own(
    home, core, room, questions_for
):
    await questions_for(room, "always")
    before, branch = log_of(home, room), await core.branches.create(room)
    asked = await questions_for(branch, "once", "always", calls=["echo", "slow"])
    assert [each.in_branch for each in asked] == [True, True]
    await core.tools.switch(branch, [])
    assert (log_of(home, room), await core.tools.allowed(room)) == (before, [ECHO])
    await core.conversations.discard(branch)
    await core.conversations.purge(branch)
    assert [path.stem for path in home.glob("desk/*.allowed")] == [room]


async def test_an_imported_log_brings_no_permission(home, tmp_path, room, questions_for):
    await questions_for(room, "always")
    async with Sideroom(tmp_path / "second") as second:
        await second.files.import_file(home)
        assert await second.tools.allowed(room) == []


async def test_others_read_and_leave_notices_while_the_user_is_asked(home, core, own, room, asking):
    turn, user = await asking()
    async with Sideroom(home) as other:
        live = (await other.conversations.status(room)).live
        assert (live.content, live.has_open_call) == ("Let me see.\n\n", True)
        await other.rooms.notice(room, "The build is done")
    assert own.calls == []
    user.answers.put_nowait(Permission.ONCE)
    await turn
    rows = await core.rows.replay(room)
    assert [row.content for row in rows] == ["Go", "Let me see.\n\nOK", "The build is done"]
    assert list(home.glob("locks/*paused*")) == []


async def test_another_sender_does_not_wait_and_the_question_is_withdrawn(
    home, core, stub, own, room, asking
):
    turn, _ = await asking()
    stub.script(theirs := held_back(["Their ", "reply"], after=1))
    async with Sideroom(home) as other:
        sending = asyncio.create_task(other.turns.say(room, "Never mind"))
        with pytest.raises(QuestionWithdrawnError):
            await turn
        theirs.resume.set()
        assert not (await sending).interrupted
    _, paused, _, last = await core.rows.replay(room)
    assert (paused.tool_uses[0]["outcome"], last.content) == ("not_run", "Their reply")
    assert own.calls == []
    assert log_of(home, room).count(b'"event":"usage"') == 2


@pytest.mark.parametrize("change", ["switch off", "archive"])
async def test_a_yes_that_comes_too_late_runs_nothing(core, own, room, asking, change):
    turn, user = await asking()
    await (core.conversations.archive(room) if change == "archive" else core.tools.switch(room, []))
    user.answers.put_nowait(Permission.ONCE)
    await asyncio.gather(turn, return_exceptions=True)
    assert (own.calls, (await record_of(core, room))[-1].tool_uses[0]["outcome"]) == ([], "not_run")


async def test_stopping_during_the_question_keeps_the_reply(core, room, asking):
    await stopped((await asking())[0])
    reply = (await record_of(core, room))[-1]
    assert (reply.content, reply.interrupted, reply.model) == ("Let me see.\n\n", True, "stub")
    assert reply.tool_uses[0]["outcome"] == "not_run"


KILLED_WHEN_ASKED = """
import os
from sideroom.cli.output import Output
Output.permission = lambda *_: None
Output.ask_permission = lambda *_: os._exit(9)
"""


async def test_a_kill_during_the_question_keeps_the_reply(home, core, stub, own, room):
    stub.script(calling("echo", before="Let me see."))
    with start("say", room, "Go", before=KILLED_WHEN_ASKED) as process:
        assert await asyncio.to_thread(process.wait) == 9
    reply = (await record_of(core, room))[-1]
    assert (reply.content, reply.tool_uses[0]["outcome"]) == ("Let me see.\n\n", "not_run")
    assert (own.calls, list(home.glob("locks/*paused*"))) == ([], [])


async def test_a_background_summary_waits_for_the_answer(home, core, stub, own, asking, calls):
    use_model(home, stub, 8000)
    own.name(own=own.entry(env={"TOOLS": "echo"}))
    room = await import_rows(core, turns(104))
    await core.tools.switch(room, ["own"])
    stub.script(summary := held_back(honest()))
    compacting = asyncio.create_task(core.memory.compact_if_crowded(room))
    await until(summary.paused.is_set)
    stub.responder = lambda body: Reply(honest()) if asks_for_summary(body) else "OK"
    turn, user = await asking(room)
    looks = calls(type(core._services.store), "has_paused_reply")
    summary.resume.set()
    await until(lambda: looks)
    user.answers.put_nowait(Permission.ONCE)
    assert not (await turn).interrupted
    assert await compacting
