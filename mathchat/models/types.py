"""What is sent to a model, and what comes back: replies, their cost, or a failure."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Protocol

from mathchat.errors import InfrastructureError

Role = Literal["system", "user", "assistant", "tool"]


@dataclass(frozen=True)
class ToolCall:
    """A native tool call. `arguments` is the model's JSON text, which may be malformed."""

    id: str
    name: str
    arguments: str
    opaque: str | None = None
    """As `Message.opaque`, for what the provider attached to this call."""


@dataclass(frozen=True)
class ToolSchema:
    """A tool as a model is told of it. `parameters` is a JSON schema."""

    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Message:
    """One turn of a transcript. `speaker` names a third party, and is never sent to a model."""

    role: Role
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    reasoning: str | None = None
    speaker: str | None = None
    opaque: str | None = None
    """A provider's own state, such as signed thinking, as JSON. It goes back as it came."""

    def shown(self) -> dict[str, Any]:
        """The turn as JSON data for a reader: without empty fields or a provider's state."""
        data = asdict(self)
        for part in (data, *data["tool_calls"]):
            del part["opaque"]
        return {key: value for key, value in data.items() if value or key == "content"}


@dataclass(frozen=True)
class Usage:
    """What calls cost. `usd` is None when any of them went to a model with no price."""

    prompt_tokens: int = 0
    completion_tokens: int = 0
    calls: int = 0
    usd: float | None = 0.0
    estimated_calls: int = 0
    """Calls whose tokens are estimated from their length, for want of a credible count."""
    cut_replies: int = 0
    """Replies that were cut off at the token limit."""
    reasoning_tokens: int = 0
    """The part of `completion_tokens` that was thinking: counted, or else estimated."""
    cached_tokens: int = 0
    """The part of `prompt_tokens` that the server reports as read from its cache."""
    lost_calls: int = 0
    """Further requests that gave no usable reply. What they may have cost is counted."""
    cache_write_tokens: int = 0
    """The part of `prompt_tokens` that the server reports as written to its cache."""
    forced_replies: int = 0
    """Replies whose thought was closed at the thinking budget."""

    @property
    def tokens(self) -> int:
        """Prompt and completion tokens together."""
        return self.prompt_tokens + self.completion_tokens

    def as_lost(self) -> "Usage":
        """The cost of one call, as that of a request whose reply is not used."""
        return replace(self, calls=0, lost_calls=1, cut_replies=0)

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.prompt_tokens + other.prompt_tokens,
            self.completion_tokens + other.completion_tokens,
            self.calls + other.calls,
            # Rounded, so that a sum doesn't depend on the order in which the calls came back.
            None if self.usd is None or other.usd is None else round(self.usd + other.usd, 14),
            self.estimated_calls + other.estimated_calls,
            self.cut_replies + other.cut_replies,
            self.reasoning_tokens + other.reasoning_tokens,
            self.cached_tokens + other.cached_tokens,
            self.lost_calls + other.lost_calls,
            self.cache_write_tokens + other.cache_write_tokens,
            self.forced_replies + other.forced_replies,
        )


@dataclass(frozen=True)
class Request:
    """One call. `temperature` and `max_tokens` are final; None leaves them to the provider."""

    messages: tuple[Message, ...]
    seed: int = 0
    n: int = 1
    stop: tuple[str, ...] = ()
    tools: tuple[ToolSchema, ...] = ()
    temperature: float | None = None
    max_tokens: int | None = None
    continues: bool = False
    """Whether the last message is an unfinished turn of the assistant's, for it to go on with.

    If that turn's `reasoning` is set, it is the thought so far. The reply holds only what is new.
    """
    in_thought: bool = False
    """Whether that thought is still open. If it is closed, the model goes on from `content`."""
    thinking_budget: int | None = None
    """Only for a provider that `keeps_thinking_budget` itself."""
    uncompared: frozenset[str] = frozenset()
    """The sampling settings that all entries share, which may go if the server takes none."""

    @property
    def thought(self) -> str | None:
        """The thought that the unfinished turn begins with, if there is such a turn."""
        return self.messages[-1].reasoning if self.continues else None

    def without_unfinished_turn(self) -> "Request":
        """The request for a whole turn in place of the unfinished one."""
        return replace(self, messages=self.messages[:-1], continues=False, in_thought=False)


@dataclass(frozen=True)
class Reply:
    """One sampled reply. `cut` says that it ran into the token limit."""

    text: str
    cut: bool = False
    tool_calls: tuple[ToolCall, ...] = ()
    reasoning: str | None = None
    opaque: str | None = None
    """As `Message.opaque`."""
    forced: bool = False
    """Whether its thought was closed at the thinking budget."""

    def message(self) -> Message:
        """The reply as the assistant's turn."""
        return Message(
            "assistant", self.text, self.tool_calls, reasoning=self.reasoning, opaque=self.opaque
        )


@dataclass(frozen=True)
class Completion:
    """A call's result: at least one reply, and fewer than `n` if the provider can't give more."""

    replies: tuple[Reply, ...]
    prompt_tokens: int
    completion_tokens: int
    estimated: bool = False
    notes: tuple[str, ...] = ()
    """What had to differ from the settings, such as a parameter that the server rejected."""
    reasoning_tokens: int = 0
    """The part of `completion_tokens` that was thinking."""
    cached_tokens: int = 0
    """The part of `prompt_tokens` that was read from the server's cache."""
    cache_write_tokens: int = 0
    """The part that was written to it, which some vendors charge more for."""
    model: str | None = None
    """The model that the server named."""
    usd: float | None = None
    """The price as served: the server's own figure, or the list's for that time and tier."""
    batched: bool = False
    """Whether a batch API served it, at half of the usual rates. `usd` already allows for that."""
    paused: bool = False
    """It stopped at a thinking budget, so it can be taken up again, and is no cut reply."""
    opening: str | None = None
    """If it is paused in a thought that came in the text: what stood before that, as its mark."""


class TransientError(InfrastructureError):
    """A call failed in a way that trying again may mend. Each subclass is retried its own way."""

    def __init__(
        self,
        message: str,
        *,
        retry_after: float | None = None,
        rate_limited: bool = False,
        unreachable: bool = False,
    ) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.rate_limited = rate_limited
        self.unreachable = unreachable


class TimedOut(TransientError):
    """The reply made no progress for too long. Each such try may be billed in full."""


class Crowded(TransientError):
    """The server, or this machine, can't hold so many calls at once."""


class Unavailable(TransientError):
    """The server is starting, or a proxy can't reach it."""


class Filtered(TransientError):
    """The provider's content filter stopped the call. If it always does, the problem is refused."""


class Rejected(TransientError):
    """The server calls the request bad, for no reason that is known here."""


class Model(Protocol):
    """A provider's connection to one model. Retries and accounting are done around it.

    One with a tokenizer may also have `async first_tokens(text, count) -> str | None`: the start
    of `text` that is its first `count` tokens, or None if the tokenizer can't be had.
    """

    async def complete(self, request: Request) -> Completion:
        """Make one call, or raise `TransientError`, `FatalError` or `ContextLimitError`."""
