"""Streams of replies that searched the web, each event built again from its SDK's model."""

import json

from tests.support.stub_protocols import Anthropic, OpenAI, Responses
from tests.support.stub_server import Reply

PAGE = {"url": "https://weather.example/서울?a=1&b=(2)", "title": "서울 [날씨] <b>"}
UNSAFE = {"url": "javascript:alert(1)", "title": "Click"}
SEARCH = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search"}
RESULTS = {
    "type": "web_search_tool_result",
    "tool_use_id": "srvtoolu_1",
    "content": [{"type": "web_search_result", "encrypted_content": "sealed", **PAGE}],
}


def _checked(kind, frames):
    from pydantic import TypeAdapter

    adapter = TypeAdapter(kind)
    return [
        adapter.validate_python(each).to_dict(mode="json")
        if isinstance(each, dict) and each.get("type") != "ping"
        else each
        for each in frames
    ]


def anthropic_reply(*, finish="stop", cited=(PAGE, PAGE, UNSAFE), calls=()):
    from anthropic.types import RawMessageStreamEvent

    place = {"type": "web_search_result_location", "cited_text": "Snow", "encrypted_index": "i"}
    frames = [
        *Anthropic.opening(Reply(reasoning="Hm", usage=(9000, 0, 0))),
        Anthropic.text("Searching."),
        Anthropic.start(10, **SEARCH, input={}),
        Anthropic.delta(10, type="input_json_delta", partial_json=json.dumps({"query": "날씨"})),
        Anthropic.start(11, **RESULTS),
        Anthropic.start(12, type="text", text="", citations=None),
        *(Anthropic.delta(12, type="citations_delta", citation=place | each) for each in cited),
        Anthropic.delta(12, type="text_delta", text="Snow."),
        *(frame for name, given in calls for frame in Anthropic.call(20, "toolu_1", name, given)),
        *Anthropic.closing(finish, (9000, 0, 10)),
    ]
    frames[-2]["usage"]["server_tool_use"] = {"web_search_requests": 1, "web_fetch_requests": 0}
    return Reply(frames=_checked(RawMessageStreamEvent, frames))


def _citation(page):
    return {"start_index": 0, "end_index": 5, **page}


def responses_reply():
    from openai.types.responses import ResponseStreamEvent

    call = {"type": "web_search_call", "id": "ws_1", "status": "completed"}
    actions = [{"type": "search", "query": "날씨"}, {"type": "open_page", "url": PAGE["url"]}]
    place = {"item_id": "msg_1", "output_index": 1, "content_index": 0, "annotation_index": 0}
    cited = [{"type": "url_citation", **_citation(each)} for each in (PAGE, PAGE, UNSAFE)]
    frames = [
        *(
            Responses.event("output_item.done", output_index=0, item=call | {"action": a})
            for a in actions
        ),
        Responses.text("Snow."),
        *(Responses.event("output_text.annotation.added", annotation=a, **place) for a in cited),
        *Responses.closing("stop", (9000, 0, 10)),
    ]
    return Reply(frames=_checked(ResponseStreamEvent, frames))


def openrouter_reply():
    """No SDK has a type for this stream."""
    cited = [{"type": "url_citation", "url_citation": _citation(each)} for each in (PAGE, UNSAFE)]
    frames = [OpenAI.text("Snow."), OpenAI.chunk(annotations=cited)]
    frames += OpenAI.closing("stop", (9000, 0, 10))
    frames[-2]["usage"]["cost"] = 0.025
    return Reply(frames=frames)
