"""The config of `mathchat evolve`, and its training and held-out problems, kept apart."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PositiveInt,
    SerializeAsAny,
    field_validator,
    model_validator,
)

from mathchat.config import Options, validate
from mathchat.config.registry import Registry, import_reference
from mathchat.errors import InputError
from mathchat.files import write_whole
from mathchat.methods import Method
from mathchat.methods.best_of_n import BestOfN
from mathchat.methods.search import Policy
from mathchat.methods.search.mcts import Mcts
from mathchat.methods.search.ppm import PpmReward
from mathchat.methods.vote import Vote
from mathchat.models import AnyModel
from mathchat.models.local import LocalSpec
from mathchat.models.spec import build_model
from mathchat.plurals import counted
from mathchat_eval.datasets import DatasetSpec, load_dataset, overlap
from mathchat_eval.datasets.splits import TEST, TRAIN, split_name
from mathchat_eval.evolve.results import ALONE, BEST_OF_N, SEARCH, VOTE, WITH_PPM, Trained
from mathchat_eval.evolve.selection import Selection
from mathchat_eval.records import DataInfo, Problem
from mathchat_eval.store.budget import Budget
from mathchat_eval.store.migrate import search_as_stamped
from mathchat_eval.sweep.config import SandboxOptions
from mathchat_eval.sweep.loading import Flags, read_config

FROM_SCRATCH = "from-scratch"
_SEE_EXAMPLES = "examples/evolve has one, which works if you copy it beside your recipe."
_ONE_SOLUTION = {"rollouts": 1, "candidates": 1, "trees": 1, "widen": False}
# More than any token cap is likely to pay for, so that the cap is what ends a method.
_UNTIL_THE_CAP = 1024

OnStep = Callable[[int, int, float], None]
"""Told the number of updates made, their total, and the last one's loss."""


class Generated(Options):
    """So many problems from a function of your own."""

    generated: int = Field(gt=0, le=1_000_000, strict=True)
    family: Callable[[str, int], Iterator[Problem]] = Field(default=None, validate_default=True)
    """Given a split's name and a seed, it yields problems that no other split has."""
    validation: bool = False
    """Whether to draw from a third split, so that choosing settings leaves the test unseen."""

    @field_validator("family", mode="before")
    @classmethod
    def _imported(cls, reference: Any) -> Any:
        if not isinstance(reference, str) or ":" not in reference:
            raise ValueError(f"name the generator, as in 'chains:generate'. {_SEE_EXAMPLES}")
        return import_reference(reference)


def _source(value: Any) -> Any:
    generated = isinstance(value, dict) and "generated" in value
    return (Generated if generated else DatasetSpec).model_validate(value)


Source = Annotated[DatasetSpec | Generated, BeforeValidator(_source)]


class Training(Options):
    """How one model is trained."""

    epochs: int = Field(default=2, gt=0, le=1000)
    learning_rate: float = Field(default=2e-4, gt=0)
    batch_problems: int = Field(default=8, gt=0)
    """The problems whose examples make one update."""
    lora_rank: int | None = Field(default=16, gt=0)
    """With None, all weights are trained."""
    max_length: int = Field(default=4096, gt=0)
    optimizer: Literal["adamw", "muon"] = "adamw"


class Pretraining(Options):
    """Makes the policy `from-scratch`. A subclass's fields are its options in YAML."""

    operational = frozenset({"kind"})

    kind: str = ""

    @property
    def note(self) -> str:
        """What the report says of where the policy came from."""
        return "The policy began as random weights."

    def train(self, policy: Policy, device: str, out: Path, seed: int, on_step: OnStep) -> Trained:
        """Save in `out` a model that writes the steps that `policy` asks for."""
        raise NotImplementedError


class Evaluation(Options):
    """The search on held-out problems, where it differs from that in training."""

    rollouts: PositiveInt | None = None
    candidates: PositiveInt | None = None
    trees: PositiveInt | None = None
    temperature: float | None = Field(default=None, ge=0)
    weighted: bool | None = None
    token_cap: PositiveInt | None = None
    """The tokens that each method may spend on a problem. A vote and best-of-n are then added."""

    def methods(self, search: Mcts, ppm: PpmReward | None) -> list[Method]:
        """The greedy policy and the searches. With a PPM and a cap, also the ways to sample."""
        cap, sizes = self.token_cap, self.model_dump(exclude_none=True)
        sized = search.model_copy(update=({"rollouts": _UNTIL_THE_CAP} if cap else {}) | sizes)
        single = sized.model_copy(update=_ONE_SOLUTION | {"token_cap": search.token_cap})
        methods: dict[str, Method] = {ALONE: single.model_copy(update={"temperature": 0.0})}
        if ppm and cap:
            sampling = {"method": single, "n": _UNTIL_THE_CAP, "token_cap": cap}
            methods[VOTE] = Vote(kind="vote").model_copy(update=sampling)
            best = BestOfN(kind="best_of_n", weighted=sized.weighted)
            methods[BEST_OF_N] = best.model_copy(update=sampling | {"reward": ppm})
        methods[SEARCH] = sized
        if ppm:
            methods[WITH_PPM] = sized.model_copy(update={"reward": ppm})
        return [method.model_copy(update={"label": label}) for label, method in methods.items()]


class Recipe(Options):
    """Rounds of search, selection, training and evaluation."""

    name: str = Field(pattern=r"^[^/\\\x00-\x1f.][^/\\\x00-\x1f]{0,99}$")
    train: Source
    test: Source
    policy: LocalSpec
    pretraining: SerializeAsAny[Pretraining] | None = None
    """For the policy `from-scratch`."""
    teacher: AnyModel | None = None
    """The model that searches in the first round, in place of the untrained policy."""
    rounds: int = Field(default=2, gt=0, le=100)
    search: Mcts = Field(default_factory=lambda: Mcts(kind="mcts"))
    """Its `demonstrations` are shown only to a model that is not trained yet."""
    more_rollouts: tuple[PositiveInt, ...] = ()
    """For each entry, the problems that are still unsolved get a new search of that size."""
    selection: Selection = Field(default_factory=Selection)
    policy_training: Training = Field(default_factory=Training)
    ppm_training: Training = Field(default_factory=Training)
    evaluation: Evaluation = Field(default_factory=Evaluation)
    seed: int = 41
    concurrency: int = Field(default=32, gt=0, le=4096)
    budget: Budget = Field(default_factory=Budget)
    sandbox: SandboxOptions = Field(default_factory=SandboxOptions)

    @field_validator("policy", mode="before")
    @classmethod
    def _trainable(cls, value: Any) -> Any:
        value = {"name": value} if isinstance(value, str) else value
        if isinstance(value, dict) and "preset" not in value and "base_url" not in value:
            value = {"provider": "local"} | value
        model = build_model(value)
        if not isinstance(model, LocalSpec):
            raise ValueError("only a local model can be trained. An endpoint can be the 'teacher'.")
        return model

    @field_validator("pretraining", mode="before")
    @classmethod
    def _of_its_kind(cls, value: Any) -> Any:
        if isinstance(value, dict) and "kind" not in value:
            raise ValueError(f"name its 'kind', as in 'scratch:FromScratch'. {_SEE_EXAMPLES}")
        return value and Registry("pretraining", Pretraining, {}).build(value)

    @field_validator("search", mode="before")
    @classmethod
    def _of_kind_mcts(cls, value: Any) -> Any:
        if isinstance(value, dict) and value.get("kind", "mcts") != "mcts":
            raise ValueError("the search is always mcts. Leave 'kind' out.")
        return value | {"kind": "mcts"} if isinstance(value, dict) else value

    @field_validator("more_rollouts", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return [value] if isinstance(value, int) else value or ()

    @model_validator(mode="after")
    def _would_not_mislead(self) -> Self:
        if self.search.formulas:
            raise ValueError("the search can't have 'formulas': trees don't record the hints.")
        if isinstance(self.train, Generated) and self.train.validation:
            raise ValueError("validation problems can't be trained on. Give them as 'test'.")
        if self.pretraining and self.policy.name != FROM_SCRATCH:
            raise ValueError(
                f"'pretraining' is only for 'policy: {FROM_SCRATCH}'. Remove it, as with "
                f"--set pretraining=null, to start from {self.policy.title}."
            )
        if self.policy.name == FROM_SCRATCH and not self.pretraining:
            raise ValueError(f"the policy '{FROM_SCRATCH}' needs a 'pretraining'. {_SEE_EXAMPLES}")
        return self

    def settings(self, *keys: str) -> dict[str, object]:
        """The values of these keys, as far as they can change a result."""
        dumped = self.model_dump(
            mode="json", context="identity", include=set(keys), exclude_defaults=True
        )
        if "search" in keys:
            dumped["search"] = search_as_stamped(self.search)
        return {key: dumped.get(key) for key in keys}


def load_recipe(config: str, settings: Sequence[str] = ()) -> Recipe:
    """The recipe in a file or a bundled config, with each `key=value` of `settings` applied."""
    data, source = read_config(config, Flags(settings))
    if "methods" in data and "policy" not in data:
        raise InputError(f"{source} is a sweep, not a recipe. Use 'mathchat run' for it.")
    return validate(Recipe, data, source)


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
    dropped = tuple(problem.id for problem, _ in overlap(training.problems, held_out.problems))
    kept = tuple(problem.id for problem in training.problems if problem.id not in dropped)
    if not kept:
        raise InputError("train: every training problem is also in 'test'. Give different ones.")
    overlapping = counted(len(dropped), "training problem")
    return Problems(
        train,
        kept,
        test,
        len(held_out.problems),
        dropped,
        training.info.fingerprint,
        held_out.info.fingerprint,
        (
            *[f"Dropped for having the text of a held-out problem: {overlapping}."] * bool(dropped),
            *_notes(recipe.train, training.info, "Training"),
            *_notes(recipe.test, held_out.info, "Held-out"),
            *([recipe.pretraining.note] if recipe.pretraining else []),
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
        use = " They are the validation problems, meant for choosing settings." * source.validation
        return [f"{which} problems are generated. They are not MATH.{use}"]
    written = ["they are model-written, and not MATH."] if data.model_written else []
    return [f"{which} problems: {note}" for note in (*written, *data.notes)]


def _spec(source: DatasetSpec | Generated, split: str, seed: int, folder: Path) -> DatasetSpec:
    if isinstance(source, DatasetSpec):
        return source
    split = "validation" if source.validation else split
    rows = (
        {"id": problem.id, "problem": problem.text, "answer": problem.gold, "type": problem.subject}
        for problem in islice(source.family(split, seed), source.generated)
    )
    # Named for its content, so that a changed recipe never rewrites what a stored sweep read.
    name = f"{source.family.__module__}_{split}_{source.generated}_seed{seed}.jsonl"
    with write_whole(path := folder.resolve() / name) as file:
        file.writelines(f"{json.dumps(row)}\n".encode() for row in rows)
    return DatasetSpec(source=str(path))
