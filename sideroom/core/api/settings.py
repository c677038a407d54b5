"""`core.settings`"""

import asyncio
from typing import Literal

from sideroom.core.api.services import ApiSection
from sideroom.core.domain.config import Config


class Settings(ApiSection):
    """`config.toml`."""

    @property
    def config(self) -> Config:
        """The settings as they were last read."""
        return self._services.models.config

    def reload(self) -> Config:
        """The settings, read again if the file has changed."""
        return self._services.models.reload()

    async def save(self, name: Literal["theme", "language"], value: str | None) -> None:
        """Write a setting to the file, or remove it. The user's comments and layout are kept."""
        from sideroom.core.settings.editing import save_setting

        await asyncio.to_thread(save_setting, self._services.home.config, name, value)
