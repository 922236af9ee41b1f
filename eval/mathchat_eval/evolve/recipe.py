"""The schema of a config for `mathchat evolve`."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PositiveInt, field_validator, model_validator

from mathchat.config import Options, validate
from mathchat.errors import InputError
from mathchat.methods.mcts import Mcts
from mathchat.models import AnyModel
from mathchat.models.local import LocalSpec
from mathchat.models.spec import build_model
from mathchat_eval.datasets import DatasetSpec
from mathchat_eval.evolve.equations import MOST_PROBLEMS
from mathchat_eval.evolve.selection import Selection
from mathchat_eval.sweep.config import Budget, SandboxOptions
from mathchat_eval.sweep.loading import Flags, read_config


class Generated(Options):
    """So many generated equations and arithmetic problems."""

    generated: int = Field(gt=0, le=MOST_PROBLEMS, strict=True)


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


class Evaluation(Options):
    """The size of the search on held-out problems, where it differs from that in training."""

    rollouts: PositiveInt | None = None
    candidates: PositiveInt | None = None
    trees: PositiveInt | None = None


class Recipe(Options):
    """Rounds of search, selection, training and evaluation."""

    name: str = Field(pattern=r"^[^/\\\x00-\x1f.][^/\\\x00-\x1f]{0,99}$")
    train: Source
    test: Source
    policy: LocalSpec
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
    def _trains_on_what_is_sent(self) -> Self:
        if self.search.formulas:
            raise ValueError("the search can't have 'formulas': trees don't record the hints.")
        return self

    def settings(self, *keys: str) -> dict[str, object]:
        """The values of these keys, as far as they can change a result."""
        dumped = self.model_dump(mode="json", context="identity", exclude_defaults=True)
        return {key: dumped.get(key) for key in keys}


def load_recipe(config: str, settings: Sequence[str] = ()) -> Recipe:
    """The recipe in a file or a bundled config, with each `key=value` of `settings` applied."""
    data, source = read_config(config, Flags(settings))
    if "methods" in data and "policy" not in data:
        raise InputError(f"{source} is a sweep, not a recipe. Use 'mathchat run' for it.")
    return validate(Recipe, data, source)
