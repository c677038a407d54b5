"""One turn: the user's row, a request that fits, and a reply that is kept however it ends."""

from contextlib import suppress
from typing import Any

from sideroom.core import access, compaction, events, healing, ids, prompts, recall, replies
from sideroom.core.budget import MIN_ROOM, Budget
from sideroom.core.compaction import Compactor, Written
from sideroom.core.errors import (
    ContextOverflowError,
    DiskError,
    ModelError,
    ToolsUnsupportedError,
)
from sideroom.core.models import Models
from sideroom.core.openings import Opened, Opening
from sideroom.core.providers.types import Finish, Request, Tool, ToolCall
from sideroom.core.recorder import Recorder
from sideroom.core.records import Json, Listener, LiveReply, Progress, Row, Usage
from sideroom.core.storage.entry import Entry
from sideroom.core.storage.store import Store

TOOL_STEPS = 6
MAX_TOOL_RESULT = 3000  # tokens


class Turn:
    _entry: Entry
    _replay: list[Row]
    _opened: Opened
    _budget: Budget
    _recorder: Recorder

    def __init__(
        self,
        store: Store,
        models: Models,
        compactor: Compactor,
        conversation: str,
        listener: Listener,
    ) -> None:
        self._store = store
        self._models = models
        self._compactor = compactor
        self._conversation = conversation
        self._listener = listener
        self._attempt = ids.row_id()
        self._usage = Usage()
        self._whole = False

    async def run(self, opening: Opening) -> str:
        """The reply's id. Cancelling stops the reply and keeps what came."""
        async with access.leased(self._store, self._conversation, self._listener.waiting):
            try:
                await self._store.call(self._open, opening)
                self._listener.accepted()
                await self._answer()
            except BaseException:
                with suppress(DiskError):  # the first failure is the one to tell; healing lands it
                    await self._close()
                raise
            await self._close()
        return self._attempt

    def _open(self, store: Store, opening: Opening) -> None:
        with access.writing(store, self._conversation, has_lease=True) as journal:
            access.require_active(journal.entry)
            opened = opening(journal)
            journal.commit(*opened.events, opened.begin(self._attempt))
            self._opened = opened

    async def _read_replay(self) -> None:
        self._entry, replay = await self._store.call(compaction.read_replay, self._conversation)
        self._replay = [row for row in replay if row.id != self._opened.replaces]

    async def _answer(self) -> None:
        reply = LiveReply(self._attempt, replaces=self._opened.replaces)
        self._recorder = Recorder(
            self._store, self._conversation, self._opened.turn, reply, self._listener
        )
        self._listener.live(reply)
        await self._read_replay()
        self._budget = await self._compactor.budget(self._entry)
        await self._make_room()
        for step in range(TOOL_STEPS + 1):
            calls, reason = await self._step(offer_tools=step < TOOL_STEPS)
            if not calls or step == TOOL_STEPS:
                break
            await self._use_tools(calls, step)
        self._judge(reason)

    def _judge(self, reason: str) -> None:
        answered = bool(self._recorder.reply.content.strip())
        if reason == "refusal":
            raise ModelError("The model refused to go on with this reply.")
        if reason == "length" and not answered:
            raise ModelError("The model reached its length limit before it wrote any reply.")
        if not answered:
            raise ModelError("The model's reply was empty.")
        self._whole = reason != "length"
        if not self._whole:
            self._listener.note("The reply was cut off at the model's length limit.")

    def _tools(self) -> list[Tool]:
        """Recall is of use only once something has been compacted."""
        useful = self._replay and self._replay[0].role == "summary"
        usable = self._budget.model not in self._models.without_tools
        return list(recall.TOOLS) if useful and usable else []

    def _request(self, *, offer_tools: bool = True) -> tuple[Request, int]:
        with_tools = self._budget.model not in self._models.without_tools
        so_far = self._recorder.reply
        messages = list(prompts.messages(self._replay, with_tools=with_tools))
        if with_tools and so_far.tool_uses:
            messages += prompts.reply_messages(so_far.content, so_far.tool_uses)
        system, tools = prompts.system(self._entry), self._tools() if offer_tools else []
        request = Request(system, messages, tools, window=self._budget.window)
        return request, prompts.estimate(system, messages, tools)

    def _overflow(self, beyond: int) -> bool:
        budget = self._budget
        return budget.cost(self._request()[1] - budget.fixed) > beyond

    async def _make_room(self, *, refused: bool = False) -> None:
        """At most one compaction, so a prompt that cannot fit ends in an error, not a loop."""
        budget = self._budget
        if not (refused or self._overflow(budget.full)):
            return
        self._refuse_the_impossible()
        self._listener.progress(Progress("Compacting"))
        written = await self._compactor.under_way(self._conversation)
        if written and await self._land(written) and not self._overflow(budget.full):
            return
        if cut := compaction.automatic_cut(self._replay, budget, self._opened.turn):
            await self._land(await self._compactor.write(budget, cut, self._listener))
        if budget.window_is_known and self._overflow(budget.room):
            raise ContextOverflowError(
                "Even behind a new summary, the conversation does not fit the window of "
                f"{budget.model.name} ({budget.window:,} tokens). Send a shorter message."
            )

    def _refuse_the_impossible(self) -> None:
        budget = self._budget
        window = f"the window of {budget.model.name} ({budget.window:,} tokens)"
        if budget.room < MIN_ROOM and self._entry.system:
            raise ContextOverflowError(
                f"The system prompt (about {budget.cost(budget.fixed):,} tokens) leaves no room "
                f"in {window}. Shorten it, or choose a larger model."
            )
        asked = prompts.messages(row for row in self._replay if row.id == self._opened.turn)
        size = budget.cost(prompts.estimate("", asked))
        if budget.window_is_known and size > budget.room:
            raise ContextOverflowError(
                f"This message (about {size:,} tokens) is too long for {window}. "
                "Your next one will be answered, with this one summarised in parts."
            )

    async def _land(self, written: Written) -> bool:
        landed = await self._store.call(self._land_summary, written)
        await self._read_replay()
        return landed

    def _land_summary(self, store: Store, written: Written) -> bool:
        """The reply will follow the summary, so its attempt begins again from there."""
        if self._opened.turn in [row.id for row in written.cut.taken]:
            return False

        def begin_again(summary: str) -> list[Json]:
            opened = self._opened
            return [
                (opened if opened.replaces else opened._replace(parent=summary)).begin(
                    self._attempt
                )
            ]

        return bool(compaction.land(store, self._conversation, written, begin_again))

    async def _step(self, *, offer_tools: bool) -> tuple[list[ToolCall], str]:
        """One request. It is made again, once for each cause, without tools or after compacting."""
        budget, compacted = self._budget, False
        while True:
            request, estimate = self._request(offer_tools=offer_tools)
            before = self._recorder.reply
            try:
                found = await self._recorder.record(
                    self._models.client.stream(budget.model, request)
                )
            except ToolsUnsupportedError:
                if budget.model in self._models.without_tools:
                    raise
                self._models.without_tools.add(budget.model)
            except ContextOverflowError as error:
                if compacted or self._recorder.reply is not before:
                    raise
                compacted = True
                budget.learn_from_overflow(estimate, error)
                if error.window:
                    self._models.learn_window(budget.model, error.window)
                await self._make_room(refused=True)
            else:
                break
        for usage in (event for event in found if isinstance(event, Usage)):
            budget.learn(estimate, usage.prompt)
            self._usage = self._usage.plus(usage)
        reason = next(event.reason for event in found if isinstance(event, Finish))
        return [event for event in found if isinstance(event, ToolCall)], reason

    async def _use_tools(self, calls: list[ToolCall], step: int) -> None:
        budget, offset = self._budget, len(self._recorder.reply.content)
        free = budget.window - budget.cost(self._request()[1])
        allowance = round(min(free // (2 * len(calls)), MAX_TOOL_RESULT) / budget.scale)
        zone = self._models.config.zone
        if offset and not self._recorder.reply.content.endswith("\n\n"):
            self._recorder.add_text("\n\n")  # what follows the results is a new paragraph
            await self._recorder.flush()
            offset += 2
        for call in calls:
            result = await recall.run(self._store, self._conversation, call, allowance, zone)
            use: Json = {name: value for name, value in call._asdict().items() if value is not None}
            await self._recorder.add_tool_use(
                use | {"result": result, "step": step, "offset": offset}
            )

    async def _close(self) -> None:
        if hasattr(self, "_opened"):
            try:
                if hasattr(self, "_recorder"):
                    await self._recorder.flush()
            finally:
                await self._store.call(self._land_reply)

    def _land_reply(self, store: Store) -> None:
        with store.journal(self._conversation) as journal:
            if self._attempt in journal.entry.attempts:
                facts: dict[str, Any] = {"interrupted": not self._whole}
                more: list[Json] = []
                if budget := getattr(self, "_budget", None):
                    facts["model"] = name = budget.model.name
                    facts["usage"] = any(self._usage) and self._usage._asdict()
                    more = compaction.spending(budget, self._usage)
                    if budget.scale != journal.entry.scale:
                        more.append(events.change(scale=float(budget.scale), scaled_model=name))
                journal.commit(*replies.landing(journal, self._attempt, **facts), *more)
            healing.deliver_held(journal)
