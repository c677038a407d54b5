"""Signing in to an MCP server. The `mcp` package runs the flow; tokens are kept like keys."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from mcp.client.oauth import (
    Challenge,
    InMemoryOAuthStore,
    OAuthApp,
    OAuthError,
    PreRegistrationRequiredError,
    StoreKey,
    UserAuth,
    authorize_in_browser,
)

from sideroom.core.domain.errors import SideroomError, ToolServerError
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.text import one_line, storable
from sideroom.core.models.credentials import Credentials
from sideroom.core.tools.config import ServerConfig
from sideroom.core.tools.transports import http_client

OpenUrl = Callable[[str], Awaitable[object]]


class _TokenStore:
    """Only tokens outlast the process. A sign-in that is under way does not."""

    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials
        self._passing = InMemoryOAuthStore()

    async def get(self, key: StoreKey, /) -> str | None:
        if key.kind != "tokens":
            return await self._passing.get(key)
        return await asyncio.to_thread(self._credentials.tokens, f"mcp:{key}")

    async def compare_and_set(
        self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        if key.kind != "tokens":
            return await self._passing.compare_and_set(key, expected, value, ttl)
        return await asyncio.to_thread(self._credentials.exchange, f"mcp:{key}", expected, value)


def auth_for(config: ServerConfig, credentials: Credentials) -> UserAuth:
    """It sends and renews tokens. It never opens a browser: only `sign_in` does."""
    factory = partial(http_client, config.url)
    app = OAuthApp("Sideroom", store=_TokenStore(credentials), http_client_factory=factory)
    return app.auth(config.url, user_id="local")


async def sign_in(
    config: ServerConfig, credentials: Credentials, challenge: Challenge | None, open_url: OpenUrl
) -> None:
    try:
        await authorize_in_browser(auth_for(config, credentials), challenge, open_url=open_url)
    except OAuthError as error:
        raise ToolServerError(
            phrase(
                "Cannot sign in to “{name}”: {cause}.", name=config.name, cause=cause(error, config)
            )
        ) from None


async def sign_out(config: ServerConfig, credentials: Credentials) -> None:
    try:
        await auth_for(config, credentials).delete_tokens()
    except OAuthError as error:
        raise ToolServerError(
            phrase(
                "Cannot sign out of “{name}”: {cause}.",
                name=config.name,
                cause=cause(error, config),
            )
        ) from None


def cause(error: OAuthError, config: ServerConfig) -> str:
    if isinstance(error, PreRegistrationRequiredError):
        return phrase(
            "it takes only registered apps. Put a token of yours in the entry's `headers`"
        )
    if error.reason == "access_denied":
        return phrase("access was denied")
    told = error.__cause__ if isinstance(error.__cause__, SideroomError) else error
    return one_line(config.redacted(storable(str(told))), 300).rstrip(".")
