"""Words for a try, and for how each of its branches did."""

from sideroom.core.domain.spending import Spending
from sideroom.core.domain.text import counted
from sideroom.core.domain.tries import TryResult
from sideroom.wording import money

TOO_SMALL = "Its window is too small for all of this."
SUMMARISED = f"{TOO_SMALL} It was given a summary of the start."


def duration(seconds: float) -> str:
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes:,} min {rest} s"


def tokens(spending: Spending) -> str:
    about = "~" if spending.estimated else ""
    return f"{about}{spending.usage.prompt:,} in, {spending.usage.output:,} out"


def tokens_so_far(estimate: int) -> str:
    return f"~{estimate:,} out"


def short_cost(spending: Spending) -> str:
    """For a narrow column, where `tokens` beside it marks an estimate."""
    return "price unknown" if spending.cost is None else money.dollars(spending.cost)


def figures(result: TryResult) -> list[str]:
    """The time, the tokens and the cost, as far as they are known."""
    found = [] if result.seconds is None else [duration(result.seconds)]
    if spending := result.spending:
        found += [tokens(spending), money.cost(spending)]
    return found


def kept(name: str, discarded: int) -> str:
    return f"Kept “{name}”, and discarded {counted(discarded, 'other')}."
