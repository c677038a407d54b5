"""What each server is sent."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sideroom.core.models.providers.types import Message, Request, ToolCall
from sideroom.core.settings import addresses, servers
from tests.support.providers import CALL, HELLO, RECALL, after, every_provider, line_fixture  # noqa: F401
from tests.support.stub_protocols import OpenAI
from tests.support.stub_server import Reply, prompt_text


def roles(body):
    return [message["role"] for message in body["messages"]]


async def test_a_plain_openai_request(line):
    await line.ask(request=HELLO._replace(max_tokens=50))
    assert line.sent == {
        "model": "stub",
        "messages": [
            {"role": "system", "content": "Be kind."},
            {"role": "user", "content": "Hello"},
        ],
        "stream": True,
        "stream_options": {"include_usage": True},
        "max_tokens": 50,
    }


async def test_openai_itself_gets_max_completion_tokens(line):
    line.pose_as(servers.OPENAI)
    await line.ask(max_output_tokens=50, base_url=line.stub.url + "/v1/chat/completions")
    assert (line.sent["max_completion_tokens"], "max_tokens" in line.sent) == (50, False)
    assert [seen.headers["authorization"] for seen in line.stub.seen] == ["Bearer the-usual-key"]


async def test_openrouter_is_told_not_to_cut(line):
    line.pose_as(servers.OPENROUTER)
    await line.ask()
    assert line.sent["plugins"] == [{"id": "context-compression", "enabled": False}]


async def test_ollama_is_told_its_window_and_not_to_cut(line):
    await line.ask("ollama", request=HELLO._replace(window=3000, max_tokens=50))
    assert (line.sent["truncate"], line.sent["shift"]) == (False, False)
    assert line.sent["options"] == {"num_ctx": 3000, "num_predict": 50}


async def test_ollamas_port_always_gets_the_api_that_does_not_cut(line, monkeypatch):
    monkeypatch.setattr(addresses, "OLLAMA_PORT", int(line.stub.url.rpartition(":")[2]))
    await line.ask("openai")
    assert (line.stub.seen[-1].path, line.sent["truncate"]) == ("/api/chat", False)


async def test_anthropic_gets_alternating_turns_with_cache_marks(line):
    said = [
        ("assistant", "a"),
        ("user", "b"),
        ("assistant", " "),
        ("user", "c"),
        ("assistant", "d"),
    ]
    request = Request("Be kind.", [Message(*each) for each in said])
    await line.ask("anthropic", request=request)
    blocks = [*line.sent["system"], *(turn["content"][0] for turn in line.sent["messages"])]
    marked = [block["text"] for block in blocks if "cache_control" in block]
    assert roles(line.sent) == ["user", "assistant", "user", "assistant", "user"]
    assert marked == ["Be kind.", "b\n\nc", "(Go on.)"]
    await line.ask("anthropic", request=request._replace(cache=False))
    assert "cache_control" not in str(line.sent)


async def test_anthropic_thinking_goes_back_only_within_its_reply(line):
    *_, call, _ = await line.ask("anthropic", Reply(reasoning=["a", "b"], calls=[("recall", {})]))
    await line.ask("anthropic", request=after(call))
    thinking = {"type": "thinking", "thinking": "ab", "signature": "signed"}
    assert line.sent["messages"][1]["content"][0] == thinking
    assert line.sent["messages"][2]["content"][0]["tool_use_id"] == call.id
    later = after(call, Message("assistant", "North."), Message("user", "Why?"))
    for provider, request in ("anthropic", later), ("openai", after(call)), ("ollama", after(call)):
        await line.ask(provider, request=request)
        assert "signed" not in str(line.sent)


async def test_gemini_gets_signatures_and_tool_names(line):
    line.pose_as(servers.GEMINI)
    own = replace(CALL, extra={"extra_content": {"google": {"thought_signature": "abc"}}})
    for call, signature in (own, "abc"), (CALL, "skip_thought_signature_validator"):
        await line.ask(request=after(call))
        _, asked, answer = line.sent["messages"]
        assert asked["tool_calls"][0]["extra_content"]["google"]["thought_signature"] == signature
        assert answer == {
            "role": "tool",
            "content": "north",
            "tool_call_id": "c1",
            "name": "recall",
        }


async def test_sealed_reasoning_goes_back_to_openrouter(line):
    sealed = [{"type": "reasoning.encrypted", "data": "abc"}]
    frames = [OpenAI.chunk(reasoning_details=sealed), *OpenAI.call(0, "c", "recall", {})]
    call, _ = await line.ask("openai", Reply(frames=[*frames, *OpenAI.closing("tools", None)]))
    await line.ask(request=after(call))
    assert line.sent["messages"][1]["reasoning_details"] == sealed


async def test_ollama_gets_arguments_as_an_object(line):
    await line.ask("ollama", request=after(CALL))
    _, asked, answer = line.sent["messages"]
    assert asked["tool_calls"][0]["function"] == {"name": "recall", "arguments": {"q": "road"}}
    assert answer["tool_name"] == "recall"


@every_provider
async def test_calls_are_told_in_words_when_no_tool_is_offered(line, provider):
    await line.ask(provider, request=after(CALL, tools=()))
    assert (
        prompt_text(line.sent) == 'Which?\n[Used recall: {"q":"road"}]\n[Result of recall]\nnorth'
    )
    assert "tools" not in line.sent


_TEXTS = st.sampled_from(["", " \n", "말", "half \ud83d"])
_CALLS = st.builds(
    ToolCall,
    st.sampled_from(["c", "a.b:0", "x" * 99, "call00001"]),
    st.sampled_from(["recall", "recall", "web search"]),
    st.just({}),
    st.none(),
)
_STEPS = st.one_of(
    st.tuples(
        st.builds(
            Message,
            st.sampled_from(["user", "assistant"]),
            _TEXTS,
            st.just(()),
            st.none(),
            images=st.just(()),
        )
    ),
    st.builds(
        lambda text, calls, start, end: [
            Message("assistant", text, calls),
            *(Message("tool", text, answers=call) for call in calls),
        ][start:end],
        _TEXTS,
        st.lists(_CALLS, min_size=1, max_size=2),
        st.sampled_from([0, 0, 1]),
        st.sampled_from([3, 3, 1, 2]),
    ),
)


@every_provider
@given(steps=st.lists(_STEPS, max_size=6), tools=st.sampled_from([(), (RECALL,)]))
async def test_any_replay_is_accepted_and_loses_no_text(line, provider, steps, tools):
    messages = [message for step in steps for message in step]
    await line.ask(provider, request=Request("", messages, tools))
    assert line.text == "OK"
    assert prompt_text(line.sent).count("말") == sum(message.text == "말" for message in messages)


@pytest.mark.parametrize(
    ("provider", "refusal", "adapted"),
    [
        ("openai", "Use 'max_completion_tokens'.", lambda body: body["max_completion_tokens"] == 9),
        ("openai", "Unknown field stream_options", lambda body: "stream_options" not in body),
        ("openai", "roles must alternate", lambda body: roles(body)[:2] == ["user", "assistant"]),
        ("openai", "missing a thought_signature", lambda body: "tool" not in roles(body)),
        (
            "responses",
            "Your organization must be verified to generate reasoning summaries.",
            lambda body: "reasoning" not in body,
        ),
        (
            "responses",
            "Encrypted content is not supported with this model.",
            lambda body: "include" not in body,
        ),
        (
            "anthropic",
            "Invalid `signature` in `thinking`",
            lambda body: "tool_use" not in str(body),
        ),
        (
            "anthropic",
            "cache_control: not permitted",
            lambda body: "cache_control" not in str(body),
        ),
    ],
)
async def test_a_servers_quirk_is_learnt_once(line, provider, refusal, adapted):
    messages = [Message("user", "A notice"), *after(CALL).messages]
    request = Request("", messages, [RECALL], max_tokens=9)
    await line.ask(provider, Reply(status=400, error=refusal), request=request)
    await line.ask(provider, request=request)
    refused, second, third = line.stub.requests
    assert adapted(second)
    assert refused != second == third
