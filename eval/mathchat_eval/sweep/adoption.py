"""Making a plan the one that a store holds: its manifest, and what follows for older work."""

import json
import platform
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

from mathchat.answers import GRADER_VERSION
from mathchat.version import __version__
from mathchat_eval.records import Manifest
from mathchat_eval.scoring.regrading import regrade_store
from mathchat_eval.store import Store
from mathchat_eval.sweep.changes import save_identities
from mathchat_eval.sweep.plan import Plan

_LEVELS = ("limits_only", "partial", "full")


def adopt(store: Store, plan: Plan, confinement: str | None) -> None:
    """Store the plan. `confinement` is None when no attempt will run."""
    before, known = store.manifest(), store.problems()
    problems = plan.dataset.problems
    new_golds = sum(p.id in known and known[p.id].gold != p.gold for p in problems)
    with store.transaction():
        manifest = _manifest(plan, before, confinement)
        store.save_plan(manifest, problems)
        save_identities(store, plan)
        _follow_models(store, plan)
        if before is None:
            return
        if new_golds:
            store.add_note(f"{new_golds} gold answers were changed, and their attempts regraded.")
        if new_golds or before.versions["grader"] != GRADER_VERSION:
            regrade_store(store)
        for name, now in manifest.versions.items():
            if name != "grader" and (earlier := before.versions.get(name, now)) != now:
                store.add_note(f"The run began with {name} {earlier} and went on with {now}.")


def _manifest(plan: Plan, before: Manifest | None, confinement: str | None) -> Manifest:
    sweep = plan.sweep
    config = _portable(sweep.model_dump(mode="json"))
    config["dataset"]["source"] = plan.dataset.info.source
    if plan.solver:
        config["training"] = True
    levels = [level for level in (confinement, before and before.confinement) if level]
    versions = _versions() if confinement or not before else before.versions
    return Manifest(
        name=sweep.name,
        data=plan.dataset.info,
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
    for title, model in {m.title: m for m in reversed(plan.sweep.all_models())}.items():
        price = json.dumps(model.price and model.price.model_dump())
        if store.identity("price", title) not in (None, price):
            store.reprice(title, model.price)
        store.save_identity("price", title, price)
        earlier = store.identity("location", title)
        if earlier not in (None, model.location) and title in store.worked_on("model"):
            store.add_note(f"{title} was moved from {earlier} to {model.location} during the run.")
        store.save_identity("location", title, model.location)
