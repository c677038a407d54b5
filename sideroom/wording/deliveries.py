"""Words for lists of relays and notices, and for what lands after a broadcast."""

from collections.abc import Sequence

from sideroom.core.domain.deliveries import Delivery
from sideroom.core.domain.rows import relay_size
from sideroom.core.domain.text import counted, one_line
from sideroom.wording.rows import source_name, speaker

SENDERS_TO_NAME = 3


def heading_of(each: Delivery, *, is_sent: bool) -> str:
    if is_sent:
        return f"Relay to {each.room_title}"
    if each.row.role != "relay":
        return speaker(each.row)
    source = source_name(each.row)
    return f"Relay from {source}" if source else "Relay"


def facts_of(each: Delivery) -> list[str]:
    relay = each.row.relay
    facts = [relay_size(relay.own, relay.borrowed)] if relay else []
    if relay and relay.source and source_name(each.row) is None:
        facts.append("its source is gone")
    return [*facts, "held"] if each.held else facts


def off_air_outcome(released: Sequence[Delivery]) -> str:
    if not released:
        return "Off air. Nothing was held."
    relays = [source_name(each.row) for each in released if each.row.role == "relay"]
    notices = [each.row.sender for each in released if each.row.role != "relay"]
    kinds = {"relay": relays, "notice": notices}
    what = " and ".join(_counted_from(noun, senders) for noun, senders in kinds.items() if senders)
    if released[0].held:
        return f"Off air. {what} will land when the reply ends."
    return f"Off air. {what} landed."


def _counted_from(noun: str, senders: Sequence[str | None]) -> str:
    """The senders are named if each has a name, and they are few."""
    names = [one_line(name, 30) for name in dict.fromkeys(senders) if name]
    if None in senders or len(names) > SENDERS_TO_NAME:
        return counted(len(senders), noun)
    return f"{counted(len(senders), noun)} (from {', '.join(names)})"
