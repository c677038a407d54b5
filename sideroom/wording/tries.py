"""Words for a try, and for how each of its branches did."""

from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.spending import Spending
from sideroom.core.domain.tries import TryResult
from sideroom.wording import money
from sideroom.wording.translation import tr

TOO_SMALL = phrase("Its window is too small for all of this.")
SUMMARISED = phrase("Its window is too small for all of this. It was given a summary of the start.")


def duration(seconds: float) -> str:
    if seconds < 59.95:
        return tr("{seconds:.1f} s", seconds=seconds)
    minutes, rest = divmod(round(seconds), 60)
    return tr("{minutes:,} min {rest} s", minutes=minutes, rest=rest)


def tokens(spending: Spending) -> str:
    about = "~" if spending.estimated else ""
    return about + tr(
        "{prompt:,} in, {output:,} out", prompt=spending.usage.prompt, output=spending.usage.output
    )


def tokens_so_far(estimate: int) -> str:
    return tr("~{estimate:,} out", estimate=estimate)


def short_cost(spending: Spending) -> str:
    """For a narrow column, where `tokens` beside it marks an estimate."""
    return tr("price unknown") if spending.cost is None else money.dollars(spending.cost)


def figures(result: TryResult) -> list[str]:
    """The time, the tokens and the cost, as far as they are known."""
    found = [] if result.seconds is None else [duration(result.seconds)]
    if spending := result.spending:
        found += [tokens(spending), money.cost(spending)]
    return found


def kept(name: str, discarded: int) -> str:
    return tr(
        "Kept “{name}”, and discarded {n:,} other.",
        "Kept “{name}”, and discarded {n:,} others.",
        name=name,
        n=discarded,
    )
