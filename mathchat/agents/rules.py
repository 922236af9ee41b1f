"""What agents are told: the proxy's answer to each reply, and the texts of a team.

Nothing here imports AutoGen, so a config loads without the wait for that.
"""

from collections.abc import Callable
from dataclasses import dataclass

from mathchat.answers import Block, find_queries, has_box
from mathchat.config import Prompt
from mathchat.tools import Toolbox, ToolResult

Texts = Callable[..., str]
"""A prompt's texts by their keys, filled in for one problem and with any further values."""

_ERROR_LINE_CHARS = 300


class TeamPrompt(Prompt):
    """A team's task, and what the harness adds to its agents' requests."""

    default = "team"
    variables_in = {"quote": frozenset({"speaker", "text"}), "as_json": frozenset({"schema"})}
    must_show = {"opening": "problem", "quote": "text"}

    opening: str
    quote: str
    go_on: str
    as_json: str


class ProxyPrompt(Prompt):
    """Everything that the proxy says."""

    variables = Prompt.variables | {"tool_guide"}
    variables_in = {
        "result": frozenset({"output"}),
        "too_long": frozenset({"limit"}),
        "too_many": frozenset({"limit"}),
    }
    must_show = {"opening": "problem", "result": "output"}

    system: str
    opening: str
    result: str
    no_output: str
    go_on: str
    rethink: str
    repeated: str
    too_long: str
    too_many: str


@dataclass
class ProxyRules:
    """Answers the replies of one conversation, and remembers its errors and repeats."""

    toolbox: Toolbox
    text: Texts
    max_queries: int
    max_errors: int
    max_output_chars: int
    nudge_repeats: bool
    needs_box: bool
    """Whether a reply with no query is final only if it boxes an answer."""

    def __post_init__(self) -> None:
        self._errors_in_a_row = 0
        self._last_queries: set[Block] = set()
        self._last_outputs: set[str] = set()

    def queries_in(self, reply: str, *, cut: bool) -> list[Block]:
        """The fenced queries that this conversation's tools answer."""
        return find_queries(reply, self.toolbox.languages, cut=cut)

    def ends_conversation(self, reply: str, *, cut: bool) -> bool:
        """Whether the reply is final. A box beside a query may be a guess at its output."""
        boxed = has_box(reply) or not self.needs_box
        return boxed and not self.queries_in(reply, cut=cut)

    async def answer(self, reply: str, *, cut: bool) -> str:
        """What to say to a reply that isn't final."""
        queries = self.queries_in(reply, cut=cut)
        if not queries:
            return self.text("go_on")
        limit = self.max_queries
        results = [
            await self.toolbox.query(query.language, query.body) for query in queries[:limit]
        ]
        output = "\n".join(filter(None, map(self._shown, results))) or self.text("no_output")
        parts = [self.text("result", output=output)]
        if len(queries) > limit:
            parts.append(self.text("too_many", limit=limit))
        if self._repeats(queries, results) and self.nudge_repeats:
            parts.append(self.text("repeated"))
        return "\n\n".join(parts)

    def _shown(self, result: ToolResult) -> str:
        self._errors_in_a_row = 0 if result.ok else self._errors_in_a_row + 1
        if self._errors_in_a_row >= self.max_errors:
            self._errors_in_a_row = 0
            return self.text("rethink")
        return shown_output(result.output, result.ok, self.max_output_chars, self.text)

    def _repeats(self, queries: list[Block], results: list[ToolResult]) -> bool:
        outputs = {result.output.strip() for result in results} - {""}
        same_queries = set(queries) <= self._last_queries
        same_outputs = bool(outputs) and outputs <= self._last_outputs
        self._last_queries, self._last_outputs = set(queries), outputs
        return same_queries or same_outputs


def shown_output(output: str, ok: bool, limit: int, text: Texts) -> str:
    """The output or, if it is over `limit`, the prompt's `too_long`, which `text` fills in."""
    output = output.rstrip()
    if len(output) <= limit:
        return output
    warning = text("too_long", limit=limit)
    # Without its last line, a failure would pass for a success that printed too much.
    return warning if ok else f"{warning}\n{output.splitlines()[-1][:_ERROR_LINE_CHARS]}"
