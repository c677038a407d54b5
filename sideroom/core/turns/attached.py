"""Refuses attachments that cannot be sent, before their message is in the log."""

from collections.abc import Sequence

from sideroom.core.attachments import limits
from sideroom.core.domain import tokens
from sideroom.core.domain.errors import SideroomError
from sideroom.core.domain.events import Attachment
from sideroom.core.domain.text import one_line
from sideroom.core.memory.compaction import Compactor, read_size
from sideroom.core.storage.store import Store


async def check_fit(
    store: Store, compactor: Compactor, conversation: str, attachments: Sequence[Attachment]
) -> None:
    if not attachments:
        return
    entry, replay_size = await store.call(read_size, conversation)
    budget = await compactor.budget(entry)
    await compactor.ask_if_it_sees(budget, attachments)
    size = budget.cost(
        sum(map(tokens.estimate_attachment, attachments)) - budget.unseen(attachments)
    )
    room = max(budget.full - min(budget.cost(replay_size), budget.summary_share), 0)
    is_one = len(attachments) == 1
    what = f"“{one_line(attachments[0].name, 80)}” is" if is_one else "Together, these files are"
    if size > room:
        window = "window" if budget.known_window else "assumed window"
        raise SideroomError(
            f"{what} too large for the {window} of {budget.model.name}: about {size:,} tokens, "
            f"where there is room for {room:,}. Attach a part, or choose a larger model."
        )
    if budget.picture_load(attachments) > 1:
        raise SideroomError(
            f"{what} over a request's limit of {limits.MAX_PICTURES} images or "
            f"{limits.MAX_PICTURES_BYTES >> 20} MB of them. Attach a part."
        )
