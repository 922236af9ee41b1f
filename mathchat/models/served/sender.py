"""Sends a request until the server takes it: with its parameters, and within its context."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from mathchat.models import tokens
from mathchat.models.prices import priced
from mathchat.models.progress import Listener, current_try
from mathchat.models.served.errors import ErrorResponse
from mathchat.models.served.parameters import Parameters
from mathchat.models.served.protocol import Json, Wire, storable, unreadable_call
from mathchat.models.served.receiver import Receiver
from mathchat.models.served.transport import Transport
from mathchat.models.types import Completion, Reply, Request, TimedOut, TransientError

_LONGEST_NAME = 500
_LESS_ROOM = (
    "some replies had less room than max_tokens, for lack of context. They got all that was left."
)
_ABOUT_ROOM = (
    "some replies had less room than max_tokens, for lack of context. The server doesn't say "
    "plainly how much is left, so they got at least nine tenths of it."
)
_STEP = 0.9
_LARGEST = 2**17
_NUMBER = r"(\d+)\b"
_CONTEXT = re.compile(
    rf"(?:context(?:[ _](?:length|size|window|limit))?|n_ctx|model.len\w*|total_tokens)"
    rf"(?: is| of| only|[ (:=]){{1,5}}{_NUMBER}(?! \+)|(?:<=|>|must not exceed|at most) ?{_NUMBER}"
    rf"|{_NUMBER}[ -]token (?:context|window)"
)
_PROMPT = re.compile(
    rf"{_NUMBER}(?: tokens)? (?:from|in|of) (?:the |your )?(?:text )?(?:input|messages|prompt)"
    rf"|{_NUMBER} `?(?:input|prompt)s?`? tokens|(?:prompt|input)[ _]tokens[ (:=]+{_NUMBER}"
    rf"|(?:prompt|input|messages)(?: is too long| length| has| is| resulted in)?[ (:]+{_NUMBER}"
    rf"|{_NUMBER} \+ \d+ >"
)
_TOTAL = re.compile(rf"requested (?:about |a total of )?{_NUMBER} tokens")


class Sender:
    """One model's requests in one protocol. Methods raise `ErrorResponse` or `TransientError`."""

    def __init__(self, wire: Wire, transport: Transport) -> None:
        self.wire = wire
        self.parameters = Parameters(wire)
        self.is_ollama = wire.is_ollama({})
        self._transport = transport

    async def ask(self, request: Request) -> Completion:
        """The reply, with less room than was asked for if the context has no more."""
        try:
            return await self._ask(request)
        except ErrorResponse as error:
            if not error.is_overflow:
                raise
            completion, note = await self._ask_within_room(request, error)
            return replace(completion, notes=(*completion.notes, note))

    async def probe(self, request: Request) -> Completion:
        """A reply that only tests the server."""
        completion = await self._ask(request, shown=False)
        current_try().lost.append(tokens.with_credible_counts(completion, request))
        return completion

    async def count(self, request: Request) -> int | None:
        """The server's count of a prompt's tokens. A failure must not cost the reply in hand."""
        for _ in range(2):
            with suppress(ErrorResponse, TransientError):
                return await self._count(request) or None
        return None

    def as_served(self, completion: Completion, data: Json) -> Completion:
        """With the model that the response names, its price, and notes on the parameters."""
        spec, named = self.wire.spec, data.get("model")
        model = storable(str(named)[:_LONGEST_NAME]) if named else None
        notes = (*completion.notes, *self.parameters.notes.values())
        completion = replace(completion, model=model, notes=notes)
        return priced(completion, data, spec.name, spec.url, spec.extra_body, spec.price)

    async def _ask(self, request: Request, *, shown: bool = True) -> Completion:
        listener = current_try().listener if shown else None
        while True:
            body = self.parameters.body(request, watched=listener is not None)
            try:
                return await self._send(request, body, listener)
            except ErrorResponse as error:
                if not self.parameters.learn(error, body, request.uncompared):
                    raise

    async def _send(self, request: Request, body: Json, listener: Listener | None) -> Completion:
        receiver = Receiver(self.wire, self._transport, request, listener)
        try:
            completion = await receiver.run(body)
        except BaseException as error:
            if isinstance(error, ErrorResponse) and (failed := failed_reply(error, request)):
                return failed
            if isinstance(error, TimedOut):
                self.parameters.took(receiver.seconds, 0)
            if cost := receiver.cost_of_failure(error):
                current_try().lost.append(cost)
            raise
        self.is_ollama |= self.wire.is_ollama(receiver.data)
        self.parameters.took(receiver.seconds, completion.completion_tokens)
        self.parameters.accepted(body, completion, self.is_ollama)
        return self.as_served(completion, receiver.data)

    async def _count(self, request: Request) -> int:
        smallest = replace(request, n=1, max_tokens=self.wire.least_tokens)
        return (await self.probe(smallest)).prompt_tokens

    async def _ask_within_room(
        self, request: Request, overflow: ErrorResponse
    ) -> tuple[Completion, str]:
        """The reply with all the room that is left, and a note. With no room, raises an overflow.

        A refused request costs nothing, so guesses go from high to low.
        """
        context, prompt = _figures(overflow, request)
        refused = request.max_tokens
        room = context - prompt if context and prompt else 0
        if completion := await self._first_taken(request, _exact(room, refused)):
            return completion, _LESS_ROOM
        # Figures can be misread, so only the server's answer to the smallest request settles it.
        try:
            counted = await self._count(request)
        except ErrorResponse as again:
            if not (again.is_overflow and room > 0 and refused):
                raise
            # By its own figures the prompt fits, so it may take a request that sets no limit.
            return await self._ask(replace(request, max_tokens=None)), _LESS_ROOM
        if context and counted:
            if completion := await self._first_taken(request, _exact(context - counted, refused)):
                return completion, _LESS_ROOM
            refused = min(refused or context, context - counted)
        # Any figure in the message may be the context's size, though no pattern knows it as that.
        sizes = map(int, re.findall(r"\b\d{3,9}\b", _without_commas(overflow.message)))
        limits = {limit for size in sizes for limit in _exact(size - counted, refused)}
        limits.update(_falling(refused or _LARGEST, self.wire.least_tokens))
        if completion := await self._first_taken(request, sorted(limits, reverse=True)):
            return completion, _ABOUT_ROOM
        raise overflow

    async def _first_taken(self, request: Request, limits: Iterable[int]) -> Completion | None:
        for limit in limits:
            try:
                return await self._ask(replace(request, max_tokens=limit))
            except ErrorResponse as error:
                if not error.is_overflow:
                    raise
        return None


def failed_reply(error: ErrorResponse, request: Request) -> Completion | None:
    """The reply, where an error is the model's own failure. Drawing again would flatter it."""
    if error.ran_out_of_tokens:
        return Completion((Reply("", cut=True),), 0, 0)
    if error.is_bad_tool_call and (request.tools or error.blames_request):
        written = str(error.fields.get("failed_generation") or "")
        return Completion((unreadable_call(written, request),), 0, 0)
    return None


def _without_commas(words: str) -> str:
    return re.sub(r"(?<=\d),(?=\d{3}\b)", "", words)


def _figures(overflow: ErrorResponse, request: Request) -> tuple[int | None, int | None]:
    """The sizes of the context and of the prompt, as far as the server's words give them."""
    words = _without_commas(overflow.words)
    context, prompt, total = (_find(pattern, words) for pattern in (_CONTEXT, _PROMPT, _TOTAL))
    # The total also covers what some servers list apart, such as tools.
    if total and request.max_tokens and total - request.max_tokens >= (prompt or 1):
        prompt = total - request.max_tokens
    return context, prompt


def _find(pattern: re.Pattern[str], words: str) -> int | None:
    found = pattern.search(words)
    return int(found[found.lastindex or 0][:12]) if found else None


def _exact(room: int, refused: int | None) -> Iterator[int]:
    """Some servers want the total to be below the context's size, and not just within it."""
    return (limit for limit in (room, room - 1) if 0 < limit < (refused or limit + 1))


def _falling(refused: int, least: int) -> Iterator[int]:
    limit = refused
    while limit > least:
        limit = max(least, int(limit * _STEP))
        yield limit
