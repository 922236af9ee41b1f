"""The commands for getting ready: `init`, `doctor` and `list`."""

import inspect
import json
import re
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mathchat.errors import InputError, MathChatError, suggest
from mathchat.plurals import out_of
from mathchat.untrusted import printable
from mathchat_eval.cli import exits
from mathchat_eval.cli.run import BaseUrls, DatasetName, KeyVariable, ModelName, Settings
from mathchat_eval.cli.terminal import console, say, table

if TYPE_CHECKING:
    from mathchat.config import Options
    from mathchat.config.registry import Registry


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to put them.")] = Path(),
    config: Annotated[str, typer.Option(help="The bundled config to start from.")] = "starter",
) -> None:
    """Copy a config and its prompts into a folder, for editing."""
    from mathchat.config.places import bundled_names
    from mathchat_eval.sweep.workspace import CONFIG_NAME, create_workspace

    if config not in (names := bundled_names("configs")):
        raise InputError(f"--config: unknown config '{config}'. {suggest(config, names)}")
    written = create_workspace(folder, config)
    print(f"Wrote {folder / CONFIG_NAME} and {len(written) - 1} prompts in {folder / 'prompts'}.")
    print(f"Edit them, then try: mathchat run {folder / CONFIG_NAME} --dry-run")


def doctor(
    config: Annotated[
        str | None, typer.Argument(help="Also check this config's data, endpoints and tools.")
    ] = None,
    settings: Settings = None,
    model: ModelName = None,
    base_url: BaseUrls = None,
    api_key_env: KeyVariable = None,
    dataset: DatasetName = None,
) -> None:
    """Show the sandbox's level, the extras, and whether a config can run. No tokens are spent."""
    from mathchat_eval.sweep import Flags, load_sweep
    from mathchat_eval.sweep.health import check_machine, check_sweep

    checks = list(check_machine())
    if config:
        flags = Flags(settings or (), model, base_url, dataset, api_key_env=api_key_env)
        checks += check_sweep(load_sweep(config, flags))
    styles = {"ok": "green", "note": "yellow", "FAIL": "bold red"}
    for check in checks:
        console().print(f"{check.state:<5}", style=styles[check.state], end="")
        say(f"{check.subject}: {check.detail}")
    if any(check.state == "FAIL" for check in checks):
        raise typer.Exit(exits.BAD_INPUT)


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
        _show(f"options of {what}", defaults_of(METHODS.find(what)))
    elif what is None or what in sections:
        for title in [what] if what else sections:
            _show(title, sections[title]())
    else:
        raise InputError(f"Can't list '{what}'. {suggest(what, [*sections, *METHODS.builtins])}")


def _sections() -> dict[str, Callable[[], dict[str, str]]]:
    from mathchat.methods.registry import METHODS
    from mathchat.methods.search.rewards import REWARDS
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
    from mathchat.files import bundled

    described = {}
    for path in sorted(bundled(folder).glob("*.yaml")):
        lines = takewhile(re.compile(r"# \S").match, path.read_text("utf-8").split("\n"))
        described[path.stem] = " ".join(line.lstrip("# ") for line in lines).partition(". ")[0]
    return {name: text.rstrip(".") + "." for name, text in described.items()}


def _registered(registry: "Registry[Any]") -> dict[str, str]:
    docs = {name: inspect.getdoc(registry.find(name)) or "" for name in registry.builtins}
    return {name: " ".join(doc.partition("\n\n")[0].split()) for name, doc in docs.items()}


def defaults_of(kind: "type[Options]") -> dict[str, str]:
    """Each option's default, as a config would write it. It is empty if nothing is set."""
    from mathchat.config import Options, Prompt

    def shown(value: Any) -> str:
        if isinstance(value, tuple):
            return f"[{', '.join(map(shown, value))}]" if value else ""
        if isinstance(value, Options):
            return value.default if isinstance(value, Prompt) else getattr(value, "kind", "")
        if isinstance(value, bool | int | float):
            return json.dumps(value)
        return value if isinstance(value, str) else ""

    return {
        name: "required"
        if field.is_required()
        else shown(field.get_default(call_default_factory=True))
        for name, field in kind.model_fields.items()
        if name != "kind"
    }


def _runs() -> dict[str, str]:
    from mathchat_eval.store import is_run, open_run

    runs = {}
    for folder in filter(is_run, sorted(Path("results").glob("*"))):
        try:
            run = open_run(folder)
            runs[str(folder)] = f"{out_of(run.scored, run.planned, 'attempt')} scored."
        except MathChatError as error:
            runs[str(folder)] = str(error)
    return runs
