"""Words for erasing. None of them repeats the text."""

from sideroom.core.domain.erasures import EraseReport, Occurrences
from sideroom.core.domain.text import counted, one_line

LIMITS = "It cannot reach your backups or exports, or what a provider has already been sent."
NOT_FOUND = "No conversation has that. Case and spaces must match exactly."


def extent(report: EraseReport) -> str:
    where = counted(len(report.conversations), "conversation")
    return f"{counted(report.rows, 'message')} in {where}"


def places(report: EraseReport) -> list[str]:
    return [f"“{one_line(each.title, 48)}”: {_amount(each)}" for each in report.conversations]


def _amount(found: Occurrences) -> str:
    return counted(found.rows, "message") if found.rows else "a title, a setting or a draft"


def left_over(report: EraseReport) -> list[str]:
    return [
        f"It stays in logs/{one_line(name)}, which this version of Sideroom cannot rewrite."
        for name in report.out_of_reach
    ]


def retold(report: EraseReport) -> str:
    titles = ", ".join(f"“{one_line(each.title, 32)}”" for each in report.retold_in[:5])
    more = f" and {len(report.retold_in) - 5:,} more" if len(report.retold_in) > 5 else ""
    return f"A summary may still retell it, in {titles}{more}."
