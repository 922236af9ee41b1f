"""From the flags of `solve`, `chat` and `ui` to the models and methods that a sweep would use."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mathchat.apps.dialogue import ExampleSource
from mathchat.apps.model_choice import model_entries
from mathchat.config import validate
from mathchat.config.places import Place, placed
from mathchat.errors import InputError, suggest
from mathchat.methods.few_shot import WorkedExamples
from mathchat.methods.registry import METHODS
from mathchat.models import ModelSpec
from mathchat.runtime.journal import Journal
from mathchat.runtime.resources import Runtime
from mathchat_eval.datasets import load_examples
from mathchat_eval.store.budget import Meter, MeteredJournal
from mathchat_eval.sweep.config import Sweep
from mathchat_eval.sweep.edits import as_mapping, assign, expand_grids, title_of
from mathchat_eval.sweep.loading import Flags, apply_setting, read_config

_SETTABLE = ("models", "methods", "seed", "budget", "dataset", "sandbox", "concurrency")
_SHORT_FOR = {"model": "models.*", "method": "methods.*"}
# A router has no default routes, and `autogen` no default team.
_READY_METHODS = [
    "mathchat",
    *(kind for kind in METHODS.builtins if kind not in ("mathchat", "router", "autogen")),
]


@dataclass(frozen=True)
class Choice:
    """The flags, as they were given."""

    config: str | None
    methods: Sequence[str]
    model: str | None
    base_url: str | None
    api_key_env: str | None
    preset: str | None
    settings: Sequence[str]
    prompt: str | None = None
    tools: Sequence[str] = ()


def choose(choice: Choice, *, several: bool) -> Sweep:
    """A sweep of all the models and methods that the flags allow, or else of the first of each."""
    if choice.config is None:
        data: dict[str, Any] = {"name": "solve", "dataset": "sample", "methods": _READY_METHODS}
        source = ""
    else:
        flags = Flags(base_url=choice.base_url, model=choice.model)
        data, source = read_config(choice.config, flags)
        data = {key: value for key, value in data.items() if key not in ("baseline", "race")}
        if not data.get("datasets"):
            data.setdefault("dataset", "sample")
    models = _models(_entries(data, "models"), choice, several)
    methods = _entries(data, "methods")
    methods = [_named(methods, name) for name in dict.fromkeys(choice.methods)] or methods
    data["models"], data["methods"] = (models, methods) if several else (models[:1], methods[:1])
    if choice.prompt is not None:
        _set_option(data, "prompt", flagged(choice.prompt, "--prompt"))
    if choice.tools:
        _set_option(data, "tools", tool_names(choice.tools))
    for setting in choice.settings:
        apply_setting(data, _in_full(setting))
    return validate(Sweep, data, source)


def example_source(sweep: Sweep) -> ExampleSource:
    """The worked examples that a run of `sweep` would show. They are loaded now."""
    parts = {part.key: part for part in sweep.parts(WorkedExamples)}
    pools = {
        key: load_examples(part.examples, sweep.suite[0].spec, sweep.seed)
        for key, part in parts.items()
    }
    return lambda part, question: pools[part.key].pick(question.problem, question.subject, part.k)


def runtime_for(sweep: Sweep) -> Runtime:
    """A runtime with the sweep's sandbox."""
    return Runtime(concurrency=sweep.concurrency, sandbox=sweep.sandbox.create([]))


def journal_for(sweep: Sweep) -> Journal:
    """Holds all the questions of one command to the sweep's budget."""
    sweep.require_prices()
    return MeteredJournal(Meter(sweep.budget))


def flagged(value: str, flag: str) -> str:
    """`value`, marked so that an error about it names the flag."""
    return placed(value, Place(flag))


def tool_names(values: Sequence[str]) -> list[str]:
    """The names in each `--tools`, which commas may part."""
    names = (name.strip() for value in values for name in value.split(","))
    return [flagged(name, "--tools") for name in names if name]


def _entries(data: dict[str, Any], key: str) -> list[dict[str, Any]]:
    listed = data.get(key) or []
    entries = expand_grids(listed if isinstance(listed, list) else [listed])
    return [as_mapping(entry, key) for entry in entries]


def _models(listed: list[dict[str, Any]], choice: Choice, several: bool) -> list[dict[str, Any]]:
    server: dict[str, Any] = {}
    for key in ("preset", "base_url", "api_key_env"):
        if (value := getattr(choice, key)) is not None:
            flag = f"--{key.replace('_', '-')}"
            server[flagged(key, flag)] = flagged(value, flag)
    if not listed:
        return asyncio.run(model_entries(choice.model, server, several=several))
    if choice.preset is not None:
        # The config's server, key and price are not the preset's.
        kept = ModelSpec.model_fields.keys() - {"provider", "price"}
        listed = [{key: model[key] for key in model.keys() & kept} for model in listed]
    return [model | server for model in listed]


def _named(listed: list[dict[str, Any]], name: str) -> dict[str, Any]:
    """The config's method of that label or else that kind, or else the kind with its defaults."""
    matches = [entry for entry in listed if title_of(entry) == name]
    matches += [entry for entry in listed if entry.get("kind") == name]
    if not matches and name not in METHODS.builtins and ":" not in name:
        advice = suggest(name, {*METHODS.builtins, *map(title_of, listed)})
        raise InputError(f"--method: unknown method '{name}'. {advice}")
    return matches[0] if matches else {"kind": flagged(name, "--method")}


def _set_option(data: dict[str, Any], key: str, value: object) -> None:
    """Set it in the method or, as for a vote, in the method that this one runs."""
    for entry in data["methods"]:
        while key not in (fields := METHODS.find(str(entry.get("kind"))).model_fields):
            if "method" not in fields:
                raise InputError(f"--{key}: the method '{title_of(entry)}' takes no {key}.")
            inner = (
                entry.get("method") or fields["method"].get_default(call_default_factory=True).kind
            )
            entry["method"] = dict(as_mapping(inner, "method"))
            entry = entry["method"]
        assign(entry, flagged(key, f"--{key}"), value)


def _in_full(setting: str) -> str:
    path, equals, value = setting.partition("=")
    head, dot, rest = path.strip().partition(".")
    if equals and head not in (*_SETTABLE, *_SHORT_FOR):
        raise InputError(
            f"--set {path}: write method.KEY or model.KEY, as in method.max_turns=5 or "
            "model.temperature=0. seed, budget, dataset, sandbox and concurrency can be set too."
        )
    return f"{_SHORT_FOR.get(head, head)}{dot}{rest}{equals}{value}"
