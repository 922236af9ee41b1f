"""`mathchat list`."""

import inspect
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mathchat.errors import InputError, MathChatError, suggest
from mathchat_eval.cli.terminal import console, printable, table

if TYPE_CHECKING:
    from mathchat.registry import Registry


def list_names(
    what: Annotated[
        str | None,
        typer.Argument(help="One section, such as methods; or a method's name, for its options."),
    ] = None,
) -> None:
    """List the configs, methods, prompts, tools, data sets and runs that can be named."""
    from mathchat.methods.registry import METHODS

    sections = _sections()
    if what and what in METHODS.builtins:
        _show(f"options of {what}", _options(what))
    elif what is None or what in sections:
        for title in [what] if what else sections:
            _show(title, sections[title]())
    else:
        raise InputError(f"Can't list '{what}'. {suggest(what, [*sections, *METHODS.builtins])}")


def _sections() -> dict[str, Callable[[], dict[str, str]]]:
    from mathchat.methods.registry import METHODS
    from mathchat.search.rewards import REWARDS
    from mathchat.tools.registry import TOOLS
    from mathchat_eval.datasets import bundled_sources

    return {
        "configs": lambda: _files("configs"),
        "methods": lambda: _registered(METHODS),
        "prompts": lambda: _files("prompts"),
        "tools": lambda: _registered(TOOLS),
        "rewards": lambda: _registered(REWARDS),
        "datasets": bundled_sources,
        "presets": lambda: _files("configs/models"),
        "runs": _runs,
    }


def _show(title: str, names: dict[str, str]) -> None:
    rows = table(title, "")
    rows.columns[0].no_wrap = True
    for name, description in names.items():
        rows.add_row(printable(name), printable(description))
    if names:
        console().print(rows, "", soft_wrap=False)


def _files(folder: str) -> dict[str, str]:
    """Each bundled file, with the first sentence of its opening comment."""
    from itertools import takewhile

    from mathchat.files import bundled

    described = {}
    for path in sorted(bundled(folder).glob("*.yaml")):
        lines = takewhile(re.compile(r"# \S").match, path.read_text("utf-8").split("\n"))
        described[path.stem] = " ".join(line.lstrip("# ") for line in lines).partition(". ")[0]
    return {name: text.rstrip(".") + "." for name, text in described.items()}


def _registered(registry: "Registry[Any]") -> dict[str, str]:
    docs = {name: inspect.getdoc(registry.find(name)) or "" for name in registry.builtins}
    return {name: " ".join(doc.partition("\n\n")[0].split()) for name, doc in docs.items()}


def _options(method: str) -> dict[str, str]:
    from mathchat.config import Prompt
    from mathchat.methods.registry import METHODS

    def shown(value: Any) -> str:
        if isinstance(value, tuple):
            return f"[{', '.join(map(shown, value))}]"
        if isinstance(value, Prompt):
            return value.default
        if value is None or isinstance(value, bool):
            return json.dumps(value)
        return str(getattr(value, "kind", value))

    return {
        name: "required" if it.is_required() else shown(it.get_default(call_default_factory=True))
        for name, it in METHODS.find(method).model_fields.items()
        if name != "kind"
    }


def _runs() -> dict[str, str]:
    from mathchat_eval.store import is_run, open_run

    runs = {}
    for folder in filter(is_run, sorted(Path("results").glob("*"))):
        try:
            run = open_run(folder)
            runs[str(folder)] = f"{run.scored} of {run.planned} attempts scored."
        except MathChatError as error:
            runs[str(folder)] = str(error)
    return runs
