"""A branch that was left blank is in no list or count, and nothing is lost by that."""

import pytest

from sideroom.core.domain.errors import NotFoundError, SideroomError
from tests.support.commands import command, files_holding
from tests.support.core import fresh_core
from tests.support.rows import talk

USES = {
    "a message": lambda app, branch: app.say(branch, "Hello"),
    "another answer": lambda app, branch: app.again(branch),
    "a title": lambda app, branch: app.change(branch, title="Mine"),
    "a system prompt": lambda app, branch: app.change(branch, system="Be brief."),
    "an effort": lambda app, branch: app.change(branch, effort="low"),
    "a pin": lambda app, branch: app.pin(branch, "Always in Korean"),
    "a summary": lambda app, branch: app.compact(branch, 0, "So far"),
    "a relay": lambda app, branch: app.relay(branch, "Worth keeping"),
    "a branch": lambda app, branch: app.branch(branch),
}


@pytest.fixture
def room(app):
    return app.bring(talk("u1 a1"))


def is_listed(app, room, branch):
    """Every list and count must agree."""
    own = [each for each in app.conversations() if each.source]
    assert app.describe(room).branches == len(own)
    direct = [each.id for each in own if each.source.conversation == room]
    assert sum(row.branches for row in app.rows(room)) == len(direct)
    assert {each.id for each in app.run(app.core.branches.of(room))} == {each.id for each in own}
    return branch in direct


def test_it_leaves_the_lists_and_comes_back_and_the_source_is_not_written(app, room):
    log, branch = app.log(room).read_bytes(), app.branch(room, blank=True)
    assert is_listed(app, room, branch)
    app.leave(branch)
    assert not is_listed(app, room, branch)
    assert (app.titled("New branch"), app.texts(app.resolve(branch))) == ([], ["u1", "a1"])
    app.assert_sound()
    app.reopen(branch)
    assert is_listed(app, room, branch)
    assert app.log(room).read_bytes() == log


@pytest.mark.parametrize("is_left_first", [False, True])
@pytest.mark.parametrize("use", USES)
def test_whatever_is_done_in_it_keeps_it_listed(app, room, use, is_left_first):
    branch = app.branch(room, blank=True)
    if is_left_first:
        app.leave(branch)
    USES[use](app, branch)
    app.leave(branch)
    assert is_listed(app, room, branch)
    app.assert_sound()


def test_a_stored_draft_keeps_it_listed(app, room):
    app.leave_draft(branch := app.branch(room, blank=True), "Half a thought")
    app.leave(branch)
    assert is_listed(app, room, branch)


def test_a_mark_that_follows_its_own_message_hides_nothing(app, room):
    app.say(branch := app.branch(room, blank=True), "Hello")
    app.append(branch, {"event": "set", "blank": "left"})
    assert is_listed(app, room, branch)


def test_a_scripts_branch_stays_listed_and_has_its_title_to_itself(app, room):
    app.leave(app.branch(room, blank=True))
    app.leave(branch := app.branch(room))
    assert is_listed(app, room, branch)
    assert (app.resolve("New branch"), app.look(branch).siblings) == (branch, [branch])


def test_one_that_a_purge_names_stays_listed(app, room):
    app.relay(branch := app.branch(room, blank=True), "Worth keeping")
    app.leave(branch)
    app.archive(room)
    assert app.copies(room).branches == ["New branch"]
    app.purge(room)
    assert [each.id for each in app.conversations()] == [branch]


def test_it_comes_from_another_computer_as_it_was_left(app):
    with fresh_core() as laptop:
        room = laptop.bring(talk("u1 a1"))
        laptop.leave(branch := laptop.branch(room, blank=True))
        status, _, complaints = command("import", laptop.folder / "logs")
    assert status == 0, complaints
    assert not is_listed(app, room, branch)
    assert app.texts(branch) == ["u1", "a1"]


def test_a_purge_takes_the_copies_that_no_list_leads_to(app, home):
    room, other = app.bring(talk("u-secret a1")), app.create("Other")
    first, unrelated = app.branch(room, blank=True), app.branch(other, blank=True)
    hidden = [first, app.branch(first, blank=True), app.branch(room, private=True, blank=True)]
    for each in (*hidden, unrelated):
        app.leave(each)
    with pytest.raises(SideroomError, match="in use"):
        app.purge(room)
    assert app.describe(first).blank == "left"
    app.archive(room)
    assert app.copies(room).branches == []
    app.purge(room)
    for each in hidden:
        with pytest.raises(NotFoundError):
            app.describe(each)
    assert (files_holding(home, "u-secret"), app.describe(unrelated).blank) == ([], "left")
