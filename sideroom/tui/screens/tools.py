"""Switches a conversation's MCP servers on and off, and takes back an "always"."""

from collections.abc import Iterable

from textual.widget import Widget

from sideroom.core.domain.errors import SideroomError
from sideroom.core.domain.text import counted, one_line
from sideroom.core.domain.tools import ServerListing, ToolName
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.dialog import Dialog
from sideroom.tui.state.session import ConversationSession
from sideroom.tui.widgets.bar import MUTED, BarLine, Part
from sideroom.tui.widgets.choices import Choices

Item = str | ToolName  # a server, or a tool that is always allowed


class ToolsDialog(Dialog[None]):
    def __init__(self, session: ConversationSession, allowed: list[ToolName]) -> None:
        super().__init__("Tools in this conversation")
        self._session = session
        self._allowed = allowed
        self._listings: dict[str, ServerListing | None] = {}  # None while the server starts
        self._choices: Choices[Item] = Choices(self._draw)
        self._problem = ""
        try:
            named = self.core.tools.servers()
        except SideroomError as error:
            named, self._problem = [], str(error)
        self._servers = list(dict.fromkeys([*named, *self._on]))

    @property
    def _on(self) -> tuple[str, ...]:
        return self._session.conversation.tools

    def body(self) -> Iterable[Widget]:
        self._choices.styles.height = max(min(len(self._servers) + len(self._allowed), 12), 1)
        for server in self._on:
            self._start(server)
        self._show()
        yield self._choices

    def handlers(self) -> Iterable[Handler]:
        yield from super().handlers()
        yield from self._choices.handlers()
        item = self._choices.current
        if isinstance(item, ToolName):
            yield Handler(Action.ACCEPT, lambda: self._revoke(item), hint="Take back")
        elif item is not None:
            hint = "Switch off" if item in self._on else "Switch on"
            yield Handler(Action.ACCEPT, lambda: self._switch(item), hint=hint)

    def on_choices_moved(self) -> None:
        self._explain()
        self.show_footer()

    async def _switch(self, server: str) -> None:
        is_on = server not in self._on
        await self.core.tools.switch_one(self._session.id, server, is_on=is_on)
        await self._session.refresh()
        if is_on:
            self._start(server)
        self._show()

    async def _revoke(self, tool: ToolName) -> None:
        await self.core.tools.revoke(self._session.id, tool)
        self._allowed.remove(tool)
        self._show()

    def _start(self, server: str) -> None:
        """So that a server that does not work says so here, and not in the middle of a reply."""

        async def start() -> None:
            self._listings[server] = await self.core.tools.listing_of(server)
            self._show()

        self._listings[server] = None
        self.tasks.start(start())

    def _show(self) -> None:
        items: list[Item] = [*self._servers, *self._allowed]
        self._choices.show(items, self._choices.index, "No MCP servers yet.")
        self._explain()

    def _draw(self, item: Item) -> list[BarLine]:
        if isinstance(item, ToolName):
            return [BarLine([Part(f"    {one_line(str(item))}")], [Part("always allowed", MUTED)])]
        name = Part(f"[{'x' if item in self._on else ' '}] {item}")
        if item not in self._on:
            return [BarLine([name], [Part("off", MUTED)])]
        if (listing := self._listings.get(item)) is None:
            return [BarLine([name], [Part("starting…", MUTED)])]
        if listing.error:
            return [BarLine([name], [Part("does not work", "$text-error")])]
        return [BarLine([name], [Part(counted(len(listing.tools), "tool"), MUTED)])]

    def _explain(self) -> None:
        item = self._choices.current
        listing = self._listings.get(item) if isinstance(item, str) and item in self._on else None
        if problem := self._problem or (listing and listing.error):
            self.say(f"\n{problem}", "$text-error")
        elif listing:
            self.say("\n" + one_line(", ".join(tool.name for tool in listing.tools), 280))
        elif isinstance(item, ToolName):
            self.say("\nIt runs here without a question.")
        else:
            path = self.core.home.mcp_config
            self.say(f"\nYou are asked before each call. Servers are named in {path}.")
