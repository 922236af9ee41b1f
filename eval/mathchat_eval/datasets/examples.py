"""Solved problems for few-shot prompts."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from mathchat.config import validate
from mathchat.errors import InputError
from mathchat.runtime.attempt import Example
from mathchat.subjects import subject_key
from mathchat_eval.datasets.catalogue import open_catalogue, split_of
from mathchat_eval.datasets.cells import cut_drawings
from mathchat_eval.datasets.formats import DATA_SUFFIXES
from mathchat_eval.datasets.golds import boxed_solution
from mathchat_eval.datasets.loading import load_dataset
from mathchat_eval.datasets.sampling import by_subject, filtered, sampled
from mathchat_eval.datasets.sources import local_path
from mathchat_eval.datasets.spec import DatasetSpec, preset_for
from mathchat_eval.datasets.splits import TRAIN, MissingSplitError, as_training, essence, is_split
from mathchat_eval.records import Problem

_HOW_TO_SET = (
    "Give the method a source of solved problems, as in "
    "'{kind: few_shot, examples: {source: path/to/train.jsonl}}' or 'examples: sample'."
)


class ExamplePool:
    """Solved problems by subject, in a seeded order."""

    def __init__(self, groups: Mapping[str, list[Example]], paths: tuple[Path, ...] = ()) -> None:
        self.paths = paths
        """The local files or folders that were read."""
        self._groups = {
            subject_key(subject): [(essence(example.problem), example) for example in examples]
            for subject, examples in groups.items()
        }
        self._mixed = list(filter(None, chain(*zip_longest(*self._groups.values()))))

    def pick(self, problem_text: str, subject: str, k: int) -> tuple[Example, ...]:
        """The subject's first `k` examples, filled up from other subjects; never the problem."""
        picked = tuple(islice(self._others(problem_text, subject), k))
        if len(picked) < k:
            raise InputError(
                f"{k} worked examples are asked for, but there are only {len(picked)}. "
                f"Lower 'k', or use more. {_HOW_TO_SET}"
            )
        return picked

    def _others(self, problem_text: str, subject: str) -> Iterator[Example]:
        seen = {essence(problem_text)}
        for wording, example in chain(self._groups.get(subject_key(subject), ()), self._mixed):
            if wording not in seen:
                seen.add(wording)
                yield example


def load_examples(
    examples: Mapping[str, Any] | None, data: DatasetSpec | None, seed: int
) -> ExamplePool:
    """The pool that `examples` describes. With no source, that is the training split of `data`."""
    given = dict(examples or {})
    if "source" in given:
        drawings = {"keep_drawings": data.keep_drawings} if data else {}
        spec, groups = _of_source(validate(DatasetSpec, drawings | given, "examples"), seed)
        evaluated = set()
    elif data is None:
        raise InputError(f"There is no data set to take worked examples from. {_HOW_TO_SET}")
    else:
        spec, groups = _of_training_split(given, data, seed)
        evaluated = {essence(problem.text) for problem in load_dataset(data, seed).problems}
    solved = {subject: _examples(group, spec, evaluated) for subject, group in groups.items()}
    if not any(solved.values()):
        raise InputError(f"{spec.source} has no solved problem to spare. {_HOW_TO_SET}")
    root = local_path(spec.source)
    return ExamplePool(solved, (root,) if root else ())


_Groups = dict[str, list[Problem]]


def _groups(spec: DatasetSpec, seed: int, *, only_training: bool = False) -> _Groups:
    with open_catalogue(spec) as catalogue:
        cards = catalogue.cards
        if only_training and not any(TRAIN in (card.split, split_of(card)) for card in cards):
            raise MissingSplitError(spec.source)
        catalogue.findings.refuse_bad_rows()
        chosen = sampled(filtered(cards, spec, catalogue.findings), spec, seed)
        # From the far end of the order, so that a larger sample of that split keeps its examples.
        return {
            group[0].subject: [catalogue.problem(card) for card in group[::-1] if not card.fault]
            for group in by_subject(chosen, seed)
        }


def _of_source(spec: DatasetSpec, seed: int) -> tuple[DatasetSpec, _Groups]:
    """The problems of a source that the user named: its training split, where it has one."""
    if spec.split is None:
        with suppress(MissingSplitError):
            return spec, _groups(spec.model_copy(update={"split": TRAIN}), seed)
    return spec, _groups(spec, seed)


def _of_training_split(
    given: dict[str, Any], data: DatasetSpec, seed: int
) -> tuple[DatasetSpec, _Groups]:
    for source in _training_sources(data.source):
        shared = {"columns", "encoding", "gold_is", "keep_drawings", "skip_bad_rows"}
        shared |= {"config", "revision"} if source == data.source else set()
        settings = data.model_dump(include=shared) | {"source": source, "split": TRAIN} | given
        spec = validate(DatasetSpec, settings, "examples")
        with suppress(MissingSplitError):
            return spec, _groups(spec, seed, only_training="split" not in given)
    raise InputError(f"{data.source} has no training split to take examples from. {_HOW_TO_SET}")


def _training_sources(source: str) -> list[str]:
    """Where the training split of `source` may be: within it, or else beside it."""
    if preset := preset_for(source):
        return [preset.training or source]
    path = Path(source)
    if not path.is_absolute():
        return [source]
    beside = [path.with_name(as_training(path.name))] if path.name else []
    if is_split(path.parent.name):
        beside.append(path.parent.with_name(TRAIN) / path.name)
    if path.is_file():
        beside += [path.with_name(TRAIN + suffix) for suffix in (path.suffix, *DATA_SUFFIXES)]
    return list(dict.fromkeys([source, *(str(near) for near in beside if near.exists())]))


def _examples(problems: list[Problem], spec: DatasetSpec, evaluated: set[str]) -> list[Example]:
    """The problems as examples: first those that have a solution and lost no drawing."""
    examples = []
    for problem in sorted(
        problems, key=lambda problem: (not problem.solution, problem.drawing_removed)
    ):
        if essence(problem.text) not in evaluated:
            solution = problem.solution if spec.keep_drawings else cut_drawings(problem.solution)
            examples.append(Example(problem.text, boxed_solution(solution, problem.gold)))
    return examples
