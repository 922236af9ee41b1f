"""A model as a config describes it, and the registry of providers."""

from contextlib import AbstractAsyncContextManager
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, SerializeAsAny

from mathchat.config.options import Options
from mathchat.config.places import error_at, find_yaml
from mathchat.config.registry import Registry
from mathchat.config.yaml_files import key_in, load_mapping, merge
from mathchat.models.prices import BATCH_RATE, Price
from mathchat.models.types import Completion, Model, Usage

Stops = Annotated[
    tuple[Annotated[str, Field(min_length=1)], ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value or ()),
]
"""Texts before which a reply ends. One may stand alone, without brackets."""


class ModelSpec(Options):
    """The settings that all providers share. A provider is a subclass with `open`."""

    operational = frozenset({"label", "price", "retries", "concurrency", "thinks", "batch"})
    keeps_thinking_budget: ClassVar[bool] = False
    """Whether the provider ends a thought at `Request.thinking_budget` by itself."""

    provider: str
    name: str = Field(min_length=1)
    label: str | None = None
    temperature: float | None = Field(default=None, ge=0)
    top_p: float | None = Field(default=None, gt=0, le=1)
    top_k: int | None = None
    max_tokens: int | None = Field(default=None, gt=0)
    stop: Stops = ()
    thinks: bool | None = None
    """Whether the chat template opens the thinking itself. By default, replies show it."""
    price: Price | None = None
    retries: int = Field(default=7, ge=0, le=50)
    concurrency: int | None = Field(default=None, gt=0)
    batch: bool = False
    """Whether calls go through the vendor's batch API."""

    @property
    def title(self) -> str:
        """The model's name in stores and reports."""
        return self.label or self.name

    @property
    def location(self) -> str:
        """Where the model runs. Two servers may give one name to different weights."""
        return self.provider

    @property
    def endpoint_name(self) -> str:
        """The same for all specs whose calls count against one limit of concurrency."""
        return f"{self.name} at {self.location}"

    @property
    def lacks_price(self) -> bool:
        """Whether its calls may cost dollars that no budget can count."""
        return self.price is None and self.provider != "local"

    def replicas(self) -> tuple[Self, ...]:
        """The model once for each place that serves it. Each of these can be opened."""
        return (self,)

    def open(self) -> AbstractAsyncContextManager[Model]:
        """Connect to the model, or load it."""
        raise NotImplementedError

    def why_not_continued(self) -> str | None:
        """What keeps the model from going on with an unfinished turn, with the remedy."""
        return f"the provider '{self.provider}' takes only whole turns."

    def why_no_thinking_budget(self, budget: int | None = None) -> str | None:
        """What keeps the model's thought from being ended at `budget`, with the remedy."""
        return self.why_not_continued()

    def usage_of(self, completion: Completion) -> Usage:
        """What one call to this model cost."""
        return Usage(
            completion.prompt_tokens,
            completion.completion_tokens,
            calls=1,
            usd=self._usd(completion),
            estimated_calls=int(completion.estimated),
            cut_replies=0 if completion.paused else sum(reply.cut for reply in completion.replies),
            reasoning_tokens=completion.reasoning_tokens,
            cached_tokens=completion.cached_tokens,
            cache_write_tokens=completion.cache_write_tokens,
            forced_replies=sum(reply.forced for reply in completion.replies),
        )

    def _usd(self, completion: Completion) -> float | None:
        """A config's own rates come first, so that correcting them prices stored calls again."""
        if self.price is None or (self.price.is_listed and completion.usd is not None):
            return completion.usd
        cache = completion.cached_tokens, completion.cache_write_tokens
        usd = self.price.of(completion.prompt_tokens, completion.completion_tokens, *cache)
        return usd * BATCH_RATE if completion.batched else usd


PROVIDERS = Registry(
    "provider",
    ModelSpec,
    {
        "openai": "mathchat.models.openai:OpenAISpec",
        "anthropic": "mathchat.models.anthropic:AnthropicSpec",
        "local": "mathchat.models.local:LocalSpec",
    },
    key="provider",
    default="openai",
)


def build_model(value: Any) -> ModelSpec:
    """A model from YAML: its name, or a mapping that may start from a `preset`."""
    if isinstance(value, str):
        value = {"name": value}
    if isinstance(value, dict) and "preset" in value:
        if not isinstance(preset := value["preset"], str):
            raise error_at(key_in(value, "preset"), "'preset' takes a name or a path.")
        own = {key: item for key, item in value.items() if key != "preset"}
        value = merge(load_mapping(find_yaml(preset, "configs/models", "preset")), own)
    return PROVIDERS.build(value)


AnyModel = Annotated[SerializeAsAny[ModelSpec], BeforeValidator(build_model)]
"""The type of an option that names a model."""
