"""The open conversation's pins: a list, with the whole of one below it."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial

from textual.widget import Widget

from sideroom.core.domain import tokens
from sideroom.core.domain.conversations import Pin
from sideroom.core.domain.drafts import Draft, Purpose
from sideroom.core.domain.text import one_line
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.dialog import Dialog
from sideroom.tui.screens.messages import Confirmation
from sideroom.tui.screens.prompts import TextPrompt
from sideroom.tui.widgets.bar import MUTED, BarLine, Part, plain
from sideroom.tui.widgets.choices import Choices
from sideroom.tui.widgets.scrolling_text import ScrollingText
from sideroom.wording import amounts
from sideroom.wording.translation import tr


def pin_prompt(pin: Callable[[str], Awaitable[object]], text: str = "") -> TextPrompt:
    original = Draft(purpose=Purpose.PIN).holding([text])
    hint = tr("What the model should always know or do. It is sent in every turn.")
    return TextPrompt(tr("Pin a text"), lambda draft: pin(draft.text), original, hint, len(text))


def _draw(pin: Pin) -> list[BarLine]:
    return [BarLine([Part(f"{pin.number:>2}  ", MUTED), Part(one_line(pin.text))])]


class PinsDialog(Dialog[None]):
    CSS_PATH = ["dialog.tcss", "pins.tcss"]  # noqa: RUF012

    def __init__(self, pins: list[Pin]) -> None:
        super().__init__(tr("Pins"))
        self._session = self.workspace.current
        self._choices: Choices[Pin] = Choices(_draw, click=None)
        self._whole = ScrollingText(plain(""))
        self._show(pins, 0)
        self.subscribe(self._session.rows_changed, partial(self.tasks.restart, self._reload))

    def body(self) -> Iterable[Widget]:
        return (self._choices, self._whole)

    def handlers(self) -> Iterable[Handler]:
        yield from super().handlers()
        yield from self._choices.handlers()
        for handler in self._whole.handlers():
            if handler.action in (Action.PAGE_UP, Action.PAGE_DOWN):
                yield handler
        if self._session.conversation.state == "active":
            yield Handler(Action.PIN, lambda: self.ask(pin_prompt(self._add)), hint=tr("Add"))
            if pin := self._choices.current:
                yield Handler(Action.UNPIN, partial(self._confirm_removal, pin))

    def on_choices_moved(self) -> None:
        self._whole.show(plain(pin.text if (pin := self._choices.current) else ""))

    def _show(self, pins: list[Pin], index: int) -> None:
        self._choices.show(
            pins, index, tr("No pins yet. A pin is sent to the model in every turn.")
        )
        size = amounts.tokens(sum(tokens.estimate(pin.text) for pin in pins))
        self.say(
            tr("{pins}, about {tokens} in every turn.", pins=amounts.pins(len(pins)), tokens=size)
            if pins
            else ""
        )
        self.show_footer()

    async def _reload(self) -> None:
        pins = await self.core.pins.pinned(self._session.id)
        if pins != self._choices.items:
            self._show(pins, self._choices.index)

    async def _add(self, text: str) -> None:
        pin = await self.core.pins.pin(self._session.id, text)
        await self._changed()
        self._choices.move_to(pin.number - 1)

    async def _confirm_removal(self, pin: Pin) -> None:
        text = f"“{one_line(pin.text, 200)}”\n\n" + tr("The model will no longer be sent it.")
        await self.ask(
            Confirmation(tr("Remove this pin?"), text, tr("Remove")), lambda _: self._remove(pin)
        )

    async def _remove(self, pin: Pin) -> None:
        await self.core.pins.unpin(self._session.id, pin)
        await self._changed()

    async def _changed(self) -> None:
        """The next key must find the new list, so it is not left to the signal."""
        await self._session.refresh()
        await self._reload()
