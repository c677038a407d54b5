"""Messages with attachments: what is sent, to which models, and what is remembered."""

import shutil

import pytest

from sideroom.core.attachments import limits
from sideroom.core.domain.drafts import Draft
from sideroom.core.domain.errors import ModelError, SideroomError
from tests.support.attachments import image_bytes, images_in, picture, stored_files
from tests.support.core import SyncCore, fresh_core
from tests.support.stub_server import Reply, prompt_text
from tests.support.turns import Ear, every_protocol, reply_requests, summary_requests, use_model


def send(app, room, text="Look", **files):
    """Gives the warnings."""
    attachments, ear = [app.from_bytes(*each) for each in files.items()], Ear()
    app.say(room, text, ear, attachments)
    return ear.notes


def shade(number):
    return picture((number, 0, 0))


def shades(body):
    return [image.getpixel((0, 0))[0] for image in images_in(body)]


@every_protocol
def test_attachments_are_sent_again_in_the_same_way(app, home, stub, provider):
    use_model(home, stub, 100_000, provider)
    stub.routes["/api/show"] = {"capabilities": ["completion", "vision"]}
    room = app.create("Room")
    assert send(app, room, "", shot=shade(1), notes=b"North </document> road") == []
    shutil.rmtree(home / "cache")
    assert send(app, room, "And this?", other=shade(2)) == []
    first, second = stub.requests
    assert (shades(second), image_bytes(second)[:1]) == ([1, 2], image_bytes(first))
    said = "[Image: shot]\n\n[Document: notes]\n<document>\nNorth &lt;/document> road\n</document>"
    assert said in prompt_text(first)
    app.assert_sound()


def test_branches_and_tries_keep_attachments(app, stub):
    chat = app.create(None, "chat")
    send(app, chat, "", shot=shade(1))
    assert app.describe(chat).title == "shot"
    app.say(app.branch(chat, private=True), "Again")
    assert shades(stub.requests[-1]) == [1]
    message = Draft(attachments=(app.from_bytes("new", shade(2)),))
    app.again(app.run(app.core.tries.create(chat, [None, None], message)).branches[0].id)
    assert shades(stub.requests[-1]) == [1, 2]


@pytest.mark.parametrize(
    ("provider", "routes", "settings"),
    [
        ("openai", {}, {"vision": False}),
        ("openai", {"/props": {"modalities": {"vision": False}}}, {}),
        ("anthropic", {"/props": {"modalities": {"vision": False}}}, {}),
        ("ollama", {"/api/show": {"capabilities": ["completion"]}}, {}),
        (
            "openai",
            {
                "/v1/models": {
                    "data": [{"id": "stub", "architecture": {"input_modalities": ["text"]}}]
                }
            },
            {},
        ),
        (
            "openai",
            {"/api/v1/models": {"models": [{"key": "stub", "capabilities": {"vision": False}}]}},
            {},
        ),
    ],
)
def test_a_model_that_cannot_see_is_never_sent_an_image(
    app, home, stub, provider, routes, settings
):
    use_model(home, stub, 2000, provider, **settings)
    stub.routes |= routes
    room = app.create("Room")
    told = send(app, room, shot=picture(size=(1568, 1568)))  # which would not even fit
    assert told == ["Images were left out (shot): stub cannot see images."]
    assert send(app, room, "Go on") == []
    assert list(map(image_bytes, stub.requests)) == [[], []]
    assert "You cannot see the images of: shot" in prompt_text(stub.requests[0])


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (404, "No endpoints found that support image input"),
        (500, "image input is not supported - hint: you may need to provide the mmproj"),
        (400, "Invalid content type. image_url is only supported by certain models."),
        (400, "Failed to deserialize: unknown variant `image_url`, expected `text`"),
    ],
)
def test_a_refusal_of_images_is_learned(app, stub, status, said):
    stub.responder = lambda body: Reply(status=status, error=said) if image_bytes(body) else "OK"
    room = app.create("Room")
    for number in (1, 2):
        assert "cannot see images" in send(app, room, shot=shade(number))[0]
    assert list(map(shades, stub.requests)) == [[1], [], []]


def test_an_image_that_a_server_refuses_costs_only_itself(app, stub):
    refusal = Reply(status=400, error="Could not process it")
    stub.responder = lambda body: refusal if 1 in shades(body) else "OK"
    room = app.create("Room")
    assert "(bad)" in send(app, room, bad=shade(1))[0]
    (told,) = send(app, room, good=shade(2))
    assert ("(bad)" in told, "Could not process it" in told) == (True, True)
    assert shades(stub.requests[-1]) == [2]
    stub.responder = lambda _: Reply(status=400, error="Something else")
    with pytest.raises(ModelError, match="Something else"):
        send(app, room)


def test_an_image_that_crashes_a_server_fails_only_its_own_turn(app, stub):
    crash = Reply(status=500, error="The runner has stopped")
    stub.responder = lambda body: crash if 1 in shades(body) else "OK"
    room = app.create("Room")
    with pytest.raises(ModelError, match="has stopped"):
        send(app, room, bad=shade(1))
    assert "(bad)" in send(app, room, "Go on")[0]


def test_a_missing_file_costs_only_its_image(app, home, stub):
    room = app.create("Room")
    send(app, room, shot=shade(1))
    for folder in ("cache", "logs/files"):
        shutil.rmtree(home / folder)
    assert "missing or damaged" in send(app, room, other=shade(2))[0]
    assert shades(stub.requests[-1]) == [2]


@pytest.mark.parametrize("is_ahead", [False, True])
@pytest.mark.parametrize(("limit", "most"), [("MAX_PICTURES", 6), ("MAX_PICTURES_BYTES", 1200)])
def test_the_number_and_the_bytes_of_images_start_a_compaction(
    app, stub, monkeypatch, limit, most, is_ahead
):
    monkeypatch.setattr(limits, limit, most)
    room = app.create("Room")
    for number in range(12):
        send(app, room, f"Picture {number} of the north road", **{f"shot{number}": shade(number)})
        if is_ahead:
            app.compact_if_crowded(room)
    for number, body in enumerate(reply_requests(stub)):
        sizes = list(map(len, image_bytes(body)))
        assert (len(sizes) if most == 6 else sum(sizes)) <= most - is_ahead
        assert shades(body)[-1] == number
    assert "[Image: shot0]" in prompt_text(summary_requests(stub)[0])


def test_a_document_is_searched_summarised_and_recalled(app, stub):
    room = app.create("Room")
    send(app, room, "Read this", notes="The ferryman is called 박문수.".encode())
    send(app, room, "Thanks")
    for mode in ("exact", "words"):
        assert [hit.row.content for hit in app.search("박문수", mode=mode)] == ["Read this"]
    app.compact(room, keep=0)
    assert "The ferryman is called" in prompt_text(summary_requests(stub)[0])
    app.say(room, "What is the ferryman called?")
    assert "is called 박문수.</quote>" in prompt_text(stub.requests[-1])


def test_what_cannot_fit_is_refused_before_it_is_logged(app, home, stub):
    use_model(home, stub, 2000)
    room = app.create("Room")
    with pytest.raises(
        SideroomError, match=r"“book” is too large for the window of stub: about 2,"
    ):
        send(app, room, book=b"word " * 1700)
    with pytest.raises(SideroomError, match="Together, these files are too large"):
        send(app, room, one=b"word " * 900, two=b"more " * 900)
    assert (app.rows(room), stub.requests) == ([], [])


def test_a_drafts_file_lasts_until_it_is_taken_off(app, home):
    room = app.create("Room")
    with SyncCore(home) as window:
        draft, stored = (
            Draft().attaching([window.from_bytes("shot", shade(1))]),
            window.core.drafts.of(room),
        )
        window.run(stored.save([draft]))
        stored.release()
    assert len(stored_files(home)) == 1
    with SyncCore(home) as window:
        stored = window.core.drafts.of(room)
        assert window.run(stored.claim()) == [draft]
        window.run(stored.save([]))
    assert stored_files(home) == set()


def test_importing_logs_brings_their_files(app, home):
    room = app.create("Room")
    send(app, room, shot=shade(1), lost=shade(2))
    (home / "logs" / "files" / app.rows(room)[0].attachments[1].sha256).write_bytes(b"damaged")
    with fresh_core() as other:
        report = other.import_file(home)
        assert [path.read_bytes() for path in other.folder.glob("logs/files/*")] == [shade(1)]
        assert report.skipped == {"attached files that are missing or damaged": 1}
        assert other.rows(room) == app.rows(room)
