"""Text that was typed and not yet sent, and the place where a conversation was left."""

from collections.abc import Iterable
from enum import StrEnum, auto
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from sideroom.core.domain.attachments import joined
from sideroom.core.domain.events import Attachment

# The top row's ordinal, the line within that row, and the id of the row with the cursor.
ScrollPosition = tuple[int, int, str | None]


class Purpose(StrEnum):
    """What a draft will become."""

    MESSAGE = auto()
    RELAY = auto()
    NOTICE = auto()
    SYSTEM_PROMPT = auto()
    CORRECTION = auto()
    PIN = auto()
    FOLLOW_UP = auto()  # a message to every branch of a try


class PastedText(Struct, frozen=True, forbid_unknown_fields=True):
    """A large paste, which the composer shows as one mark."""

    text: str


class Draft(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    parts: tuple[str | PastedText, ...] = ()
    purpose: Purpose = Purpose.MESSAGE
    replaces: str | None = None  # the message that is being edited, or the summary being corrected
    chapter: int | None = None  # of that summary. None corrects the whole
    attachments: tuple[Attachment, ...] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.parts or self.attachments)

    @property
    def can_be_sent(self) -> bool:
        return bool(self.attachments or self.text.strip())

    @property
    def text(self) -> str:
        return "".join(part if isinstance(part, str) else part.text for part in self.parts)

    def holding(self, parts: Iterable[str | PastedText]) -> Self:
        """The same draft with other content."""
        return replace(self, parts=tuple(part for part in parts if part != ""))

    def attaching(self, attachments: Iterable[Attachment]) -> Self:
        """The same draft with these too."""
        return replace(self, attachments=joined(self.attachments, attachments))

    def followed_by(self, other: "Draft") -> Self:
        """Both texts, with a blank line between them."""
        gap = "\n\n" if self.parts and other.parts else ""
        return self.holding([*self.parts, gap, *other.parts]).attaching(other.attachments)


class Bookmark(Struct, frozen=True):
    seen: int | None = None  # how many rows the conversation had when it was last open
    segment: str = "current"
    position: ScrollPosition | None = None  # None at the end
