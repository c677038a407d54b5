"""Gets one reply from a model. Tool calls and retries can make that several requests."""

from sideroom.core.domain.errors import (
    ContextOverflowError,
    ModelError,
    SideroomError,
    ToolsUnsupportedError,
)
from sideroom.core.domain.events import Effort
from sideroom.core.domain.phrases import in_sequence, phrase
from sideroom.core.domain.progress import OnWarning
from sideroom.core.domain.text import one_line
from sideroom.core.models import prompts
from sideroom.core.models.caller import Caller
from sideroom.core.models.providers.types import (
    Finish,
    Message,
    Request,
    StreamEvent,
    Tool,
    ToolCall,
)
from sideroom.core.models.registry import ModelRegistry
from sideroom.core.turns.recorder import Recorder
from sideroom.core.turns.request import RequestBuilder
from sideroom.core.turns.tool_calls import CallRunner
from sideroom.core.turns.web_search import WebSearch

# The requests with tools that one reply may make.
RECALL_STEPS = 6
SERVER_STEPS = 25


class Answer:
    def __init__(
        self, models: ModelRegistry, builder: RequestBuilder, recorder: Recorder, calls: CallRunner
    ) -> None:
        self.budget = builder.budget
        self.caller = Caller(models, builder.budget, builder.entry.counted)
        self.is_whole = False
        self.calls = calls
        self._builder = builder
        self._recorder = recorder
        self._web = WebSearch(builder.budget.model, is_wanted=builder.entry.web)
        self._has_overflowed = False

    async def write(self, warn: OnWarning) -> None:
        self.caller.warn = warn
        wanted = self._builder.entry.effort
        expected = self.caller.effort_for(wanted)
        await self._builder.prepare()
        finish = await self._converse()
        if finish.reason == "refusal" and not self._has_words and self._builder.drop_recalled():
            finish = await self._converse()
        if finish.reason == "stop" and not self._has_words:  # small models do this now and then
            self._builder.drop_recalled()
            finish = (await self._ask(offer_tools=False))[1]
        if finish.reason == "refusal":
            told = [phrase("The model refused to go on with this reply.")]
            told += (
                [phrase("It said: “{refusal}”", refusal=one_line(finish.refusal, 400))]
                if finish.refusal
                else []
            )
            raise ModelError(in_sequence(" ", told))
        if finish.reason == "length" and not self._has_words:
            raise ModelError(
                phrase("The model reached its length limit before it wrote any reply.")
            )
        if not self._has_words:
            raise ModelError(phrase("The model's reply was empty."))
        self.is_whole = finish.reason != "length"
        self._report_flaws(warn, wanted, expected)

    def _report_flaws(
        self, warn: OnWarning, wanted: Effort | None, expected: Effort | None
    ) -> None:
        if (taken := self.caller.effort_for(wanted)) != expected:
            told = phrase(
                "The model does not take the effort “{wanted}”, so it used “{taken}”.",
                wanted=wanted,
                taken=taken,
            )
            if not taken:
                told = phrase(
                    "The model does not take the effort “{wanted}”, so it used its own default.",
                    wanted=wanted,
                )
            warn(SideroomError(told))
        if self.calls.toolbox.has_servers and not self.budget.traits.takes_tools:
            warn(
                SideroomError(phrase("The model does not take tools, so it answered without them."))
            )
        self.calls.toolbox.report(warn)
        self._web.report(warn)
        if not self.is_whole:
            warn(SideroomError(phrase("The reply was cut off at the model's length limit.")))

    @property
    def _tools(self) -> list[Tool]:
        return self.calls.toolbox.definitions(with_recall=self._builder.may_recall)

    @property
    def _has_words(self) -> bool:
        return bool(self._recorder.reply.content.strip())

    async def _converse(self) -> Finish:
        while self.calls.steps < (SERVER_STEPS if self.calls.toolbox.has_servers else RECALL_STEPS):
            calls, finish = await self._ask(offer_tools=True)
            if not calls:
                return finish
            await self._use_tools(calls)
        return (await self._ask(offer_tools=False))[1]

    async def _ask(self, *, offer_tools: bool) -> tuple[list[ToolCall], Finish]:
        while True:
            ending = await self._stream(offer_tools=offer_tools)
            finish = next(event for event in ending if isinstance(event, Finish))
            calls = [event for event in ending if isinstance(event, ToolCall)]
            if not self._web.goes_on_after(calls, finish):
                return calls, finish
            await self._end_paragraph()

    async def _stream(self, *, offer_tools: bool) -> list[StreamEvent]:
        """A refused request is made again without search, tools or recalled rows, or compacted."""
        budget, recorder = self.budget, self._recorder
        while True:
            before = recorder.reply
            request, size = self._builder.request(before, self._tools if offer_tools else ())
            request = self._web.added_to(request)
            recorder.recalled = self._builder.context.recalled
            try:
                ending = await recorder.record(self.caller.stream(request, size))
                await self.caller.learn(request, size, ending, has_deltas=recorder.reply != before)
            except ContextOverflowError as refusal:
                if self._has_overflowed or recorder.reply != before:
                    raise
                budget.learn_from_overflow(size, refusal)
                if not self._builder.drop_recalled():
                    self._has_overflowed = True
                    await self._builder.make_room_after(refusal)
            except ModelError as error:
                if recorder.reply != before or not self._asks_for_less_after(error, request):
                    raise
            else:
                budget.traits.thinks |= bool(recorder.reply.reasoning)
                return ending

    def _asks_for_less_after(self, error: ModelError, request: Request) -> bool:
        if self._web.give_up_after(error):
            return True
        if request.tools and isinstance(error, ToolsUnsupportedError):
            self.budget.traits.takes_tools = False
            return True
        return bool(request.tools) and self.calls.toolbox.drop_servers_after(error)

    async def _end_paragraph(self) -> None:
        said = self._recorder.reply.content
        if said and not said.endswith("\n\n"):
            await self._recorder.add_text("\n\n")

    async def _use_tools(self, calls: list[ToolCall]) -> None:
        budget, recorder = self.budget, self._recorder
        await self._end_paragraph()
        size = self._builder.request(recorder.reply, self._tools)[1]
        size += prompts.estimate("", [Message("assistant", "", calls)])
        free = max(budget.window - budget.cost(size), 0)
        await self.calls.run_step(calls, free // (2 * len(calls)), budget.scale)
