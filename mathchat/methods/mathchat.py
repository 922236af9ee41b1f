"""MathChat: an assistant and a user proxy converse, and the proxy runs the assistant's code."""

from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from pydantic import Field

from mathchat.agents.rules import ProxyPrompt, ProxyRules
from mathchat.answers import MAX_QUERIES
from mathchat.methods.base import Calls, RunsCode, conclude, texts_for
from mathchat.runtime.attempt import Attempt, Question
from mathchat.runtime.context import Context
from mathchat.runtime.resources import Runtime
from mathchat.tools import Toolbox, ToolList, check_names, tool_list

if TYPE_CHECKING:
    from mathchat.agents.conversation import Conversation


class MathChatPrompt(ProxyPrompt):
    """The proxy's texts, with the three parts that its opening is made of."""

    default = "mathchat"

    tool_use: str
    strategy: str
    final_answer: str


class MathChat(RunsCode):
    """Converse with a proxy that runs the code, until a boxed answer."""

    needs_box: ClassVar[bool] = True

    prompt: MathChatPrompt = Field(default_factory=MathChatPrompt.standard)
    tools: ToolList = Field(default_factory=lambda: tool_list("python"))
    max_turns: int = Field(default=15, gt=0)
    max_queries: int = Field(default=MAX_QUERIES, gt=0)
    """How many queries of one reply are run."""
    max_errors: int = Field(default=3, gt=0)
    max_output_chars: int = Field(default=2000, gt=0)
    max_cut_replies: int = Field(default=2, gt=0)
    nudge_repeats: bool = True

    async def check(self, runtime: Runtime) -> None:
        await check_names(self.tools, runtime)

    def expected_calls(self, *, most: bool) -> list[Calls]:
        return [Calls.with_tools(3, self.max_turns, self.max_output_chars, most)]

    async def __call__(self, question: Question, context: Context) -> Attempt:
        from mathchat.agents.conversation import Conversation

        rules = await self.proxy_rules(self.prompt, question, context)
        conversation = Conversation(context, rules)
        return await self.run_to_answer(conversation, rules.text("opening"), question)

    async def proxy_rules(
        self, prompt: ProxyPrompt, question: Question, context: Context, **values: str
    ) -> ProxyRules:
        """A proxy's rules, with a fresh set of this method's tools."""
        room = max(self.limits.output_chars, self.max_output_chars)
        limits = replace(self.limits, output_chars=room)
        toolbox = await Toolbox.open(self.tools, context, limits)
        return ProxyRules(
            toolbox,
            texts_for(prompt, question, tool_guide=toolbox.guide, **values),
            self.max_queries,
            self.max_errors,
            self.max_output_chars,
            self.nudge_repeats,
            self.needs_box,
        )

    async def run_to_answer(
        self, conversation: "Conversation", message: str, question: Question, turns: int = 0
    ) -> Attempt:
        """Send `message` and converse to the end, in at most `turns` or `max_turns` replies."""
        if await conversation.run(
            message, max_turns=turns or self.max_turns, max_cut_replies=self.max_cut_replies
        ):
            return conclude(conversation.last_reply, question)
        return Attempt("truncated" if conversation.last_reply.cut else "max_turns")
