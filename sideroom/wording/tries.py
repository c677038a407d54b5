"""Words for a try, and for how each of its branches did."""

from sideroom.core.domain.text import counted
from sideroom.core.domain.tries import TryResult
from sideroom.wording import money

SUMMARISED = "Its window is too small for all of this, so it was given a summary of the start."


def duration(seconds: float) -> str:
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes:,} min {rest} s"


def figures(result: TryResult) -> list[str]:
    """The time, the tokens and the cost, as far as they are known."""
    found = [] if result.seconds is None else [duration(result.seconds)]
    if (spending := result.spending) and (usage := spending.usage):
        found += [f"{usage.prompt:,} in, {usage.output:,} out", money.cost(spending)]
    return found


def kept(name: str, discarded: int) -> str:
    return f"Kept “{name}”, and discarded {counted(discarded, 'other')}."
