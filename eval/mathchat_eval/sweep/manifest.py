"""Making a plan the one that a store holds, without mixing in work done under other settings."""

import itertools
import json
import platform
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from mathchat.answers import GRADER_VERSION
from mathchat.errors import InputError
from mathchat.models import ModelSpec
from mathchat.serial import digest
from mathchat.version import __version__
from mathchat_eval.records import Key, Manifest, Problem
from mathchat_eval.scoring.overrides import relabel_overrides
from mathchat_eval.scoring.verdicts import regrade_store
from mathchat_eval.store import Store
from mathchat_eval.store.migrate import may_count_cut_thoughts
from mathchat_eval.store.prices import follow_prices
from mathchat_eval.store.tables import Tables
from mathchat_eval.sweep.plan import Plan
from mathchat_eval.sweep.settings import (
    compare_settings,
    is_from_another_release,
    save_settings,
    text_difference,
)
from mathchat_eval.sweep.suite import Benchmark

_MOST_LINES = 40
_VOTES_COUNTED = "votes counted"
_LEVELS = ("limits_only", "partial", "full")


def refuse_changes(stored: Tables, plan: Plan, folder: Path) -> None:
    """Raise `InputError` if the plan would give a stored name another meaning."""
    manifest = stored.manifest()
    if manifest is None or not stored.worked_on("model"):
        return
    lines = compare_settings(plan.sweep, stored, may_keep=False).edits
    for method, benchmark in _changed_examples(stored, plan):
        # Another release may have read the same file differently.
        if not (benchmark.carried_over and is_from_another_release(stored, method)):
            lines += [f"method '{method}':", f"  its worked examples for {benchmark.label}"]
    relabel = "give the changed model or method a new 'label' to keep both here, " if lines else ""
    if manifest.seed != plan.sweep.seed:
        lines, relabel = [f"seed: {manifest.seed} -> {plan.sweep.seed}"], ""
    if bool(manifest.config.get("training")) != bool(plan.guide):
        lines, relabel = ["one of the two runs is a search for training data"], ""
    lines = lines or list(_changed_problems(stored, plan))
    if lines:
        shown = lines[:_MOST_LINES] + (["..."] if len(lines) > _MOST_LINES else [])
        raise InputError(
            f"{folder} holds results from different settings, which can't be mixed with new ones. "
            "What changed:\n" + "".join(f"  {line}\n" for line in shown) + f"To go on, {relabel}"
            "start a new folder with --out, or undo the change. Nothing was run."
        )


class _Examples(NamedTuple):
    """The worked examples of one method for one subject, and the names that they are stored by."""

    method: str
    benchmark: Benchmark
    kind: str
    label: str
    identity: str


def _examples(plan: Plan) -> Iterator[_Examples]:
    for method, benchmark in itertools.product(plan.sweep.methods, plan.benchmarks):
        if not plan.pools[benchmark.label, method.title]:
            continue
        kind = f"examples for {plan.stored_label(benchmark.label)}"
        for subject in sorted({problem.subject for problem in benchmark.problems}):
            shown = plan.examples(method, Problem("", "", "", subject, dataset=benchmark.label))
            identity = json.dumps({"worked examples": digest(list(shown.values()))})
            yield _Examples(method.title, benchmark, kind, f"{method.title}/{subject}", identity)


def _changed_examples(stored: Tables, plan: Plan) -> list[tuple[str, Benchmark]]:
    worked = stored.worked_on("method")
    changed = {
        (examples.method, examples.benchmark.label): examples.benchmark
        for examples in _examples(plan)
        if examples.method in worked
        and stored.identity(examples.kind, examples.label) not in (None, examples.identity)
    }
    return [(method, benchmark) for (method, _), benchmark in changed.items()]


def _changed_problems(store: Tables, plan: Plan) -> Iterator[str]:
    known, worked = store.problems(), store.problems_worked_on()
    for problem in plan.problems:
        key = plan.stored_label(problem.dataset), problem.id
        before = known.get(key)
        if before is None or key not in worked:
            continue
        name = f"'{problem.id}'" + f" of {problem.dataset}" * (len(plan.benchmarks) > 1)
        if before.text != problem.text:
            yield f"the text of problem {name}:"
            yield from (f"  {line}" for line in text_difference(before.text, problem.text))
        elif before.subject != problem.subject:
            yield f"the subject of problem {name}: {before.subject} -> {problem.subject}"


def store_plan(store: Store, plan: Plan, confinement: str | None) -> Plan:
    """Store the plan, and return it as it then is. `confinement` is None if no attempt will run."""
    with store.transaction():
        plan = _follow_labels(store, plan)
        before, known = store.manifest(), store.problems()
        manifest = _manifest(plan, before, confinement)
        sizes = {data.label: (len(data.problems), data.samples) for data in plan.benchmarks}
        store.save_plan(manifest, plan.problems, manifest.cells(sizes))
        save_settings(store, plan.sweep, plan.kept)
        for method, _ in _changed_examples(store, plan):
            store.add_note(f"The worked examples of {method} are read anew since the run began.")
        for examples in _examples(plan):
            store.save_identity(examples.kind, examples.label, examples.identity)
        for (_, label), paths in plan.kept.items():
            store.add_note(f"{label} keeps its stored {', '.join(paths)}, not today's default.")
        _follow_models(store, plan)
        _reopen_misread(store, plan, before)
        if before:
            pairs = [(known[new.key], new) for new in plan.problems if new.key in known]
            _follow_grading(store, pairs, before.versions, manifest.versions)
    return plan


def _follow_labels(store: Store, plan: Plan) -> Plan:
    """Move the stored work of renamed data sets to their new labels."""
    if plan.former_labels:
        relabel_overrides(store, {old: new for new, old in plan.former_labels.items()})
    for new, old in plan.former_labels.items():
        store.relabel(old, new)
    return replace(plan, former_labels={})


def _follow_grading(
    store: Store, pairs: list[tuple[Problem, Problem]], then: dict[str, str], now: dict[str, str]
) -> None:
    """Regrade for a changed gold, tolerance or grader, and disclose any other change of version."""
    if new_golds := sum(old.gold != new.gold for old, new in pairs):
        store.add_note(f"{new_golds} gold answers were changed, and their attempts regraded.")
    new_tolerance = any(old.tolerance != new.tolerance for old, new in pairs)
    if new_golds or new_tolerance or then["grader"] != GRADER_VERSION:
        regrade_store(store)
    for name, version in now.items():
        if name != "grader" and then.get(name, version) != version:
            store.add_note(f"The run began with {name} {then[name]} and went on with {version}.")


def in_plan(store: Store) -> Callable[[Key], bool]:
    """Tells whether the stored plan asks for an attempt."""
    samples = {(cell.dataset, cell.model, cell.method): cell.samples for cell in store.cells()}
    problems = {problem.key for problem in store.planned_problems()}
    return lambda key: (
        key.sample < samples.get((key.dataset, key.model, key.method), 0)
        and key.problem in problems
    )


def _manifest(plan: Plan, before: Manifest | None, confinement: str | None) -> Manifest:
    sweep = plan.sweep
    unused = {"datasets" if sweep.dataset else "dataset"}
    config = _portable(sweep.model_dump(mode="json", exclude=unused))
    written = config.get("datasets") or [config["dataset"]]
    for keys, data in zip(written, plan.benchmarks, strict=True):
        keys.update(source=data.info.source, keep_drawings=data.spec.keep_drawings)
        keys.update({} if sweep.dataset else {"label": data.label})
    if plan.guide:
        config["training"] = True
    levels = [level for level in (confinement, before and before.confinement) if level]
    versions = before.versions if before and not confinement else _versions()
    return Manifest(
        name=sweep.name,
        data=plan.benchmarks[0].info,
        datasets={data.label: data.info for data in plan.benchmarks},
        models={m.title: d for m, d in zip(sweep.models, config["models"], strict=True)},
        methods={m.title: d for m, d in zip(sweep.methods, config["methods"], strict=True)},
        samples=sweep.samples,
        seed=sweep.seed,
        config=config,
        versions=versions | {"grader": GRADER_VERSION},
        confinement=min(levels, key=_LEVELS.index),
        started=before.started if before else datetime.now(UTC).isoformat(timespec="seconds"),
    )


def _versions() -> dict[str, str]:
    sympy, python = metadata.version("sympy"), platform.python_version()
    return {"mathchat": __version__, "grader": GRADER_VERSION, "sympy": sympy, "python": python}


def _portable(data: Any) -> Any:
    """`data` with paths made relative or put under `~`, since reports are sent to others."""
    if isinstance(data, dict):
        return {key: _portable(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_portable(value) for value in data]
    for root, short in ((Path.cwd(), "."), (Path.home(), "~")):
        if isinstance(data, str) and data.startswith(f"{root}/"):
            return short + data.removeprefix(str(root))
    return data


def _follow_models(store: Store, plan: Plan) -> None:
    """A changed price applies to the stored calls too, and a changed server is disclosed."""
    follow_prices(store, plan.sweep.models, plan.sweep.methods)
    for title, model in {m.title: m for m in reversed(plan.sweep.all_models())}.items():
        earlier = store.identity("location", title)
        if earlier not in (None, model.location) and title in store.worked_on("model"):
            store.add_note(f"{title} was moved from {earlier} to {model.location} during the run.")
        store.save_identity("location", title, model.location)


def _reopen_misread(store: Store, plan: Plan, before: Manifest | None) -> None:
    """Attempts whose cut replies would now be read otherwise are replayed from their calls."""

    def has_changed(kind: str, label: str, thinks: object, planned: object) -> bool:
        earlier = store.identity(kind, label) or json.dumps(planned)
        store.save_identity(kind, label, json.dumps(thinks))
        return earlier != json.dumps(thinks)

    changed = set()
    for model in plan.sweep.models:
        planned = (before.models if before else {}).get(model.title, {})
        if has_changed("thinks", model.title, model.thinks, planned.get("thinks")):
            changed.add(("model", model.title))
    for method in plan.sweep.methods:
        own = [model.thinks for model in method.parts(ModelSpec)]
        if own and has_changed("thinks in roles", method.title, own, own):
            changed.add(("method", method.title))
    # Going through a large run is slow, so old votes are looked for until there are none.
    if not changed and store.meta(_VOTES_COUNTED):
        return
    settings = {model.title: vars(model) for model in plan.sweep.models}
    is_planned, unplanned = in_plan(store), False
    for record in store.records(texts=False):
        key, attempt = record.key, record.attempt
        is_unsure = may_count_cut_thoughts(attempt, settings.get(key.model, {}))
        is_changed = changed & {("model", key.model), ("method", key.method)}
        if (is_changed and attempt.usage.cut_replies) or (is_unsure and is_planned(key)):
            store.reopen(key)
        else:
            unplanned |= is_unsure
    store.save_meta(_VOTES_COUNTED, "" if unplanned else "yes")
