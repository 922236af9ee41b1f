"""What a problem is solved with: a method, a model, a seed and worked examples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mathchat.attempt import Example, Question
from mathchat.context import Context, Watcher
from mathchat.methods import Method
from mathchat.methods.examples import WorkedExamples
from mathchat.models import ModelSpec
from mathchat.runtime import Runtime

ExampleSource = Callable[[WorkedExamples, Question], Sequence[Example]]
"""Gives the worked examples that a method shows with a question."""


@dataclass(frozen=True)
class Solver:
    """One cell of a sweep, without its data."""

    method: Method
    model: ModelSpec
    seed: int
    examples: ExampleSource

    def context(self, runtime: Runtime, question: Question, watcher: Watcher | None) -> Context:
        """A fresh context for `question`."""
        parts = self.method.parts(WorkedExamples)
        examples = {part.key: self.examples(part, question) for part in parts}
        return Context(runtime, self.model, self.seed, examples, watcher=watcher)
