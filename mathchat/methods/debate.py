"""Debate: several agents solve a problem alone, read each other for some rounds, and vote."""

import itertools
from dataclasses import dataclass, field, replace
from typing import Self

from pydantic import Field, model_validator

from mathchat.agents.rules import TeamPrompt, Texts
from mathchat.errors import ContextLimitError, TokenCapError
from mathchat.methods.base import Calls, Method, conclude, first_turns, texts_for
from mathchat.methods.search.solutions import answer_of, support_for
from mathchat.methods.vote import settle
from mathchat.models import AnyModel, Message, ModelSpec, Reply
from mathchat.runtime.attempt import Attempt, Question, Status, status_at
from mathchat.runtime.context import Context, is_capped
from mathchat.runtime.resources import together


class DebatePrompt(TeamPrompt):
    """The request to solve alone, and the one to read the others."""

    default = "debate"
    variables_in = TeamPrompt.variables_in | {"review": frozenset({"others"})}
    must_show = TeamPrompt.must_show | {"review": "others"}

    system: str
    review: str


class Debate(Method):
    """Several agents solve alone, read each other for some rounds, and vote."""

    agents: int = Field(default=3, ge=2, le=64)
    rounds: int = Field(default=2, ge=0, le=32)
    """How often each agent reads the others and answers again."""
    models: tuple[AnyModel, ...] = ()
    """Further models. The agents take the sweep's model and these in turn."""
    prompt: DebatePrompt = Field(default_factory=DebatePrompt.standard)

    @model_validator(mode="after")
    def _has_an_agent_for_each_model(self) -> Self:
        if self.agents <= len(self.models):
            raise ValueError(
                f"the sweep's model and the {len(self.models)} in 'models' need an agent each. "
                f"Set 'agents' to {len(self.models) + 1} or more."
            )
        return self

    @property
    def agent_models(self) -> list[ModelSpec | None]:
        """Each agent's model, where None is the sweep's."""
        models = [None, *self.models]
        return [models[agent % len(models)] for agent in range(self.agents)]

    def expected_calls(self, *, most: bool) -> list[Calls]:
        turns, others = self.rounds + 1, self.agents - 1
        return [Calls(turns, model=model, hears=others) for model in self.agent_models]

    async def __call__(self, question: Question, context: Context) -> Attempt:
        text = texts_for(self.prompt, question)
        debaters = []
        for index, model in enumerate(self.agent_models):
            name = f"debater_{index + 1}"
            debaters.append(_Debater(name, context.aside(f"seat{index}", model).aside(name)))
        context.say(Message("user", text("opening"), speaker="user"))
        limit: Status | None = None
        try:
            for _ in range(self.rounds + 1):
                await _round(debaters, text, context)
        except (ContextLimitError, TokenCapError) as reached:
            limit = status_at(reached)
        votes = [debater.vote(question) for debater in debaters if debater.replies]
        support = await support_for([answer_of(vote) for vote in votes], question)
        attempt = settle(votes, [(count,) for count in support], context)
        # A token cap is the planned end of a debate, as it is of a vote.
        planned = limit == "truncated" and attempt.answer
        return replace(attempt, status=limit) if limit and not planned else attempt


@dataclass
class _Debater:
    name: str
    context: Context
    turns: list[Message] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)

    async def answer(self, asked: list[Message]) -> list[Message]:
        """Reply to `asked`. Returns the new turns, but for the task that all were given."""
        (reply,) = await self.context.ask([*self.turns, *asked])
        self.turns += [*asked, reply.message()]
        self.replies.append(reply)
        shown = [*(asked if len(self.replies) > 1 else asked[:-1]), reply.message()]
        return [replace(turn, speaker=self.name) for turn in shown]

    def vote(self, question: Question) -> Attempt:
        """An agent that gives no new answer keeps the one that it had."""
        ballots = [conclude(reply, question) for reply in reversed(self.replies)]
        ballot = next((ballot for ballot in ballots if ballot.answer), ballots[0])
        return replace(ballot, usage=self.context.usage)


async def _round(debaters: list[_Debater], text: Texts, context: Context) -> None:
    """Each reads only the round before, so that speaking last is no advantage."""
    solutions = {debater.name: debater.replies[-1].text for debater in debaters if debater.replies}

    def asked_of(debater: _Debater) -> list[Message]:
        others = [solution for name, solution in solutions.items() if name != debater.name]
        return [Message("user", text("review", others=others))] if solutions else first_turns(text)

    # They take turns, so that a person can follow them. In batches, each turn might take a day.
    at_once = any(debater.context.model.batch for debater in debaters) and not is_capped(context)
    for group in [debaters] if at_once else [[debater] for debater in debaters]:
        answers = await together(debater.answer(asked_of(debater)) for debater in group)
        for turn in itertools.chain(*answers):
            context.say(turn)
