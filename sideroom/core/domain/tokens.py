"""A first guess at sizes in tokens. `budget.Budget` corrects it by what servers report."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

import orjson

from sideroom.core.domain.attachments import label, of_tool_uses
from sideroom.core.domain.events import Attachment, Json, Picture

MESSAGE_OVERHEAD = 5
PATCH = 28  # pixels a side that Anthropic counts as a token. Others count about as many, or fewer


def estimate(text: str) -> int:
    """About four ASCII characters to a token, and a token for each Hangul or CJK character."""
    wide = (len(text.encode()) - len(text)) // 2
    return (len(text) - wide) // 4 + wide + MESSAGE_OVERHEAD


def characters_within(text: str, most: int) -> int:
    """How much of the text's start is estimated at no more than so many tokens."""
    return bisect_right(range(1, len(text) + 1), most, key=lambda end: estimate(text[:end]))


def estimate_picture(picture: Picture) -> int:
    return -(-picture.width // PATCH) * -(-picture.height // PATCH)


def estimate_attachment(attachment: Attachment) -> int:
    pictures = sum(map(estimate_picture, attachment.pictures))
    return estimate(label(attachment)) + estimate(attachment.text) + pictures


def estimate_row(
    content: str, tool_uses: Sequence[Json], attachments: Iterable[Attachment] = ()
) -> int:
    total = estimate(content)
    for use in tool_uses:
        total += estimate(orjson.dumps(use).decode())
    for attachment in attachments:
        total += estimate_attachment(attachment)
    for attachment in of_tool_uses(tool_uses) if tool_uses else ():
        total += sum(map(estimate_picture, attachment.pictures))
    return total
