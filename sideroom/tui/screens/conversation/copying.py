"""Copying and exporting."""

from collections.abc import Iterable

from sideroom.core.domain import times
from sideroom.core.domain.errors import SideroomError
from sideroom.core.domain.text import counted, one_line
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.conversation.banner import Note
from sideroom.tui.screens.conversation.controller import Controller
from sideroom.tui.transcript.widget import code_blocks
from sideroom.wording.exports import ExportLabels


class CopyingController(Controller):
    def handlers(self) -> Iterable[Handler]:
        has_rows = self.here.rows > 0
        yield Handler(Action.COPY_SELECTION, self._copy_selection, bool(self.view.selections))
        yield Handler(Action.COPY, self._copy_row, has_rows)
        yield Handler(Action.COPY_CODE, self._pick_code, has_rows)
        yield Handler(Action.TRANSFER, self._copy_context, has_rows)
        yield Handler(Action.EXPORT, self._export)

    def _copy(self, text: str, message: str) -> None:
        self.view.app.copy_to_clipboard(text)
        self.view.app.toast(message.format(size=counted(len(text), "character")))

    def _copy_selection(self) -> None:
        self._copy(self.view.get_selected_text() or "", "Copied the selection: {size}.")
        self.view.clear_selection()

    async def _copy_row(self) -> None:
        self._copy((await self.target_row()).content, "Copied the message: {size}.")

    async def _pick_code(self) -> None:
        from sideroom.tui.screens.picker import Option, Picker

        def copy(code: str) -> None:
            self._copy(code, "Copied the code: {size}.")

        blocks = code_blocks((await self.target_row()).content)
        if not blocks:
            raise SideroomError("That message has no code block.")
        options = [Option(code, one_line(code, 70), language) for language, code in blocks]
        if len(options) == 1:
            copy(options[0].value)
        else:
            await self.view.ask(Picker("Copy which code?", options), copy)

    async def _copy_context(self) -> None:
        pieces: list[bytes] = []
        await self.core.files.transfer(self.here.id, None, "md", pieces.append, ExportLabels())
        self._copy(b"".join(pieces).decode(), "Copied the context: {size}.")

    async def _export(self) -> None:
        """The day of the row under the cursor is offered beside the usual segments."""
        from sideroom.tui.screens.exporting import ExportDialog

        zone, cursor = self.view.zone, self.view.cursor
        days = {times.local(cursor.created_at, zone).date()} if cursor else set()
        keys = [f"day:{day}" for day in days - {times.today(zone)}]
        segments = await self.core.rows.segments(self.here.id, *keys)
        dialog = ExportDialog(self.here, segments)
        await self.view.ask(dialog, lambda outcome: self.view.banner.say(Note(outcome)))
