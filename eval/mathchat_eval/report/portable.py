"""Settings in a form that can leave this machine."""

import os
from pathlib import Path

import yaml

REPORT_FOLDER = "report"


class _Dumper(yaml.SafeDumper):
    """Writes prompts as blocks, and repeats a value where it would write an alias."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def to_yaml(settings: object, run_folder: Path) -> str:
    """`settings` as a config in the report's folder, with its paths relative to that."""
    plain = _relative(settings, run_folder.resolve() / REPORT_FOLDER)
    return yaml.dump(plain, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def short_source(source: str) -> str:
    """A data source by its last two parts, if it is a path on this machine."""
    path = Path(source)
    return "/".join(["…", *path.parts[1:][-2:]]) if path.is_absolute() else source


def _relative(value: object, base: Path) -> object:
    if isinstance(value, dict):
        # A model's name is sent to its server as it stands, even if it looks like a path.
        return {k: v if k == "name" else _relative(v, base) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_relative(item, base) for item in value]
    if isinstance(value, str) and value.startswith("/") and os.path.lexists(value):
        return os.path.relpath(value, base)
    return value
