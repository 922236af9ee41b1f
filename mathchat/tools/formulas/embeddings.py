"""Turning texts into vectors, with a local sentence-transformers model or an endpoint."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, TypeAlias

from pydantic import Field, StringConstraints, field_validator

from mathchat import extras
from mathchat.config import Options
from mathchat.config.places import path_from
from mathchat.errors import FatalError, InfrastructureError, InputError
from mathchat.models.endpoint import backoff
from mathchat.runtime.resources import Runtime

if TYPE_CHECKING:
    import httpx
    import numpy as np
    from numpy.typing import NDArray
    from sentence_transformers import SentenceTransformer

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# Every method's options import this module, so NumPy waits until a text is embedded.
Vectors: TypeAlias = "NDArray[np.float32]"
_BATCH = 32
_REFUSED = (401, 402, 403, 404)


class Embeddings(Options):
    """An embedding model: at `base_url` if there is one, or else from the hub or a folder."""

    operational = frozenset({"base_url", "api_key_env", "timeout", "retries"})

    name: str = Field(default=DEFAULT_MODEL, min_length=1)
    base_url: Annotated[str, StringConstraints(pattern=r"^https?://")] | None = None
    api_key_env: str | None = None
    timeout: float = Field(default=60, gt=0)
    retries: int = Field(default=4, ge=0, le=50)

    @field_validator("name", mode="before")
    @classmethod
    def _anchor_folder(cls, value: object) -> object:
        if isinstance(value, str) and value and (path_from(value) / "config.json").exists():
            return str(path_from(value))
        return value

    async def open(self, runtime: Runtime) -> "Embedder":
        """The model, which is loaded or connected to once for a runtime."""
        connect = _at_endpoint if self.base_url else _local
        return await runtime.shared(("embeddings", self), partial(connect, self))


@dataclass(frozen=True)
class Embedder:
    """An open embedding model. `source` tells it from others in the cache."""

    source: str
    encode: Callable[[Sequence[str]], Awaitable[Vectors]]

    async def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text."""
        import numpy as np

        # A batch is padded to its longest text, so texts of like length go together.
        order = np.argsort([len(text.encode(errors="replace")) for text in texts], kind="stable")
        batches = (order[i : i + _BATCH] for i in range(0, len(texts), _BATCH))
        encoded = [await self.encode([texts[i] for i in batch]) for batch in batches]
        vectors: Vectors = np.concatenate(encoded)[np.argsort(order)]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        return vectors


@asynccontextmanager
async def _local(settings: Embeddings) -> AsyncIterator[Embedder]:
    """A sentence-transformers model, which works on one thread of its own."""
    extras.require("embeddings", "Searching formulas with a local embedding model")
    loop = asyncio.get_running_loop()
    thread = ThreadPoolExecutor(1)

    async def encode(texts: Sequence[str]) -> Vectors:
        import numpy as np

        vectors = await loop.run_in_executor(
            thread, lambda: model.encode(list(texts), show_progress_bar=False)
        )
        return np.asarray(vectors, np.float32)

    try:
        model = await loop.run_in_executor(thread, _load, settings.name)
        yield Embedder(settings.name, encode)
    finally:
        thread.shutdown(wait=False, cancel_futures=True)


def _load(name: str) -> "SentenceTransformer":
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    # The copy on disk is tried first, so that a machine with no network doesn't wait on the hub.
    for offline in (True, False):
        try:
            model: SentenceTransformer = SentenceTransformer(name, local_files_only=offline)
        except Exception as error:
            cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
        else:
            return model
    raise InputError(
        f"Can't load the embedding model '{name}' ({cause}). Check its name and the network, "
        "or set 'embeddings: none' to search by keywords."
    )


@asynccontextmanager
async def _at_endpoint(settings: Embeddings) -> AsyncIterator[Embedder]:
    """A model behind an OpenAI-compatible /embeddings.

    OpenAI's client would send its organisation, project and header variables to any server.
    """
    import httpx

    headers = {}
    if settings.api_key_env:
        if not (key := os.environ.get(settings.api_key_env, "").strip()):
            raise InputError(
                f"The embedding model '{settings.name}' needs a key. "
                "Set the environment variable that its 'api_key_env' names."
            )
        headers["Authorization"] = f"Bearer {key}"
    async with httpx.AsyncClient(
        base_url=settings.base_url or "", headers=headers, timeout=settings.timeout
    ) as client:
        yield Embedder(f"{settings.base_url} {settings.name}", partial(_request, client, settings))


async def _request(
    client: "httpx.AsyncClient", settings: Embeddings, texts: Sequence[str]
) -> Vectors:
    import httpx

    # A server's own message may quote the key, so only its status is shown.
    server = f"The embedding model '{settings.name}' at {client.base_url.host}"
    body = {"model": settings.name, "input": [*texts], "encoding_format": "float"}
    for tries in range(settings.retries + 1):
        await asyncio.sleep(tries and backoff(tries))
        try:
            reply = await client.post("embeddings", json=body)
        except httpx.HTTPError:
            fault = "can't be reached. Check its 'base_url'"
            continue
        if reply.is_success:
            return _vectors_in(reply, len(texts), server)
        if reply.status_code in _REFUSED:
            raise FatalError(
                f"{server} was refused (HTTP {reply.status_code}). Check its 'name' and "
                "'base_url'. It is sent no key but the one that its 'api_key_env' names."
            )
        fault = f"failed (HTTP {reply.status_code})"
    raise InfrastructureError(f"{server} {fault}.")


def _vectors_in(reply: "httpx.Response", count: int, server: str) -> Vectors:
    import numpy as np

    with suppress(AttributeError, KeyError, TypeError, ValueError):
        rows = sorted(reply.json()["data"], key=lambda row: row.get("index") or 0)
        vectors = np.array([row["embedding"] for row in rows], np.float32)
        if vectors.ndim == 2 and len(vectors) == count and np.isfinite(vectors).all():
            return vectors
    raise InfrastructureError(f"{server} did not reply with a vector for each text.")
