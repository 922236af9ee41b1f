"""A sweep's config with an `optimize` key, and the prompt that it names."""

from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from mathchat.config import Options, Prompt, validate
from mathchat.config.places import error_at
from mathchat.errors import InputError, suggest
from mathchat.methods import Method
from mathchat.models import AnyModel, ModelSpec
from mathchat_eval.datasets import DatasetSpec
from mathchat_eval.scoring.judge import ReviewPrompt
from mathchat_eval.sweep import Flags, Sweep
from mathchat_eval.sweep.loading import read_config


class ReflectorPrompt(ReviewPrompt):
    """The request for a better text."""

    default = "reflector"
    variables = frozenset({"name", "text", "slots", "tried", "failures"})
    must_show = {"request": "failures"}


class SearchOptions(Options):
    """What to improve, on which problems, and for how long."""

    train: DatasetSpec
    texts: tuple[str, ...] = ()
    """By default `strategy`, or `opening` in a prompt that has none."""
    prompt: str | None = None
    """Which of a method's prompts holds the texts, as in `critic_prompt`."""
    reflector: AnyModel | None = None
    """By default the sweep's model."""
    reflector_prompt: ReflectorPrompt = Field(default_factory=ReflectorPrompt.standard)
    max_attempts: int = Field(default=600, ge=4, le=1_000_000)
    batch: int = Field(default=5, gt=0, le=100)
    """The problems that each proposal learns from, and is first tried on."""
    validation: int | None = Field(default=None, gt=0)
    """The training problems that are set aside to rank the prompts."""

    @field_validator("texts", mode="before")
    @classmethod
    def _listed(cls, texts: Any) -> Any:
        return [texts] if isinstance(texts, str) else texts


class Optimization(Sweep):
    """One method and one model. `dataset` is the test set."""

    optimize: SearchOptions

    @model_validator(mode="after")
    def _one_of_each(self) -> Self:
        lists = {"models": self.models, "methods": self.methods, "datasets": self.suite}
        for key, entries in lists.items():
            if len(entries) > 1:
                raise ValueError(
                    f"a prompt is optimised for one model, method and test set, but '{key}' has "
                    f"{len(entries)}. Keep one."
                )
        self.find_prompt()
        return self

    @property
    def method(self) -> Method:
        """The method, with its old prompt."""
        return self.methods[0]

    @property
    def reflector(self) -> ModelSpec:
        """The model that proposes new texts."""
        return self.optimize.reflector or self.models[0]

    def texts_of(self, prompt: Prompt) -> tuple[str, ...]:
        """The names of the texts to improve."""
        usual = "strategy" if "strategy" in type(prompt).model_fields else "opening"
        return tuple(dict.fromkeys(map(str, self.optimize.texts))) or (usual,)

    def find_prompt(self) -> tuple[str, Prompt]:
        """The method's own prompt that has all the texts, with the option that holds it."""
        prompts, wanted = dict(self.method.named_parts(Prompt)), self.optimize.prompt
        if not prompts:
            raise InputError(
                f"'{self.method.title}' has no prompt to improve. Give it an option that is a "
                "subclass of mathchat.Prompt."
            )
        if wanted is not None:
            if wanted not in prompts:
                advice = suggest(wanted, prompts)
                raise error_at(wanted, f"'{self.method.title}' has no prompt '{wanted}'. {advice}")
            prompts = {wanted: prompts[wanted]}
        fitting = [key for key, prompt in prompts.items() if not self._missing_from(prompt)]
        if not fitting:
            prompt = prompts[min(prompts, key=_rank)]
            text = self._missing_from(prompt)[0]
            advice = suggest(text, type(prompt).model_fields)
            raise InputError(f"optimize.texts: the prompt has no text '{text}'. {advice}")
        best = [key for key in fitting if _rank(key) == min(map(_rank, fitting))]
        if len(best) > 1:
            raise InputError(
                f"Several prompts of '{self.method.title}' have these texts. Set optimize.prompt "
                f"to one of: {', '.join(best)}."
            )
        return best[0], prompts[best[0]]

    def method_with(self, prompt: Prompt, label: str) -> Method:
        """The method with `prompt` in place of its old one."""
        changed: Method = _swapped(self.method, self.find_prompt()[1], prompt)
        return changed.model_copy(update={"label": label})

    def sweep_of(self, *methods: Method) -> Sweep:
        """The ordinary sweep of `methods` on the test set."""
        settings = {key: getattr(self, key) for key in Sweep.model_fields}
        settings["methods"] = methods
        return Sweep.model_construct(**settings)

    def _missing_from(self, prompt: Prompt) -> list[str]:
        return [text for text in self.texts_of(prompt) if text not in type(prompt).model_fields]


def _rank(option: str) -> tuple[bool, bool]:
    """The solver's own prompt comes before a judge's, a tool's or a critic's."""
    *above, key = option.split(".")
    return bool({"reward", "tools", "formulas"} & set(above)), key != "prompt"


def _swapped(value: Any, old: Prompt, new: Prompt) -> Any:
    if value is old:
        return new
    if isinstance(value, Options) and any(part is old for part in value.parts(Prompt)):
        return value.model_copy(update=_swapped(vars(value), old, new))
    if isinstance(value, dict):
        return {key: _swapped(item, old, new) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_swapped(item, old, new) for item in value)
    return value


def load_optimization(config: str, flags: Flags | None = None) -> Optimization:
    """The config in a file, or a bundled one."""
    data, source = read_config(config, flags or Flags())
    if not data.get("optimize"):
        raise InputError(
            f"{source} has no 'optimize' key. Add one that names the training problems, as in "
            "'optimize: {train: {source: math, split: train, limit: 200}, texts: [strategy]}'."
        )
    # These two are about the sweep's own methods, which the old and new prompts replace.
    kept = {key: value for key, value in data.items() if key not in ("baseline", "race")}
    return validate(Optimization, kept, source)
