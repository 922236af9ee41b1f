"""Tool-integrated reasoning: code and its output alternate within one turn of the model's."""

from dataclasses import dataclass, replace

from pydantic import Field

from mathchat.agents.rules import Texts, shown_output
from mathchat.answers import MAX_QUERIES
from mathchat.config import Prompt
from mathchat.errors import InputError
from mathchat.methods.base import Calls, RunsCode, conclude, open_with
from mathchat.models import Message, ModelSpec, Reply
from mathchat.runtime.attempt import Attempt, Question
from mathchat.runtime.context import Context, RecordedSession, as_it_came

_MARKS = {"code_start", "code_end", "output_start", "output_end"}


class TirPrompt(Prompt):
    """The one request, and what stands in for an output that can't be shown."""

    default = "tir"
    variables = Prompt.variables | _MARKS
    variables_in = {"too_long": frozenset({"limit"}), "too_many": frozenset({"limit"})}
    must_show = {"opening": "problem"}

    system: str
    opening: str
    no_output: str
    too_long: str
    too_many: str


@dataclass
class _Turn:
    """The model's one turn so far, with the outputs that were put into it."""

    thought: str = ""
    text: str = ""
    prose: str = ""
    """The text without code and outputs, since a box that a program prints is no answer."""
    written: str | None = ""
    """All of it as it came, marks included. None if the server keeps the thought apart."""

    def think(self, more: str) -> None:
        """Add thinking. What came before it was thinking too, which no mark had shown."""
        self.thought += self.text + more
        self.text = self.prose = ""

    def add_written(self, came: Message, part: str, kept: str) -> None:
        """Add a reply as it `came`, but of its last `part` only what is `kept`."""
        if self.written is None or came.reasoning:
            self.written = None
        else:
            start = came.content.rfind(part.rstrip())
            self.written += came.content if start < 0 else came.content[:start] + kept

    def add_output(self, output: str) -> None:
        if self.written is not None:
            self.written += output
        if self.text:
            self.text += output
        else:
            self.thought += output

    def messages(self) -> list[Message]:
        """The turn, once there is anything in it."""
        turn = Message("assistant", self.text, reasoning=self.thought or None)
        return [turn] if self.thought or self.text else []


class Tir(RunsCode):
    """Stop the model after a block of Python, add its output, and let the same turn go on."""

    prompt: TirPrompt = Field(default_factory=TirPrompt.standard)
    max_calls: int = Field(default=14, gt=0)
    """How many times the model may be stopped for an output."""
    max_queries: int = Field(default=MAX_QUERIES, gt=0)
    """How many blocks are run at one stop."""
    max_output_chars: int = Field(default=2000, gt=0)
    code_start: str = Field(default="```python", pattern=r"\S")
    code_end: str = Field(default="```", pattern=r"\S")
    output_start: str = Field(default="```output", pattern=r"\S")
    output_end: str = "```"

    def check_model(self, model: ModelSpec, thinking_budget: int | None = None) -> None:
        super().check_model(model, thinking_budget)
        if obstacle := model.why_not_continued():
            raise InputError(
                f"The method '{self.title}' needs the model to go on with its own turn, and "
                f"'{model.title}' can't: {obstacle}"
            )

    def expected_calls(self, *, most: bool) -> list[Calls]:
        return [Calls.with_tools(1, self.max_calls + 1, self.max_output_chars, most)]

    async def __call__(self, question: Question, context: Context) -> Attempt:
        self.check_model(context.model)
        marks = self.model_dump(include=_MARKS)
        text = open_with(context, self.prompt, question, **marks)
        session = context.session(self.limits)
        # A budget can be kept only for a thought that is sent apart.
        turn = _Turn(written=None if context.thinking_budget else "")
        try:
            for calls_left in reversed(range(self.max_calls + 1)):
                begun = [Message("assistant", turn.written)] if turn.written else turn.messages()
                (reply,) = await context.ask(
                    [*context.transcript, *begun], stop=[self.output_start], continues=bool(begun)
                )
                if not (blocks := self._take(reply, as_it_came(context, reply.message()), turn)):
                    return conclude(replace(reply, text=turn.prose), question)
                if calls_left:
                    output = await context.review(await self._run(blocks, session, text))
                    turn.add_output(f"\n{self.output_start}\n{output}\n{self.output_end}\n")
            return Attempt("max_turns")
        finally:
            for message in turn.messages():
                context.say(message)

    def _take(self, reply: Reply, came: Message, turn: _Turn) -> list[str]:
        """Add a reply to the turn, and return the blocks whose output it waits for.

        Prose after a block, and all that follows, was written without its output and is dropped.
        """
        thought, text = reply.reasoning or "", reply.text
        if thought and not text.strip() and not reply.cut:
            # In a thought, only the block that the model stopped at counts.
            before, mark, last = thought.rpartition(self.code_start)
            if mark and not last.partition(self.code_end)[2].strip():
                kept, _, blocks = self._read(mark + last, cut=False)
                turn.think(before + kept)
                turn.add_written(came, mark + last, kept)
                return blocks
            if turn.messages():
                # No stop string ended this. A server may miss that the thought is over.
                thought, text = "", thought
        if thought:
            turn.think(thought)
        kept, prose, blocks = self._read(text, cut=reply.cut)
        turn.add_written(came, text, kept)
        turn.text += kept
        turn.prose += prose
        return blocks

    def _read(self, written: str, *, cut: bool) -> tuple[str, str, list[str]]:
        """The text to the end of its first run of blocks, the prose in that, and the blocks."""
        text, prose, position = written, "", 0
        blocks: list[str] = []
        while (opening := text.find(self.code_start, position)) >= 0:
            if any(blocks) and text[position:opening].strip():
                break
            body = opening + len(self.code_start)
            body += text.startswith("3\n", body)  # The 3 of "```python3" is no code.
            closing = text.find(self.code_end, body)
            if closing < 0 and cut:
                break
            if closing < 0:
                # A stop string such as "```output" may begin with the block's own closing mark.
                text = f"{text.rstrip()}\n{self.code_end}"
                closing = len(text) - len(self.code_end)
            prose += text[position:opening]
            blocks.append(text[body:closing].strip("\n").rstrip())
            position = closing + len(self.code_end)
        if not any(blocks):
            return written, written, []
        return text[:position], prose, [*filter(None, blocks)]

    async def _run(self, blocks: list[str], session: RecordedSession, text: Texts) -> str:
        results = [await session.run(block) for block in blocks[: self.max_queries]]
        outputs = [shown_output(ran.output, ran.ok, self.max_output_chars, text) for ran in results]
        if len(blocks) > self.max_queries:
            outputs.append(text("too_many", limit=self.max_queries))
        return "\n".join(filter(None, outputs)) or text("no_output")
