"""A run's batches: sending them, following them, and collecting them after any interruption.

A batch is stored before it is sent. Its replies are stored before it is forgotten, and each is
dropped only once its attempt has kept it. A request's id follows from its content, so an attempt
that is run again finds its request at whichever of these steps the last run ended.
"""

import asyncio
import json
import time
import uuid
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from mathchat.errors import FatalError, InputError, MathChatError
from mathchat.models import TransientError, Usage
from mathchat.models.batches import BatchAPI, BatchRefused, BatchState, Result
from mathchat.models.endpoint import backoff
from mathchat.models.served.protocol import Json
from mathchat.plurals import counted
from mathchat.serial import decode, encode
from mathchat_eval.store import Store
from mathchat_eval.sweep.ledger import Ledger, Stop

SHORTEST_POLL = 0.1
LONGEST_POLL = 60.0
_POLL_SHARE = 0.2
"""Of the time for which a batch has been watched."""
_BATCH, _REPLY = "batch/", "batch-reply/"
_AT_A_TIME = 500
"""So many replies are stored or handed out before other work, and Ctrl-C, gets a turn."""
_LISTED_BEFORE, _LISTED_AFTER = 100, 2000
_TRIES_UNTOLD = 5
_LISTED_IN = 1.0
"""Seconds that a vendor may need to take in a thousand requests and list their batch."""

_T = TypeVar("_T")


@dataclass
class Batch:
    """A batch that has been sent, or may have been, and is not yet collected."""

    tag: str
    model: str
    url: str
    requests: list[str]
    reserved: Usage
    """The most that it can cost."""
    others: list[str] = field(default_factory=list)
    """Batches at the vendor that look like it, and are not it."""
    id: str | None = None
    """The vendor's, once it is known for sure."""


@dataclass
class _Followed:
    batch: Batch
    api: BatchAPI
    done: int = 0


def has_batches(store: Store) -> bool:
    """Whether earlier runs left batches out, or replies that no attempt has taken yet."""
    return bool(store.metas(_BATCH) or store.metas(_REPLY))


class BatchTracker:
    """The batches that are out, and the results that their attempts have yet to take.

    `arrived` is told of each request whose result is in, and `changed` is set as room comes free.
    """

    def __init__(
        self,
        ledger: Ledger,
        group: asyncio.TaskGroup,
        arrived: Callable[[str], None],
        changed: asyncio.Event,
    ) -> None:
        self.sent: set[str] = set()
        """The ids of the requests in batches that are out."""
        self.failures: dict[str, Result] = {}
        """Not worth storing: a run that is killed just sends those requests again."""
        self.collected = 0
        self._ledger, self._store, self._group = ledger, ledger.store, group
        self._arrived, self._changed = arrived, changed
        self._out: dict[str, _Followed] = {}
        self._followers: list[asyncio.Task[None]] = []
        self._failed_sends = 0

    @property
    def any_out(self) -> bool:
        """Whether a batch is still to be collected."""
        return bool(self._out)

    def resume(self, apis: Sequence[BatchAPI]) -> None:
        """Follow the batches that earlier runs left out."""
        for text in self._store.metas(_BATCH).values():
            batch = decode(Batch, text)
            same = [api for api in apis if api.spec.name == batch.model]
            if here := [api for api in same if api.spec.url == batch.url]:
                self._note_out(batch, here[0])
                self._follow(batch, here[0])
            elif any(api.spec.batch for api in same):
                raise InputError(
                    f"A batch for '{batch.model}' is out at {batch.url}. Set that 'base_url' again "
                    "to collect it, or 'batch: false' to pay for its requests afresh."
                )

    def unclaimed_replies(self) -> int:
        """How many replies have been collected, and wait for their attempts."""
        return len(self._store.metas(_REPLY))

    def holds(self, request_id: str) -> bool:
        """Whether a request is out, or its reply is in."""
        return request_id in self.sent or self.reply(request_id) is not None

    def reply(self, request_id: str) -> str | None:
        """The JSON of a request's response, if it has been collected."""
        return self._store.meta(_REPLY + request_id)

    def drop_reply(self, request_id: str) -> None:
        """Forget a reply, once its attempt has kept it."""
        self._store.drop_meta(_REPLY + request_id)

    def close(self) -> None:
        """Stop following the batches that are out, and tell the user of them."""
        for follower in self._followers:
            follower.cancel()
        if not self._out:
            return
        out = self._out.values()
        how = "".join(f"\n  {one.api.how_to_cancel(one.batch.id)}" for one in out if one.batch.id)
        batches = counted(len(out), "batch", "batches")
        requests = counted(len(self.sent), "request")
        self._ledger.warn(
            f"{batches} with {requests} will go on running, and will be billed. Run the same "
            "command to collect the replies. To cancel, use the vendor's console"
            + (f", or:{how}" if how else ".")
        )

    async def send(self, api: BatchAPI, lines: Sequence[Json], reserved: Usage) -> None:
        """Send one batch, which costs at most `reserved`, and follow it."""
        ids = [line["custom_id"] for line in lines]
        batch = Batch(uuid.uuid4().hex, api.spec.name, api.spec.url, ids, reserved)
        if not api.keeps_tags:
            listed = await self._patiently(lambda: api.recent(_LISTED_BEFORE))
            batch.others = [other.id for other in listed if other.size == len(ids)]
        self._save(batch)
        self._store.sync()
        self._note_out(batch, api)
        try:
            batch.id = await api.submit(lines, batch.tag)
        except BatchRefused as refusal:
            if refusal.status < 500:  # Otherwise it may exist, and the next run looks for it.
                self._forget(batch)
            raise
        except TransientError as failure:
            self._failed_sends += 1
            if self._failed_sends > api.spec.retries:
                raise FatalError(str(failure)) from None
            await asyncio.sleep(backoff(self._failed_sends))
        else:
            self._failed_sends = 0
            self._save(batch)
        self._follow(batch, api)

    def _follow(self, batch: Batch, api: BatchAPI) -> None:
        async def follow() -> None:
            try:
                await self._see_through(batch, api)
            except MathChatError as error:
                self._ledger.halt(Stop("failure", str(error)))

        self._followers.append(self._group.create_task(follow()))

    async def _see_through(self, batch: Batch, api: BatchAPI) -> None:
        """Collect a batch. If it never got to the vendor, its calls wait for the next."""
        try:
            while batch_id := batch.id or await self._find(batch, api):
                state = await self._until_ended(batch, batch_id, api)
                if state.refusal:
                    self._forget(batch)
                    raise FatalError(f"{batch.url} refused the batch {batch_id}: {state.refusal}")
                if await self._collect(batch, state, api):
                    return
                batch.others.append(batch_id)
                self._save(batch)
        except BatchRefused as refusal:
            if refusal.status != 404:
                raise
            if api.spec.batch:
                raise FatalError(
                    f"{refusal} Run with the key that sent the batch. If it is gone for good, "
                    "'batch: false' pays for its requests afresh."
                ) from None
        self._forget(batch)

    async def _find(self, batch: Batch, api: BatchAPI) -> str | None:
        """The id of a batch whose sending was broken off, or of one that may be it."""
        taken = {*batch.others, *(other.batch.id for other in self._out.values())}
        for pause in (0, _LISTED_IN * (1 + len(batch.requests) / 1000)):
            await asyncio.sleep(pause)
            for listed in await self._patiently(lambda: api.recent(_LISTED_AFTER)):
                if listed.tag == batch.tag:
                    batch.id = listed.id
                    self._save(batch)
                    return listed.id
                alike = listed.size == len(batch.requests) and listed.id not in taken
                if alike and not api.keeps_tags:
                    return listed.id
        return None

    async def _until_ended(self, batch: Batch, batch_id: str, api: BatchAPI) -> BatchState:
        began = time.monotonic()
        while not (state := await self._patiently(lambda: api.state(batch_id))).ended:
            self._out[batch.tag].done = state.done
            self._show()
            pause = (time.monotonic() - began) * _POLL_SHARE
            await asyncio.sleep(min(max(pause, SHORTEST_POLL), LONGEST_POLL))
        return state

    async def _collect(self, batch: Batch, state: BatchState, api: BatchAPI) -> bool:
        """Store and hand out a batch's results. False if they show it to be someone else's."""
        results = await self._patiently(lambda: self._store_replies(batch, state, api))
        if not (results or batch.id):
            return False
        self._store.drop_meta(_BATCH + batch.tag)
        for number, request_id in enumerate(batch.requests, 1):
            self.sent.discard(request_id)
            if failure := results.get(request_id, Result(request_id, None, {})):
                self.failures[request_id] = failure
            self._arrived(request_id)
            if number % _AT_A_TIME == 0:
                await asyncio.sleep(0)
        # The budget must see what the replies cost before it sees their room set free.
        await asyncio.sleep(0)
        del self._out[batch.tag]
        self.collected += 1
        self._show()
        return True

    async def _store_replies(
        self, batch: Batch, state: BatchState, api: BatchAPI
    ) -> dict[str, Result | None]:
        """By request: its failure, or None for a reply."""
        ours = set(batch.requests)
        results: dict[str, Result | None] = {}
        replies: list[Result] = []
        async for result in api.results(state):
            if result.id in ours:
                results[result.id] = None if result.status == 200 else result
                replies += [result] if result.status == 200 else []
            if len(replies) == _AT_A_TIME:
                self._save_replies(replies)
                await asyncio.sleep(0)
        self._save_replies(replies)
        return results

    def _save_replies(self, replies: list[Result]) -> None:
        with self._store.transaction():
            for reply in replies:
                self._store.save_meta(_REPLY + reply.id, json.dumps(reply.body))
        replies.clear()

    async def _patiently(self, ask: Callable[[], Awaitable[_T]]) -> _T:
        """The batch runs on while the laptop is offline, so there is no reason to give up."""
        tries = 0
        while True:
            try:
                return await ask()
            except TransientError as failure:
                if (tries := tries + 1) == _TRIES_UNTOLD:
                    self._ledger.warn(f"{failure} It is asked again until it answers.")
                await asyncio.sleep(backoff(tries, LONGEST_POLL))

    def _save(self, batch: Batch) -> None:
        self._store.save_meta(_BATCH + batch.tag, encode(batch))

    def _note_out(self, batch: Batch, api: BatchAPI) -> None:
        self._out[batch.tag] = _Followed(batch, api)
        self.sent.update(batch.requests)
        self._show()

    def _forget(self, batch: Batch) -> None:
        self._store.drop_meta(_BATCH + batch.tag)
        del self._out[batch.tag]
        self.sent.difference_update(batch.requests)
        self._show()

    def _show(self) -> None:
        """Tell the ledger what is out, for the budget and for the progress line."""
        out = self._out.values()
        reserved = sum((one.batch.reserved for one in out), Usage())
        if reserved != self._ledger.reserved:
            self._ledger.reserved = reserved
            self._changed.set()
        done = sum(one.done for one in out)
        running = f"{counted(len(out), 'batch', 'batches')} out"
        running += f" ({done:,}/{reserved.calls:,} requests done)" if out else ""
        self._ledger.batches = f"{running}, {self.collected} back"
