"""The provider's own web search, over the requests of one reply."""

from sideroom.core.domain.config import ModelConfig
from sideroom.core.domain.errors import ModelError, SideroomError, ToolsUnsupportedError
from sideroom.core.domain.events import Json
from sideroom.core.domain.phrases import message_of, phrase
from sideroom.core.domain.progress import OnWarning
from sideroom.core.models.providers.failures import ServerError
from sideroom.core.models.providers.types import PAUSED, Finish, Request, ToolCall
from sideroom.core.settings import servers

MAX_PAUSES = 3
_REFUSING_STATUSES = (400, 403, 422)


class WebSearch:
    """What a search found is large, and is sent back only within the reply. So it is not logged."""

    def __init__(self, model: ModelConfig, *, is_wanted: bool) -> None:
        self._is_on = is_wanted and servers.web_support(model) != "no"
        self._problem = (
            phrase("{name} has no web search.", name=model.name)
            if is_wanted and not self._is_on
            else ""
        )
        self._content: dict[str, list[Json]] = {}
        self._pauses = 0

    def added_to(self, request: Request) -> Request:
        return request._replace(web=True, web_content=self._content) if self._is_on else request

    def give_up_after(self, error: ModelError) -> bool:
        """Whether to ask again without searching, since that may be what was refused."""
        is_refusal = isinstance(error, ServerError) and error.status in _REFUSING_STATUSES
        if not (self._is_on and (is_refusal or isinstance(error, ToolsUnsupportedError))):
            return False
        self._is_on, self._problem = False, message_of(error)
        return True

    def goes_on_after(self, calls: list[ToolCall], finish: Finish) -> bool:
        """Take in a response. True if the server paused it, and should be asked for the rest."""
        content = [*self._content.pop(PAUSED, ()), *finish.content]
        self._pauses += finish.is_paused
        goes_on = finish.is_paused and bool(content) and self._pauses <= MAX_PAUSES
        if goes_on or calls:
            self._content[PAUSED if goes_on else calls[0].id] = content
        return goes_on

    def report(self, warn: OnWarning) -> None:
        if self._problem:
            warn(
                SideroomError(
                    phrase(
                        "This reply was written without web search. {problem}",
                        problem=self._problem,
                    )
                )
            )
