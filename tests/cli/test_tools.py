"""`tools`, `set --tools`, `--allow`, `allowed`, and the question at a terminal."""

import sys

import pytest

from tests.support.terminal import Terminal
from tests.support.tools import calling
from tests.support.turns import held_back


@pytest.fixture
def run(sh, stub, own):
    sh("new", "R")
    assert sh.one("set", "R", "--tools", " Own, own")["tools"] == ["own"]
    return sh


def test_tools_lists_what_it_can_and_names_what_failed(run, own):
    own.name(own=own.entry(env={"TOOLS": "b a"}), bad={"command": "no-such-program"})
    listed = run.json("tools", "own")
    assert [(each["server"], each["name"]) for each in listed] == [("own", "a"), ("own", "b")]
    ran = run("tools")
    assert (ran.status, ran.out) == (1, "own/a  Does a.\nown/b  Does b.\n")
    assert "“bad” did not start" in ran.err


def test_an_unknown_server_changes_nothing_and_an_empty_list_switches_all_off(home, run):
    refused = run("set", "R", "--title", "New", "--tools", "own,maps")
    assert (refused.status, "no server “maps”. It has own." in refused.err) == (1, True)
    assert "tools    own" in run("show", "R").out
    (home / "mcp.json").write_text("{broken")
    assert run.one("set", "R", "--tools", "")["tools"] == []


def test_with_no_terminal_only_what_is_allowed_runs_and_only_in_that_reply(run, stub, own):
    stub.script(calling("echo", "fail"), "Done.", calling("echo"), "Done.")
    reply = run.one("say", "R", "Go", "--allow", "echo", "--allow", "other/fail")
    assert [each.get("outcome") for each in reply["tool_uses"]] == [None, "declined"]
    ran = run("again", "R")
    assert (ran.status, ran.out, "add --allow own/echo" in ran.err) == (0, "Done.\n", True)
    assert own.calls == [("echo", "hi")]


def test_at_a_terminal_it_asks_and_what_was_typed_before_is_no_answer(run, stub, own):
    first = held_back("Let me see.", calls=[("echo", {"text": "one\ntwo\u202e\x1b[2J"})])
    stub.script(first, calling("fail"), "Done.")
    with Terminal([sys.executable, "-m", "sideroom", "say", "R", "Go"]) as terminal:
        terminal.waits_for(first.paused.is_set)
        terminal.send("always\n")
        terminal.sees("always")
        first.resume.set()
        terminal.sees("“echo” of “own”", "text: one", "  │ two\\u202e\\x1b[2J", "[N]o?")
        terminal.send("\n")
        terminal.waits_for(lambda: terminal.text.count("[N]o?") == 2)
        terminal.send("a\n")
        assert terminal.ends() == 0
    assert own.calls == [("fail", "hi")]
    assert run.json("allowed", "R") == [{"server": "own", "name": "fail"}]
    assert run("allowed", "R", "--revoke", "echo").status == 1
    assert run.json("allowed", "R", "--revoke", "own/fail") == []


def test_a_try_runs_no_tool(run, stub, own):
    stub.responder = lambda body: "No." if "declined" in str(body) else calling("echo")
    ran = run("try", "R", "Go")
    assert (ran.status, ran.err.count("own/echo was declined"), own.calls) == (0, 2, [])


def test_signing_in_and_out(run, guarded):
    assert "needs a sign-in" in run("tools").err
    assert run.one("sign-in", "own") == {"server": "own"}
    assert "own/echo" in run("tools").out
    assert (run("sign-out", "own").out, run("tools").status) == ("Signed out of “own”.\n", 1)
