"""What can be imported, and what an import reports."""

from enum import StrEnum
from pathlib import Path
from typing import Literal, NamedTuple

Outcome = Literal[
    "new",
    "updated",
    "unchanged",
    "continued",  # the file has more, but the user has written in it here, so it was left alone
    "branched",  # both computers added rows, so the other one's are now a branch
]


Maker = Literal["ChatGPT", "Claude.ai", "Claude Code", "pi", "SillyTavern", "Sideroom"]


class Download(NamedTuple):
    """A file or a folder that looks like something to import."""

    path: Path
    maker: Maker | None  # None if it does not show, as in a plain list of messages
    saved_at: str


class Skipped(StrEnum):
    """The kinds of thing that an import leaves out. Error messages use these names too."""

    TOOLS = "tool calls and results"
    THINKING = "thinking blocks"
    FILES = "images and other files"
    MISSING_FILES = "attached files that are missing or damaged"
    APP_NOTES = "the other tool's own notes"
    SUBAGENTS = "subagents' lines"
    BARE_COMMANDS = "slash commands without words"
    WITHDRAWN = "queued messages that were taken back"
    CONTEXT_EDITS = "edits to the model's context"
    RUNNING_SUMMARIES = "running summaries, which take no turn out"
    BARE_CITATIONS = "citations without a link"
    MEMORIES = "files of the other tool's memory"
    PUBLISHED = "files of published artifacts"
    SCHEDULED_TASKS = "files of scheduled tasks"
    EXAMPLE_PROJECTS = "example projects"
    EMPTY = "conversations without a turn"
    NOT_CONVERSATIONS = "entries that are not conversations"
    NOT_LOGS = "files that are not Sideroom logs"
    CONFLICTING_SETTINGS = "settings that were changed on both computers"
    UNKNOWN = "messages and blocks of an unknown kind"
    BAD_TIMES = "unreadable or ambiguous times"
    BAD_FIELDS = "unreadable details of messages"
    DAMAGED_LINES = "damaged lines"
    LONG_LINES = "lines over the size limit"
    LONG_MESSAGES = "messages over the size limit"

    def named(self, kind: str) -> str:
        """The reason with the file's own name for the thing, so that each is counted apart."""
        return f"{self} ({kind})" if kind else self


class ImportResult(NamedTuple):
    conversation: str
    outcome: Outcome
    rows: int  # how many were added


class ImportReport(NamedTuple):
    conversations: list[ImportResult]
    skipped: dict[str, int]  # by `Skipped` reason
    errors: list[str]  # why parts of the file could not be read. With any, the import is partial
