"""Where the calls of all attempts wait for their batches, and which go into the next."""

import asyncio
import json
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace

from mathchat.errors import FatalError, MathChatError
from mathchat.models import Completion, Request, TransientError, Usage
from mathchat.models.batches import BatchAPI, Result
from mathchat.models.endpoint import Keep
from mathchat.models.progress import RequestSize
from mathchat.models.served.protocol import Json
from mathchat.serial import digest
from mathchat_eval.records import Key
from mathchat_eval.sweep.batches import BatchTracker
from mathchat_eval.sweep.jobs import Halted
from mathchat_eval.sweep.ledger import Ledger

ATTEMPT: ContextVar[tuple[int, Key]] = ContextVar("attempt")
"""The running attempt's place in the order, and its key."""

_UNLIMITED_REPLY = 16_384
"""What a reply with no `max_tokens` is taken to need, until some have come."""
_HELD_BACK = (
    "the budget counts each request in a batch at its longest, so some wait for a later batch. "
    "A larger budget, or a lower 'max_tokens', makes fewer batches."
)


@dataclass(eq=False, slots=True)
class _Call:
    id: str
    request: Request
    api: BatchAPI
    place: int
    key: Key
    back: asyncio.Future[None] | None
    """None if its attempt has been put aside, and will ask again."""


class BatchQueue:
    """The calls that are still to be sent, or to come back."""

    def __init__(self, ledger: Ledger, group: asyncio.TaskGroup) -> None:
        self.calls: dict[str, _Call] = {}
        self.parked: Counter[Key] = Counter()
        """The attempts that wait here, with how many calls."""
        self.changed = asyncio.Event()
        """Set when there may be something new to send."""
        self.comings_and_goings = self.calls_parked = 0
        self.failed: set[Key] = set()
        """The attempts that are counting a call's tries."""
        self.batches = BatchTracker(ledger, group, self._release, self.changed)
        self._ledger = ledger
        self._longest_reply = 0
        self._told_of_budget = False

    async def complete(
        self, api: BatchAPI, request: Request, keep: Keep, lose: Keep
    ) -> Completion | None:
        """One try at a call, or None if it is to be made live."""
        batches, request_id = self.batches, api.id_of(request)
        # After `batch` is switched off, what was sent is still not paid for again.
        if not (api.spec.batch or (request.thought is None and batches.holds(request_id))):
            return None
        if request.thought is not None:
            raise FatalError(
                f"'{api.spec.title}' is to go on with a thought. Only live calls can check "
                "that a server does. Remove 'batch: true'."
            )
        while (twin := self.calls.get(request_id)) and twin.back:
            request_id = digest(request_id)
        is_back = request_id in batches.failures or batches.reply(request_id) is not None
        if request_id in batches.sent or not is_back:
            await self._wait(request_id, api, request)
        if failed := batches.failures.pop(request_id, None):
            self.failed.add(ATTEMPT.get()[1])
            if failed.status is None:
                raise TransientError(f"{api.spec.url}: its batch ended before the request was run.")
            completion = api.model.read_batch_error(failed.status, json.dumps(failed.body), request)
            await keep(completion)
            return completion
        data = json.loads(batches.reply(request_id) or "{}")
        try:
            completion = api.model.read(data, request, batched=True)
        except MathChatError:
            await lose(replace(api.model.wire.counts(data), batched=True))
            batches.drop_reply(request_id)
            raise
        await keep(completion)
        batches.drop_reply(request_id)
        self._longest_reply = max(self._longest_reply, completion.completion_tokens)
        return completion

    async def send(self) -> None:
        """Send the calls that wait, as far as the budget has room, the earliest attempts' first."""
        if self._ledger.stop:
            return
        unsent = [call for call in self.calls.values() if call.id not in self.batches.sent]
        groups: dict[tuple[object, ...], list[tuple[_Call, Usage]]] = defaultdict(list)
        reserved = self._ledger.reserved
        for call in sorted(unsent, key=lambda call: call.place):
            spec = call.api.spec
            if not spec.batch:
                self.batches.failures[call.id] = Result(call.id, None, {})
                self._release(call.id)
            elif self._ledger.would_reach(reserved):
                if groups and not self._told_of_budget:
                    self._told_of_budget = True
                    self._ledger.warn(_HELD_BACK)
                break
            else:
                most = self._most_for(call)
                reserved += most
                group = groups[spec.name, spec.url, spec.key_variable, call.api.model.wire.path]
                group.append((call, most))
        for group in groups.values():
            for lines, most in _within_limits(group):
                if not self._ledger.stop:
                    await self.batches.send(group[0][0].api, lines, most)
        if unsent and not groups and not self.batches.any_out:
            self._ledger.halt_if_spent()

    def leave(self, keys: Container[Key]) -> dict[Key, list[str]]:
        """Keep these attempts' requests, though they stop waiting. Returns the ids of each."""
        left = defaultdict(list)
        for call in self.calls.values():
            if call.back and call.key in keys:
                call.back = None
                self._count(call, -1)
                left[call.key].append(call.id)
        return left

    def turn_away(self) -> None:
        """The run is stopping. After a spent budget, what was paid for is still collected."""
        stop = self._ledger.stop
        for request_id in list(self.calls):
            if stop and not (stop.cause == "budget" and request_id in self.batches.sent):
                self._release(request_id, Halted(stop.message))

    async def _wait(self, request_id: str, api: BatchAPI, request: Request) -> None:
        place, key = ATTEMPT.get()
        back = asyncio.get_running_loop().create_future()
        call = self.calls[request_id] = _Call(request_id, request, api, place, key, back)
        self._count(call, 1)
        try:
            await back
        finally:
            if call.back:  # The attempt was cancelled, and not put aside.
                self._release(request_id)

    def _release(self, request_id: str, halted: Halted | None = None) -> None:
        if (call := self.calls.pop(request_id, None)) is None:
            return
        back, call.back = call.back, None
        self._count(call, -1 if back else 0)
        if back and not back.done():
            if halted:
                back.set_exception(halted)
            else:
                back.set_result(None)

    def _count(self, call: _Call, change: int) -> None:
        self.comings_and_goings += 1
        self.calls_parked += change
        self.parked[call.key] += change
        if not self.parked[call.key]:
            del self.parked[call.key]
        self.changed.set()

    def _most_for(self, call: _Call) -> Usage:
        size = RequestSize.of(call.request)
        each = size.limit or 2 * self._longest_reply or _UNLIMITED_REPLY
        most = Completion((), size.prompt_tokens, each * size.n, batched=True)
        usage = call.api.spec.usage_of(most)
        return replace(usage, usd=usage.usd or 0.0)


def _within_limits(calls: Sequence[tuple[_Call, Usage]]) -> Iterator[tuple[list[Json], Usage]]:
    """The lines of each batch that these calls need, and the most that it can cost."""
    lines: list[Json] = []
    size, reserved = 0, Usage()
    for call, most in calls:
        line = call.api.line(call.id, call.api.model.batch_body(call.request))
        length = len(json.dumps(line)) + len(", ")
        if lines and (len(lines) == call.api.most_requests or size + length > call.api.most_bytes):
            yield lines, reserved
            lines, size, reserved = [], 0, Usage()
        lines.append(line)
        size += length
        reserved += most
    yield lines, reserved
