"""Formulas as YAML holds them: the bundled ones, and the user's own."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from pydantic import Field, field_validator

from mathchat.config import Options, validate
from mathchat.config.places import error_at
from mathchat.config.yaml_files import load_yaml
from mathchat.errors import InputError
from mathchat.files import bundled


class Formula(Options):
    """One entry of a library."""

    name: str = Field(min_length=1)
    formula: tuple[str, ...] = Field(min_length=1)
    """Its statements, in LaTeX. They are shown, but never searched."""
    description: str = Field(min_length=1)
    """What it is for, in plain words and without notation."""
    topic: str = "Other"
    where: str = ""
    """What the letters stand for, and when the statements hold."""
    also: tuple[str, ...] = ()
    """Other names and uses, in any language. They are searched, but never shown."""
    examples: tuple[str, ...] = ()
    """Problems that need it, with no answers. They too are searched, but never shown."""

    @field_validator("formula", "also", "examples", mode="before")
    @classmethod
    def _one_as_list(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value


def load_library(paths: Sequence[Path] = (), *, with_bundled: bool = True) -> list[Formula]:
    """The formulas in `paths`. One that has the name of an earlier file's takes its place."""
    own = sorted((bundled("prompts") / "formulas").glob("*.yaml")) if with_bundled else []
    formulas: dict[str, Formula] = {}
    for path in (*own, *paths):
        formulas |= _read(path, path.stat().st_mtime_ns if path.is_file() else 0)
    return list(formulas.values())


@lru_cache(maxsize=64)
def _read(path: Path, _changed: int) -> dict[str, Formula]:
    entries = load_yaml(path)
    if not isinstance(entries, list) or not entries:
        raise InputError(
            f"{path}, line 1: expected a list of formulas. Begin each with '- name:', "
            "and give it a 'formula' and a 'description'."
        )
    formulas: dict[str, Formula] = {}
    for entry in entries:
        first_key = next(iter(entry), "") if isinstance(entry, dict) else entry
        formula = validate(Formula, entry, str(getattr(first_key, "place", path)))
        if formulas.setdefault(formula.name.casefold(), formula) is not formula:
            raise error_at(first_key, f"'{formula.name}' is given twice. Keep one.")
    return formulas
