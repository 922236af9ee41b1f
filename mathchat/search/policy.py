"""What the model is sent when it is asked for the next step."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Self

from pydantic import Field, model_validator

from mathchat.attempt import Question
from mathchat.config import Options, Prompt
from mathchat.models.types import Message
from mathchat.search.reading import essence
from mathchat.search.solutions import Step

_HEADING = re.compile(r"^=== *(\w*) *$", re.MULTILINE)


class StepPrompt(Prompt):
    """The texts of a step-by-step search."""

    default = "steps"
    variables_in = {key: frozenset({"output"}) for key in ("next_step", "last_step")}
    must_show = {"opening": "problem", "next_step": "output", "last_step": "output"}

    system: str
    opening: str
    next_step: str
    last_step: str
    demonstrations: str


class Policy(Options):
    """The options of a search that decide what its model is sent."""

    prompt: StepPrompt = Field(default_factory=StepPrompt.standard)
    demonstrations: int = Field(default=0, ge=0)
    max_depth: int = Field(default=16, gt=0, le=200)

    @model_validator(mode="after")
    def _has_enough_demonstrations(self) -> Self:
        if self.demonstrations and self.demonstrations > (held := len(_demonstrations(self))):
            raise ValueError(
                f"'demonstrations' is {self.demonstrations}, but the prompt holds {held}. "
                "Lower it, or add more to the prompt."
            )
        return self


def policy_messages(policy: Policy, question: Question, steps: Sequence[Step]) -> list[Message]:
    """Exactly what a search (`mcts` or `beam`) sends to get the step that follows `steps`."""
    system = policy.prompt.render("system", problem=question.text, subject=question.subject)
    messages = [Message("system", system)] if system else []
    if policy.demonstrations:
        for problem, shown in _demonstrations(policy)[: policy.demonstrations]:
            messages += _turns(policy, Question(problem, question.subject), shown)[:-1]
    return messages + _turns(policy, question, steps)


def must_finish(policy: Policy, steps: Sequence[Step]) -> bool:
    """Whether the model is told, after these steps, to give its answer now."""
    return bool(steps) and (len(steps) + 1 == policy.max_depth or is_stalled(steps))


def is_stalled(steps: Sequence[Step]) -> bool:
    """Whether the last step only printed a result again: by the same code, or for a third time."""
    if len(steps) < 2 or not steps[-1].output or steps[-1].output != steps[-2].output:
        return False
    thrice = len(steps) > 2 and steps[-3].output == steps[-1].output
    return thrice or essence(steps[-1].text) == essence(steps[-2].text)


def _turns(policy: Policy, question: Question, steps: Sequence[Step]) -> list[Message]:
    values = {"problem": question.text, "subject": question.subject}
    turns = [Message("user", policy.prompt.render("opening", **values))]
    for depth, step in enumerate(steps, start=1):
        key = "last_step" if must_finish(policy, steps[:depth]) else "next_step"
        result = policy.prompt.render(key, output=step.output, **values)
        turns += [Message("assistant", step.text), Message("user", result)]
    return turns


def _demonstrations(policy: Policy) -> list[tuple[str, list[Step]]]:
    return _parse(policy.prompt.render("demonstrations", problem="", subject=""))


@cache
def _parse(text: str) -> list[tuple[str, list[Step]]]:
    before, *parts = _HEADING.split(text)
    headings = parts[::2]
    in_order = re.fullmatch(r"(problem (step (output )?)+)*", "".join(f"{h} " for h in headings))
    if before.strip() or not in_order:
        raise ValueError(
            "each of the prompt's demonstrations is a line '=== problem' and its text, then "
            "one or more of '=== step', each followed by '=== output' if it prints something."
        )
    found: list[tuple[str, list[Step]]] = []
    for heading, body in zip(headings, (part.strip() for part in parts[1::2]), strict=True):
        if heading == "problem":
            found.append((body, []))
        elif heading == "step":
            found[-1][1].append(Step(body))
        else:
            steps = found[-1][1]
            steps[-1] = replace(steps[-1], output=body)
    return found
