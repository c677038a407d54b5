"""Each command: call the facade, and print what it returns."""

import sys
from collections.abc import Awaitable
from datetime import date
from functools import partial
from typing import Any, Literal

from sideroom.cli import formatting
from sideroom.cli.base import read_text
from sideroom.cli.erase_commands import EraseCommands
from sideroom.cli.memory_commands import MemoryCommands
from sideroom.cli.model_commands import ModelCommands
from sideroom.cli.output import safe_json, safe_text
from sideroom.cli.relay_commands import RelayCommands
from sideroom.cli.tool_commands import ToolCommands
from sideroom.cli.trash_commands import TrashCommands
from sideroom.cli.try_commands import TryCommands
from sideroom.core.domain.attachments import joined
from sideroom.core.domain.conversations import ACTIVE, PUT_AWAY, nested
from sideroom.core.domain.errors import FileExistsRefusalError, SideroomError
from sideroom.core.domain.exports import Exported, ToFile, Write, format_for
from sideroom.core.domain.rows import LiveReply, Row
from sideroom.core.domain.text import one_line
from sideroom.wording import amounts, money
from sideroom.wording.exports import ExportLabels, transfer
from sideroom.wording.imports import import_counts, import_errors
from sideroom.wording.rows import recalled_count, segment_name
from sideroom.wording.tools import source_list
from sideroom.wording.translation import in_english, tr

_Done = Literal["made", "changed", "discarded", "archived", "restored"]


class Commands(
    EraseCommands,
    MemoryCommands,
    ModelCommands,
    RelayCommands,
    ToolCommands,
    TrashCommands,
    TryCommands,
):
    async def _done(self, conversation: str, did: _Done) -> None:
        found = await self.core.conversations.describe(conversation)
        title = one_line(found.title)
        texts = {
            "made": tr("Made “{title}” ({id}).", title=title, id=found.id),
            "changed": tr("Changed “{title}” ({id}).", title=title, id=found.id),
            "discarded": tr("Discarded “{title}” ({id}).", title=title, id=found.id),
            "archived": tr("Archived “{title}” ({id}).", title=title, id=found.id),
            "restored": tr("Restored “{title}” ({id}).", title=title, id=found.id),
        }
        self.output.result(found.to_json(), texts[did])

    async def run_keys(self) -> None:
        from sideroom.tui.input.keymap import Keymap

        keymap = Keymap(self.core.settings.config.keys)
        listed = [{"action": each.setting, "keys": keys} for each, keys in keymap.keys.items()]
        self.output.results(listed, list(keymap.markdown())[:-1])

    async def run_list(self) -> None:
        states = PUT_AWAY if self.options.discarded else ACTIVE
        tree = nested(await self.core.conversations.listing(states))
        if self.output.as_json:
            self.output.results([each.to_json() for _, each in tree], [])
        elif tree:
            self.output.results([], [formatting.listed(*each, self.zone) for each in tree])
        elif self.options.discarded:
            self.output.tell(tr("The trash and the archive are empty."))
        else:
            self.output.tell(tr("No conversations yet. Make one with `sideroom new TITLE`."))

    async def run_show(self) -> None:
        found = await self.core.conversations.describe(self.id)
        self.output.result(found.to_json(), formatting.described(found, self.zone))

    async def run_new(self) -> None:
        options = self.options
        system = options.system and read_text(options.system)
        made = await self.core.conversations.create(
            options.title,
            "chat" if options.chat else "room",
            system,
            options.model,
            like=self.id or None,
        )
        await self._done(made, "made")

    async def run_set(self) -> None:
        options = self.options
        system = options.system and read_text(options.system)
        given = {
            options.title,
            options.model,
            options.effort,
            system,
            options.recall,
            options.tools,
            options.web,
        }
        if given == {None} and not options.room:
            raise SideroomError(
                tr(
                    "Say what to set: --title, --model, --effort, --system, --recall, --tools, "
                    "--web or --room."
                )
            )
        servers = self.core.tools.checked((options.tools or "").split(","))
        await self.core.conversations.change(
            self.id, options.title, system, options.model, effort=options.effort, room=options.room
        )
        if options.recall:
            await self.core.memory.set_recall(self.id, options.recall)
        if options.tools is not None:
            await self.core.tools.switch(self.id, servers)
        if options.web:
            await self.set_web(is_on=options.web == "on")
        await self._done(self.id, "changed")

    async def _turn(self, turn: Awaitable[Row]) -> None:
        self.output.allowed_tools = self.options.allow
        try:
            reply = await turn
        finally:
            self.output.end_stream()
        self.output.results(
            [reply.to_json()], ["", source_list(reply.sources)] * bool(reply.sources)
        )
        if reply.recalled and sys.stderr.isatty():
            self.output.tell(
                tr(
                    "({recalled}: see `sideroom recalled {id}`.)",
                    recalled=recalled_count(reply),
                    id=self.id,
                )
            )
        try:
            await self.core.memory.compact_if_crowded(self.id, self.output)
        except SideroomError as error:
            self.output.tell(
                tr("The reply is kept, but compacting ahead of need failed. {error}", error=error)
            )

    async def _move_to(self, conversation: str) -> None:
        if conversation != self.id:
            self.id = conversation
            self.output.tell(
                tr("That is an earlier message, so this is a branch: {id}", id=self.id)
            )

    async def run_say(self) -> None:
        said = await self.message()
        await self._turn(self.core.turns.say(self.id, said.text, self.output, said.attachments))

    async def run_again(self) -> None:
        await self._move_to((await self.core.turns.place_for_version(self.id, None, "again"))[0])
        await self._turn(self.core.turns.again(self.id, self.output))

    async def run_edit(self) -> None:
        said = await self.message()
        conversation, row = await self.core.turns.place_for_version(self.id, None, "edit")
        await self._move_to(conversation)
        attached = joined(row.attachments, said.attachments)
        await self._turn(self.core.turns.edit(self.id, row.id, said.text, self.output, attached))

    async def run_step(self) -> None:
        step = 1 if self.options.direction == "next" else -1
        conversation, version = await self.core.turns.step_version(self.id, self.options.at, step)
        row = await self.core.rows.get(self.id, version)
        await self._move_to(conversation)
        self.output.result(row.to_json(), row.content)

    async def run_branch(self) -> None:
        at, private, title = self.options.at, self.options.private, self.options.title
        await self._done(
            await self.core.branches.create(self.id, at, private=private, title=title), "made"
        )

    async def run_discard(self) -> None:
        await self.core.conversations.discard(self.id)
        await self._done(self.id, "discarded")

    async def run_archive(self) -> None:
        await self.core.conversations.archive(self.id)
        await self._done(self.id, "archived")

    async def run_restore(self) -> None:
        await self.core.conversations.restore(self.id)
        await self._done(self.id, "restored")

    async def run_follow(self) -> None:
        output = self.output
        async for news in self.core.rows.follow(self.id):
            if isinstance(news, LiveReply):
                if news.content and not output.as_json and not output.streamed_of(news.id):
                    output.text("── " + tr("Assistant"))
                output.live(news)
            elif output.streamed_of(news.id):
                output.live(LiveReply(news.id, news.content + "\n"))
                output.end_stream()
            else:
                output.result(news.to_json(), formatting.written(news, self.zone))
            if output.failure:
                return

    async def run_usage(self) -> None:
        models, month = self.core.models, self.options.month
        if month:
            day = None if month is True else date(month[0], month[1], 1)
            spent, if_none = (
                await models.spent_in_month(day, self.id or None),
                tr("No tokens used in that month."),
            )
        elif self.id:
            spent, if_none = (
                await models.spent_in(self.id),
                tr("No tokens used in that conversation."),
            )
        else:
            spent, if_none = await models.spent_today(), tr("No tokens used today.")
        self.output.results(
            [{"model": model, **each.to_json()} for model, each in spent.items()],
            money.by_model(spent) or [if_none],
        )

    async def run_segments(self) -> None:
        found = await self.core.rows.segments(self.id)
        lines = [f"{each.key:<14} {amounts.messages(each.rows)}" for each in found]
        with in_english():
            objects = [
                {"key": each.key, "name": segment_name(each.fixed_key), "rows": each.rows}
                for each in found
            ]
        self.output.results(objects, lines)

    async def _write_out(self, take: Any, which: str | None) -> None:
        path = self.options.output
        form = self.options.format or format_for(path, "jsonl" if self.output.as_json else "md")
        safe = safe_json if form == "jsonl" else safe_text
        to: ToFile | Write = lambda piece: self.output.write(safe(piece))  # noqa: E731
        if path and str(path) != "-":
            to = ToFile(path, self.options.force)
        try:
            done: Exported = await take(self.id, which, form, to)
        except FileExistsRefusalError as error:
            raise SideroomError(tr("{error} Add --force to replace it.", error=error)) from None
        if isinstance(to, ToFile):
            segment = segment_name(done.segment)
            self.output.tell(
                tr(
                    "Wrote {path} as {form}: {segment}, {n:,} message.",
                    "Wrote {path} as {form}: {segment}, {n:,} messages.",
                    path=done.path,
                    form=form,
                    segment=segment,
                    n=done.rows,
                )
            )

    async def run_export(self) -> None:
        is_shown = str(self.options.output or "-") == "-" and sys.stdout.isatty()
        reasoning = not self.options.no_reasoning
        export = partial(
            self.core.files.export,
            labels=ExportLabels(),
            reasoning=reasoning,
            with_files=not is_shown,
        )
        await self._write_out(export, self.options.segment)

    async def run_transfer(self) -> None:
        await self._write_out(partial(transfer, self.core), self.options.at)

    async def run_import(self) -> None:
        options = self.options
        report = await self.core.files.import_file(
            options.file, options.title, options.kind, options.copy
        )
        everything = await self.core.conversations.listing(ACTIVE + PUT_AWAY)
        by_id = {each.id: each for each in everything}  # without branches that were left blank
        imported = dict.fromkeys(each.conversation for each in report.conversations)
        found = [by_id[each] for each in imported if each in by_id]
        counts = import_counts(report, "sideroom import --copy FILE")
        lines = [formatting.listed(0, each, self.zone) for each in found] + counts
        self.output.results([each.to_json() for each in found], lines)
        if self.output.as_json:
            self.output.tell("\n".join(counts))
        if report.errors:
            raise SideroomError("\n".join(import_errors(report)))
