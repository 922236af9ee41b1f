"""The policy: what the model is sent for the next step, and how its reply becomes one."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

from pydantic import Field, model_validator

from mathchat.answers import (
    Block,
    extract_answer,
    find_blocks,
    has_box,
    looks_like_python,
    parse_python,
)
from mathchat.config import Options, Prompt
from mathchat.methods.base import conclude, texts_for
from mathchat.methods.search.solutions import Step
from mathchat.models.types import Message, Reply
from mathchat.runtime.attempt import Question

_FENCE = re.compile(r"```|~~~")
_OPENS_CODE = re.compile(r"^(?:#|import |from \S+ import |def |for |print\(|[\w, ]{1,80}= )", re.M)
# Small models put the box itself in a block of Python.
_NOT_CODE = re.compile(r"\s*(?:#.*|[$\\[(][$\\[( ]*(?<=\\)boxed.*)?")
_LEAD_IN = re.compile(r"Here\b[^:]*:")
_QUOTED = re.compile(r'\A"([^"\n]*)"\Z')
_ESCAPES = str.maketrans({"\a": r"\a", "\b": r"\b", "\f": r"\f", "\v": r"\v"})
_LINES_OF_CLOSING_PROSE = 30

_HEADING = re.compile(r"^=== *(\w*) *$", re.MULTILINE)


@dataclass(frozen=True)
class Proposal:
    """A step to try. It has code to run, or an answer, or else is only talk."""

    text: str
    code: str = ""
    answer: str | None = None


def read_step(reply: Reply, question: Question, already_run: Collection[str]) -> Proposal:
    """The step in a reply. `already_run` holds the `essence` of the code on the path so far.

    An answer beside new code is a guess at what it will print, so only the code is kept, with
    the reasoning before it as comments.
    """
    text = reply.text.replace("\r\n", "\n").strip()
    text = _QUOTED.sub(r"\1", text)
    blocks = find_blocks(text)
    prose, code = _fenced(text, blocks, reply.cut) if blocks or reply.cut else _unfenced(text)
    # A box before or in a block that was cut off is as much a guess as beside a whole one.
    in_block = reply.cut and any(not block.closed for block in blocks)
    said = _without(code, text)
    answer = None if in_block else conclude(Reply(said, reply.cut), question).answer
    if code and not (answer and has_box(said) and essence(code) in already_run):
        code = _as_comments(prose) + code
        return Proposal(f"```python\n{code}\n```", code)
    # The stored text must give the same answer when it is graded again.
    return Proposal(said if has_box(essence(code)) else text, answer=answer)


def read_output(output: str, question: Question) -> str | None:
    """The answer that a step's output states in words or in a box. A bare value is none."""
    return extract_answer(as_written(output), question.problem)


def as_written(output: str) -> str:
    """An output with the LaTeX mended that a string literal took for escapes, as in `\\boxed`."""
    return output.translate(_ESCAPES)


def essence(code: str) -> str:
    """Code without its comment lines and blank lines."""
    return "\n".join(line.rstrip() for line in code.split("\n") if not _NOT_CODE.fullmatch(line))


def _without(code: str, text: str) -> str:
    """A reply less its code's statements, where a box is only a template for what they print."""
    statements = {line.strip() for line in essence(code).split("\n")} - {""}
    return "\n".join(line for line in text.split("\n") if line.strip() not in statements)


def _fenced(text: str, blocks: list[Block], cut: bool) -> tuple[str, str]:
    """The opening prose, and the blocks of Python up to the first output that the model made up."""
    bodies: list[str] = []
    for block in blocks:
        if (cut and not block.closed) or (bodies and block.language != "python"):
            break
        if block.language == "python" and _is_code(block.body):
            bodies.append(block.body)
    return _FENCE.split(text, maxsplit=1)[0], "\n".join(bodies)


def _is_code(body: str) -> bool:
    """Small models fence everything, even the sentence that gives their answer."""
    lines = essence(body)
    if parse_python(lines) or _OPENS_CODE.search(lines) or looks_like_python(lines):
        return bool(lines)
    return extract_answer(lines) is None


def _unfenced(text: str) -> tuple[str, str]:
    """The opening prose and the program of a reply that has no fences."""
    if parse_python(text) and looks_like_python(text):
        return "", text
    if start := _OPENS_CODE.search(text):
        lines = text[start.start() :].split("\n")
        for end in range(len(lines), max(0, len(lines) - _LINES_OF_CLOSING_PROSE), -1):
            code = "\n".join(lines[:end]).rstrip()
            if parse_python(code):
                return text[: start.start()], code if looks_like_python(code) else ""
    return text, ""


def _as_comments(prose: str) -> str:
    """Prose as comment lines, without those that guess the answer or only announce the code."""
    lines = (line.strip().lstrip("# ") for line in prose.splitlines())
    kept = (line for line in lines if line and not has_box(line) and not _LEAD_IN.fullmatch(line))
    return "".join(f"# {line}\n" for line in kept)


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
    system = texts_for(policy.prompt, question)("system")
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
    text = texts_for(policy.prompt, question)
    turns = [Message("user", text("opening"))]
    for depth, step in enumerate(steps, start=1):
        key = "last_step" if must_finish(policy, steps[:depth]) else "next_step"
        turns += [Message("assistant", step.text), Message("user", text(key, output=step.output))]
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
