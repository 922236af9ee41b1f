"""The training and the held-out problems, kept apart."""

import json
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from mathchat.errors import InputError
from mathchat_eval.datasets import DatasetSpec, load_dataset
from mathchat_eval.datasets.splits import TEST, TRAIN, split_name
from mathchat_eval.evolve.equations import generate
from mathchat_eval.evolve.recipe import Generated, Recipe
from mathchat_eval.records import DataInfo, Problem


@dataclass(frozen=True)
class Problems:
    """Both sets. `dropped` holds the ids of training problems that are also held out."""

    train: DatasetSpec
    train_ids: tuple[str, ...]
    test: DatasetSpec
    test_count: int
    dropped: tuple[str, ...]
    train_fingerprint: str
    test_fingerprint: str
    notes: tuple[str, ...]

    def only(self, ids: tuple[str, ...]) -> DatasetSpec:
        """These training problems."""
        return self.train.model_copy(update={"ids": ids, "limit": None, "per_subject": None})


def load_problems(recipe: Recipe, folder: Path) -> Problems:
    """Load both sets. Generated ones are written to `folder` first."""
    train = _spec(recipe.train, TRAIN, recipe.seed, folder)
    test = _spec(recipe.test, TEST, recipe.seed, folder)
    training, held_out = load_dataset(train, recipe.seed), load_dataset(test, recipe.seed)
    refuse_test_split(training.info, "train")
    texts = {_plain(problem) for problem in held_out.problems}
    kept = tuple(problem.id for problem in training.problems if _plain(problem) not in texts)
    dropped = tuple(problem.id for problem in training.problems if _plain(problem) in texts)
    if not kept:
        raise InputError("train: every training problem is also in 'test'. Give different ones.")
    return Problems(
        train,
        kept,
        test,
        len(held_out.problems),
        dropped,
        training.info.fingerprint,
        held_out.info.fingerprint,
        (
            *_notes(recipe.train, training.info, "Training"),
            *_notes(recipe.test, held_out.info, "Held-out"),
        ),
    )


def refuse_test_split(data: DataInfo, place: str) -> None:
    """Raise `InputError` if these are test problems."""
    if split_name(data.split or "") == TEST:
        raise InputError(
            f"{place}: '{data.source}' is a test split, and a model trained on it can't be "
            "tested on it. Use training problems, such as {source: math, split: train}."
        )


def _notes(source: DatasetSpec | Generated, data: DataInfo, which: str) -> list[str]:
    if isinstance(source, Generated):
        return [f"{which} problems are generated from a few templates. They are not MATH."]
    written = ["they are model-written, and not MATH."] if data.model_written else []
    return [f"{which} problems: {note}" for note in (*written, *data.notes)]


def _plain(problem: Problem) -> str:
    return "".join(problem.text.split())


def _spec(source: DatasetSpec | Generated, split: str, seed: int, folder: Path) -> DatasetSpec:
    if isinstance(source, DatasetSpec):
        return source
    rows = (
        {"id": problem.id, "problem": problem.text, "answer": problem.gold, "type": problem.subject}
        for problem in islice(generate(split, seed), source.generated)
    )
    # Named for its content, so that a changed recipe never rewrites what a stored sweep read.
    path = folder.resolve() / f"equations_{split}_{source.generated}_seed{seed}.jsonl"
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return DatasetSpec(source=str(path))
