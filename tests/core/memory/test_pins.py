"""Texts that are always sent."""

import pytest

from sideroom.core.domain.errors import ContextOverflowError, NotFoundError, SideroomError
from sideroom.core.memory import pins
from tests.support.rows import talk
from tests.support.stub_server import prompt_text
from tests.support.turns import every_protocol, use_model


@pytest.fixture
def room(app):
    return app.bring(talk("u1 a1 u2 a2"))


def pinned(app, conversation):
    return [pin.text for pin in app.pinned(conversation)]


@every_protocol
def test_a_pin_is_sent_in_every_turn_until_it_is_removed(home, stub, app, room, provider):
    use_model(home, stub, 4096, provider)
    app.change(room, system="Be brief.")
    app.pin(room, "반말로 해 줘")
    app.pin(room, "a1")
    app.compact(room, 0, "S")
    app.say(room, "u3")
    sent = prompt_text(stub.requests[-1])
    assert sent.index("Be brief.") < sent.index("반말") < sent.index("a1") < sent.index("u3")
    app.unpin(room, 1)
    app.say(room, "u4")
    assert "반말" not in prompt_text(stub.requests[-1])


@pytest.mark.parametrize("private", [False, True])
def test_a_branch_is_born_with_the_pins_and_changes_stay_where_they_are_made(app, room, private):
    app.pin(room, "shared")
    branch = app.branch(room, app.ids(room)["a1"], private=private)
    before = app.log(room).read_bytes()
    app.pin(branch, "tried")
    app.unpin(branch, 1)
    assert app.log(room).read_bytes() == before
    app.pin(room, "later")
    assert (pinned(app, room), pinned(app, branch)) == (["shared", "later"], ["tried"])
    app.assert_sound()


def test_pins_count_in_the_description_and_the_meter(app, room):
    before = app.describe(room)
    app.pin(room, "word " * 400)
    after = app.describe(room)
    assert (before.pins, after.pins, after.rows) == (0, 1, before.rows)
    assert after.tokens - before.tokens == pytest.approx(500, abs=10)


def test_the_same_text_is_pinned_once(app, room):
    assert app.pin(room, "Twice") == app.pin(room, " Twice\n") == (1, "Twice")


def test_a_list_that_is_out_of_date_removes_the_pin_that_it_showed(app, room):
    first, second, _ = (app.pin(room, text) for text in "abc")
    app.unpin(room, first)
    assert app.unpin(room, second) == (1, "b")
    with pytest.raises(NotFoundError, match="removed already"):
        app.unpin(room, second)
    assert pinned(app, room) == ["c"]


def test_a_refusal_names_its_cause_and_changes_nothing(app, room, monkeypatch):
    monkeypatch.setattr(pins, "MAX_PINS", 1)
    app.pin(room, "말" * pins.MAX_PIN_CHARACTERS)
    before = app.logs()
    for text, cause in (" \n", "empty"), ("x" * 10_001, "10,000 characters"), ("b", "at most 1"):
        with pytest.raises(SideroomError, match=cause):
            app.pin(room, text)
    for number in (0, -1, 2):
        with pytest.raises(NotFoundError, match="has 1 pin"):
            app.unpin(room, number)
    assert app.logs() == before


def test_pins_that_leave_no_room_are_named_and_can_be_removed(home, stub, app, room):
    use_model(home, stub, 2048)
    app.pin(room, "rule " * 1800)
    with pytest.raises(ContextOverflowError, match="Remove a pin"):
        app.say(room, "u3")
    assert stub.requests == []
    app.unpin(room, 1)
    assert app.again(room).content == "OK"
