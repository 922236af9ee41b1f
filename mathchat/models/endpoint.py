"""A model with bounded retries and a limit on calls in flight."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager

from mathchat.errors import FatalError, InfrastructureError
from mathchat.models.spec import ModelSpec
from mathchat.models.throttle import Throttle
from mathchat.models.types import Completion, Model, Request, TransientError

FIRST_DELAY = 0.2
LONGEST_DELAY = 30.0
LONGEST_RETRY_AFTER = 300.0
TRIES_IF_NEVER_REACHED = 3
TRIES_IF_UNREACHABLE = 6
FAILURES_IN_A_ROW = 20


class Endpoint:
    """Calls one model for all the attempts of a run."""

    def __init__(self, spec: ModelSpec, model: Model, throttle: Throttle) -> None:
        self._spec = spec
        self._model = model
        self._throttle = throttle
        self._successes = 0
        self._failures_in_a_row = 0

    async def call(
        self,
        request: Request,
        permit: Callable[[], AbstractAsyncContextManager[None]],
        keep: Callable[[Completion], Awaitable[None]],
    ) -> Completion:
        """Make a call. Each try runs inside `permit`, and so does `keep` with the result.

        The budget is thus asked at the last moment, and knows of a call before the next starts.
        """
        tries = 0
        while True:
            successes = self._successes
            async with self._throttle.slot() as ticket, permit():
                try:
                    completion = await self._model.complete(request)
                except TransientError as error:
                    failure = error
                    if failure.rate_limited:
                        self._throttle.refused(ticket)
                except InfrastructureError as error:
                    raise self._give_up(error) from None
                else:
                    self._note_success()
                    await keep(completion)
                    return completion
            # Being told to wait while others get through is a queue, not a failing server.
            queued = failure.rate_limited and self._successes > successes and self._spec.retries
            tries += 0 if queued else 1
            await asyncio.sleep(self._delay(failure, tries))

    def _note_success(self) -> None:
        self._successes += 1
        self._failures_in_a_row = 0
        self._throttle.succeeded()

    def _delay(self, failure: TransientError, tries: int) -> float:
        """Seconds to wait before the next try. Raises when there should be none."""
        patience = TRIES_IF_UNREACHABLE if self._successes else TRIES_IF_NEVER_REACHED
        if failure.unreachable and tries >= min(patience, self._spec.retries + 1):
            raise FatalError(str(failure))
        asked = failure.retry_after or 0
        if asked > LONGEST_RETRY_AFTER:
            raise FatalError(f"{failure} It asks for a wait of {asked:.0f} s. Run again then.")
        if tries > self._spec.retries:
            raise self._give_up(InfrastructureError(f"{failure} Gave up after {tries} tries."))
        backoff = min(LONGEST_DELAY, FIRST_DELAY * 2.0 ** (tries - 1))
        return asked + backoff * random.uniform(0.5, 1)

    def _give_up(self, error: InfrastructureError) -> InfrastructureError:
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= FAILURES_IN_A_ROW and not isinstance(error, FatalError):
            return FatalError(f"{FAILURES_IN_A_ROW} calls in a row failed. The last: {error}")
        return error
