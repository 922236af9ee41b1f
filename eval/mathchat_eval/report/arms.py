"""What a report compares, and names that tell those things apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from mathchat_eval.report.portable import short_name
from mathchat_eval.store import Run


@dataclass(frozen=True)
class Arm:
    """One method with one model in one run. `index` and `run` are places in the report's lists."""

    index: int
    run: int
    model: str
    method: str
    label: str

    @property
    def model_name(self) -> str:
        """`model` as a report shows it."""
        return short_name(self.model)


def name_runs(runs: Sequence[Run]) -> list[str]:
    """A distinct name for each run: its config's, or else its folder's, or else a number too."""
    names = [run.manifest.name for run in runs]
    folders = [run.folder.resolve().name for run in runs]
    return names if len(set(names)) == len(runs) else _numbered(folders)


def list_arms(runs: Sequence[Run], run_names: Sequence[str]) -> list[Arm]:
    """Every arm in the configs' order, each with the shortest label that is its own."""
    plan = [
        (index, model, method)
        for index, run in enumerate(runs)
        for model in run.manifest.models
        for method in run.manifest.methods
    ]
    one_model = len({model for _, model, _ in plan}) == 1
    short = [
        method if one_model else f"{short_name(model)} / {method}" for _, model, method in plan
    ]
    uses = Counter(short)
    labels = [
        label if uses[label] == 1 else f"{label} ({run_names[run]})"
        for label, (run, _, _) in zip(short, plan, strict=True)
    ]
    return [
        Arm(index, *place, label)
        for index, (place, label) in enumerate(zip(plan, _numbered(labels), strict=True))
    ]


def _numbered(names: list[str]) -> list[str]:
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} #{n}" for n, name in enumerate(names, 1)]
