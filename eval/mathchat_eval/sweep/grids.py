"""Grids: one entry of `models` or `methods` that stands for every combination of some options."""

import copy
import itertools
import json
import math
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

from mathchat.config.places import YAML_SUFFIXES, error_at
from mathchat.config.yaml_files import key_in
from mathchat_eval.sweep.edits import assign

MAX_COMBINATIONS = 1000


def expand_grids(entries: Sequence[Any]) -> list[Any]:
    """`entries`, with each that has a `grid` replaced by its labelled combinations."""
    expanded: list[Any] = []
    for entry in entries:
        has_grid = isinstance(entry, dict) and "grid" in entry
        expanded += _combinations(entry) if has_grid else [entry]
    return expanded


def _combinations(entry: dict[str, Any]) -> Iterator[dict[str, Any]]:
    grid, place = entry["grid"], key_in(entry, "grid")
    if not (
        isinstance(grid, dict) and grid and all(isinstance(v, list) and v for v in grid.values())
    ):
        raise error_at(place, "a grid gives a list for each option, as in {max_turns: [5, 15]}.")
    if math.prod(map(len, grid.values())) > MAX_COMBINATIONS:
        raise error_at(place, f"this grid has over {MAX_COMBINATIONS} combinations. Use fewer.")
    base = {key: value for key, value in entry.items() if key != "grid"}
    for values in itertools.product(*grid.values()):
        combination = copy.deepcopy(base)
        chosen = dict(zip(grid, values, strict=True))
        for path, value in chosen.items():
            assign(combination, path, value)
        yield combination | {"label": _label(combination, chosen)}


def _label(entry: dict[str, Any], chosen: dict[str, Any]) -> str:
    naming = next((key for key in ("label", "kind", "name") if entry.get(key)), "")
    shown = ", ".join(f"{path}={_short(value)}" for path, value in chosen.items() if path != naming)
    return f"{entry.get(naming)} ({shown})" if shown else str(entry[naming])


def _short(value: Any) -> str:
    if isinstance(value, str):
        return PurePath(value).stem if value.endswith(YAML_SUFFIXES) else " ".join(value.split())
    if isinstance(value, list):
        return "+".join(map(_short, value))
    if isinstance(value, dict):
        return " ".join(f"{key}:{_short(item)}" for key, item in value.items())
    return json.dumps(value)
