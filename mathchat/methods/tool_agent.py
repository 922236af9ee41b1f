"""The native tool-calling loop: call, run the tools, return the results, until no call comes."""

from pydantic import Field

from mathchat.agents.written_calls import with_written_calls
from mathchat.methods.base import Calls, RunsCode, conclude, open_with
from mathchat.models.types import Message, ToolCall
from mathchat.runtime.attempt import Attempt, Question
from mathchat.runtime.context import Context
from mathchat.runtime.resources import Runtime
from mathchat.tools import (
    Toolbox,
    ToolboxPrompt,
    ToolList,
    ToolResult,
    check_names,
    sendable,
    tool_list,
)


class ToolAgentPrompt(ToolboxPrompt):
    """The request for a teaching answer, and how results are worded."""

    default = "tool_agent"
    variables_in = ToolboxPrompt.variables_in | {
        "system": frozenset({"tools"}),
        "opening": frozenset({"tools"}),
        "result": frozenset({"ok", "output", "cut"}),
        "too_many_calls": frozenset({"limit"}),
    }
    must_show = {"opening": "problem", "result": "output"}

    system: str
    opening: str
    result: str
    too_many_calls: str


class ToolAgent(RunsCode):
    """Let the model call tools natively, then explain: the idea, the steps, a boxed result."""

    prompt: ToolAgentPrompt = Field(default_factory=ToolAgentPrompt.standard)
    tools: ToolList = Field(
        default_factory=lambda: tool_list("step_decomposer", "formula_lookup", "calculator")
    )
    max_turns: int = Field(default=15, gt=0)
    max_calls: int = Field(default=16, gt=0)
    """How many of one turn's calls are run."""
    max_output_chars: int = Field(default=4000, gt=0)

    async def check(self, runtime: Runtime) -> None:
        await check_names(self.tools, runtime)

    def expected_calls(self, *, most: bool) -> list[Calls]:
        return [Calls.with_tools(3, self.max_turns, self.max_output_chars, most)]

    async def __call__(self, question: Question, context: Context) -> Attempt:
        toolbox = await Toolbox.open(self.tools, context, self.limits, self.prompt)
        schemas = toolbox.schemas
        open_with(context, self.prompt, question, tools=[schema.name for schema in schemas])
        for turn in range(1, self.max_turns + 1):
            (reply,) = await context.ask([*map(sendable, context.transcript)], tools=schemas)
            reply = with_written_calls(reply, schemas, context.transcript)
            context.say(reply.message())
            if reply.cut or not reply.tool_calls:
                return conclude(reply, question)
            if turn < self.max_turns:
                results = await toolbox.call_all(reply.tool_calls[: self.max_calls])
                results += self._refuse(reply.tool_calls[self.max_calls :], context)
                for call, result in zip(reply.tool_calls, results, strict=True):
                    text = await context.review(self._word(result))
                    context.say(Message("tool", text, tool_call_id=call.id))
        return Attempt("max_turns")

    def _refuse(self, calls: tuple[ToolCall, ...], context: Context) -> list[ToolResult]:
        for _ in calls:
            context.count_query(False)
        refusal = ToolResult(False, self.prompt.render("too_many_calls", limit=self.max_calls))
        return [refusal] * len(calls)

    def _word(self, result: ToolResult) -> str:
        output = result.output[: self.max_output_chars]
        cut = len(result.output) - len(output)
        return self.prompt.render("result", ok=result.ok, output=output, cut=cut)
