"""What was run, what was paid, and how to repeat it."""

from collections.abc import Callable
from pathlib import PurePosixPath

import yaml

from mathchat.models import Usage
from mathchat_eval.report import words
from mathchat_eval.report.analysis.lineup import Source
from mathchat_eval.report.analysis.study import Study
from mathchat_eval.report.document import Cell, Listing, Section, Table
from mathchat_eval.store import Run
from mathchat_eval.store.freshness import REPORT_FOLDER

_PLACEHOLDER = "PATH/TO/"
_MODEL_SETTINGS = ("provider", "temperature", "top_p", "top_k", "max_tokens")


def provenance_section(study: Study) -> Section:
    """Each run's data, models, versions, spend and whole config."""
    sources = study.sources
    files = ["config.yaml", *(f"config-{n}.yaml" for n in range(2, len(sources) + 1))]
    facts = [_facts(source.run, file) for source, file in zip(sources, files, strict=True)]
    keys = dict.fromkeys(key for each in facts for key in each)
    rows = [[Cell(key), *(Cell(each.get(key, words.NOTHING)) for each in facts)] for key in keys]
    columns = ["Run", *(source.name for source in sources)]
    labels = [[e.cell, Cell(e.label)] for e in study.entries if e.short != e.label]
    return Section(
        "Provenance",
        tables=[
            Table("What was run", columns, rows, wordy=tuple(range(len(columns)))),
            Table("Labels", ["Entry", "In full"], labels, wordy=(0, 1)),
        ],
        listings=[
            Listing(file, f"The whole config of {each.name}", to_yaml(each.run.manifest.config))
            for each, file in zip(sources, files, strict=True)
            # A prompt may hold worked examples, and a scripted model its replies.
            if study.with_text
        ],
        data={"runs": list(map(_summary, sources))},
        folded=True,
    )


class _Dumper(yaml.SafeDumper):
    """Writes prompts as blocks, and repeats a value where it would write an alias."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        if words.ABSOLUTE_PATH.fullmatch(value):
            value = _PLACEHOLDER + PurePosixPath(value).name
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def to_yaml(settings: object) -> str:
    """`settings` as YAML, with a placeholder for the folders of any absolute path."""
    text = yaml.dump(settings, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
    return f"# Fill in each {_PLACEHOLDER} before using this.\n" * (_PLACEHOLDER in text) + text


def _facts(run: Run, file: str) -> dict[str, str]:
    manifest = run.manifest
    samples = sorted({cell.samples for cell in run.cells})
    each = words.listing([*map(str, samples[:-1]), words.count(samples[-1], "sample")], "or")
    facts = {
        "Started": manifest.started,
        "Data": _by_dataset(run, lambda label: _describe(run, label)),
        "Fingerprint": _by_dataset(run, lambda label: manifest.datasets[label].fingerprint),
        "Models": "; ".join(_model(run, label) for label in manifest.models),
        "Samples and seed": f"{each}, seed {manifest.seed}",
        "Versions": ", ".join(f"{name} {version}" for name, version in manifest.versions.items()),
        "Sandbox": manifest.confinement,
        **_payments(run),
        "To repeat it": _command(run, file),
    }
    if run.imported:
        kinds = dict.fromkeys(each["format"] for each in manifest.config["imported"])
        facts |= {
            "Started": f"unknown; imported on {manifest.started[:10]}",
            "Samples and seed": each,
            "Sandbox": words.NOTHING,
            "To repeat it": f"Made elsewhere, and read as {words.listing(list(kinds))}.",
        }
    return facts


def _model(run: Run, label: str) -> str:
    settings = run.manifest.models[label]
    name = settings.get("name", label)
    given = [f"{key} {settings[key]}" for key in _MODEL_SETTINGS if settings.get(key) is not None]
    if (served := run.served.get(label, name)) != name:
        given.append(f"served as {words.short_name(served)}")
    return ", ".join([words.short_name(name), *given])


def _payments(run: Run) -> dict[str, str]:
    parts = {
        "Of that, calls that gave no reply": run.charged("lost"),
        "Of that, judging after the run": run.charged("judge"),
        "Of that, thoughts sent again to share them": run.charged("resent"),
    }
    facts = {"Paid": words.bill(run.spent)}
    facts |= {title: words.bill(part) for title, part in parts.items() if part.tokens}
    if run.shared.calls:
        saved = _saved(run)
        share = saved.tokens / ((saved.tokens + run.spent.tokens) or 1)
        written = saved.completion_tokens + run.spent.completion_tokens
        facts["Saved by sharing calls"] = (
            f"{words.bill(saved)}: {share:.0%} of the tokens that separate runs would take, and "
            f"{saved.completion_tokens / (written or 1):.0%} of those that they would write"
        )
    return facts


def _saved(run: Run) -> Usage:
    """The calls that were shared, less what it cost to share them."""
    shared, resent = run.shared, run.charged("resent")
    usd = None if shared.usd is None or resent.usd is None else shared.usd - resent.usd
    read = shared.prompt_tokens - resent.prompt_tokens
    return Usage(read, shared.completion_tokens - resent.completion_tokens, shared.calls, usd)


def _by_dataset(run: Run, tell: Callable[[str], str]) -> str:
    labels = run.manifest.datasets
    return "; ".join(f"{label}: " * (len(labels) > 1) + tell(label) for label in labels)


def _describe(run: Run, label: str) -> str:
    data, size = run.manifest.datasets[label], words.count(_size(run, label), "problem")
    facts = [words.short_name(data.source), data.split, "model-written" * data.model_written, size]
    return ", ".join(filter(None, facts))


def _size(run: Run, label: str) -> int:
    return sum(problem.dataset == label for problem in run.problems)


def _command(run: Run, file: str) -> str:
    """A run keeps only the name of a local source, so the reader supplies its path."""
    flags = ""
    for place, data in enumerate(run.manifest.datasets.values()):
        if not data.source.startswith("hf:") and any(mark in data.source for mark in "./"):
            listed = run.manifest.config.get("datasets")
            flags += f" --set datasets.{place}.source=" if listed else " --dataset "
            flags += _PLACEHOLDER + PurePosixPath(data.source).name
    return f"mathchat run {REPORT_FOLDER}/{file}{flags} --out NEW_FOLDER"


def _summary(source: Source) -> dict[str, object]:
    run, manifest = source.run, source.run.manifest
    return {
        "name": source.name,
        "started": manifest.started,
        "source": words.short_name(manifest.data.source),
        "split": manifest.data.split,
        "fingerprint": manifest.data.fingerprint,
        "model_written": manifest.data.model_written,
        "training": bool(manifest.config.get("training")),
        "problems": len(run.problems),
        "samples": manifest.samples,
        "seed": manifest.seed,
        "versions": manifest.versions,
        "confinement": manifest.confinement,
        "spent": run.spent,
        "saved_by_sharing": _saved(run),
        "datasets": [
            {
                "label": label,
                "source": words.short_name(data.source),
                "split": data.split,
                "fingerprint": data.fingerprint,
                "problems": _size(run, label),
                "samples": run.samples(label),
            }
            for label, data in manifest.datasets.items()
        ],
    }
