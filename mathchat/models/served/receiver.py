"""Receives one response, within bounds on length and time, and tells what a failure cost."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from mathchat.models import tokens
from mathchat.models.progress import Listener, RequestSize, current_try
from mathchat.models.served.errors import ErrorResponse, raise_error_in
from mathchat.models.served.protocol import MALFORMED, Json, Wire, read_response, well_formed
from mathchat.models.served.transport import Dropped, Transport
from mathchat.models.types import Completion, Request, TimedOut, TransientError

MOST_TOKENS = 200_000
"""The limit on a reply that has no `max_tokens`."""
MOST_TIMEOUTS = 12
"""A whole reply may take this many times the model's `timeout`."""
# Tokens can't be counted here, so a stream is broken off only when it is surely past its limit.
_MOST_CHARS_A_TOKEN = 8
_SPARE_CHARS = 1024
_MOST_BYTES_A_TOKEN = 1024
"""In a stream, with the rest of its event."""
_OVERRAN = "some replies ran far past {}, so they were broken off. They count as cut."
_SLACK = 0.02
"""The share by which a timeout may run over, so that its timer is seldom set again."""
_LONGEST_LAG = 1.0
_BILLED_AFTER = 2.0
"""A connection that drops sooner, with nothing said, had no model working behind it."""
PROXY_TIMEOUT = 30.0
"""A gateway that gives up after this many seconds has met a timeout of its own."""
_GATEWAY_TIMEOUTS = (408, 504, 524)
_WRITTEN = ("content", "text", "reasoning", "reasoning_content", "thinking", "arguments")


class Receiver:
    """`data` is the response, as far as it has come."""

    def __init__(
        self, wire: Wire, transport: Transport, request: Request, listener: Listener | None
    ) -> None:
        self.data: Json = {}
        self._wire = wire
        self._transport = transport
        self._request = request
        self._watched = listener is not None
        self._try = current_try()
        self._gatherer = wire.gatherer(listener.wrote if listener else None)
        self._timeout = wire.spec.timeout
        self._chars = self._pieces = 0
        self._limit = request.n * (request.max_tokens or MOST_TOKENS)
        self._most_chars = self._limit * _MOST_CHARS_A_TOKEN + _SPARE_CHARS
        self._clock = asyncio.get_running_loop().time
        self._began = self._clock()
        self._deadline = self._began + self._timeout
        self._last_moment = self._began + self._timeout * MOST_TIMEOUTS
        self._timer = asyncio.timeout_at(self._deadline)
        self._streamed = False

    @property
    def seconds(self) -> float:
        """The time since the request was sent."""
        return self._clock() - self._began

    async def run(self, body: Json) -> Completion:
        """Send `body`. Raises `ErrorResponse` or `TransientError` unless a whole reply comes."""
        try:
            await self._receive(body)
        except _Overrun:
            return self._cut_short()
        except (Dropped, TimedOut):
            # A reply that has finished is paid for, though the end of its stream is missing.
            if self._streamed:
                with suppress(TransientError):
                    return self._read()
            raise
        return self._read()

    def cost_of_failure(self, error: BaseException) -> Completion | None:
        """What the server may have billed, although `error` came in place of a reply."""
        counts = self._wire.counts(self.data)
        read, written = counts.prompt_tokens, counts.completion_tokens
        seen = sum(map(tokens.estimate, _written_in(self.data)))
        if written >= max(1, seen / tokens.FAR_BELOW) and read:
            return counts
        if seen or (read and not isinstance(error, TimedOut | asyncio.CancelledError)):
            read = read or tokens.estimate(tokens.prompt_text(self._request))
            written = max(seen, written)
            return replace(counts, prompt_tokens=read, completion_tokens=written, estimated=True)
        waited, timed_out = self.seconds, isinstance(error, TimedOut)
        dropped = isinstance(error, Dropped) and (self._streamed or waited > _BILLED_AFTER)
        if timed_out or dropped or isinstance(error, asyncio.CancelledError):
            return RequestSize.of(self._request).lost(waited, timed_out=timed_out)
        return None

    async def _receive(self, body: Json) -> None:
        intact = False
        lag = 0 if self._watched else min(_LONGEST_LAG, self._timeout * _SLACK)
        path, room = self._wire.path, self._limit * _MOST_BYTES_A_TOKEN
        try:
            async with self._timer:
                self.data = await self._transport.send(path, body, self._take, lag, room) or {}
            intact = True
        except TimeoutError:
            what = "no progress" if self._streamed else "no reply"
            cause = f"{what} in {self._timeout:g} s (the model's 'timeout')."
            if self._deadline >= self._last_moment:
                longest = self._timeout * MOST_TIMEOUTS
                cause = f"no end in {longest:g} s ({MOST_TIMEOUTS} times the model's 'timeout')."
            raise TimedOut(cause) from None
        except (Dropped, ErrorResponse) as error:
            self._raise_if_proxy_timeout(error)
            raise
        finally:
            if self._streamed:
                with well_formed():
                    self.data = self._gatherer.whole(intact)

    def _raise_if_proxy_timeout(self, error: Dropped | ErrorResponse) -> None:
        silence = self._clock() - (self._deadline - self._timeout)
        gave_up = isinstance(error, Dropped) or error.status in _GATEWAY_TIMEOUTS
        if gave_up and silence > PROXY_TIMEOUT:
            how = error.said if isinstance(error, ErrorResponse) else error
            raise TimedOut(f"after {silence:.0f} s with no progress, {how}") from None

    def _take(self, events: list[Json]) -> None:
        self._streamed = True
        add, pieces = self._gatherer.add, self._pieces
        for event in events:
            if "error" in event or "error" in (event.get("object"), event.get("type")):
                raise_error_in(event, self._wire.spec)
            try:
                chars = add(event)
            except MALFORMED:
                raise TransientError(
                    "an event of its stream is not in the expected form."
                ) from None
            if chars:
                self._pieces += 1
                self._chars += chars
                if self._chars > self._most_chars:
                    raise _Overrun
        if self._pieces > pieces:
            self._try.tokens = self._tokens()
            if (due := self._clock() + self._timeout) > self._deadline:
                self._deadline = min(self._last_moment, due + self._timeout * _SLACK)
                self._timer.reschedule(self._deadline)

    def _tokens(self) -> int:
        """Most servers send a token a piece, and others several."""
        return max(self._pieces, self._chars // tokens.BYTES_PER_TOKEN)

    def _read(self) -> Completion:
        return read_response(self._wire, self.data, self._request)

    def _cut_short(self) -> Completion:
        self.data = self._wire.cut_short(self.data)
        limit = "max_tokens" if self._request.max_tokens else f"{MOST_TOKENS:,} tokens"
        notes = (_OVERRAN.format(limit),)
        return replace(self._read(), completion_tokens=self._tokens(), estimated=True, notes=notes)


class _Overrun(Exception):
    """A stream has gone on far past its limit."""


def _written_in(data: object, depth: int = 8) -> Iterator[str]:
    """The model's text in a response of any protocol."""
    if isinstance(data, list) and depth:
        for item in data:
            yield from _written_in(item, depth - 1)
    elif isinstance(data, dict) and depth:
        # vLLM sends the same thinking under two names.
        yield from {text for key in _WRITTEN if isinstance(text := data.get(key), str)}
        for key, value in data.items():
            if key not in ("error", "reasoning_details", "tools", "instructions"):
                yield from _written_in(value, depth - 1)
