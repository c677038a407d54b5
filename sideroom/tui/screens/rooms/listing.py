"""What the rooms screen lists: conversations under headings, and which of them are marked."""

from collections.abc import Iterable
from datetime import timedelta
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple, Self

from sideroom.core.domain import times
from sideroom.core.domain.conversations import Conversation, nested
from sideroom.core.domain.matching import fold
from sideroom.core.domain.phrases import phrase
from sideroom.wording.conversations import title_of
from sideroom.wording.translation import tr, translated

# By days back. A heading for each month could take half the lines of a small window.
_RECENT = {7: phrase("Chats of the past week"), 30: phrase("Chats of the past month")}


class ListEntry(NamedTuple):
    conversation: Conversation
    depth: int  # in the tree of branches
    heading: str


ListLine = ListEntry | str  # a text is a heading


class Listing:
    def __init__(self, entries: list[ListEntry]) -> None:
        self.entries = entries
        self.marked: dict[str, Conversation] = {}  # a filter may hide some of them

    @classmethod
    def of_active(cls, conversations: list[Conversation], zone: times.Zone) -> Self:
        today = times.today(zone)
        starts = {
            translated(heading): times.day_bounds(today - timedelta(days), zone)[0]
            for days, heading in _RECENT.items()
        }
        entries, heading = [], ""
        for depth, each in nested(conversations):
            if each.kind == "room":
                heading = tr("Rooms", context="heading")
            elif depth == 0:  # a branch stays under its source
                recent = (name for name, start in starts.items() if each.updated_at >= start)
                heading = next(recent, tr("Older chats"))
            entries.append(ListEntry(each, depth, heading))
        return cls(entries)

    @classmethod
    def of_put_away(cls, conversations: list[Conversation]) -> Self:
        return cls(
            [
                ListEntry(each, depth, heading)
                for state, heading in [
                    ("discarded", tr("Trash")),
                    ("archived", tr("Archive", context="place")),
                ]
                for depth, each in nested([each for each in conversations if each.state == state])
            ]
        )

    @cached_property
    def by_id(self) -> dict[str, Conversation]:
        return {each.conversation.id: each.conversation for each in self.entries}

    @cached_property
    def discarded(self) -> list[Conversation]:
        return [each for each in self.by_id.values() if each.state == "discarded"]

    @cached_property
    def _titles(self) -> list[str]:
        return [fold(title_of(each.conversation.title)) for each in self.entries]

    def matching(self, text: str) -> list[ListEntry]:
        """Those whose title has every word. They are not nested, since a source may be missing."""
        if not (words := fold(text).split()):
            return self.entries
        found = list(zip(self._titles, self.entries, strict=True))
        for word in words:
            found = [pair for pair in found if word in pair[0]]
        return [each._replace(depth=0) if each.depth else each for _, each in found]

    def toggle(self, conversations: list[Conversation]) -> None:
        """Mark them all, or unmark them if all are marked."""
        if all(each.id in self.marked for each in conversations):
            for each in conversations:
                del self.marked[each.id]
        else:
            self.marked |= {each.id: each for each in conversations}

    def with_marks_of(self, earlier: "Listing") -> Self:
        self.marked = {each: self.by_id[each] for each in earlier.marked if each in self.by_id}
        return self


def under_headings(entries: Iterable[ListEntry]) -> list[ListLine]:
    lines: list[ListLine] = []
    for heading, group in groupby(entries, attrgetter("heading")):
        lines += [heading, *group]
    return lines
