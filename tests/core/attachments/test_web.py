"""Web pages, from servers that these tests start on loopback."""

import pytest

from sideroom.core.attachments import limits, web
from sideroom.core.domain.errors import AttachmentError
from tests.support.attachments import picture
from tests.support.stub_server import Reply, StubServer

STORY = "북쪽 길은 봄마다 물에 잠긴다. 마을 사람들은 그래서 남쪽 고개로 돌아간다. " * 8
PAGE = f"""<html><head><title>길</title><script>var secret = 1</script></head><body>
<nav><a href="/a">Menu</a></nav><article><p>{STORY}</p><img src="/image"></article></body></html>"""


def served(body, kind="text/html", **headers):
    return Reply(body=body, headers={"content-type": kind, **headers})


def redirect(to):
    return Reply(status=302, body=b"", headers={"location": to})


@pytest.mark.parametrize(
    "page",
    [
        served(PAGE.encode()),
        served(PAGE.encode("cp949"), "text/html; charset=EUC-KR"),
        served(PAGE.replace("<head>", '<head><meta charset="euc-kr">').encode("cp949")),
    ],
)
async def test_a_page_comes_as_its_readable_text_under_its_final_address(core, stub, page):
    stub.routes |= {"/old": redirect("/new?x=1"), "/new?x=1": page}
    found = await core.attachments.read(stub.url.replace("//", "//me:secret@") + "/old")
    assert (found.name, found.media_type) == (f"{stub.url}/new?x=1", "text/html")
    assert STORY.strip() in found.text
    assert not any(junk in found.text for junk in ("Menu", "secret"))
    assert [seen.path for seen in stub.seen] == ["/old", "/new?x=1"]


async def test_an_address_may_be_of_an_image_or_of_plain_text(core, stub):
    stub.routes["/a"] = served(picture(), "application/octet-stream")
    stub.routes["/b"] = served("<b>북쪽</b>".encode("cp949"), "text/plain; charset=euc-kr")
    assert (await core.attachments.read(stub.url + "/a")).is_image
    assert (await core.attachments.read(stub.url + "/b")).text == "<b>북쪽</b>"


async def test_a_refusal_names_the_cause(core, stub, refusing_url, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    stub.routes |= {"/loop": redirect("/loop"), "/big": served(b"x" * 1001)}
    stub.routes["/app"] = served(b"<html><body><script>run()</script></body></html>")
    causes = {"/gone": "HTTP 404", "/loop": "redirects more", "/big": "limit", "/app": "no text"}
    for path, cause in causes.items():
        with pytest.raises(AttachmentError, match=cause):
            await core.attachments.read(stub.url + path)
    with pytest.raises(AttachmentError, match="cannot be reached") as refusal:
        await core.attachments.read(refusing_url.replace("//", "//me:secret@"))
    assert "secret" not in str(refusal.value)


async def test_a_public_page_cannot_lead_to_a_local_service(core, stub, monkeypatch):
    is_private = web._is_private

    async def unless_it_poses_as_public(url):
        return not str(url).startswith(stub.url) and await is_private(url)

    monkeypatch.setattr(web, "_is_private", unless_it_poses_as_public)
    with StubServer() as local:
        stub.routes["/"] = redirect(local.url)
        with pytest.raises(AttachmentError, match="leads into this computer"):
            await core.attachments.read(stub.url + "/")
        assert local.seen == []
