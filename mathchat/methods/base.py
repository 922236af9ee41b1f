"""What a method is, as a class or a plain function, and how one is run."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, Self, get_args, get_type_hints

from pydantic import Field, create_model, field_validator, model_validator

from mathchat.agents.rules import Texts
from mathchat.answers import extract_answer, has_box
from mathchat.config import Options, Prompt
from mathchat.config.options import mentions
from mathchat.errors import ContextLimitError, InputError, RefusedError, TokenCapError, suggest
from mathchat.models.spec import ModelSpec, Stops
from mathchat.models.thinking import is_thinking_off
from mathchat.models.types import Message, Reply
from mathchat.runtime.attempt import Attempt, Question, Status, status_at
from mathchat.runtime.context import Context, begin, messages_of, raise_if_halted
from mathchat.runtime.resources import Runtime
from mathchat.runtime.thoughts import ClosingPrompt
from mathchat.sandbox import Limits
from mathchat.tools.formulas import FormulaHints


@dataclass(frozen=True)
class Calls:
    """A conversation in an attempt, from which its tokens are estimated before it runs."""

    turns: float = 1
    times: float = 1
    """How many such conversations there are."""
    model: ModelSpec | None = None
    """By default the sweep's."""
    replies: int = 1
    """To each request."""
    reply_tokens: int | None = None
    """The length of a reply, where it is not that of a whole solution."""
    reads: float = 0
    """Replies of others that its first request holds."""
    hears: int = 0
    """Replies of others that each turn adds."""
    output_chars: int = 0
    """Tool output that each turn adds."""
    one_of: tuple["Method", ...] = ()
    """Methods, of which one is run in its place."""

    @classmethod
    def with_tools(
        cls, usual_turns: int, max_turns: int, max_output_chars: int, most: bool
    ) -> Self:
        """A conversation in which tools answer: as it usually goes, or at the `most`."""
        if most:
            return cls(max_turns, output_chars=max_output_chars)
        return cls(min(usual_turns, max_turns))


class Method(Options):
    """A way of solving a problem. A subclass's fields are its options in YAML."""

    operational = frozenset({"label"})

    kind: str = ""
    label: str | None = None
    temperature: float | None = Field(default=None, ge=0)
    max_tokens: int | None = Field(default=None, gt=0)
    stop: Stops = ()
    token_cap: int | None = Field(default=None, gt=0)
    thinking_budget: int | None = Field(default=None, gt=0)
    """Tokens of thinking in each reply, after which the thought is closed for the model."""
    thinking_prompt: ClosingPrompt | None = None
    formulas: FormulaHints | None = None

    @model_validator(mode="after")
    def _closing_for_budget(self) -> Self:
        """Only a method with a budget has these words among its settings."""
        if self.thinking_budget and self.thinking_prompt is None:
            vars(self)["thinking_prompt"] = ClosingPrompt.standard()
        return self

    @field_validator("formulas", mode="before")
    @classmethod
    def _count_as_hints(cls, value: Any) -> Any:
        return ({"k": value} if value else None) if isinstance(value, int) else value

    @property
    def title(self) -> str:
        """The method's name in stores and reports."""
        return self.label or self.kind

    @property
    def inner_methods(self) -> list["Method"]:
        """The methods directly inside this one, such as the one that a vote samples."""
        parts = {key: part for key, part in self.named_parts(Method) if part is not self}
        within = tuple(f"{key}." for key in parts)
        return [part for key, part in parts.items() if not key.startswith(within)]

    def expected_calls(self, *, most: bool) -> list[Calls]:
        """What one attempt usually asks of models or, with `most`, the most that it can."""
        if most:
            return [Calls(math.inf)]
        own = vars(self).values()
        helpers = [Calls(model=value) for value in own if isinstance(value, ModelSpec)]
        return [Calls(), *helpers, *(Calls(one_of=(method,)) for method in self.inner_methods)]

    def check_model(self, model: ModelSpec, thinking_budget: int | None = None) -> None:
        """Raise `InputError`, with the remedy, if this can't run on `model`. Nothing is called.

        `thinking_budget` is that of a method around this one.
        """
        model = self.applied_to(model)
        budget = self.thinking_budget or thinking_budget
        if budget:
            self._check_budget(model, budget)
        for method in self.inner_methods:
            method.check_model(model, budget)

    def applied_to(self, model: ModelSpec) -> ModelSpec:
        """`model` with this method's own settings for sampling."""
        sampling: dict[str, Any] = {
            key: value
            for key in ("temperature", "max_tokens")
            if (value := vars(self)[key]) is not None
        }
        if self.stop:
            sampling["stop"] = tuple(dict.fromkeys((*model.stop, *self.stop)))
        return model.model_copy(update=sampling)

    def _check_budget(self, model: ModelSpec, budget: int) -> None:
        start = f"The method '{self.title}' has a thinking budget of {budget:,}"
        if obstacle := model.why_no_thinking_budget(budget):
            raise InputError(f"{start}, which '{model.title}' can't keep: {obstacle}")
        if model.batch and not model.keeps_thinking_budget:
            raise InputError(
                f"{start}, which '{model.title}' can't keep in batches. Remove 'batch'."
            )
        if is_thinking_off(vars(model)):
            raise InputError(
                f"{start}, but the settings of '{model.title}' switch its thinking off. "
                "Remove one of the two."
            )
        if not model.keeps_thinking_budget and budget >= (model.max_tokens or math.inf):
            raise InputError(
                f"{start}, but '{model.title}' may write only {model.max_tokens:,} tokens a reply, "
                "thinking included. Raise 'max_tokens' to leave room for the answer."
            )

    async def __call__(self, question: Question, context: Context) -> Attempt:
        """Try to solve `question`."""
        raise NotImplementedError


async def run_here(method: Method, question: Question, context: Context) -> Attempt:
    """Run a method in `context` itself, apply the options that all share, and count the cost."""
    begin(method, context)
    context.model = method.applied_to(context.model)
    caps = [cap for cap in (context.token_cap, method.token_cap) if cap is not None]
    context.token_cap = min(caps, default=None)
    if method.thinking_prompt:
        context.closing = method.thinking_prompt.render("closing")
    if method.thinking_budget:
        method.check_model(context.model)
        context.thinking_budget = method.thinking_budget
    try:
        if method.formulas:
            question = await method.formulas.add_to(question, context)
        attempt = _checked(await method(question, context), method.title)
    except (ContextLimitError, TokenCapError) as limit:
        attempt = Attempt(status_at(limit))
    except RefusedError as refusal:
        attempt = Attempt("refused", error=str(refusal))
    finally:
        context.close()
    raise_if_halted(context)
    return replace(
        attempt,
        messages=messages_of(context, attempt.messages),
        usage=context.usage,
        queries=context.queries,
        failed_queries=context.failed_queries,
    )


def _checked(attempt: object, name: str) -> Attempt:
    """An attempt that a store could not read back is refused before it gets there."""
    if not isinstance(attempt, Attempt):
        raise InputError(f"The method '{name}' must return a mathchat.Attempt.")
    if attempt.status not in get_args(Status):
        advice = suggest(str(attempt.status), get_args(Status))
        raise InputError(f"The method '{name}' gave the status {attempt.status!r:.40}. {advice}")
    for key in ("answer", "response"):
        if not isinstance(value := getattr(attempt, key), str | None):
            raise InputError(f"The method '{name}' gave the {key} {value!r:.40}. It must be text.")
    return attempt


def texts_for(prompt: Prompt, question: Question, **values: Any) -> Texts:
    """A prompt's texts, filled in with `question` and `values`."""
    return partial(prompt.render, problem=question.text, subject=question.subject, **values)


def first_turns(text: Texts, key: str = "opening") -> list[Message]:
    """The `system` text, unless it is empty, and then the request `key`."""
    request, system = Message("user", text(key)), text("system")
    return [Message("system", system), request] if system else [request]


def open_with(context: Context, prompt: Prompt, question: Question, **values: object) -> Texts:
    """Start a transcript with a prompt's first turns. Returns its texts, for the later ones."""
    text = texts_for(prompt, question, **values)
    for turn in first_turns(text):
        context.say(turn)
    return text


def conclude(reply: Reply, question: Question) -> Attempt:
    """The attempt that ends with `reply`.

    A cut reply is always marked `truncated`. Only a finished box in it counts as an answer,
    since "the answer is 12" may have been about to go on.
    """
    if reply.cut and not has_box(reply.text):
        return Attempt("truncated")
    answer = extract_answer(reply.text, question.problem)
    status: Status = "no_answer" if answer is None else "answered"
    return Attempt("truncated" if reply.cut else status, answer, response=reply.text)


class RunsCode(Method):
    """A method with limits on each block of code."""

    timeout: float = Field(default=Limits().cpu_seconds, gt=0, le=3600)
    """CPU seconds a block."""
    memory_mb: int = Field(default=Limits().memory_mb, ge=64)

    @property
    def limits(self) -> Limits:
        """The sandbox's limits for this method."""
        return Limits(cpu_seconds=self.timeout, memory_mb=self.memory_mb)

    async def check(self, runtime: Runtime) -> None:
        runtime.sandbox.check()


def hints_of(function: Callable[..., Any]) -> dict[str, Any]:
    """The annotations of a user's function."""
    try:
        return get_type_hints(function, include_extras=True) if inspect.isfunction(function) else {}
    except NameError as error:
        raise InputError(
            f"The annotations of '{function.__name__}' can't be read ({error}). "
            "Import that name at the top of its module."
        ) from None


def option_for(hint: Any, parameter: inspect.Parameter) -> tuple[Any, Any]:
    """A function's parameter as a field of its method."""
    if parameter.default is parameter.empty:
        return hint, ...
    if isinstance(parameter.default, str | dict | list | tuple) and mentions(hint, Options):
        # As in `solver: Method = "mathchat"`, which is written as it would be in YAML.
        return hint, Field(parameter.default, validate_default=True)
    return hint, parameter.default


@cache
def method_from_function(function: Callable[..., Any]) -> type[Method]:
    """A method that calls `function(question, context)`. Further parameters are its options."""
    parameters = list(inspect.signature(function).parameters.values())
    name = getattr(function, "__name__", type(function).__name__)
    if len(parameters) < 2:
        raise InputError(f"'{name}' is not a method. Write: async def {name}(question, context).")
    hints = hints_of(function)
    options: dict[str, Any] = {
        p.name: option_for(hints.get(p.name, Any), p)
        for p in parameters[2:]
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }

    class FunctionMethod(Method):
        async def __call__(self, question: Question, context: Context) -> Attempt:
            result = function(question, context, **{key: getattr(self, key) for key in options})
            return _checked(await result if inspect.isawaitable(result) else result, name)

    return create_model(name, __base__=FunctionMethod, __doc__=function.__doc__, **options)
