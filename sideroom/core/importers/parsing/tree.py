"""Turns another tool's linked entries into a valid tree of rows.

Every entry is a node, because entries that make no row still link the others. Nodes are numbered
in file order and kept in arrays, because a transcript can have a million of them.
"""

from array import array
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from sideroom.core.domain.events import Json, Kind, Role
from sideroom.core.domain.imports import Skipped
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.rows import TURN_ROLES
from sideroom.core.domain.text import MAX_ROW_BYTES, one_line
from sideroom.core.importers.parsing.fields import as_text
from sideroom.core.importers.parsing.limits import overfills_row, size_name
from sideroom.core.importers.parsing.types import ImportContext, SourceConversation, choose_title

Location = TypeVar("Location")
_NONE = -1


class SourceMessage(NamedTuple):
    text: str
    time: str | None = None  # as it is stored. None means the previous row's
    model: str = ""
    sender: str = ""
    reasoning: str = ""
    interrupted: bool = False
    attachments: Sequence[Json] = ()


def makes_row(text: str, context: ImportContext, images: Sequence[Json] = ()) -> bool:
    """Whether there is text or an image. A text that is too large makes none, and is counted."""
    if overfills_row(text):
        error = phrase(
            "The message “{text}” is larger than the limit of {limit}.",
            text=one_line(text, 40),
            limit=size_name(MAX_ROW_BYTES),
        )
        context.lose(Skipped.LONG_MESSAGES, error)
        return False
    return bool(images or (text and not text.isspace()))


class MessageTree(Generic[Location]):
    """A row is added as a message, or as a location that `load` reads when the row is needed."""

    def __init__(
        self, context: ImportContext, load: Callable[[Location], SourceMessage] | None = None
    ) -> None:
        self._context = context
        self._load = load
        self._nodes: dict[str, int] = {}
        self._ids: list[str] = []
        self._parents = array("i")
        self._unseen_parents: dict[int, str] = {}
        self._roles: list[Role | None] = []
        self._messages: list[Location | SourceMessage | None] = []
        self._tails: dict[int, str | int] = {}
        self._order = array("i")

    def __contains__(self, entry: object) -> bool:
        return entry in self._nodes

    @property
    def last(self) -> str | None:
        return self._ids[-1] if self._ids else None

    def link(self, entry: str, parent: str | None) -> None:
        """Add an entry. If its parent is never added, it follows the entry before it."""
        node = len(self._ids)
        if parent is not None and parent not in self._nodes:
            self._unseen_parents[node] = parent
        self._parents.append(_NONE if parent is None else self._nodes.get(parent, _NONE))
        self._nodes[entry] = node
        self._ids.append(entry)
        self._roles.append(None)
        self._messages.append(None)

    def alias(self, entry: str, same_as: str) -> None:
        """Make links to `entry` lead to another one."""
        self._nodes[entry] = self._nodes[same_as]

    def fill(
        self,
        entry: str,
        role: Role,
        message: Location | SourceMessage,
        tail: str | int | None = None,
    ) -> None:
        """Make an entry a row. A summary's `tail` is its first kept entry, or a count of turns."""
        node = self._nodes[entry]
        self._roles[node], self._messages[node] = role, message
        if tail:
            self._tails[node] = tail

    def append(self, entry: str, role: Role, message: SourceMessage) -> None:
        """Add a row after the last entry, unless its text is blank or its id is taken."""
        if entry not in self and makes_row(message.text, self._context):
            self.link(entry, self.last)
            self.fill(entry, role, message)

    def walk(self) -> Iterator[tuple[str, str | None]]:
        """Each entry and its parent, with parents first. Call it after the last `link`."""
        return ((self._ids[node], self._id(self._parents[node])) for node in self._sorted())

    def newest_leaf(self, times: dict[str, str | None]) -> str | None:
        """`times` is by entry. An entry with no time has its parent's."""
        known: dict[int, str] = {}
        for node in self._sorted():
            known[node] = times[self._ids[node]] or known.get(self._parents[node], "")
        leaves = known.keys() - self._parents
        return self._ids[max(leaves, key=lambda leaf: (known[leaf], leaf))] if leaves else None

    def conversation(
        self,
        origin: str | None,
        kind: Kind,
        *,
        title: object,
        stem: str,
        leaf: str | None,
        began: str | None = None,
        system: str = "",
    ) -> Iterator[SourceConversation]:
        """The conversation, or nothing if it has no turn. `stem` is the title of last resort."""
        if TURN_ROLES.isdisjoint(self._roles):
            self._context.skip(Skipped.EMPTY)
            return
        order = self._sorted()
        # For each node, the closest row at or above it. The extra last slot serves index _NONE.
        closest = array("i", [_NONE]) * (len(order) + 1)
        for node in order:
            closest[node] = node if self._roles[node] else closest[self._parents[node]]
        head = self._id(closest[self._nodes.get(leaf or "", _NONE)])
        name = choose_title(as_text(title).strip() or self._first_prompt(), stem)
        yield SourceConversation(origin, name, kind, self._rows(closest, began), head, system)

    def _sorted(self) -> Sequence[int]:
        """The nodes with parents first. Links to missing entries, and cycles, are repaired."""
        parents = self._parents
        if len(self._order) == len(parents):
            return self._order
        if not self._unseen_parents:  # every parent came before its children
            self._order = array("i", range(len(parents)))
            return self._order
        for node, parent in self._unseen_parents.items():
            parents[node] = self._nodes.get(parent, node - 1)
        self._order, placed = array("i"), bytearray(len(parents)) + b"\1"
        for start in range(len(parents)):
            trail: dict[int, int] = {}
            node = start
            while not placed[node] and node not in trail:
                trail[node] = len(trail)
                node = parents[node]
            climbed = list(trail)
            if node in trail:  # a cycle: cut it at its earliest node
                earliest = min(climbed[trail[node] :])
                parents[earliest] = start - 1  # already placed, so it cannot be a descendant
                del climbed[trail[earliest] + 1 :]
            for node in reversed(climbed):
                self._order.append(node)
                placed[node] = 1
        return self._order

    def _id(self, node: int) -> str | None:
        return None if node == _NONE else self._ids[node]

    def _message(self, node: int) -> SourceMessage:
        message = self._messages[node]
        if isinstance(message, SourceMessage):
            return message
        assert self._load
        assert message is not None
        return self._load(message)

    def _first_prompt(self) -> str | None:
        for node in self._sorted():
            if self._roles[node] == "user":
                message = self._messages[node] = self._message(node)  # so it is loaded only once
                return message.text
        return None

    def _rows(self, closest: Sequence[int], began: str | None) -> Iterator[Json]:
        time = began or self._context.started
        for node in self._sorted():
            if (role := self._roles[node]) is None:
                continue
            message = self._message(node)
            time = message.time or time
            row: Json = {
                "id": self._ids[node],
                "parent_id": self._id(closest[self._parents[node]]),
                "role": role,
                "content": message.text,
                "created_at": time,
            }
            if role == "summary":
                row["through"] = self._id(closest[self._parents[self._first_kept(node)]])
            for name in ("model", "sender", "reasoning", "interrupted", "attachments"):
                if value := getattr(message, name):
                    row[name] = value
            yield row

    def _first_kept(self, summary: int) -> int:
        """The node where the summary's kept tail starts; the summary itself if it keeps none."""
        tail = self._tails.get(summary)
        if tail is None:
            return summary
        wanted, first, turns = self._nodes.get(str(tail)), summary, 0
        node = self._parents[summary]
        while node != _NONE:
            if isinstance(tail, str):
                if node == wanted:
                    return node
            elif self._roles[node] in TURN_ROLES:
                first, turns = node, turns + 1
                if turns == tail:
                    break
            node = self._parents[node]
        return first
