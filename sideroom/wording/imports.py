"""Words for what an import did."""

from collections import Counter

from sideroom.core.domain.imports import ImportReport, Outcome
from sideroom.core.domain.phrases import phrase
from sideroom.wording import amounts
from sideroom.wording.translation import tr, translated

# What became of one conversation, in the order of a list.
OUTCOMES: dict[Outcome, str] = {
    "new": phrase("new"),
    "updated": phrase("brought up to date"),
    "branched": phrase("from the other computer"),
    "continued": phrase("left alone"),
    "unchanged": phrase("already here"),
}


def import_counts(report: ImportReport, way_to_copy: str) -> list[str]:
    outcomes = Counter(each.outcome for each in report.conversations)
    messages = amounts.messages(sum(each.rows for each in report.conversations))
    conversations = amounts.conversations(
        outcomes["new"] + outcomes["updated"] + outcomes["branched"]
    )
    notes = {
        tr("Brought up to date"): outcomes["updated"],
        tr("Went on here too, so the other computer's part is a branch"): outcomes["branched"],
        tr("Already here"): outcomes["unchanged"],
        tr("Left alone, because you continued them here"): outcomes["continued"],
    }
    lines = [
        tr(
            "Imported {messages} in {conversations}.",
            messages=messages,
            conversations=conversations,
        )
    ]
    lines += [f"{note}: {number:,}" for note, number in notes.items() if number]
    if outcomes["continued"]:
        lines.append(
            tr(
                "The file has more of them. To get it as copies: {way_to_copy}",
                way_to_copy=way_to_copy,
            )
        )
    return lines + [
        tr("Skipped {reason}: {number:,}", reason=reason, number=number)
        for reason, number in report.skipped.items()
    ]


def import_errors(report: ImportReport) -> list[str]:
    if not report.errors:
        return []
    return [
        tr("Part of this could not be read. The rest was imported."),
        *map(translated, report.errors),
    ]
