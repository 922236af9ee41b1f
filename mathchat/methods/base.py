"""What a method is, and how one is run."""

from dataclasses import replace
from typing import Any

from pydantic import Field, field_validator

from mathchat.answers import extract_answer, has_box
from mathchat.attempt import Attempt, Question, Status
from mathchat.config import Options, Prompt
from mathchat.context import Context
from mathchat.errors import ContextLimitError, TokenCapError
from mathchat.models.types import Message, Reply
from mathchat.tools.formulas import FormulaHints


class Method(Options):
    """A way of solving a problem. A subclass's fields are its options in YAML."""

    operational = frozenset({"label"})

    kind: str = ""
    label: str | None = None
    temperature: float | None = Field(default=None, ge=0)
    max_tokens: int | None = Field(default=None, gt=0)
    token_cap: int | None = Field(default=None, gt=0)
    formulas: FormulaHints | None = None

    @field_validator("formulas", mode="before")
    @classmethod
    def _count_as_hints(cls, value: Any) -> Any:
        return ({"k": value} if value else None) if isinstance(value, int) else value

    @property
    def title(self) -> str:
        """The method's name in stores and reports."""
        return self.label or self.kind

    async def __call__(self, question: Question, context: Context) -> Attempt:
        """Try to solve `question`."""
        raise NotImplementedError


async def run_method(method: Method, question: Question, context: Context) -> Attempt:
    """Run a method in a fresh context, apply the options that all share, and count the cost."""
    sampling = method.model_dump(include={"temperature", "max_tokens"}, exclude_none=True)
    context.model = context.model.model_copy(update=sampling)
    caps = [cap for cap in (context.token_cap, method.token_cap) if cap is not None]
    context.token_cap = min(caps, default=None)
    try:
        if method.formulas:
            question = await method.formulas.add_to(question, context)
        attempt = await method(question, context)
    except ContextLimitError:
        attempt = Attempt("context_limit")
    except TokenCapError:
        attempt = Attempt("truncated")
    finally:
        context.close()
    return replace(
        attempt,
        messages=attempt.messages or tuple(context.transcript),
        usage=context.usage,
        queries=context.queries,
        failed_queries=context.failed_queries,
    )


def open_with(context: Context, prompt: Prompt, question: Question, **values: object) -> None:
    """Start a transcript with a prompt's `system` text, unless it is empty, and its `opening`."""
    values |= {"problem": question.text, "subject": question.subject}
    if system := prompt.render("system", **values):
        context.say(Message("system", system))
    context.say(Message("user", prompt.render("opening", **values)))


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
