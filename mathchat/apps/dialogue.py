"""A problem and the questions that follow it. The terminal, the API and the web page share it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from mathchat.answers import has_box
from mathchat.apps.follow_ups import follow_up_method, runs_fenced_python
from mathchat.apps.status import Cost, encodable
from mathchat.config import Prompt
from mathchat.errors import InputError
from mathchat.methods import Method, run_method
from mathchat.methods.few_shot import WorkedExamples
from mathchat.models import Message, ModelSpec
from mathchat.runtime.attempt import Attempt, Example, Question
from mathchat.runtime.context import Context, Watcher
from mathchat.runtime.journal import Journal
from mathchat.runtime.resources import Runtime

ExampleSource = Callable[[WorkedExamples, Question], Sequence[Example]]
"""Gives the worked examples that a method shows with a question."""

MAX_QUESTION_CHARS = 100_000
TOO_LONG = f"The problem is over the limit of {MAX_QUESTION_CHARS:,} characters."
BUSY = "The last question is still being answered. Wait for it, or stop it."


@dataclass(frozen=True)
class Solver:
    """One cell of a sweep, without its data."""

    method: Method
    model: ModelSpec
    seed: int
    examples: ExampleSource


class ChatPrompt(Prompt):
    """What is added to a person's own words."""

    default = "chat"
    variables = frozenset({"problem", "own_language"})
    variables_in = {"follow_up": frozenset({"python"})}
    must_show = {"first": "problem", "follow_up": "problem"}

    first: str
    follow_up: str


class Dialogue:
    """Runs the solver's method on the first question, and continues its transcript after that.

    No sandbox worker is held between questions, so there is nothing to close.
    """

    def __init__(
        self,
        runtime: Runtime,
        solver: Solver,
        *,
        own_language: bool,
        journal: Journal | None = None,
    ) -> None:
        self._journal = journal or Journal()
        self.solver = solver
        self.messages: tuple[Message, ...] = ()
        """What the model will be shown with the next question."""
        self._runtime = runtime
        self._own_language = own_language
        self._prompt = ChatPrompt.standard()
        self._follow_up: Method | None = None
        self._spent = Cost()
        self.last_cost = Cost()
        """What the last question cost, however it ended."""
        self._running: Context | None = None

    @property
    def cost(self) -> Cost:
        """What all the questions have cost, stopped ones and the running one included."""
        running = self._running
        return self._spent + Cost(running.usage, running.lost) if running else self._spent

    def reset(self) -> None:
        """Forget the conversation and its Python state."""
        self.messages, self._follow_up = (), None

    async def ask(self, text: str, watcher: Watcher | None = None, subject: str = "") -> Attempt:
        """The attempt at `text`, with only its own turns and cost. Cancel the task to stop it.

        A question that fails or is stopped stays in the conversation if the model replied to it.
        """
        if self._running:
            raise InputError(BUSY)
        question = self._question(checked(text), subject)
        earlier, follow_up = self.messages, self._follow_up
        solver = self.solver
        parts = solver.method.parts(WorkedExamples)
        examples = {part.key: solver.examples(part, question) for part in parts}
        context = self._running = Context(
            self._runtime, solver.model, solver.seed, examples, self._journal, watcher
        )
        context.transcript += earlier
        turns: Sequence[Message] = context.transcript
        final: str | None = None
        try:
            if follow_up is None:
                await self._runtime.check(solver.model, solver.method)
            attempt = await run_method(follow_up or solver.method, question, context)
            turns, final = attempt.messages, attempt.response
        finally:
            self._spent, self._running = self.cost, None
            self.last_cost = Cost(context.usage, context.lost)
            self._keep(turns[len(earlier) :], question, final)
        if follow_up and attempt.status == "answered" and not has_box(attempt.response or ""):
            # A number in an explanation is not a new result.
            attempt = replace(attempt, status="no_answer", answer=None)
        own, usage = attempt.messages[len(earlier) :], attempt.usage + context.lost
        return replace(attempt, messages=own, usage=usage)

    def _question(self, text: str, subject: str) -> Question:
        values = {"problem": text, "own_language": self._own_language}
        if self._follow_up is None:
            sent = self._prompt.render("first", **values)
        else:
            python = runs_fenced_python(self._follow_up)
            sent = self._prompt.render("follow_up", python=python, **values)
        return Question(sent, subject, original=None if sent == text else text)

    def _keep(self, turns: Sequence[Message], question: Question, final: str | None) -> None:
        own = list(_without_open_calls([turn for turn in turns if turn.speaker is None]))
        if final and not any(turn.role == "assistant" for turn in own):
            # A team has no one conversation, so the next question follows its final text.
            own = [Message("user", question.text), Message("assistant", final)]
        if any(turn.role == "assistant" for turn in own):
            self.messages += tuple(own)
            method = self.solver.method
            self._follow_up = self._follow_up or follow_up_method(method, question.subject, own)


def checked(text: str) -> str:
    """A person's question, trimmed. Raises `InputError` if it is empty or over the limit."""
    if not isinstance(text, str) or not text.strip():
        raise InputError("There is no problem to solve. Give its text.")
    if len(text) > MAX_QUESTION_CHARS:
        raise InputError(TOO_LONG)
    return encodable(text).strip()


def _without_open_calls(turns: Sequence[Message]) -> Iterator[Message]:
    """Servers refuse a transcript in which a tool call has no result, as after a stop."""
    for index, turn in enumerate(turns):
        answered = {later.tool_call_id for later in turns[index:]}
        yield replace(turn, tool_calls=tuple(c for c in turn.tool_calls if c.id in answered))
