"""Program of Thoughts: the model completes a function, and what that returns is the answer."""

from dataclasses import replace

from pydantic import Field

from mathchat.attempt import Attempt, Question
from mathchat.config import Prompt
from mathchat.context import Context
from mathchat.methods.base import open_with
from mathchat.methods.pot_program import MARK, build_program, returned_value
from mathchat.methods.sandboxed import RunsCode
from mathchat.models import Message


class PotPrompt(Prompt):
    """The start of a Python file. Its `imports` are also run before the model's code."""

    default = "pot"
    must_show = {"opening": "problem"}

    system: str
    imports: str
    opening: str


class ProgramOfThoughts(RunsCode):
    """Have the model complete solver(), and take what it returns."""

    prompt: PotPrompt = Field(default_factory=PotPrompt.standard)

    async def __call__(self, question: Question, context: Context) -> Attempt:
        open_with(context, self.prompt, question)
        reply = await context.reply()
        # A reply may repeat the opening, in which a problem's later lines are not comments.
        text = reply.text.replace(question.text, question.text.replace("\n", "\n# "))
        program = build_program(text, cut=reply.cut)
        if program is None:
            return Attempt("truncated" if reply.cut else "no_answer")
        imports = self.prompt.render("imports", problem="", subject="")
        result = await context.session(self.limits).run(f"{imports}\n{program}")
        context.say(Message("user", result.output.replace(f"{MARK}\n", "").strip()))
        answer = returned_value(result.output) if result.ok else None
        if answer is not None:
            attempt = Attempt("answered", answer, printed=True, response=answer)
        else:
            attempt = Attempt("no_answer" if result.ok else "code_error")
        return replace(attempt, status="truncated") if reply.cut else attempt
