"""Words for conversations, and for what was done to them."""

from collections import Counter

from sideroom.core.domain.conversations import Conversation, Copies, Relayed
from sideroom.core.domain.imports import ImportReport
from sideroom.core.domain.rows import relay_size
from sideroom.core.domain.text import counted


def kind_name(conversation: Conversation) -> str:
    if conversation.is_branch:
        return "private branch" if conversation.private else "branch"
    return conversation.kind


def counts(each: Conversation) -> list[str]:
    """What a header and a list say of a conversation, the most important first."""
    if each.is_branch:
        size = [relay_size(each.own, each.borrowed), f"{each.relayed:,} relayed"]
    else:
        size = [counted(each.rows, "message")]
    if_any = {
        "On Air": each.on_air,
        f"{each.held:,} held": each.held,
        counted(each.branches, "branch", "branches"): each.branches,
        counted(each.relays, "relay"): each.relays,
        counted(each.notices, "notice"): each.notices,
        counted(each.pins, "pin"): each.pins,
        f"{each.relayed:,} relayed": each.relayed and not each.is_branch,
    }
    return size + [words for words, applies in if_any.items() if applies]


def context_size(each: Conversation) -> str:
    """How much the model is sent."""
    return f"{counted(each.live, 'message')}, about {counted(each.tokens, 'token')}"


def copies_left(copies: Copies) -> list[str]:
    return [
        *(f"the branch “{title}”" for title in copies.branches),
        *(f"{counted(number, 'relay')} in “{title}”" for title, number in copies.relays),
        *(f"the file logs/{name}" for name in copies.files),
    ]


def relay_outcome(sent: Relayed) -> str:
    how = "Held for" if sent.held else "Relayed to"
    return f"{how} “{sent.room_title}”: {relay_size(sent.own, sent.borrowed)}."


def undo_label(relayed: Relayed | None) -> str:
    """Undo cannot take back a relay that went with a discard, so the label says what it does."""
    return "Undo the discard only" if relayed else "Undo"


def import_outcome(report: ImportReport) -> list[str]:
    """The errors come first, since a small screen may not show every line."""
    return import_errors(report) + import_counts(report)


def import_counts(report: ImportReport) -> list[str]:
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
        lines.append("The file has more of them. To get it as copies: sideroom import --copy FILE")
    return lines + [f"Skipped {reason}: {number:,}" for reason, number in report.skipped.items()]


def import_errors(report: ImportReport) -> list[str]:
    if not report.errors:
        return []
    return ["Part of this could not be read. The rest was imported.", *report.errors]


def no_recall(conversation: Conversation) -> str:
    """Why recall gave nothing."""
    if conversation.recall == "off":
        return "Recall is off in this conversation."
    if conversation.recall == "own" and not conversation.compacted:
        return "Nothing to recall: nothing has been compacted, so the model is sent every message."
    return "Nothing found outside the messages that the model is sent anyway."
