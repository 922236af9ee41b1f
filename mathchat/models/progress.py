"""A call while it runs: who is shown its text, and what it has cost with nothing to show."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Protocol, Self

from mathchat.models import tokens
from mathchat.models.types import Completion, Request

TOKENS_A_SECOND = 100
"""How fast a model is taken to write while nothing of its reply can be seen."""


class Listener(Protocol):
    """Follows one call for a person."""

    def started(self) -> None:
        """A try is being sent. What earlier tries wrote is void."""

    def wrote(self, text: str, thinking: bool) -> None:
        """More of the first reply has come."""

    def retrying(self, cause: str, seconds: float) -> None:
        """A try failed, and the next follows after `seconds`."""

    def ended(self) -> None:
        """The call is over, with or without a reply."""


@dataclass
class Try:
    """One try at a call. A provider finds it with `current_try`."""

    request: Request
    listener: Listener | None = None
    lost: list[Completion] = field(default_factory=list)
    """The cost of each request whose reply is not used: broken, aborted, or only a probe."""
    tokens: int = 0
    """About how many tokens of its replies have come so far."""

    @contextmanager
    def running(self) -> Iterator[Self]:
        """Make this the current try."""
        token = _CURRENT.set(self)
        try:
            yield self
        finally:
            _CURRENT.reset(token)


# Not an argument, because `Model.complete(request)` is what users' own providers implement.
_CURRENT: ContextVar[Try] = ContextVar("try")


def current_try() -> Try:
    """The try that this task is making."""
    return _CURRENT.get(None) or Try(Request(()))


@dataclass(frozen=True)
class RequestSize:
    """What a request puts at risk: its prompt's tokens, and `n` replies of up to `limit`."""

    prompt_tokens: int
    limit: int | None
    n: int

    @classmethod
    def of(cls, request: Request) -> Self:
        """The size of `request`."""
        return cls(tokens.estimate(tokens.prompt_text(request)), request.max_tokens, request.n)

    def lost(self, seconds: float, *, timed_out: bool = False) -> Completion:
        """What may have been billed, if nothing of the reply came in so long.

        A reply that outlasts the timeout is most likely a long one, which the server will finish.
        """
        guess = round(seconds * TOKENS_A_SECOND)
        each = guess if self.limit is None else self.limit if timed_out else min(guess, self.limit)
        return Completion((), self.prompt_tokens, each * self.n, estimated=True)
