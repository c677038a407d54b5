"""Words for conversations, and for what was done to them."""

import re

from sideroom.core.domain import times
from sideroom.core.domain.conversations import Conversation, Relayed
from sideroom.core.domain.rows import relay_size
from sideroom.core.domain.text import counted, one_line

_MARKUP = re.compile(r"^ *(#+|>|```.*$) *|\*\*|`", re.MULTILINE)  # only noise in a gist


def kind_name(conversation: Conversation) -> str:
    if conversation.is_branch:
        return "private branch" if conversation.private else "branch"
    return conversation.kind


def counts(each: Conversation) -> list[str]:
    """What a header and a list say of a conversation, the most important first."""
    return list(counts_by_field(each).values())


def counts_by_field(each: Conversation) -> dict[str, str]:
    """`counts`, each under the name of the field that it gives."""
    relayed = f"{each.relayed:,} relayed"
    if each.is_branch:
        size = {"rows": relay_size(each.own, each.borrowed), "relayed": relayed}
    else:
        size = {"rows": counted(each.rows, "message")}
    if_any = {
        "on_air": "On Air",
        "held": f"{each.held:,} held",
        "branches": counted(each.branches, "branch", "branches"),
        "relays": counted(each.relays, "relay"),
        "notices": counted(each.notices, "notice"),
        "pins": counted(each.pins, "pin"),
        "relayed": relayed,
    }
    return size | {field: words for field, words in if_any.items() if getattr(each, field)}


def moment(stamp: str, zone: times.Zone) -> str:
    when = times.local(stamp, zone)
    year = "" if when.year == times.today(zone).year else f" {when.year}"
    return f"{when.day} {when:%b}{year} {when:%H:%M}"


def branch_gist(branch: Conversation) -> str:
    """Its model and the start of its last reply, on one line. Its own time is `updated_at`."""
    reply = branch.last_reply
    model = (reply and reply.model) or branch.model
    text = (one_line(_MARKUP.sub("", reply.start)) or "No text") if reply else "No reply yet"
    return f"{one_line(model, 28)}: {text}" if model else text


def own_settings(each: Conversation) -> list[str]:
    """What differs from a new conversation's."""
    settings = {
        one_line(each.model or "", 16): each.model,
        "tools": each.tools,
        "web": each.web,
        "system prompt": each.system,
        counted(each.pins, "pin"): each.pins,
        f"recall {each.recall}": each.recall != "own",
        f"effort {each.effort}": each.effort,
    }
    return [words for words, applies in settings.items() if applies]


def context_size(each: Conversation) -> str:
    """How much the model is sent."""
    return f"{counted(each.live, 'message')}, about {counted(each.tokens, 'token')}"


def relay_outcome(sent: Relayed) -> str:
    how = "Held for" if sent.held else "Relayed to"
    return f"{how} “{sent.room_title}”: {relay_size(sent.own, sent.borrowed)}."


def undo_label(relayed: Relayed | None) -> str:
    """Undo cannot take back a relay that went with a discard, so the label says what it does."""
    return "Undo the discard only" if relayed else "Undo"


def no_recall(conversation: Conversation) -> str:
    """Why recall gave nothing."""
    if conversation.recall == "off":
        return "Recall is off in this conversation."
    if conversation.recall == "own" and not conversation.compacted:
        return "Nothing to recall: nothing has been compacted, so the model is sent every message."
    return "Nothing found outside the messages that the model is sent anyway."
