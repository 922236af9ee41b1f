"""MathChat with a third agent, which checks the boxed answer and may send it back."""

import re
from contextlib import suppress
from dataclasses import replace

from pydantic import Field

from mathchat.agents.rules import ProxyPrompt
from mathchat.errors import ContextLimitError, TokenCapError
from mathchat.methods.base import Calls
from mathchat.methods.mathchat import MathChat
from mathchat.models import AnyModel
from mathchat.runtime.attempt import Attempt, Question
from mathchat.runtime.context import Context

_VERDICT = re.compile(
    r"(?:\\boxed\s*\{(?:\s*\\\w+\s*\{)?|verdict\W+|^)\W*(accept|reject|correct|incorrect|wrong)"
    r"(?:ed)?(?=\s*\}|\W*$)",
    re.IGNORECASE | re.MULTILINE,
)
_BOXED_VERDICT = re.compile(
    r"\$*\\boxed\s*\{(?:\s*\\\w+\s*\{)?\s*(?:reject|incorrect|wrong)\w*[\s}]*\$*", re.IGNORECASE
)


class CriticPrompt(ProxyPrompt):
    """What the critic is told, and how its objection reaches the assistant."""

    default = "critic"
    variables = ProxyPrompt.variables | {"solution", "answer"}
    variables_in = ProxyPrompt.variables_in | {"objection": frozenset({"review"})}

    objection: str


class Critic(MathChat):
    """MathChat, whose answer a critic checks, with code if it likes, and may send back."""

    critic_model: AnyModel | None = None
    critic_prompt: CriticPrompt = Field(default_factory=CriticPrompt.standard)
    critic_turns: int = Field(default=4, gt=0)
    max_returns: int = Field(default=2, gt=0)

    def expected_calls(self, *, most: bool) -> list[Calls]:
        (solving,) = super().expected_calls(most=most)
        review = Calls.with_tools(1, self.critic_turns, self.max_output_chars, most)
        times = self.max_returns if most else 1
        return [solving, replace(review, times=times, model=self.critic_model, reads=solving.turns)]

    async def __call__(self, question: Question, context: Context) -> Attempt:
        from mathchat.agents.conversation import Conversation

        rules = await self.proxy_rules(self.prompt, question, context)
        conversation = Conversation(context, rules)
        attempt = await self.run_to_answer(conversation, rules.text("opening"), question)
        # An answer in hand stands when a limit stops its review or its revision.
        with suppress(ContextLimitError, TokenCapError):
            for number in range(self.max_returns):
                turns_left = self.max_turns - conversation.turns
                if attempt.answer is None or not turns_left:
                    break
                objection = await self._review(attempt, question, context, number)
                if objection is None:
                    break
                message = await context.review(objection)
                revised = await self.run_to_answer(conversation, message, question, turns_left)
                if revised.answer is None:
                    break
                attempt = revised
        return attempt

    async def _review(
        self, attempt: Attempt, question: Question, context: Context, number: int
    ) -> str | None:
        """The critic's objection, or None unless it clearly rejects the answer."""
        from mathchat.agents.conversation import Conversation

        own = context.aside(f"critic{number}", self.critic_model)
        shown = {"solution": _work_so_far(context), "answer": attempt.answer or ""}
        rules = await self.proxy_rules(self.critic_prompt, question, own, **shown)
        review = Conversation(own, rules, speaker="critic", say=context.say)
        await review.run(rules.text("opening"), max_turns=self.critic_turns, max_cut_replies=1)
        own.close()
        text = review.last_reply.text.strip()
        if not _rejects(text):
            return None
        # A small model would copy the verdict's box as its own answer.
        return rules.text("objection", review=_BOXED_VERDICT.sub("", text).strip())


def _rejects(review: str) -> bool:
    """By the last line with a verdict. One that names both only repeats the instructions."""
    lines = [verdicts for line in review.split("\n") if (verdicts := _VERDICT.findall(line))]
    return bool(lines) and not {word.lower() for word in lines[-1]} & {"accept", "correct"}


def _work_so_far(context: Context) -> str:
    """The assistant's replies and what they got back, without the opening."""
    turns = [turn for turn in context.transcript if turn.speaker is None and turn.role != "system"]
    return "\n\n".join(message.content.strip() for message in turns[1:])
