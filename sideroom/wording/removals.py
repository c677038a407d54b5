"""Words for putting conversations away, and for deleting them."""

from collections.abc import Sequence

from sideroom.core.domain.conversations import Conversation, Copies
from sideroom.core.domain.text import counted, one_line

TITLES_TO_NAME = 8


def named(conversations: Sequence[Conversation]) -> str:
    """The title of one, or how many rooms and chats they are."""
    if len(conversations) == 1:
        return f"“{one_line(conversations[0].title)}”"
    rooms = sum(each.kind == "room" for each in conversations)
    numbers = {"room": rooms, "chat": len(conversations) - rooms}
    return " and ".join(counted(number, kind) for kind, number in numbers.items() if number)


def put_away(conversations: Sequence[Conversation]) -> str:
    rooms = [each for each in conversations if each.kind == "room"]
    chats = [each for each in conversations if each.kind != "room"]
    done = {"Archived": rooms, "Discarded": chats}
    return " ".join(f"{verb} {named(which)}." for verb, which in done.items() if which)


def copies_left(copies: Copies) -> list[str]:
    return [
        *(f"the branch “{title}”" for title in copies.branches),
        *(f"{counted(number, 'relay')} in “{title}”" for title, number in copies.relays),
        *(f"the file logs/{name}" for name in copies.files),
    ]


def purge_warning(going: Sequence[Conversation], copies: Copies) -> str:
    """Of several, rooms and the longest chats are named first: their loss would hurt most."""
    their = "its" if len(going) == 1 else "their"
    messages = counted(sum(each.rows for each in going), "message")
    text = f"{named(going)} and {their} {messages} cannot be brought back."
    if len(going) > 1:
        ranked = sorted(going, key=lambda each: (each.kind != "room", -each.own, each.title))
        titles = [f"“{one_line(each.title, 60)}”" for each in ranked]
        if len(titles) > TITLES_TO_NAME:
            titles[TITLES_TO_NAME:] = [f"and {len(titles) - TITLES_TO_NAME:,} more"]
        text += _bullets(titles)
    if left := copies_left(copies):
        text += f"\n\nThese keep copies of {their} text, and stay:{_bullets(left)}"
    return text


def _bullets(lines: list[str]) -> str:
    return "".join(f"\n• {line}" for line in lines)
