"""The provider's own web search: what is asked, what is kept, and what it costs."""

import asyncio
import threading

import pytest
from markdown_it import MarkdownIt

from sideroom.core.domain.config import ModelConfig
from sideroom.core.domain.events import Usage, WebSource
from sideroom.core.models import prices
from sideroom.core.settings import servers
from tests.support import stub_protocols, web
from tests.support.stub_server import Reply
from tests.support.tools import Agreeing
from tests.support.turns import Ear, log_of, record_of, sideroom, stopped, until, use_model

SOURCE = WebSource(**web.PAGE)


@pytest.fixture
async def room(core, stub):
    made = await core.conversations.create("Room")
    await core.tools.switch_web(made, is_on=True)
    return made


@pytest.mark.parametrize(
    ("provider", "name", "reply", "tool"),
    [
        ("anthropic", "claude-sonnet-5-6", web.anthropic_reply, "web_search_20250305"),
        ("responses", "gpt-6.2-sol", web.responses_reply, "web_search"),
    ],
)
async def test_a_search_leaves_its_sources_and_its_price(
    home, core, stub, room, provider, name, reply, tool
):
    use_model(home, stub, 100_000, provider, name=name)
    stub.script(reply())
    row = await core.turns.say(room, "날씨? " * 300, user := Ear())
    assert [each["type"] for each in stub.requests[0]["tools"]] == [tool]
    assert row.content == "Searching.\n\n" * (provider == "anthropic") + "Snow."
    assert (row.sources, list(user.shown[-1].sources), user.notes) == ([SOURCE], [SOURCE], [])
    tokens = prices.cost(core.models.known()[0], Usage(9000, 0, 10))
    assert row.cost == pytest.approx(tokens + 0.01)
    assert b'"scale"' not in log_of(home, room)
    await core.tools.switch_web(room, is_on=False)
    await core.turns.say(room, "Thanks")
    assert "tools" not in stub.requests[-1]
    assert "sealed" not in str(stub.requests[-1]) + log_of(home, room).decode()


async def test_openrouter(home, core, stub, room, monkeypatch):
    monkeypatch.setattr(servers, "hosted", lambda url: servers.OPENROUTER)
    monkeypatch.setenv("OPENROUTER_API_KEY", "the-usual-key")
    stub.script(web.openrouter_reply())
    row = await core.turns.say(room, "날씨?")
    assert (row.sources, row.cost) == ([SOURCE], 0.025)
    (tool,) = stub.requests[0].pop("tools")  # taken out, since OpenAI's types do not have it
    assert tool == {"type": "openrouter:web_search", "parameters": {"max_uses": 5}}


async def test_with_no_citation_the_results_are_the_sources(home, core, stub, room):
    use_model(home, stub, 100_000, "anthropic")
    stub.script(web.anthropic_reply(cited=()))
    assert (await core.turns.say(room, "날씨?")).sources == [SOURCE]


async def test_a_paused_search_and_a_call_beside_one_get_their_blocks_back(
    home, core, stub, own, room, monkeypatch
):
    monkeypatch.setattr(stub_protocols.Anthropic, "complaint", lambda body: None)
    use_model(home, stub, 100_000, "anthropic")
    await core.tools.switch(room, ["own"])
    calling = web.anthropic_reply(finish="tools", calls=[("echo", {"text": "hi"})])
    stub.script(web.anthropic_reply(finish="pause_turn"), calling, "Done.")
    row = await core.turns.say(room, "날씨?", Agreeing())
    assert row.content == "Searching.\n\nSnow.\n\n" * 2 + "Done."
    assert (row.interrupted, row.sources, own.calls) == (False, [SOURCE], [("echo", "hi")])
    paused, called = stub.requests[1]["messages"][-1], stub.requests[2]["messages"][-2]
    thinking, _, search, results, cited = paused["content"]
    assert (thinking["signature"], len(cited["citations"])) == ("signed", 3)
    assert (search, results) == (web.SEARCH | {"input": {"query": "날씨"}}, web.RESULTS)
    assert called["content"][:-1] == paused["content"] * 2
    assert called["content"][-1]["input"] == {"text": "hi"}
    assert b"sealed" not in log_of(home, room)


async def test_a_search_that_keeps_pausing_ends_as_cut_off(home, core, stub, room, monkeypatch):
    monkeypatch.setattr(stub_protocols.Anthropic, "complaint", lambda body: None)
    use_model(home, stub, 100_000, "anthropic", reply=web.anthropic_reply(finish="pause_turn"))
    assert ((await core.turns.say(room, "날씨?")).interrupted, len(stub.requests)) == (True, 4)


async def test_a_stopped_reply_keeps_its_sources(home, core, stub, room):
    use_model(home, stub, 100_000, "responses")
    reply = web.responses_reply()
    reply.frames.insert(-1, stub_protocols.PAUSE)
    reply.resume = threading.Event()
    stub.script(reply)
    turn = asyncio.create_task(core.turns.say(room, "날씨?", user := Ear()))
    await until(lambda: user.shown and user.shown[-1].sources)
    await stopped(turn)
    assert (await record_of(core, room))[-1].sources == [SOURCE]


async def test_a_refused_search_costs_only_the_search(home, core, stub, room):
    use_model(home, stub, 100_000, "anthropic")
    stub.script(Reply(status=400, error="Web search is not enabled for this organization"))
    assert (await core.turns.say(room, "날씨?", user := Ear())).content == "OK"
    assert ["tools" in body for body in stub.requests] == [True, False]
    assert "without web search" in user.notes[0]
    assert "not enabled for this organization" in user.notes[0]


async def test_summaries_do_not_search_and_a_branch_has_its_own_switch(home, core, stub, room):
    use_model(home, stub, 100_000, "anthropic")
    await core.turns.say(room, "The lighthouse keeper is called Ondine")
    await core.memory.compact(room, keep=0)
    assert "tools" not in stub.requests[-1]
    branch = await core.branches.create(room)
    assert (await core.conversations.describe(branch)).web
    await core.tools.switch_web(branch, is_on=False)
    assert (await core.conversations.describe(room)).web


@pytest.mark.parametrize(
    ("provider", "url", "support"),
    [
        *((each.provider, each.url, "yes") for each in servers.HOSTED[:2]),
        ("openai", servers.OPENROUTER.url, "yes"),
        ("openai", servers.GEMINI.url, "no"),
        ("openai", servers.OPENAI.url + "/chat/completions", "no"),
        ("anthropic", "http://127.0.0.1:8080", "maybe"),
        ("anthropic", "http://127.0.0.1:11434", "no"),
    ],
)
def test_which_servers_can_search(provider, url, support):
    assert servers.web_support(ModelConfig("m", provider, "m", url)) == support


def test_where_there_is_none_the_switch_and_the_reply_say_so(stub, room):
    assert "stub has no web search" in sideroom("set", room, "--web", "on").stderr
    ran = sideroom("say", room, "날씨?")
    assert (ran.stdout, "has no web search" in ran.stderr) == ("OK\n", True)
    assert "tools" not in stub.requests[0]


def test_sources_are_printed_exported_and_imported(home, tmp_path, stub, room):
    use_model(home, stub, 100_000, "responses")
    stub.script(web.responses_reply())
    listed = f"Snow.\n\nSources:\n1. {SOURCE.title} {SOURCE.url}\n"
    assert sideroom("say", room, "날씨?").stdout == listed
    sideroom("export", room, "-o", tmp_path / "Copy.jsonl")
    sideroom("import", tmp_path / "Copy.jsonl", "--title", "Copy")
    page = sideroom("export", "Copy", "--format", "html").stdout
    prose = MarkdownIt().render(sideroom("export", "Copy").stdout)
    for html in (page, prose):
        assert '?a=1&amp;b=(2)">서울 [날씨] &lt;b&gt;</a></li>' in html
