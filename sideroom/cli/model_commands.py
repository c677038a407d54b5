"""The command that lists models, adds one, and chooses the default."""

from contextlib import suppress

from sideroom.cli.base import CommandGroup
from sideroom.core.domain.config import ModelConfig
from sideroom.core.domain.errors import NoModelError, SideroomError
from sideroom.core.domain.text import one_line


class ModelCommands(CommandGroup):
    async def run_models(self) -> None:
        models, options = self.core.models, self.options
        if not models.known():
            with suppress(NoModelError):
                await models.status(None)  # this finds one that needs no configuration
        if options.add is not None:
            await models.add(await self._offered(options.add))
        if options.default is not None:
            await models.set_default(options.default)
        config, known = self.core.settings.reload(), models.known()
        if not known:
            self.output.tell("No model is set up. Open the app, or set a provider's API key.")
        for model in [*known, *(await self._others() if options.all else ())]:
            key = model.key if model in config.models.values() else None
            is_default = model in known and key == config.model
            facts = {"key": key, "name": model.name, "provider": model.provider}
            line = f"{key or '-'}  {model.name}  on {model.host}{'  (default)' * is_default}"
            self.output.result(facts | {"host": model.host, "default": is_default}, line)

    async def _others(self) -> list[ModelConfig]:
        others: list[ModelConfig] = []
        for server in self.core.models.known_servers():
            try:
                others += await self.core.models.others_on_server(server)
            except SideroomError as error:
                self.output.warn(error)
        return others

    async def _offered(self, name: str) -> ModelConfig:
        """A known model is found too, so that adding one twice changes nothing."""
        found = [each for each in self.core.models.known() if each.name == name][:1]
        found = found or [each for each in await self._others() if each.name == name]
        shown = one_line(name, 80)
        if not found:
            raise SideroomError(f"No known server has “{shown}”. See `sideroom models --all`.")
        if len(found) > 1:
            hosts = " and ".join(each.host for each in found)
            raise SideroomError(f"“{shown}” is on {hosts}. Pick one in the app, or in config.toml.")
        return found[0]
