"""The list of files that opens above the composer when `@` is typed."""

import os
import re
from collections.abc import Iterable
from functools import partial

from sideroom.core.domain.attachments import tidy_name
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.mentions import FolderListing, Mentioned, mention_in
from sideroom.tui.screens.conversation.controller import Controller
from sideroom.tui.screens.conversation.view import ConversationView
from sideroom.tui.widgets.bar import MUTED, Bar, BarLine, Part
from sideroom.wording.translation import tr

MOST_LINES = 6


class MentioningController(Controller):
    def __init__(self, view: ConversationView) -> None:
        super().__init__(view)
        self._bar: Bar | None = None
        self._listing = FolderListing()
        self._mention: str | None = None
        self._candidates: list[Mentioned] = []
        self._chosen = 0
        self._has_moved = False
        self._is_dismissed = False  # until the next @

    def handlers(self) -> Iterable[Handler]:
        yield Handler(Action.ATTACH, self._begin, not self.in_summary)
        if self._candidates and self._mention == self._at_cursor():
            is_folder = self._candidates[self._chosen].source is None
            yield Handler(Action.PICK_FILE, self._pick, hint=tr("Open") if is_folder else None)
            # After a bare word, as in "ask @kim", enter sends: a file must not go by accident.
            if self._has_moved or re.search(r"[./\\].|.[/\\]", self._mention or ""):
                yield Handler(Action.SEND, self._pick)
            yield Handler(Action.ROW_UP, partial(self._move, -1))
            yield Handler(Action.ROW_DOWN, partial(self._move, 1))
            yield Handler(
                Action.STOP, self._dismiss, not self.session.turns.is_replying, tr("Close")
            )

    def typed(self) -> None:
        """Only typing opens the list: a draft or an earlier message that ends in @ does not."""
        mention = self._at_cursor()
        if not mention:
            self._listing, self._is_dismissed = FolderListing(), False
        if mention is None or self._is_dismissed:
            self._show(None, [])
        else:
            self._show(mention, self._listing.candidates(mention))

    def pasted(self, text: str) -> None:
        """An @ inside a paste is text."""
        if len(self._at_cursor() or "") >= len(text):
            self.typed()
        self.close_if_left()

    def close_if_left(self) -> None:
        if self._candidates and self._mention != self._at_cursor():
            self._show(None, [])

    def _at_cursor(self) -> str | None:
        composer = self.view.composer
        if self.view.focused is not composer or not composer.selection.is_empty:
            return None
        line, column = composer.cursor_location
        return mention_in(composer.document.get_line(line)[:column])

    def _begin(self) -> None:
        composer = self.view.composer
        line, column = composer.cursor_location
        is_in_word = composer.document.get_line(line)[:column][-1:].strip()
        self.view.write(" @" if is_in_word else "@")
        self.typed()
        if not self._candidates:
            self.view.app.toast(tr("Type a file's path, or a web address."))

    def _pick(self) -> None:
        (name, source), mention = self._candidates[self._chosen], self._mention or ""
        composer = self.view.composer
        line, column = composer.cursor_location
        inside = "" if source else f"@{os.path.join(os.path.dirname(mention), name, '')}"  # noqa: PTH118, PTH120
        composer.replace(inside, (line, column - len(mention) - 1), (line, column))
        self.view.field_changed()
        if source:
            self.session.attacher.add([source])
            self._show(None, [])
        else:
            self.typed()

    def _move(self, step: int) -> None:
        self._show(self._mention, self._candidates, (self._chosen + step) % len(self._candidates))
        self._has_moved = True

    def _dismiss(self) -> None:
        self._is_dismissed = True
        self._show(None, [])

    def _show(self, mention: str | None, candidates: list[Mentioned], chosen: int = 0) -> None:
        if not (candidates or self._candidates):
            return
        self._mention, self._candidates, self._chosen = mention, candidates, chosen
        self._has_moved = False
        if self._bar is None:
            self._bar = Bar(id="files")
            self.view.mount(self._bar, before=self.view.composer)
        self._bar.display = bool(candidates)
        most = max(min(MOST_LINES, self.view.size.height // 4), 1)
        shown = range(len(candidates))[max(chosen + 1 - most, 0) :][:most]
        if shown:
            self._bar.show(*map(self._line, shown))
        self.view.show_footer()

    def _line(self, at: int) -> BarLine:
        name, source = self._candidates[at]
        name = tidy_name(name) + os.sep * (source is None)
        if at != self._chosen:
            return BarLine([Part(f" {name}")])
        place = " " + tr("{number:,} of {total}", number=at + 1, total=f"{len(self._candidates):,}")
        detail = f" {tr('web page')}" if isinstance(source, str) else place
        return BarLine(
            [Part("▌", "$accent"), Part(name, "bold", Action.PICK_FILE)], [Part(detail, MUTED)]
        )
