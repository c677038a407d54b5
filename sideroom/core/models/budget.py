"""How a model's window is shared between the system prompt, the replay and the reply."""

from collections.abc import Iterable

from sideroom.core.attachments import limits as attachment_limits
from sideroom.core.domain import tokens
from sideroom.core.domain.config import ModelConfig
from sideroom.core.domain.errors import ContextOverflowError
from sideroom.core.domain.events import Attachment
from sideroom.core.models.providers.types import Limits

ASSUMED_WINDOW = 128_000
MAX_PLANNED_WINDOW = 200_000  # each turn pays for the whole replay
MIN_ROOM = 128  # the least that the system prompt must leave for a conversation
MAX_REPLY_ROOM = 16_000
MAX_ANSWER = 16_000
SUMMARY_FRAME = 32  # the words that introduce a summary, or a chapter's heading
COMPACT_AT = 0.7  # far enough below `full` that a turn seldom has to wait
MIN_FIRST_GUESS = 1024
MIN_ESTIMATE_TO_LEARN_FROM = 100  # below this, a server's template outweighs the text
PLAUSIBLE_SCALES = (0.4, 12.0)


class Traits:
    """What this process has learned about a model from its answers."""

    window: int | None = None  # as a refusal stated it
    takes_tools = True
    thinks = False
    refused_images = False
    last_image_warning = ""


class Budget:
    """Arguments are our estimates. Results are in the server's tokens: `cost` converts."""

    def __init__(
        self, model: ModelConfig, limits: Limits, traits: Traits, scale: float = 1.0
    ) -> None:
        self.model = model
        self.traits = traits
        self.scale = scale
        self.system = 0  # the estimate for the system prompt, the pins and the note of the time
        self.tools = 0
        self.sees = True  # asked only where there are images
        self.limits = limits
        self.cut_at: int | None = None  # the size to which the server has cut a prompt
        self._guess: int | None = None  # a smaller window, tried after an unexplained overflow

    def cost(self, estimate: int) -> int:
        return round(estimate * self.scale)

    def unseen(self, attachments: Iterable[Attachment]) -> int:
        """The part of their estimate that this model is not sent."""
        pictures = (picture for each in attachments for picture in each.pictures)
        return 0 if self.sees else sum(map(tokens.estimate_picture, pictures))

    def picture_load(self, attachments: Iterable[Attachment]) -> float:
        return attachment_limits.picture_load(attachments) if self.sees else 0

    @property
    def known_window(self) -> int | None:
        windows = self.limits.window, self.traits.window, self.cut_at
        return min(filter(None, windows), default=None)

    @property
    def window(self) -> int:
        """The window to plan for."""
        stated = self.known_window or ASSUMED_WINDOW
        planned = self.model.context_window or MAX_PLANNED_WINDOW
        return min(stated, planned, self._guess or stated)

    @property
    def tools_share(self) -> int:
        return (self.window - self.cost(self.system)) // 4

    @property
    def affords_tools(self) -> bool:
        return self.traits.takes_tools and self.cost(self.tools) <= self.tools_share

    @property
    def room(self) -> int:
        """What the replay and the reply share."""
        return self.window - self.cost(self.system + (self.tools if self.affords_tools else 0))

    @property
    def crowded(self) -> int:
        """A replay larger than this is compacted in the background."""
        return round(self.room * COMPACT_AT)

    @property
    def full(self) -> int:
        """A replay larger than this is compacted before a request leaves."""
        return self.room - min(self.room // 5, MAX_REPLY_ROOM)

    @property
    def summary_share(self) -> int:
        """A summary that is larger than this has its oldest chapters merged."""
        return max(min(self.window // 4, self.room * 2 // 5), MIN_ROOM // 4)

    @property
    def max_answer(self) -> int:
        """The most that one request may write of a summary."""
        cap = min(self.limits.max_output or MAX_ANSWER, MAX_ANSWER)
        return max(min(self.room // 6, cap), MIN_ROOM // 4)

    def tail(self, summary: int) -> int:
        """The estimate that a compaction may keep after this summary, and still free a third."""
        grown = min(self.cost(summary) + self.max_answer, self.summary_share)
        kept = self.crowded - self.window // 3 - grown - self.cost(SUMMARY_FRAME)
        return int(max(kept, 0) / self.scale)

    def leaves(self, prompt: int, reply: int = 1) -> bool:
        """Whether a prompt leaves this many tokens. True if the window is unknown."""
        return self.known_window is None or self.cost(prompt) + reply <= self.known_window

    def reply_room(self, prompt: int) -> int | None:
        """What a prompt leaves for the reply, allowing for an estimate that is a little low."""
        if self.known_window is None:
            return None
        free = self.known_window - self.cost(prompt)
        return max(free - self.cost(prompt) // 16, free // 2, 1)

    def learn(self, prompt: int, reported: int) -> None:
        low, high = PLAUSIBLE_SCALES
        if prompt >= MIN_ESTIMATE_TO_LEARN_FROM and low <= reported / prompt <= high:
            # A server may have left the tools out, and a low estimate does more harm than a high.
            self.scale = round(max(reported / prompt, min((reported + self.tools) / prompt, 1)), 3)

    def learn_from_overflow(self, prompt: int, error: ContextOverflowError) -> None:
        if error.window:
            self.traits.window = error.window
        if error.prompt_tokens:
            self.learn(prompt, error.prompt_tokens)
        refused = self.cost(prompt)
        if refused <= self.window:
            # Usually the prompt is only just too long, so first try 80% of it, and then halve.
            first = max(round(refused * 0.8), MIN_FIRST_GUESS)
            self._guess = first if self._guess is None else max(refused // 2, 1)
