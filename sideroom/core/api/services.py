"""What the parts of the API share."""

from functools import cached_property
from typing import TYPE_CHECKING

from sideroom.core.domain.progress import Listener
from sideroom.core.domain.times import Zone
from sideroom.core.models.registry import ModelRegistry
from sideroom.core.storage.home import Home
from sideroom.core.storage.store import Store

if TYPE_CHECKING:
    from sideroom.core.memory.compaction import Compactor
    from sideroom.core.tools.servers import McpServers

NO_LISTENER = Listener()


class Services:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.models = ModelRegistry(home)
        self.store = Store(home)

    @property
    def zone(self) -> Zone:
        return self.models.config.zone

    @cached_property
    def compactor(self) -> "Compactor":
        from sideroom.core.memory.compaction import Compactor

        return Compactor(self.store, self.models)

    @cached_property
    def servers(self) -> "McpServers":
        from sideroom.core.tools.servers import McpServers

        return McpServers(self.home)

    async def close(self) -> None:
        if "servers" in self.__dict__:
            await self.servers.close()
        await self.models.close()
        self.store.close()


class ApiSection:
    """The calls about one noun."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._store = services.store
