"""The one layer of retries around every provider."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace

from mathchat.errors import FatalError, InfrastructureError, RefusedError
from mathchat.models.progress import Listener, Try
from mathchat.models.replicas import Replica, Replicas
from mathchat.models.spec import ModelSpec
from mathchat.models.throttle import Throttle, Ticket
from mathchat.models.tokens import with_thinking_counted
from mathchat.models.types import (
    Completion,
    Crowded,
    Filtered,
    Model,
    Rejected,
    Request,
    TimedOut,
    TransientError,
    Unavailable,
)

FIRST_DELAY = 0.2
LONGEST_DELAY = 30.0
LONGEST_POLL = 8.0
"""The longest delay while waiting for a server to come back, or for a rate limit to lift."""
PATIENCE_UNIT = 1.0
LONGEST_PATIENCE = 3600.0
LONGEST_RETRY_AFTER = 300.0
TRIES_IF_NEVER_REACHED = 3
FAILURES_IN_A_ROW = 20
MOST_TRIES: dict[type[TransientError], int] = {TimedOut: 2, Filtered: 3, Rejected: 3}
"""Failures that seldom pass, or that cost much, get fewer tries than `retries` allows."""
_NOT_BATCHED = "only a sweep's attempts are batched, so other calls were made at the full price."

Keep = Callable[[Completion], Awaitable[None]]
TryInBatch = Callable[[Request, Keep, Keep], Awaitable[Completion | None]]
"""One try at a call through a batch API, with `keep` and `lose`. None if it is to be made live."""


@dataclass
class _History:
    """The failures of one call."""

    tries: int = 0
    by_kind: Counter[type[TransientError]] = field(default_factory=Counter)
    outage_began: float | None = None
    failed_at: set[Replica] = field(default_factory=set)

    def add(self, failure: TransientError) -> None:
        self.tries += 1
        self.by_kind[type(failure)] += 1


class Endpoint:
    """Calls one model for all the attempts of a run."""

    def __init__(self, spec: ModelSpec, replicas: Replicas) -> None:
        self.try_in_batch: TryInBatch | None = None
        """A sweep with batches sets it. The budget is asked when a batch is sent."""
        self._spec = spec
        self._replicas = replicas
        self._successes = 0
        self._reached = False
        self._failures_in_a_row = 0

    @property
    def model(self) -> Model:
        """The connection to the server, or of several to the first."""
        return self._replicas.all[0].model

    async def call(
        self,
        request: Request,
        permit: Callable[[], AbstractAsyncContextManager[None]],
        keep: Keep,
        lose: Keep,
        listener: Listener | None = None,
    ) -> Completion:
        """Make a call. `keep` gets its result, and `lose` the cost of each request that gave none.

        Each try runs inside `permit`, and so do those two. The budget is thus asked at the last
        moment, and knows of a try before the next starts.
        """
        history = _History()
        if completion := await self._call_in_batches(request, keep, lose, history):
            return completion
        try:
            while True:
                successes = self._successes
                place = self._replicas.place(request, history.failed_at)
                with Try(request, listener).running() as this:
                    async with place as (replica, ticket), permit():
                        result = await self._try(this, replica, lose)
                        if isinstance(result, Completion):
                            await keep(result)
                            return result
                        _slow_down(replica.throttle, result, ticket)
                if self._moves(result, replica, history):
                    delay = 0.0
                else:
                    delay = self._delay(result, history, ticket, self._successes > successes)
                if listener:
                    listener.retrying(str(result), delay)
                await asyncio.sleep(delay)
        finally:
            if listener:
                listener.ended()

    async def first_tokens(self, text: str, count: int) -> str | None:
        """The start of `text` that is its first `count` tokens, or None with no tokenizer."""
        history = _History()
        while True:
            replica = (self._replicas.up(but=history.failed_at) or self._replicas.all)[0]
            if not (tokenizer := getattr(replica.model, "first_tokens", None)):
                return None
            try:
                start: str | None = await tokenizer(text, count)
            except TransientError as failure:
                # Giving up at once would make a thought's length depend on a passing failure.
                if not self._moves(failure, replica, history):
                    await asyncio.sleep(self._delay(failure, history, Ticket(0, 1), False))
            else:
                return start

    async def _try(self, this: Try, replica: Replica, lose: Keep) -> Completion | TransientError:
        if this.listener:
            this.listener.started()
        try:
            completion = await replica.model.complete(this.request)
        except TransientError as failure:
            self._reached |= not failure.unreachable
            return failure
        except InfrastructureError as error:
            raise self._give_up(error) from None
        finally:
            for cost in this.lost:
                await lose(cost)
        self._reached = True
        self._successes += 1
        self._failures_in_a_row = 0
        replica.throttle.succeeded()
        self._replicas.served(replica, this.request, completion)
        completion, notes = with_thinking_counted(completion), self._notes()
        return replace(completion, notes=(*completion.notes, *notes)) if notes else completion

    async def _call_in_batches(
        self, request: Request, keep: Keep, lose: Keep, history: _History
    ) -> Completion | None:
        """A failed request needs no delay, since it waits for the next batch."""
        while self.try_in_batch:
            try:
                if completion := await self.try_in_batch(request, keep, lose):
                    self._failures_in_a_row = 0
                return completion
            except TransientError as failure:
                history.add(failure)
                self._check_tries(failure, history)
        return None

    def _notes(self) -> list[str]:
        down = [replica.spec.location for replica in self._replicas.all if not replica.is_up]
        notes = [f"the replica {url} failed, and was left out while it did." for url in down]
        return [*notes, _NOT_BATCHED] if self._spec.batch else notes

    def _moves(self, failure: TransientError, replica: Replica, history: _History) -> bool:
        """Whether the call goes on at another replica, which costs it none of its tries."""
        if len(self._replicas.all) == 1 or isinstance(failure, Filtered | Rejected | Crowded):
            return False
        if not failure.rate_limited:
            replica.leave_out()
        history.failed_at.add(replica)
        return bool(self._replicas.up(but=history.failed_at))

    def _delay(
        self, failure: TransientError, history: _History, ticket: Ticket, others_pass: bool
    ) -> float:
        """Seconds to wait before the next try. Raises when there should be none."""
        retries, asked = self._spec.retries, failure.retry_after or 0
        if asked > LONGEST_RETRY_AFTER:
            raise FatalError(f"{failure} It asks for a wait of {asked:.0f} s. Run again then.")
        # Being told to wait while others get through, or may, is a queue, not a failing server.
        queued = failure.rate_limited and others_pass
        queued |= isinstance(failure, Crowded) and ticket.limit > 1
        if queued and retries:
            history.outage_began = None
            return asked + backoff(history.tries)
        history.add(failure)
        if self._may_be_outage(failure, others_pass):
            if self._worth_waiting(history):
                return asked + backoff(history.tries + 1, LONGEST_POLL)
        else:
            history.outage_began = None
        self._check_tries(failure, history)
        return asked + backoff(history.tries)

    def _may_be_outage(self, failure: TransientError, others_pass: bool) -> bool:
        """Whether time, not tries, mends this: a server that restarts, or a limit a minute."""
        if failure.unreachable:
            return self._reached
        down = isinstance(failure, Unavailable) and self._successes > 0 and not others_pass
        return failure.rate_limited or down

    def _worth_waiting(self, history: _History) -> bool:
        """Each of `retries` doubles the patience, so the default outlasts two minutes."""
        retries, now = self._spec.retries, time.monotonic()
        history.outage_began = history.outage_began or now
        patience = min(LONGEST_PATIENCE, PATIENCE_UNIT * 2.0**retries)
        return retries > 0 and now - history.outage_began < patience

    def _check_tries(self, failure: TransientError, history: _History) -> None:
        allowed, tries = self._spec.retries + 1, history.tries
        if failure.unreachable and not self._reached:
            allowed = min(allowed, TRIES_IF_NEVER_REACHED)
        of_this_kind = history.by_kind[type(failure)]
        enough_alike = of_this_kind >= min(allowed, MOST_TRIES.get(type(failure), allowed))
        if isinstance(failure, Filtered) and enough_alike:
            raise RefusedError(str(failure))
        if not enough_alike and tries < allowed:
            return
        if failure.unreachable:
            raise FatalError(str(failure))
        count = "one try" if tries == 1 else f"{tries} tries"
        raise self._give_up(InfrastructureError(f"{failure} Gave up after {count}."))

    def _give_up(self, error: InfrastructureError) -> InfrastructureError:
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= FAILURES_IN_A_ROW and not isinstance(error, FatalError):
            return FatalError(f"{FAILURES_IN_A_ROW} calls in a row failed. The last: {error}")
        return error


@asynccontextmanager
async def open_endpoint(
    spec: ModelSpec, most: int, throttles: dict[str, Throttle]
) -> AsyncIterator[Endpoint]:
    """Connect to each of a model's replicas, which may have `most` calls at once each.

    `throttles` are shared by all the models that count against one limit.
    """
    async with AsyncExitStack() as stack:
        opened = []
        for each in spec.replicas():
            throttle = throttles.setdefault(each.endpoint_name, Throttle(most))
            opened.append(Replica(each, await stack.enter_async_context(each.open()), throttle))
        replicas = Replicas(opened)
        if len(opened) > 1:
            await replicas.check()
        yield Endpoint(spec, replicas)


def _slow_down(throttle: Throttle, failure: TransientError, ticket: Ticket) -> None:
    if isinstance(failure, Crowded):
        throttle.crowded(ticket)
    elif failure.rate_limited:
        throttle.refused(ticket)


def backoff(tries: int, longest: float = LONGEST_DELAY) -> float:
    """Seconds to wait after so many tries. They vary, so that callers don't return together."""
    doubled = FIRST_DELAY * 2.0 ** min(tries - 1, 30)
    return min(longest, doubled) * random.uniform(0.5, 1)
