"""`try` and `keep`, as real commands."""

import json

import pytest

from tests.support.commands import command
from tests.support.rows import talk
from tests.support.stub_server import Reply
from tests.support.tries import MODELS, use_models
from tests.support.turns import held_back, turns

ALL_MODELS = [word for name in MODELS for word in ("--model", name)]
_KILL_AT_THE_SECOND_DISCARD = """
import os
from sideroom.core.storage.journal import Journal
commit, calls = Journal.commit, []
def commit_or_die(*arguments):
    calls.append(arguments)
    os._exit(9) if len(calls) == 2 else commit(*arguments)
Journal.commit = commit_or_die
"""


def objects(*arguments):
    status, printed, complaints = command(*arguments, "--json")
    assert status == 0, complaints
    return [json.loads(line) for line in printed.splitlines()]


@pytest.fixture
def room(app, stub, home):
    use_models(home, stub)
    return app.bring(talk("u1 a1"))


def test_the_models_are_asked_at_once_and_one_is_kept(room, stub, home):
    first = held_back("From ash")
    use_models(home, stub, {"ash": first, "cedar": lambda _: first.resume.set() or "From cedar"})
    made = objects("try", room, "Which road?", *ALL_MODELS)
    assert [each["reply"]["content"] for each in made] == [f"From {name}" for name in MODELS]
    assert [(each["model"], each["own"], each["borrowed"]) for each in made] == [
        (name, 2, 2) for name in MODELS
    ]
    assert objects("keep", made[1]["id"])[0]["id"] == made[1]["id"]
    assert [each["id"] for each in objects("list")] == [room, made[1]["id"]]
    assert "Restored 2 branches" in command("keep", made[1]["id"], "--undo")[1]
    assert len(objects("list")) == 4


def test_one_model_is_asked_twice_unless_told_how_often(room):
    status, printed, _ = command("try", room, "-", stdin="어느 길?".encode())
    assert (status, printed.count("From ash")) == (0, 2)
    assert "── ash #2 · " in printed
    made = objects("try", room, "Q", *ALL_MODELS[:4], "--times", 2)
    assert [each["model"] for each in made] == ["ash", "ash", "birch", "birch"]
    status, _, complaint = command("try", room, "Q", "--times", 999_999_999)
    assert (status, "2 to 6 times at once" in complaint) == (1, True)


def test_a_failure_costs_the_others_nothing(app, stub, home):
    use_models(home, stub, {"ash": Reply(status=400, error="Out of ink")}, {"birch": 2000})
    ash, birch, cedar = objects("try", app.bring(turns(300)), "Q", *ALL_MODELS)
    assert (ash["reply"], birch["reply"], cedar["reply"]["content"]) == (None, None, "From cedar")
    assert "Out of ink" in ash["error"]
    assert "window is far too small" in birch["error"]
    assert cedar["error"] is None


def test_it_fails_if_no_branch_is_answered(room, stub):
    stub.responder = lambda _: Reply(status=400, error="Out of ink")
    status, _, complaints = command("try", room, "Q")
    assert (status, complaints.count("Out of ink")) == (1, 2)


def test_a_keep_that_is_killed_half_way_is_finished_by_the_next_command(room, home):
    kept = objects("try", room, "Q", "--times", 4)[0]["id"]
    assert command("keep", kept, before=_KILL_AT_THE_SECOND_DISCARD)[0] == 9
    assert [each["id"] for each in objects("list")] == [room, kept]
    assert {path.suffix for path in (home / "logs").iterdir()} == {".jsonl"}
