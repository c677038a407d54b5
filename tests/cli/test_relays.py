"""Relaying a row, listing relays, and what going off air says."""

import pytest

from tests.support.shell import logs

ODD = "  # 북쪽\r\n\tlong \x1b[2J road \n\n"


@pytest.fixture
def reply(sh, stub):
    """A reply in the branch “North” of “Room”."""
    sh("new", "Room")
    sh("say", "Room", "Hi")
    sh("branch", "Room", "--title", "North")
    stub.script(ODD)
    return sh.one("say", "North", "Which way?")


def test_a_row_is_relayed_unchanged_with_its_counts(sh, reply):
    sent = sh.one("relay", "North", "--row", reply["id"], "--discard")
    assert (sent["own"], sent["borrowed"], sent["held"]) == (2, 2, False)
    assert sh.json("export", "Room")[-1]["content"] == reply["content"]
    assert sh.one("show", "North")["state"] == "discarded"


@pytest.mark.parametrize(
    ("more", "status", "cause"),
    [
        ([], 2, "either TEXT or --row"),
        (["text", "--row", "x"], 2, "either TEXT or --row"),
        (["--row", "nope"], 1, "no message “nope”"),
        (["--row", ""], 1, "no message “”"),
    ],
)
def test_a_wrong_relay_changes_nothing(sh, reply, home, more, status, cause):
    before = logs(home)
    ran = sh("relay", "North", *more, "--discard")
    assert (ran.status, cause in ran.err, logs(home)) == (status, True, before)


def test_the_text_may_follow_the_options(sh, reply):
    assert sh("relay", "North", "--to", "Room", "after").status == 0
    assert sh("relay", "North", "--to", "Room", "--", "-dash").status == 0
    assert [each["content"] for each in sh.json("relays", "Room")] == ["after", "-dash"]


def test_relays_are_listed_at_both_ends_and_going_off_air_says_what_landed(sh, reply):
    def listed(*arguments):
        found = sh.json("relays", *arguments)
        return [(each["content"], each["own"], each["borrowed"], each["held"]) for each in found]

    assert sh("relays", "Room") == (0, "", "“Room” has received no relays.\n")
    sh("new", "Other")
    sh("relay", "North", "first")
    sh("relay", "North", "aside", "--to", "Other")
    sh("air", "Room", "on")
    sh("relay", "North", "second")
    sh("notice", "Room", "Not a relay", "--from", "cron")
    sh("relay", "Other", "third", "--to", "Room")
    first, second, third = ("first", 2, 2, False), ("second", 2, 2, True), ("third", 1, 0, True)
    assert listed("Room") == [first, second, third]
    assert listed("North") == [first, ("aside", 2, 2, False), second]
    assert listed("Other", "--sent") == [third]
    assert listed(sh.one("branch", "Room")["id"]) == []  # it only borrowed one
    assert "Relay from North · 4 messages (2 own, 2 borrowed) · held" in sh("relays", "Room").out
    assert "Relay to Other · 4 messages" in sh("relays", "North").out

    said = sh("air", "Room", "off").out
    assert "Off air. 2 relays (from North, Other) and 1 notice (from cron) landed." in said
    assert [held for *_, held in listed("Room")] == [False] * 3
    assert "Nothing was held" in sh("air", "Room", "off").out


def test_the_list_tells_branches_apart(sh, stub, reply):
    sh("branch", "North", "--title", "Silent")
    stub.script("## **South** is `dry`")
    sh("say", "North", "And now?")
    _, north, silent = sh("list").out.splitlines()
    model = reply["model"]
    assert north.endswith(f" · {model}: South is dry")
    assert silent.endswith(" · No reply yet")
    last_replies = [each["last_reply"] for each in sh.json("list")]
    assert last_replies == [None, {"model": model, "start": "## **South** is `dry`"}, None]
