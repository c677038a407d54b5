"""Replies that are asked of one server at once. Some servers take only one request at a time."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from sideroom.core.domain.config import ModelConfig
from sideroom.core.models.providers.failures import ServerError
from sideroom.core.settings import addresses, servers

QUIET_SECONDS = 1.0  # without a word, while the server writes another reply
BUSY_STATUSES = (429, 503)


@dataclass(eq=False)
class _Claim:
    """One reply's use of a server."""

    has_begun: Callable[[], bool]
    is_put_off: bool = False  # it was refused, and waits for another reply to end
    ended: asyncio.Event = field(default_factory=asyncio.Event)


class SharedServers:
    def __init__(self) -> None:
        self._claims: defaultdict[str, list[_Claim]] = defaultdict(list)  # by origin

    def arriving(self) -> int:
        """How many replies have begun and not ended, from any server."""
        return sum(each.has_begun() for claims in self._claims.values() for each in claims)

    async def run(
        self,
        model: ModelConfig,
        write: Callable[[], Awaitable[None]],
        has_begun: Callable[[], bool],
        on_queued: Callable[[bool], None],
    ) -> None:
        """Write a reply. Until it begins, tell now and then whether it seems to be queued.

        If the server refuses it as busy while it has another of ours, it is asked again after that.
        """
        claims, claim = self._claims[addresses.origin(model.base_url)], _Claim(has_begun)
        # A hosted service queues nothing, and its models may think for long in silence.
        may_queue = servers.hosted(model.base_url) is None
        watching = asyncio.create_task(_watch(claim, claims, on_queued, may_queue=may_queue))
        claims.append(claim)
        try:
            while True:
                try:
                    return await write()
                except ServerError as error:
                    ahead = [each for each in claims if each is not claim and not each.is_put_off]
                    is_busy = error.passing and error.status in BUSY_STATUSES
                    if not (is_busy and ahead) or has_begun():
                        raise
                claim.is_put_off = True
                await ahead[0].ended.wait()
                claim.is_put_off = False
        finally:
            watching.cancel()
            claims.remove(claim)
            claim.ended.set()


async def _watch(
    claim: _Claim, claims: list[_Claim], on_queued: Callable[[bool], None], *, may_queue: bool
) -> None:
    was_behind = False
    while True:
        await asyncio.sleep(QUIET_SECONDS / 2)
        if claim.has_begun():
            return
        is_behind = may_queue and any(each.has_begun() for each in claims)
        on_queued(claim.is_put_off or (is_behind and was_behind))
        was_behind = is_behind
