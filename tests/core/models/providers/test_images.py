"""How each server is sent images. The `line` fixture holds every request to the SDKs' types."""

import base64

from sideroom.core.domain.events import Attachment, Picture
from sideroom.core.models.providers.types import ImagePart, Message, Request
from sideroom.core.settings import servers
from tests.support.attachments import image_bytes, picture
from tests.support.providers import CALL, RECALL, every_provider, line_fixture  # noqa: F401

RED, BLUE = picture("red"), picture("blue")


def part(data):
    attachment = Attachment("shot.png", "image/png", len(data), "0" * 64)
    return ImagePart(attachment, Picture(64, 48, 1), "image/png", base64.b64encode(data).decode())


@every_provider
async def test_images_go_with_their_messages_in_order(line, provider):
    said = [Message("user", "One", images=[part(RED)]), Message("user", "Two", images=[part(BLUE)])]
    await line.ask(provider, request=Request("", said, context="Now."))
    assert image_bytes(line.sent) == [RED, BLUE]


@every_provider
async def test_a_tools_image_is_sent_whether_or_not_the_tool_is_on_offer(line, provider):
    result = Message("tool", "north", answers=CALL, images=[part(RED)])
    said = [Message("user", "Which?"), Message("assistant", "", [CALL]), result]
    for tools in ([RECALL], []):
        await line.ask(provider, request=Request("", said, tools))
        assert image_bytes(line.sent) == [RED]
        last = (line.sent.get("messages") or line.sent["input"])[-1]
        assert last.get("role", "user") == "user"


async def test_the_cache_mark_comes_after_an_image(line):
    line.pose_as(servers.OPENROUTER)
    request = Request("", [Message("user", "One", images=[part(RED)])])
    await line.ask(request=request, name="anthropic/claude-sonnet-5.6")
    image, text = line.sent["messages"][0]["content"]
    assert (image["type"], "cache_control" in text) == ("image_url", True)
