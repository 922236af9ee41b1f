"""The units of work that the engine batches, and what runs a batch of them."""

from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, Literal, Protocol

if TYPE_CHECKING:
    from torch import Tensor

Task = Literal["generate", "score"]


class Job:
    """Tokens for the network to read. It is over when `result` is set or cancelled."""

    def __init__(self, tokens: list[int]) -> None:
        self.tokens = tokens
        self.result: Future[Any] = Future()

    def take(self, output: "Tensor") -> object | None:
        """Use the output at the last token: return the result, or add a token and return None."""
        raise NotImplementedError


class Stepper(Protocol):
    """Runs the network a little way for many jobs."""

    def advance(self, jobs: list[Job]) -> list[tuple[Job, "Tensor"]]:
        """Read on, oldest job first. Returns the jobs read to their end, with the output there."""

    def release(self, job: Job) -> None:
        """Free what is held for a job."""

    def reset(self) -> None:
        """Forget everything, after a failure that may have left work half done."""
