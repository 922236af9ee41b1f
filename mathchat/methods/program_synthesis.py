"""Program synthesis: ask for a program, run it, then ask for the answer."""

from dataclasses import replace

from pydantic import Field

from mathchat.answers import MAX_QUERIES, find_queries, has_box, looks_like_python
from mathchat.config import Prompt
from mathchat.methods.base import Calls, RunsCode, conclude, open_with
from mathchat.models import Message, Reply
from mathchat.runtime.attempt import Attempt, Question
from mathchat.runtime.context import Context


class SynthesisPrompt(Prompt):
    """The request for a program, and the request for the answer."""

    default = "program_synthesis"
    variables_in = {"result": frozenset({"output"}), "too_many": frozenset({"limit"})}
    must_show = {"opening": "problem", "result": "output"}

    system: str
    opening: str
    result: str
    no_program: str
    too_many: str


class ProgramSynthesis(RunsCode):
    """Ask for a Python program, send back its output, and ask for the boxed answer."""

    prompt: SynthesisPrompt = Field(default_factory=SynthesisPrompt.standard)
    max_queries: int = Field(default=MAX_QUERIES, gt=0)
    """How many blocks of the reply are run."""
    max_output_chars: int = Field(default=2000, gt=0)

    def expected_calls(self, *, most: bool) -> list[Calls]:
        return [Calls.with_tools(2, 2, self.max_output_chars, most)]

    async def __call__(self, question: Question, context: Context) -> Attempt:
        text = open_with(context, self.prompt, question)
        first = await context.reply()
        blocks = _program(first)
        if not blocks and (first.cut or has_box(first.text)):
            return conclude(first, question)
        session = context.session(self.limits)
        results = [await session.run(block) for block in blocks[: self.max_queries]]
        output = _shortened("\n".join(r.output.rstrip() for r in results), self.max_output_chars)
        message = text("result" if blocks else "no_program", output=output.strip())
        if len(blocks) > self.max_queries:
            message += "\n\n" + text("too_many", output=output.strip(), limit=self.max_queries)
        context.say(Message("user", await context.review(message)))
        attempt = conclude(await context.reply(), question)
        if attempt.status == "no_answer" and not all(result.ok for result in results):
            return replace(attempt, status="code_error")
        return attempt


def _program(reply: Reply) -> list[str]:
    fenced = [block.body for block in find_queries(reply.text, {"python"}, cut=reply.cut)]
    bare = reply.text.strip()
    if fenced or reply.cut or "```" in bare:
        return fenced
    return [bare] if looks_like_python(bare) else []


def _shortened(output: str, limit: int) -> str:
    """Both ends of a long output: there is no second try, and the answer is usually last."""
    if len(output) <= limit:
        return output
    return f"{output[: limit // 2]}\n[...]\n{output[-limit // 2 :]}"
