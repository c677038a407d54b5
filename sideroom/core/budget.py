"""How a model's window is shared between the system prompt, the replay and the reply."""

from sideroom.core.config import ModelConfig
from sideroom.core.errors import ContextOverflowError
from sideroom.core.providers.types import Limits

ASSUMED_WINDOW = 128_000
MIN_ROOM = 128  # beside the system prompt, for any talk at all
MAX_REPLY_ROOM = 16_000
MAX_SUMMARY = 16_000
COMPACT_AT = 0.7
MIN_ESTIMATE_TO_LEARN_FROM = 100  # below this, a server's template outweighs the text
PLAUSIBLE_SCALES = (0.4, 12.0)


class Budget:
    """Sizes are in the server's tokens; `cost` converts from our estimates."""

    def __init__(self, model: ModelConfig, limits: Limits, scale: float = 1.0) -> None:
        self.model = model
        self.window = limits.window or ASSUMED_WINDOW
        self.window_is_known = limits.window is not None
        self.max_output = limits.max_output
        self.scale = scale
        self.fixed = 0  # the estimate for what no compaction can take out

    def cost(self, estimate: int) -> int:
        return round(estimate * self.scale)

    @property
    def room(self) -> int:
        """What the replay and the reply share."""
        return self.window - self.cost(self.fixed)

    @property
    def crowded(self) -> int:
        """A replay larger than this is compacted in the background."""
        return round(self.room * COMPACT_AT)

    @property
    def full(self) -> int:
        """A replay larger than this is compacted before a request leaves."""
        return self.room - min(self.room // 4, MAX_REPLY_ROOM)

    @property
    def summary(self) -> int:
        return max(min(self.room // 6, self.max_output or MAX_SUMMARY, MAX_SUMMARY), MIN_ROOM // 4)

    @property
    def tail(self) -> int:
        """The most that a compaction keeps, so that it frees a third of the window."""
        return max(self.crowded - self.window // 3 - self.summary, 0)

    def learn(self, estimate: int, reported: int) -> None:
        low, high = PLAUSIBLE_SCALES
        if estimate >= MIN_ESTIMATE_TO_LEARN_FROM and low <= reported / estimate <= high:
            self.scale = round(reported / estimate, 3)

    def learn_from_overflow(self, estimate: int, error: ContextOverflowError) -> None:
        """Afterwards, the refused prompt counts as too large."""
        if error.window and (error.window < self.window or not self.window_is_known):
            self.window, self.window_is_known = error.window, True
        if error.prompt_tokens:
            self.learn(estimate, error.prompt_tokens)
        if self.cost(estimate) < self.window:
            self.window = max(round(self.cost(estimate) * 0.8), 1)
