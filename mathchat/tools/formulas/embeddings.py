"""Where embeddings come from: a local sentence-transformers model, or an endpoint."""

from contextlib import AbstractAsyncContextManager
from functools import cache
from typing import TYPE_CHECKING, Annotated

from pydantic import Field, StringConstraints, field_validator

from mathchat import extras
from mathchat.config import Options
from mathchat.config.places import path_from
from mathchat.runtime import Runtime

if TYPE_CHECKING:
    from mathchat.tools.formulas.embedders import Embedder

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_HUB_SECONDS = 3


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
        is_folder = isinstance(value, str) and value and (path_from(value) / "config.json").exists()
        return str(path_from(value)) if isinstance(value, str) and is_folder else value

    async def open(self, runtime: Runtime) -> "Embedder":
        """The model, which is loaded or connected to once for a runtime."""

        def connect() -> AbstractAsyncContextManager["Embedder"]:
            from mathchat.tools.formulas import embedders

            return embedders.at_endpoint(self) if self.base_url else embedders.local(self)

        return await runtime.shared(("embeddings", self), connect)


@cache
def default_embeddings() -> Embeddings | None:
    """The local model if its extra is installed and it is on disk or can be downloaded."""
    if not extras.installed("embeddings"):
        return None
    import huggingface_hub as hub

    if not isinstance(hub.try_to_load_from_cache(DEFAULT_MODEL, "model.safetensors"), str):
        try:
            url = hub.hf_hub_url(DEFAULT_MODEL, "config.json")
            hub.get_hf_file_metadata(url, timeout=_HUB_SECONDS)
        except Exception:  # Offline, by any of the errors of the hub's HTTP library.
            return None
    return Embeddings()
