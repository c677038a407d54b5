"""What a tool gave, and how much of it is kept."""

from typing import NamedTuple

from sideroom.core.domain import tokens
from sideroom.core.domain.tools import CallOutcome

MIN_RESULT = 100  # tokens that are kept however full the window is
_CUT_NOTE_TOKENS = 25


class ToolResult(NamedTuple):
    text: str
    outcome: CallOutcome | None = None

    def within(self, allowance: int) -> "ToolResult":
        most = max(allowance, MIN_RESULT)
        start = self.text[: most * 4]  # no more can fit, so a huge text is not measured
        if start == self.text and tokens.estimate(start) <= most:
            return self
        end = tokens.characters_within(start, most - _CUT_NOTE_TOKENS)
        note = f"\n[Cut: these are the first {end:,} of {len(self.text):,} characters.]"
        return self._replace(text=start[:end] + note)


def unknown(cause: str) -> ToolResult:
    return ToolResult(
        f"Outcome unknown: {cause} The call may or may not have taken effect. "
        "Do not repeat it unless the user asks.",
        CallOutcome.UNKNOWN,
    )


def not_run(cause: str) -> ToolResult:
    return ToolResult(f"The call was not run: {cause}", CallOutcome.NOT_RUN)


DECLINED = ToolResult("The user declined this call, so it was not run.", CallOutcome.DECLINED)
UNANSWERED = not_run("the reply ended before the user had agreed to it.")
INTERRUPTED = unknown("the reply was interrupted during this call.")
