"""The MCP servers of this process. Each starts when first needed, and again after it has failed."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from sideroom.core.domain.errors import SideroomError, SignInNeededError, ToolServerError
from sideroom.core.domain.phrases import message_of, phrase
from sideroom.core.domain.tools import ServerListing, ServerTool
from sideroom.core.models.credentials import Credentials
from sideroom.core.storage.home import Home
from sideroom.core.tools.config import McpConfig, ServerConfig

if TYPE_CHECKING:
    from sideroom.core.tools.connection import Connection

FIRST_WAIT_SECONDS = 20  # that a turn waits for a server's start, which goes on afterwards
LATER_WAIT_SECONDS = 2  # once the server has kept a turn waiting in vain
CHECK_SECONDS = 5


class McpServer:
    def __init__(
        self, config: ServerConfig, credentials: Credentials, tasks: set[asyncio.Task[None]]
    ) -> None:
        self.config = config
        self._credentials = credentials
        self._tasks = tasks
        self._connection: Connection | None = None
        self._tools: list[ServerTool] | None = None
        self._was_slow = False

    @property
    def has_listed(self) -> bool:
        return self._tools is not None

    async def tools(self) -> list[ServerTool]:
        """For a turn. They are remembered while the server is down, so requests stay the same."""
        if self._tools is not None:
            return self._tools
        await _load_package()
        with suppress(TimeoutError):
            async with asyncio.timeout(
                LATER_WAIT_SECONDS if self._was_slow else FIRST_WAIT_SECONDS
            ):
                return (await self.ready()).tools
        self._was_slow = True
        raise ToolServerError(
            phrase("The server “{name}” is slow to start.", name=self.config.name)
        )

    async def ready(self) -> "Connection":
        """A connection that has just answered, so that no call is sent to a server that is gone."""
        await _load_package()
        from sideroom.core.tools.connection import Connection

        known = self._connection
        is_idle = known and not (known.is_over or known.is_starting or known.calls)
        if known and is_idle and not await known.responds(CHECK_SECONDS) and not known.calls:
            known.close()
        if self._connection is None or self._connection.is_over:
            self._connection = Connection(self.config, self._credentials)
            self._tasks.add(self._connection.task)
            self._connection.task.add_done_callback(self._tasks.discard)
        connection = self._connection
        await connection.started()
        self._tools = connection.tools
        return connection

    async def sign_in(self, open_url: Callable[[str], Awaitable[object]]) -> None:
        self._require_sign_in()
        with suppress(SignInNeededError):  # its refusal says where to sign in, and for what
            await self.ready()
        from sideroom.core.tools import oauth

        challenge = self._connection.challenge if self._connection else None
        await oauth.sign_in(self.config, self._credentials, challenge, open_url)
        self.close()

    async def sign_out(self) -> None:
        self._require_sign_in()
        await _load_package()
        from sideroom.core.tools import oauth

        self.close()
        self._tools = None
        await oauth.sign_out(self.config, self._credentials)

    def _require_sign_in(self) -> None:
        if not self.config.may_sign_in:
            name = self.config.name
            if self.config.url:
                raise ToolServerError(
                    phrase(
                        "The server “{name}” has an Authorization header, so it has no sign-in.",
                        name=name,
                    )
                )
            raise ToolServerError(
                phrase(
                    "The server “{name}” runs on this computer, so it has no sign-in.", name=name
                )
            )

    def close(self) -> None:
        if self._connection:
            self._connection.close()


class McpServers:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._credentials = Credentials(home.keys)
        self._servers: dict[str, McpServer] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def config(self) -> McpConfig:
        """Read afresh, so that nobody has to restart for an edit."""
        return McpConfig(self._home.mcp_config)

    def get(self, name: str) -> McpServer:
        config = self.config().server(name)
        known = self._servers.get(config.name)
        if known and known.config == config:
            return known
        if known:
            known.close()
        server = self._servers[config.name] = McpServer(config, self._credentials, self._tasks)
        return server

    async def listing(self, name: str) -> ServerListing:
        try:
            return ServerListing(name, (await self.get(name).ready()).tools)
        except SideroomError as error:
            return ServerListing(name, [], message_of(error), isinstance(error, SignInNeededError))

    async def close(self) -> None:
        for server in self._servers.values():
            server.close()
        await asyncio.gather(*self._tasks, return_exceptions=True)


async def _load_package() -> None:
    """On a thread, so that keys go on echoing."""
    await asyncio.to_thread(import_module, "sideroom.core.tools.connection")
