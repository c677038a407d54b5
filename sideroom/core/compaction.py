"""Compaction by the model: on request, in the background, and when a turn cannot wait."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from sideroom.core import access, condensing, events, prompts, summaries
from sideroom.core import conversation_ranges as ranges
from sideroom.core.budget import MIN_ROOM, Budget
from sideroom.core.errors import SideroomError
from sideroom.core.models import Models
from sideroom.core.records import Json, Listener, Row, Usage
from sideroom.core.storage.entry import Entry
from sideroom.core.storage.store import Store
from sideroom.core.summaries import Cut

FEW_REQUESTS = 3  # more than this is a catch-up, which the user is asked about
REMAKES = 3


class Written(NamedTuple):
    cut: Cut
    text: str
    spent: list[Json]  # usage events


def read_replay(store: Store, conversation: str) -> tuple[Entry, list[Row]]:
    with access.reading(store, conversation) as view:
        access.require_active(view.entry)
        return view.entry, list(ranges.replay_at(view))


def _read_size(store: Store, conversation: str) -> tuple[Entry, int]:
    with access.reading(store, conversation) as view:
        return view.entry, ranges.place(view).tokens


def land(
    store: Store,
    conversation: str,
    written: Written,
    then: Callable[[str], list[Json]] = lambda _: [],
) -> str | None:
    """The caller holds the lease, so this is between replies. None if it has gone stale."""
    with store.journal(conversation) as journal:
        row = summaries.landing(journal, written.cut, written.text)
        if row:
            journal.commit(row, *written.spent, *then(row["id"]))
        return row["id"] if row else None


def _heal(store: Store, conversation: str) -> None:
    with access.writing(store, conversation, has_lease=True):
        pass


def spending(budget: Budget, usage: Usage) -> list[Json]:
    return [events.usage(budget.model.name, usage)] if any(usage) else []


def automatic_cut(replay: list[Row], budget: Budget, keep_from: str | None = None) -> Cut | None:
    """The row `keep_from` is the one being answered, which stays with all after it."""
    pending = next((n for n, row in enumerate(replay) if row.id == keep_from), len(replay))
    return summaries.cut(
        replay, min(summaries.tail_within(replay, budget.tail / budget.scale), pending)
    )


async def _run_if_agreed(condenser: condensing.Condenser, listener: Listener) -> str:
    requests = condenser.requests_left()
    if requests > FEW_REQUESTS and not await listener.confirm(requests):
        raise SideroomError("That was put off, so the model was sent nothing.")
    return await condenser.run(listener.progress)


class Compactor:
    def __init__(self, store: Store, models: Models) -> None:
        self._store = store
        self._models = models
        self._writing: dict[str, asyncio.Task[Written]] = {}

    async def budget(self, entry: Entry) -> Budget:
        budget = await self._models.budget(entry.model, entry.scale, entry.scaled_model)
        budget.fixed = prompts.estimate(prompts.system(entry))
        return budget

    def _condenser(self, budget: Budget, cut: Cut) -> condensing.Condenser:
        earlier = cut.earlier.content if cut.earlier else ""
        pieces = prompts.transcript(cut.taken, self._models.config.zone)
        return condensing.Condenser(
            self._models.client, budget, condensing.SUMMARY, earlier, pieces
        )

    async def write(self, budget: Budget, cut: Cut, listener: Listener) -> Written:
        condenser = self._condenser(budget, cut)
        text = await _run_if_agreed(condenser, listener)
        return Written(cut, text, spending(budget, condenser.usage))

    async def under_way(self, conversation: str) -> Written | None:
        """Wait for the summary that is being written in the background, if there is one."""
        if task := self._writing.get(conversation):
            await asyncio.wait([task])
            if not task.cancelled() and task.exception() is None:
                return task.result()
        return None

    async def _write_and_land(
        self, conversation: str, budget: Budget, cut: Cut, listener: Listener
    ) -> str | None:
        task = self._writing[conversation] = asyncio.create_task(self.write(budget, cut, listener))
        try:
            written = await task
            async with access.leased(self._store, conversation):
                await self._store.call(_heal, conversation)
                return await self._store.call(land, conversation, written)
        finally:
            self._writing.pop(conversation, None)

    async def on_request(self, conversation: str, keep: int | None, listener: Listener) -> str:
        for _ in range(REMAKES):
            entry, replay = await self._store.call(read_replay, conversation)
            summaries.requested_cut(replay, keep)  # refuse before any model is needed
            budget = await self.budget(entry)
            cut = summaries.requested_cut(replay, keep, budget.tail / budget.scale)
            if summary := await self._write_and_land(conversation, budget, cut, listener):
                return summary
        raise SideroomError("The conversation kept changing under the summary. Try again.")

    async def if_crowded(self, conversation: str, listener: Listener) -> str | None:
        """Compact ahead of need. A long catch-up waits for the next turn, which asks first."""
        for _ in range(REMAKES):
            entry, size = await self._store.call(_read_size, conversation)
            budget = await self.budget(entry)
            if conversation in self._writing or entry.state != "active" or budget.room < MIN_ROOM:
                break
            if budget.cost(size) <= budget.crowded:
                break
            entry, replay = await self._store.call(read_replay, conversation)
            cut = automatic_cut(replay, budget)
            if (
                not (cut and cut.taken)
                or self._condenser(budget, cut).requests_left() > FEW_REQUESTS
            ):
                break
            if summary := await self._write_and_land(conversation, budget, cut, listener):
                return summary
        return None

    async def draft_relay(self, conversation: str, listener: Listener) -> str:
        """A draft for the user to edit, from the conversation's own rows. It sends nothing."""
        entry, replay = await self._store.call(read_replay, conversation)
        own = [row for row in replay if not row.borrowed and row.role != "system"]
        if not own:
            raise SideroomError("There is nothing to draft from: this has no turns of its own yet.")
        budget = await self.budget(entry)
        pieces = prompts.transcript(own, self._models.config.zone)
        condenser = condensing.Condenser(self._models.client, budget, condensing.RELAY, "", pieces)
        text = await _run_if_agreed(condenser, listener)
        with suppress(SideroomError):
            await self._store.call(_note_spending, conversation, spending(budget, condenser.usage))
        return text


def _note_spending(store: Store, conversation: str, spent: list[Json]) -> None:
    if spent:
        with access.writing(store, conversation) as journal:
            journal.commit(*spent)
