"""The lists behind a header's counts of relays, notices and held items."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial

from textual.widget import Widget

from sideroom.core.domain.deliveries import Delivery
from sideroom.core.domain.rows import Row
from sideroom.core.domain.text import one_line
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.dialog import Dialog
from sideroom.tui.widgets.bar import MUTED, BarLine, Part, plain
from sideroom.tui.widgets.choices import Choices
from sideroom.tui.widgets.scrolling_text import ScrollingText
from sideroom.wording.conversations import moment
from sideroom.wording.deliveries import facts_of, heading_of
from sideroom.wording.translation import tr

ReadOlder = Callable[[Row], Awaitable[list[Delivery]]]

HELD_CHARACTERS = 20_000  # more would take long to lay out; the room shows it whole


class DeliveryList(Dialog[None]):
    """`read_older` gives the entries after one, and is asked as the end comes into view."""

    DEFAULT_CSS = "DeliveryList #box > Choices { max-height: 75vh; }"

    def __init__(
        self,
        title: str,
        found: list[Delivery],
        read_older: ReadOlder | None = None,
        *,
        is_sent: bool = False,
    ) -> None:
        super().__init__(title)
        self._found = found
        self._read_older = read_older
        self._is_sent = is_sent
        self._lines = 3 if any(each.row.role == "relay" for each in found) else 2
        self._choices = Choices(self._draw, self._lines)
        self._choices.styles.height = max(len(found) * self._lines, 1)

    def body(self) -> Iterable[Widget]:
        self._choices.show(self._found, empty=tr("None yet."))
        yield self._choices

    def on_mount(self) -> None:
        self.watch(self._choices, "scroll_y", self._look_ahead)

    def handlers(self) -> Iterable[Handler]:
        yield from super().handlers()
        yield from self._choices.handlers()
        if each := self._choices.current:
            if each.held:
                yield Handler(Action.ACCEPT, partial(self._read, each), hint=tr("Read"))
            else:
                go = partial(self.workspace.open, each.room, each.row.id)
                yield Handler(Action.ACCEPT, go, hint=tr("Go to it"))
            if not self._is_sent and (source := each.row.relay_source):
                yield Handler(Action.RELAY_SOURCE, partial(self.workspace.open, source))

    def on_choices_moved(self) -> None:
        self.show_footer()

    def _draw(self, each: Delivery) -> list[BarLine]:
        hue = "$text-success" if each.row.role == "relay" else "$text-warning"
        heading = Part(one_line(heading_of(each, is_sent=self._is_sent)), f"bold {hue}")
        when = Part(f" {moment(each.row.created_at, self.zone)}", MUTED)
        lines = [
            BarLine([heading], [when]),
            BarLine([Part(one_line(each.row.content))]),
            BarLine([Part(" · ".join(facts_of(each)), MUTED)]),
        ]
        return lines[: self._lines]

    async def _read(self, each: Delivery) -> None:
        await self.ask(HeldText(heading_of(each, is_sent=self._is_sent), each.row.content))

    def _look_ahead(self) -> None:
        choices = self._choices
        is_near_end = choices.scroll_y + 3 * choices.size.height >= choices.virtual_size.height
        if is_near_end and choices.items and (read := self._read_older):
            self._read_older = None  # one reading at a time
            self.tasks.start(self._extend(read))

    async def _extend(self, read: ReadOlder) -> None:
        if older := await read(self._choices.items[-1].row):
            self._choices.extend(older)
            self._read_older = read


class HeldText(Dialog[None]):
    """A held row has no place in the room yet, so it is read here."""

    DEFAULT_CSS = "HeldText ScrollingText { height: auto; max-height: 70vh; }"

    def __init__(self, title: str, text: str) -> None:
        super().__init__(title)
        if len(text) > HELD_CHARACTERS:
            text = f"{text[:HELD_CHARACTERS]}…\n\n" + tr(
                "The room will show the rest when it lands."
            )
        self._text = ScrollingText(plain(text))

    def body(self) -> Iterable[Widget]:
        yield self._text

    def handlers(self) -> Iterable[Handler]:
        yield from super().handlers()
        yield from self._text.handlers()
