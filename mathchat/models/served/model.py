"""A model behind a server, in any wire protocol."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

from mathchat.errors import ContextLimitError
from mathchat.models import tokens
from mathchat.models.progress import current_try
from mathchat.models.served.errors import ErrorResponse
from mathchat.models.served.prefill import ThoughtPrefill
from mathchat.models.served.protocol import Json, Wire, read_response
from mathchat.models.served.sender import Sender, failed_reply
from mathchat.models.served.server_info import ServerInfo
from mathchat.models.served.transport import Transport
from mathchat.models.served.truncation import TruncationCheck
from mathchat.models.types import Completion, Reply, Request, TransientError

ALL_IN_REASONING = (
    "some replies finished with no content and everything in the reasoning field, from which no "
    "answer is taken. The server's reasoning parser is probably set wrongly for this model (see "
    "--reasoning-parser in vLLM and SGLang, or --reasoning-format in llama.cpp)."
)


class ServedModel:
    """Makes one try at a call. Retries are the `Endpoint`'s."""

    def __init__(self, wire: Wire) -> None:
        self.wire = wire
        self._spec = wire.spec
        self._transport = transport = Transport(wire.spec)
        self._sender = Sender(wire, transport)
        self._info = ServerInfo(wire, transport)
        self._truncation = TruncationCheck(self._sender, self._info)
        as_text = Sender(wire.as_text, transport) if wire.as_text else None
        self._prefill = ThoughtPrefill(self._sender, as_text, self._info, self._truncation)

    async def aclose(self) -> None:
        """Close the connections."""
        await self._transport.close()
        if "client" in vars(self):
            await self.client.close()

    @cached_property
    def client(self) -> Any:
        """The vendor's SDK, for its other APIs. It sends the headers that calls have, no more."""
        spec, own = self._spec, self._spec.headers()
        sdk = importlib.import_module(spec.vendor.lower())

        async def unsign_if_elsewhere(request: Any) -> None:
            """The SDK follows redirects, and links to results."""
            home = client.base_url
            if (request.url.scheme, request.url.netloc) != (home.scheme, home.netloc):
                for name in own:
                    request.headers.pop(name, None)

        http = sdk.DefaultAsyncHttpxClient(event_hooks={"request": [unsign_if_elsewhere]})
        kind = sdk.AsyncOpenAI if spec.vendor == "OPENAI" else sdk.AsyncAnthropic
        # With no key given, the SDK would take its vendor's.
        key = spec.api_key() or "none"
        client = kind(api_key=key, base_url=spec.url, max_retries=0, http_client=http)
        kept = {"Content-Type", "Accept", "User-Agent", *own}
        left_out = {name: sdk.omit for name in client.default_headers if name.title() not in kept}
        return client.with_options(default_headers=left_out | own, default_query=spec.query())

    async def complete(self, request: Request) -> Completion:
        """The model's reply, with credible counts and notes on all that had to differ."""
        with self._explained():
            ask = self._sender.ask if request.thought is None else self._prefill.go_on
            completion = await ask(request)
            try:
                notes = await self._truncation.check(request, completion)
            except BaseException:
                current_try().lost.append(completion)
                raise
        self._prefill.marks.learn(completion)
        return self._finished(completion, request, notes)

    async def first_tokens(self, text: str, count: int) -> str | None:
        """The start of `text` that is its first `count` tokens, if the server has a tokenizer."""
        with self._explained():
            return await self._info.first_tokens(text, count)

    async def catalogue(self) -> list[Json]:
        """What the server lists of each model. It costs nothing, so it serves as a health check."""
        with self._explained():
            return await self._info.models()

    def batch_body(self, request: Request) -> Json:
        """The body that asks for `request` with no stream, as a batch holds it."""
        body = self._sender.parameters.body(request)
        return {name: value for name, value in body.items() if name not in self.wire.streaming}

    def read(self, data: Json, request: Request, *, batched: bool = False) -> Completion:
        """The completion in a response that came some other way. Raises as a call does."""
        with self._explained():
            completion = read_response(self.wire, data, request)
        completion = self._sender.as_served(replace(completion, batched=batched), data)
        return self._finished(completion, request)

    def read_batch_error(self, status: int, text: str, request: Request) -> Completion:
        """For an error from a batch: the model's failed reply, or else it raises."""
        error = ErrorResponse(self._spec, status, text)
        with self._explained():
            if failed := failed_reply(error, request):
                return tokens.with_credible_counts(replace(failed, batched=True), request)
            # With every field, as the other requests of a batch are refused for the same one.
            if self._sender.parameters.learn(error, self.wire.body(request)):
                raise TransientError(error.said)
            raise error

    def _finished(
        self, completion: Completion, request: Request, notes: tuple[str, ...] = ()
    ) -> Completion:
        notes += completion.notes
        if any(map(_is_all_reasoning, completion.replies)) and not request.stop:
            notes += (ALL_IN_REASONING,)
        completion = tokens.with_credible_counts(replace(completion, notes=notes), request)
        opens_thought = bool(self._spec.thinks) and not request.continues
        return tokens.with_thinking_counted(completion, thinks=opens_thought)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        url, advice = self._spec.url, self._transport.proxy_advice
        try:
            yield
        except TransientError as error:
            error.args = (f"{url}: {error}{advice}",)
            raise
        except ErrorResponse as error:
            if error.is_overflow:
                raise ContextLimitError(f"{url} {error.said}") from None
            failure = error.as_failure()
            failure.args = (f"{failure}{advice}",)
            raise failure from None


def _is_all_reasoning(reply: Reply) -> bool:
    return bool(reply.reasoning) and not (reply.cut or reply.text.strip() or reply.tool_calls)
