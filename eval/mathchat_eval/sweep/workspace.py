"""A folder with a config and the prompts to edit, in which each names the copies."""

import json
import os
import re
from pathlib import Path
from typing import Any

import yaml

from mathchat.config import Prompt
from mathchat.errors import InputError
from mathchat.files import bundled
from mathchat.methods.registry import METHODS
from mathchat_eval.sweep.edits import as_mapping
from mathchat_eval.sweep.loading import Flags, read_config

CONFIG_NAME = "sweep.yaml"
_EXTENDS = re.compile(r"^extends: (\w+)$", re.MULTILINE)


def create_workspace(folder: Path, config: str) -> list[Path]:
    """Write the bundled `config` and all prompts into `folder`. Nothing is overwritten."""
    texts = {folder / CONFIG_NAME: _config_text(config, folder.resolve().name)}
    for path in sorted(bundled("prompts").glob("*.yaml")):
        text = _EXTENDS.sub(r"extends: \1.yaml", path.read_text("utf-8"))
        texts[folder / "prompts" / path.name] = text
    if taken := next((path for path in texts if os.path.lexists(path)), None):
        raise InputError(f"{taken} is already there, so nothing was written. Name another folder.")
    (folder / "prompts").mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        path.write_text(text, "utf-8")
    return list(texts)


def _config_text(config: str, name: str) -> str:
    data, _ = read_config(config, Flags())
    if "methods" not in data:
        raise InputError(f"--config: '{config}' is not a sweep. Choose another.")
    # Under the bundled name, two studies would write to one folder.
    data["name"] = name or config
    data["methods"] = [_with_own_prompts(as_mapping(one, "methods")) for one in data["methods"]]
    plain = json.loads(json.dumps(data))  # Without the places, which YAML can't write.
    body = yaml.safe_dump(plain, sort_keys=False, default_flow_style=None, width=100)
    return (
        f"# A copy of the bundled '{config}' config. Paths are relative to this file.\n"
        "# A file in prompts/ is used where this file, or a prompt that it uses, names it.\n"
        "# 'mathchat list' shows the methods, tools, presets and data sets that can be named,\n"
        "# and 'mathchat list METHOD' shows a method's options.\n" + body
    )


def _with_own_prompts(method: dict[str, Any]) -> dict[str, Any]:
    for key, field in METHODS.find(method["kind"]).model_fields.items():
        kind = field.annotation
        if isinstance(kind, type) and issubclass(kind, Prompt):
            texts = as_mapping(method.get(key), "prompt")
            path = f"prompts/{texts.pop('extends', kind.default)}.yaml"
            method[key] = {"extends": path, **texts} if texts else path
        elif key == "method":
            inner = method.get(key) or field.get_default(call_default_factory=True).kind
            method[key] = _with_own_prompts(as_mapping(inner, "methods"))
    return method
