"""Words for what an import did."""

from collections import Counter

from sideroom.core.domain.imports import ImportReport, Outcome
from sideroom.core.domain.text import counted

# What became of one conversation, in the order of a list.
OUTCOMES: dict[Outcome, str] = {
    "new": "new",
    "updated": "brought up to date",
    "branched": "from the other computer",
    "continued": "left alone",
    "unchanged": "already here",
}


def import_counts(report: ImportReport, way_to_copy: str) -> list[str]:
    outcomes = Counter(each.outcome for each in report.conversations)
    rows = counted(sum(each.rows for each in report.conversations), "message")
    changed = counted(outcomes["new"] + outcomes["updated"] + outcomes["branched"], "conversation")
    notes = {
        "Brought up to date": outcomes["updated"],
        "Went on here too, so the other computer's part is a branch": outcomes["branched"],
        "Already here": outcomes["unchanged"],
        "Left alone, because you continued them here": outcomes["continued"],
    }
    lines = [f"Imported {rows} in {changed}."]
    lines += [f"{note}: {number:,}" for note, number in notes.items() if number]
    if outcomes["continued"]:
        lines.append(f"The file has more of them. To get it as copies: {way_to_copy}")
    return lines + [f"Skipped {reason}: {number:,}" for reason, number in report.skipped.items()]


def import_errors(report: ImportReport) -> list[str]:
    if not report.errors:
        return []
    return ["Part of this could not be read. The rest was imported.", *report.errors]
