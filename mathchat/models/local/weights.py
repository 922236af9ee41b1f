"""Which weights to load and how, as a config says it. Nothing heavy is imported here."""

import asyncio
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, field_validator

from mathchat.config.options import Options
from mathchat.config.places import error_at, path_from
from mathchat.extras import require

if TYPE_CHECKING:
    from mathchat.runtime import Runtime


class Weights(Options):
    """A transformers model on the hub or in a folder."""

    operational = frozenset({"device", "batch_size", "cache_gigabytes"})

    name: str = Field(min_length=1)
    """A hub id, or a folder relative to the config."""
    revision: str | None = None
    dtype: Literal["auto", "bfloat16", "float16", "float32"] = "auto"
    device: str = Field(default="auto", pattern=r"^(auto|cpu|mps|(cuda|xpu)(:\d+)?)$")
    trust_remote_code: bool = False
    batch_size: int = Field(default=64, gt=0)
    """The most replies that are written at once."""
    cache_gigabytes: float | None = Field(default=None, gt=0)
    """The memory for keys and values. By default, a share of what the weights leave free."""

    @field_validator("name", mode="before")
    @classmethod
    def _folder_in_full(cls, name: Any) -> Any:
        return resolve_name(name) if isinstance(name, str) else name

    def weights(self) -> "Weights":
        """These settings alone, without what a subclass adds."""
        return Weights.model_construct(**{key: getattr(self, key) for key in Weights.model_fields})

    async def check(self, runtime: "Runtime") -> None:
        require("local", f"The local model '{self.name}'")
        from mathchat.models.local.hub import check_exists

        await asyncio.to_thread(check_exists, self)


def resolve_name(name: str) -> str:
    """A folder's absolute path, or else a hub id as it stands."""
    if not name:
        return name
    folder = path_from(name)
    if folder.is_file():
        raise error_at(name, f"{folder} is a file. Name the folder that holds config.json.")
    is_path = name.startswith((".", "~")) or name.count("/") > 1
    return str(folder) if is_path or folder.is_dir() else name
