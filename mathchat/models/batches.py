"""OpenAI's and Anthropic's batch APIs, through their SDKs, in one shape."""

import json
import tempfile
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, ClassVar, cast

from mathchat.errors import FatalError, InputError, MathChatError
from mathchat.models.endpoint import Endpoint
from mathchat.models.served.model import ServedModel
from mathchat.models.served.protocol import Json
from mathchat.models.served.settings import ServerSettings
from mathchat.models.spec import ModelSpec
from mathchat.models.types import Request, TransientError
from mathchat.serial import digest, encode

_PAGE = 100
_PASSING = (408, 409, 429)
_NO_SUCH_API = (404, 405, 501)


@dataclass(frozen=True)
class BatchState:
    """What a vendor says of a batch."""

    id: str
    size: int
    done: int
    ended: bool
    tag: str | None = None
    """The tag that it was sent with, where the vendor keeps one."""
    refusal: str | None = None
    """Why none of it was run."""
    files: tuple[str, ...] = ()


@dataclass(frozen=True)
class Result:
    """What came of one request."""

    id: str
    status: int | None
    """The HTTP status that it would have had alone, or None if it was never run."""
    body: Json


class BatchRefused(FatalError):
    """The vendor turned down a request about a batch, and would again."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class BatchAPI(ABC):
    """One model's way to its vendor's batches. Methods raise `TransientError` or `BatchRefused`."""

    most_requests: ClassVar[int]
    most_bytes: ClassVar[int]
    keeps_tags: ClassVar[bool]
    """Whether a batch can be known by its tag. If not, only its results show whose it is."""
    _batches: Any
    """The SDK's part for batches."""

    def __init__(self, spec: ServerSettings, model: ServedModel) -> None:
        self.spec = spec
        self.model = model
        self._client = model.client.with_options(timeout=spec.timeout)
        in_requests = {"temperature", "max_tokens", "stop"}
        self._settings = spec.model_dump(
            mode="json", context="identity", exclude_defaults=True, exclude=in_requests
        )

    def id_of(self, request: Request) -> str:
        """A request's `custom_id`, which is the same in every run.

        It is not made from the body, which changes with what the server has refused so far, nor
        from what other entries are planned, nor from defaults, of which a release may add more.
        """
        asked = encode(replace(request, uncompared=frozenset()), defaults=False)
        return digest(self.spec.url, self._settings, asked)

    async def check(self) -> None:
        """Raise `InputError` if the server has no batch API. Listing batches costs nothing."""
        try:
            await self.recent(1)
        except TransientError as failure:
            raise InputError(f"{failure} Check 'base_url', or try again.") from None
        except BatchRefused as refusal:
            if refusal.status not in _NO_SUCH_API:
                raise InputError(str(refusal)) from None
            raise _no_batches(self.spec, f"{self.spec.url} has no batch API") from None

    async def recent(self, most: int) -> list[BatchState]:
        """The account's latest batches, newest first."""
        found = []
        with self._explained():
            async for batch in self._batches.list(limit=min(most, _PAGE)):
                found.append(self._state_of(batch))
                if len(found) == most:
                    break
        return found

    async def state(self, batch_id: str) -> BatchState:
        """How far a batch has got."""
        with self._explained():
            return self._state_of(await self._batches.retrieve(batch_id))

    async def submit(self, lines: Sequence[Json], tag: str) -> str:
        """Send a batch, and return its id. After a `TransientError`, it may exist all the same."""
        with self._explained():
            return str((await self._create(lines, tag)).id)

    async def results(self, batch: BatchState) -> AsyncIterator[Result]:
        """The results of a batch that has ended, in any order. They are never all in memory."""
        with self._explained(), tempfile.TemporaryFile() as file:
            async for chunk in self._download(batch):
                file.write(chunk)
            file.seek(0)
            for line in filter(bytes.strip, file):
                try:
                    data = json.loads(line)
                except ValueError:
                    raise TransientError(f"the results of {batch.id} broke off.") from None
                yield self._result_of(data)

    @abstractmethod
    def line(self, request_id: str, body: Json) -> Json:
        """A request as a batch holds it."""

    @abstractmethod
    def how_to_cancel(self, batch_id: str) -> str:
        """A shell command."""

    @abstractmethod
    async def _create(self, lines: Sequence[Json], tag: str) -> Any: ...

    @abstractmethod
    def _download(self, batch: BatchState) -> AsyncIterator[bytes]: ...

    @abstractmethod
    def _state_of(self, batch: Any) -> BatchState: ...

    @abstractmethod
    def _result_of(self, line: Json) -> Result: ...

    @contextmanager
    def _explained(self) -> Iterator[None]:
        start = f"The batch API at {self.spec.url}"
        try:
            yield
        except MathChatError:
            raise
        except (AttributeError, LookupError, TypeError):
            raise BatchRefused(f"{start} answers in an unknown form.", 501) from None
        except Exception as error:
            # The SDKs let through the errors of whatever is under them.
            status = getattr(error, "status_code", None)
            said = self.spec.redact(str(error) or type(error).__name__).rstrip(".")
            if status is None or status in _PASSING or (status >= 500 and status != 501):
                raise TransientError(f"{start} failed: {said:.500}.") from None
            raise BatchRefused(f"{start} refused: {said:.500}.", status) from None


class OpenAIBatches(BatchAPI):
    """A file of requests goes up, and files of replies and of errors come back."""

    most_requests = 50_000
    most_bytes = 200_000_000
    keeps_tags = True
    _NOT_RUN = ("batch_expired", "batch_cancelled")

    def __init__(self, spec: ServerSettings, model: ServedModel) -> None:
        super().__init__(spec, model)
        if not spec.api_key():  # The SDK sends nothing without one.
            signed = {"Authorization": "Bearer none"}
            self._client = self._client.with_options(default_headers=signed)
        self._batches = self._client.batches
        self._endpoint = f"/v1{model.wire.path}"

    def line(self, request_id: str, body: Json) -> Json:
        return {"custom_id": request_id, "method": "POST", "url": self._endpoint, "body": body}

    def how_to_cancel(self, batch_id: str) -> str:
        variable = self.spec.key_variable
        header = f' -H "Authorization: Bearer ${variable}"' if variable else ""
        return f"curl -X POST {self.spec.url}/batches/{batch_id}/cancel{header}"

    async def _create(self, lines: Sequence[Json], tag: str) -> Any:
        with tempfile.TemporaryFile() as file:
            file.writelines(json.dumps(line).encode() + b"\n" for line in lines)
            file.seek(0)
            sent = await self._client.files.create(file=(f"{tag}.jsonl", file), purpose="batch")
        return await self._batches.create(
            input_file_id=sent.id,
            endpoint=self._endpoint,
            completion_window="24h",
            metadata={"mathchat": tag},
        )

    async def _download(self, batch: BatchState) -> AsyncIterator[bytes]:
        for file_id in batch.files:
            async with self._client.files.with_streaming_response.content(file_id) as response:
                async for chunk in response.iter_bytes():
                    yield chunk
            yield b"\n"

    def _state_of(self, batch: Any) -> BatchState:
        if batch.status is None:
            raise LookupError("status")
        counts, refusal = batch.request_counts, None
        if batch.status == "failed":
            errors = (batch.errors and batch.errors.data) or ()
            reasons = dict.fromkeys(f"{error.message} ({error.code})" for error in errors)
            refusal = "; ".join(reasons)[:1000] or "it gave no reason"
        return BatchState(
            batch.id,
            size=counts.total if counts else 0,
            done=counts.completed + counts.failed if counts else 0,
            ended=batch.status in ("completed", "failed", "expired", "cancelled"),
            tag=(batch.metadata or {}).get("mathchat"),
            refusal=refusal,
            files=tuple(filter(None, (batch.output_file_id, batch.error_file_id))),
        )

    def _result_of(self, line: Json) -> Result:
        if response := line.get("response"):
            return Result(line["custom_id"], response["status_code"], response.get("body") or {})
        error = line.get("error") or {}
        status = None if error.get("code") in self._NOT_RUN else 500
        return Result(line["custom_id"], status, {"error": error})


class AnthropicBatches(BatchAPI):
    """The requests go in one message."""

    most_requests = 100_000
    most_bytes = 256_000_000
    keeps_tags = False
    _STATUS = {
        "invalid_request_error": 400,
        "authentication_error": 401,
        "billing_error": 402,
        "permission_error": 403,
        "not_found_error": 404,
        "request_too_large": 413,
        "rate_limit_error": 429,
    }

    def __init__(self, spec: ServerSettings, model: ServedModel) -> None:
        super().__init__(spec, model)
        # The SDK's own paths begin with the version.
        client = self._client.with_options(base_url=spec.url.removesuffix("/v1"))
        self._batches = client.messages.batches

    def line(self, request_id: str, body: Json) -> Json:
        return {"custom_id": request_id, "params": body}

    def how_to_cancel(self, batch_id: str) -> str:
        variable = self.spec.key_variable
        header = f' -H "x-api-key: ${variable}"' if variable else ""
        address = f"{self.spec.url}/messages/batches/{batch_id}/cancel"
        return f'curl -X POST {address} -H "anthropic-version: 2023-06-01"{header}'

    async def _create(self, lines: Sequence[Json], tag: str) -> Any:
        return await self._batches.create(requests=lines)

    async def _download(self, batch: BatchState) -> AsyncIterator[bytes]:
        # As for single calls, the bodies are read by the wire, and not into the SDK's types.
        results = await self._batches.results(batch.id)
        try:
            async for chunk in results.http_response.aiter_bytes():
                yield chunk
        finally:
            await results.close()

    def _state_of(self, batch: Any) -> BatchState:
        counts = batch.request_counts
        done = counts.succeeded + counts.errored + counts.canceled + counts.expired
        ended = batch.processing_status == "ended"
        return BatchState(batch.id, size=done + counts.processing, done=done, ended=ended)

    def _result_of(self, line: Json) -> Result:
        request_id, result = line["custom_id"], line["result"]
        if result["type"] == "succeeded":
            return Result(request_id, 200, result["message"])
        if result["type"] != "errored":
            return Result(request_id, None, {})
        error = result["error"].get("error") or result["error"]
        return Result(request_id, self._STATUS.get(error.get("type"), 500), {"error": error})


async def batch_api(
    spec: ModelSpec, connect: Callable[[ModelSpec], Awaitable[Endpoint]]
) -> BatchAPI:
    """A model's batch API. Raises `InputError` if its settings rule one out."""
    if not isinstance(spec, ServerSettings):
        raise _no_batches(spec, f"the provider '{spec.provider}' has no batch API")
    if len(spec.urls) > 1:
        raise _no_batches(spec, "batches go to one address, and it has several")
    if getattr(spec, "api_version", None):
        raise _no_batches(spec, "Azure's are reached at /openai/v1, with no 'api_version'")
    model = cast(ServedModel, (await connect(spec)).model)
    return (AnthropicBatches if spec.provider == "anthropic" else OpenAIBatches)(spec, model)


def _no_batches(spec: ModelSpec, why: str) -> InputError:
    return InputError(f"'{spec.title}' can't be run in batches: {why}. Remove 'batch: true'.")
