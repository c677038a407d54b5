"""The model's tools for what compaction took out."""

from sideroom.core import times
from sideroom.core.providers.types import Tool, ToolCall
from sideroom.core.storage.store import Store

TOOLS: tuple[Tool, ...] = ()


async def run(
    store: Store, conversation: str, call: ToolCall, allowance: int, zone: times.Zone
) -> str:
    raise NotImplementedError
