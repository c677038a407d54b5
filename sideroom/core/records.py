"""What the core hands to the front ends."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

Role = Literal["user", "assistant", "relay", "summary", "system"]
Kind = Literal["room", "chat"]
State = Literal["active", "discarded", "archived"]
Json = dict[str, Any]

ROLES: tuple[Role, ...] = ("user", "assistant", "relay", "summary", "system")
TURN_ROLES = frozenset({"user", "assistant", "relay"})


def size_label(own: int, borrowed: int) -> str:
    total = own + borrowed
    return f"{total} message{'' if total == 1 else 's'} ({own} own, {borrowed} borrowed)"


class RowData(TypedDict):
    """A row as the log and plain JSONL hold it. Optional keys appear only where they apply."""

    id: str
    parent_id: str | None
    role: Role
    content: str
    created_at: str
    through: NotRequired[str | None]
    borrowed: NotRequired[bool]
    source_id: NotRequired[str]
    interrupted: NotRequired[bool]
    tool_uses: NotRequired[list[Json]]  # Sideroom's own have id, name, arguments and result
    reasoning: NotRequired[str]
    relay: NotRequired[Json]  # own, borrowed, and perhaps source and private
    sender: NotRequired[str]
    broadcast: NotRequired[int]
    model: NotRequired[str]
    usage: NotRequired[Json]  # prompt, cached and output tokens


class Usage(NamedTuple):
    prompt: int = 0  # the whole prompt, cached tokens included
    cached: int = 0
    output: int = 0


class Relay(NamedTuple):
    """Where a relay came from, and that conversation's size at the time."""

    own: int
    borrowed: int
    source: str | None = None
    private: bool = False
    source_title: str | None = None  # None when the source is private or gone

    @property
    def size(self) -> str:
        return size_label(self.own, self.borrowed)

    @property
    def label(self) -> str:
        if self.private:
            return f"Relay from a private branch · {self.size}"
        if self.source_title is not None:
            return f"Relay from {self.source_title} · {self.size}"
        return f"Relay · {self.size}" + (" · its source is gone" if self.source else "")


class Row(NamedTuple):
    id: str
    parent_id: str | None
    role: Role
    content: str
    created_at: str
    through: str | None = None
    borrowed: bool = False
    source_id: str | None = None
    interrupted: bool = False
    tool_uses: Sequence[Json] = ()
    reasoning: str = ""
    relay: Relay | None = None
    sender: str | None = None
    broadcast: int | None = None
    model: str | None = None
    usage: Usage | None = None
    # The rest is derived, and depends on the range that the row was read from.
    ordinal: int = 0  # rises through the range, perhaps with gaps
    compacted: bool = False
    on_path: bool = True
    version: tuple[int, int] = (1, 1)  # which one, of how many
    branches: int = 0  # how many branches left from here

    @property
    def label(self) -> str:
        """Who is speaking."""
        if self.role == "relay":
            return self.relay.label if self.relay else "Relay"
        if self.role == "system":
            return f"Notice from {self.sender}" if self.sender else "Notice"
        default = {"user": "You", "assistant": "Assistant", "summary": "Summary"}[self.role]
        return self.sender or default

    def to_json(self) -> Json:
        """The row in plain JSONL."""
        data: Json = dict(zip(self._fields[:5], self, strict=False))
        if self.role == "summary":
            data["through"] = self.through
        for name in _OPTIONAL_FIELDS:
            if value := getattr(self, name):
                data[name] = value
        if self.usage:
            data["usage"] = self.usage._asdict()
        if relay := self.relay:
            origin = {"source": relay.source, "private": relay.private}
            data["relay"] = {"own": relay.own, "borrowed": relay.borrowed, "size": relay.size}
            data["relay"] |= {name: value for name, value in origin.items() if value}
        return data


_OPTIONAL_FIELDS = (
    "borrowed",
    "source_id",
    "interrupted",
    "tool_uses",
    "reasoning",
    "sender",
    "broadcast",
    "model",
)


class Page(NamedTuple):
    """Neighbouring rows of one range, oldest first."""

    rows: list[Row]
    first: int  # the ordinals of the whole range's first and last rows; 0 and -1 if it is empty
    last: int
    segment: str  # a key for the same range that a later compaction does not shorten


class LiveReply(NamedTuple):
    """A reply so far. It is in the log, and becomes the row with the same id."""

    id: str
    content: str = ""
    reasoning: str = ""
    tool_uses: Sequence[Json] = ()
    replaces: str | None = None  # the version that it will take the place of


class Source(NamedTuple):
    """A branch's link. The title and the time are None once the source is gone."""

    conversation: str
    message: str | None
    room: str | None
    title: str | None
    left_at: str | None


class Conversation(NamedTuple):
    id: str
    title: str
    kind: Kind
    state: State
    private: bool
    source: Source | None
    system: str
    model: str | None  # None follows the configured default
    created_at: str
    updated_at: str
    rows: int
    live: int
    own: int
    borrowed: int
    relays: int  # received
    relayed: int  # sent
    branches: int
    notices: int
    held: int
    on_air: bool
    broadcasts: int
    compacted: bool  # whether the replay starts with a summary
    tokens: int  # the replay's estimated size

    @property
    def is_branch(self) -> bool:
        return self.private or self.source is not None

    @property
    def size(self) -> str:
        return size_label(self.own, self.borrowed)

    def to_json(self) -> Json:
        data = self._asdict()
        if source := self.source:
            link = {"conversation": source.conversation, "message": source.message}
            data["source"] = link | {"room": source.room}
            data["source_gone"] = source.title is None
        return data


class Hit(NamedTuple):
    conversation: str
    title: str
    row: Row


class Progress(NamedTuple):
    doing: str
    done: int = 0
    total: int = 0  # 0 when there is nothing to count


OnProgress = Callable[[Progress], None]
