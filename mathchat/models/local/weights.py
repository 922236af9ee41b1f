"""Which weights to load, and finding their files: in a folder, in the cache or on the hub."""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any, Literal

import huggingface_hub as hub
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from pydantic import Field, field_validator, model_validator

from mathchat.config.options import Options
from mathchat.config.places import error_at, path_from
from mathchat.errors import FatalError, InputError
from mathchat.extras import require
from mathchat.models.spec import ModelSpec
from mathchat.serial import digest

HUB_TIMEOUT = 8
_SETTINGS = (".json", ".jinja", ".model", ".txt", ".tiktoken")
_WEIGHTS = (("model", ".safetensors"), ("pytorch_model", ".bin"))
_REFUSED = (401, 403, 404)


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
        return _resolve_name(name) if isinstance(name, str) else name

    def weights(self) -> "Weights":
        """These settings alone, without what a subclass adds."""
        return Weights.model_construct(**{key: getattr(self, key) for key in Weights.model_fields})

    async def check(self, runtime: object) -> None:
        """Raise `InputError` within seconds if the model can't be had. Nothing is downloaded."""
        require("local", f"The local model '{self.name}'")
        await asyncio.to_thread(lambda: _on_disk(self) or _hub_files(self))


class InProcessSpec(Weights, ModelSpec):
    """Any model whose weights this process loads."""

    operational = ModelSpec.operational | Weights.operational

    @model_validator(mode="before")
    @classmethod
    def _keep_written_name(cls, data: Any) -> Any:
        # Reports show a folder as the config wrote it, not as a path of this machine.
        name = data.get("name") if isinstance(data, dict) else None
        if isinstance(name, str) and not data.get("label") and _resolve_name(name) != name:
            return data | {"label": name}
        return data

    @property
    def location(self) -> str:
        """For a folder, this changes with its files: training may put new weights there."""
        folder = Path(self.name)
        if not (folder.is_absolute() and folder.is_dir()):
            return self.provider
        files = [(file.name, file.stat()) for file in sorted(folder.iterdir()) if file.is_file()]
        state = digest([(name, stat.st_size, stat.st_mtime_ns) for name, stat in files])
        return f"{self.provider}:{state[:12]}"


def _resolve_name(name: str) -> str:
    """A folder's absolute path, or else a hub id as it stands."""
    if not name:
        return name
    folder = path_from(name)
    if folder.is_file():
        raise error_at(name, f"{folder} is a file. Name the folder that holds config.json.")
    is_path = name.startswith((".", "~")) or name.count("/") > 1
    return str(folder) if is_path or folder.is_dir() else name


def fetch(weights: Weights) -> Path:
    """The folder with the model's files. The hub is asked only if they are not all here yet."""
    if folder := _on_disk(weights):
        return folder
    files = _hub_files(weights)
    if not sys.stderr.isatty():
        print(f"Downloading {weights.name} ...", file=sys.stderr)
    try:
        paths = [hub.hf_hub_download(weights.name, f, revision=weights.revision) for f in files]
    except Exception as error:
        raise FatalError(
            f"The download of '{weights.name}' failed ({_first_line(error)}). Run again. "
            "A gated model needs its licence accepted on the hub, and HF_TOKEN set."
        ) from None
    return Path(paths[0]).parent


def _on_disk(weights: Weights) -> Path | None:
    folder = Path(weights.name)
    if folder.is_absolute():
        if not folder.is_dir():
            raise InputError(f"There is no model folder {folder}. Check the path.")
        if not ((folder / "config.json").is_file() and _has_weights(folder)):
            raise InputError(
                f"{folder} is not a whole transformers model: it needs config.json and all of "
                "model*.safetensors. Merge a LoRA adapter into its base model first."
            )
        return folder
    try:
        config = hub.try_to_load_from_cache(weights.name, "config.json", revision=weights.revision)
    except HFValidationError:
        raise _unknown(weights) from None
    if isinstance(config, str) and _has_weights(Path(config).parent):
        return Path(config).parent
    return None


def _has_weights(folder: Path) -> bool:
    for stem, suffix in _WEIGHTS:
        index = folder / f"{stem}{suffix}.index.json"
        try:
            names = set(json.loads(index.read_bytes())["weight_map"].values())
        except (OSError, ValueError, KeyError):
            names = {stem + suffix}
        if all((folder / name).is_file() for name in names):
            return True
    return False


def _hub_files(weights: Weights) -> list[str]:
    """The files to download. Weights come last, so that having them means having everything."""
    try:
        info = hub.model_info(weights.name, revision=weights.revision, timeout=HUB_TIMEOUT)
    except Exception as error:
        if isinstance(error, HfHubHTTPError) and error.response.status_code in _REFUSED:
            raise _unknown(weights) from None
        raise InputError(
            f"The model '{weights.name}' is not downloaded yet, and the hub can't be reached "
            f"({_first_line(error)}). Connect, or give a local copy as 'name: ./FOLDER'."
        ) from None
    names = [file.rfilename for file in info.siblings or () if "/" not in file.rfilename]
    wanted = (*_SETTINGS, ".py") if weights.trust_remote_code else _SETTINGS
    for stem, suffix in _WEIGHTS:
        parts = [name for name in names if name.startswith(stem) and name.endswith(suffix)]
        if parts and "config.json" in names:
            return [name for name in names if name.endswith(wanted)] + parts
    raise InputError(
        f"'{weights.name}' has no config.json with weights that transformers reads. "
        "Serve a GGUF model with llama.cpp or Ollama, and give its base_url."
    )


def _unknown(weights: Weights) -> InputError:
    revision = f" at revision '{weights.revision}'" if weights.revision else ""
    token = "" if os.environ.get("HF_TOKEN") else " For a private model, set HF_TOKEN."
    return InputError(
        f"'{weights.name}' is not a folder, and the hub offers no such model{revision}. "
        f"Check the spelling (ORG/NAME, or ./FOLDER).{token}"
    )


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
