"""The three ways in which a turn begins. Each is one line in the log."""

from collections.abc import Callable
from typing import NamedTuple

from sideroom.core import conversation_ranges as ranges
from sideroom.core import events, replies, versions
from sideroom.core.errors import SideroomError
from sideroom.core.records import Json
from sideroom.core.storage.journal import View
from sideroom.core.text import one_line

TITLE_LENGTH = 48


class Opened(NamedTuple):
    events: list[Json]
    turn: str  # the user's row
    parent: str | None  # of the reply
    replaces: str | None = None

    def begin(self, attempt: str) -> Json:
        return replies.begin(self.turn, attempt, self.parent, self.replaces)


Opening = Callable[[View], Opened]


def _naming(view: View, text: str) -> list[Json]:
    title = one_line(text, TITLE_LENGTH)
    return [events.change(title=title, untitled=False)] if view.entry.untitled and title else []


def say(text: str) -> Opening:
    text = events.checked_text(text, "message")

    def opening(view: View) -> Opened:
        row = events.row(view.entry, "user", text)
        return Opened([row, *_naming(view, text)], row["id"], row["id"])

    return opening


def edit(row_id: str, text: str) -> Opening:
    text = events.checked_text(text, "message")

    def opening(view: View) -> Opened:
        old = ranges.row(view, row_id)
        if old.role != "user" or not versions.is_replaceable(view, old):
            raise SideroomError("That message is no longer your last one, so it was not replaced.")
        row = events.row(view.entry, "user", text, parent_id=old.parent_id)
        moves = versions.switch(view, old, row["id"])
        return Opened([row, *moves, *_naming(view, text)], row["id"], moves[-1]["id"])

    return opening


def again(view: View) -> Opened:
    """Answer the last message once more, or for the first time if its reply never came."""
    exchange = ranges.last_exchange(view)
    answers = [row for row in exchange if row.role == "assistant"]
    if not exchange or (answers or exchange)[-1 if answers else 0].compacted:
        raise SideroomError("There is no live message of yours to answer again.")
    if answers:
        return Opened([], exchange[0].id, answers[-1].parent_id, answers[-1].id)
    return Opened([], exchange[0].id, view.entry.head)
