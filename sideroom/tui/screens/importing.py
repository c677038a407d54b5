"""Picks a file, or an export in the downloads folder, and imports it."""

import asyncio
from collections.abc import Iterable

from textual.widget import Widget
from textual.widgets import Static

from sideroom.core.domain.imports import Download
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.text import one_line, storable
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.paths import completions, typed_path
from sideroom.tui.screens.dialog import Dialog
from sideroom.tui.screens.imported import import_and_list
from sideroom.tui.widgets.bar import MUTED, BarLine, Part, plain
from sideroom.tui.widgets.choices import Choices
from sideroom.tui.widgets.line_field import LineField
from sideroom.wording.conversations import moment
from sideroom.wording.translation import tr, translated

NAMES_TO_OFFER = 12
DOWNLOADS_SHOWN = 6

_FORMATS = phrase(
    "An export from ChatGPT or Claude.ai (the zip, its folder or the JSON file), a Claude Code or "
    "pi transcript, a SillyTavern chat, messages in JSON or JSONL, or Sideroom's own logs from "
    "another computer."
)


class ImportDialog(Dialog[None]):
    def __init__(self) -> None:
        super().__init__(tr("Import"))
        self._path = LineField(placeholder=tr("A file's path, or drop the file here"))
        self._downloads: list[Download] = []
        self._heading = Static(plain(tr("In your downloads folder"), "bold"))
        self._choices = Choices(self._draw)

    def body(self) -> Iterable[Widget]:
        self.field_changed()
        return (
            Static(plain(f"\n{translated(_FORMATS)}", MUTED)),
            self._path,
            self._heading,
            self._choices,
        )

    def on_mount(self) -> None:
        self.tasks.start(self._find_downloads())

    def handlers(self) -> Iterable[Handler]:
        yield from super().handlers()
        yield from self._choices.handlers()
        yield Handler(Action.ACCEPT, self._accept, hint=tr("Import"))
        yield Handler(Action.COMPLETE, self._complete)

    async def _find_downloads(self) -> None:
        self._downloads = await self.core.files.downloads()
        self._choices.styles.height = min(len(self._downloads), DOWNLOADS_SHOWN)
        self.field_changed()

    def field_changed(self) -> None:
        """A typed path takes the list's place, so that enter can mean only one file."""
        offered = [] if self._path.value.strip() else self._downloads
        self._choices.show(offered)
        self._heading.display = self._choices.display = bool(offered)

    def _draw(self, found: Download) -> list[BarLine]:
        facts = " · ".join(filter(None, [found.maker, moment(found.saved_at, self.zone)]))
        return [BarLine([Part(one_line(storable(found.path.name)))], [Part(f" {facts}", MUTED)])]

    async def _complete(self) -> None:
        completed, names = await asyncio.to_thread(completions, self._path.value)
        if not names:
            self.say(tr("No file starts like that."))
            return
        self._path.set_value(completed)
        self.field_changed()
        offered = [*names[:NAMES_TO_OFFER], "…"] if len(names) > NAMES_TO_OFFER else names
        self.say("  ".join(offered) if len(names) > 1 else "")

    async def _accept(self) -> None:
        self.say("")
        found = self._choices.current
        await import_and_list(self, found.path if found else typed_path(self._path.value))
