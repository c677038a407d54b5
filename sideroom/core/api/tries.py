"""`core.tries`"""

from collections.abc import Sequence

from sideroom.core.api.services import ApiSection
from sideroom.core.conversations import tries, try_models
from sideroom.core.domain.drafts import Draft
from sideroom.core.domain.rows import Row
from sideroom.core.domain.tries import TickedModels, Try, TryResult


class Tries(ApiSection):
    """Asking one question in several branches at once. A model of None is the default one."""

    async def create(
        self,
        source: str,
        models: Sequence[str | None],
        message: Draft | None = None,
        at: str | None = None,
    ) -> Try:
        """Make a branch for each model, ending in the question. `Turns.again` has it answered.

        A message is asked after the row `at`, by default the head, or in place of the row that it
        edits. With no message, the question is `question(source, at)`.
        """
        chosen = list(map(self._tried, models))
        return await self._store.call(tries.create, source, chosen, message, at)

    async def question(self, conversation: str, at: str | None = None) -> Row:
        """The user's last message up to this row, by default the head."""
        return await self._store.call(tries.question, conversation, at)

    async def get(self, try_id: str) -> Try:
        """The try with a branch's `try_id`."""
        return await self._store.call(tries.get, try_id)

    async def of_branch(self, branch: str) -> Try:
        """The try that this is a branch of."""
        return await self._store.call(tries.of_branch, branch)

    async def keep(self, branch: str) -> list[str]:
        """Discard the try's other branches in one step, and give them. This one is restored."""
        return await self._store.call(tries.keep, branch)

    async def result(self, branch: str) -> TryResult:
        """A branch's last reply, and the time and the money that it has taken."""
        return await self._store.call(tries.result, branch)

    async def ticked(self, conversation: str) -> TickedModels:
        """The models that the user last ticked in this room or its branches, or else anywhere."""
        return await self._store.call(try_models.load, conversation)

    async def remember_ticked(self, conversation: str, models: Sequence[str | None]) -> None:
        """Store the user's choice for the next try."""
        await self._store.call(try_models.save, conversation, models)

    def names(self, of: Try) -> list[str]:
        """A name for each branch: its model's, with a number if that is asked more than once."""
        return tries.names_of([self._named(each.model) for each in of.branches])

    def _tried(self, name: str | None) -> tries.TriedModel:
        return self._named(None if name is None else self._services.models.key_of(name))

    def _named(self, key: str | None) -> tries.TriedModel:
        """A model that is no longer configured goes by its key."""
        status = self._services.models.status_at_once(key)
        return tries.TriedModel(key, status.name if status else key or "")
