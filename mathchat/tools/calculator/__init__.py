"""An exact calculator for typed maths and LaTeX. Its work, in jailed/, runs in the sandbox."""

import json
import marshal
from base64 import b64encode
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from mathchat.config import Prompt
from mathchat.errors import InputError
from mathchat.runtime.context import Context
from mathchat.runtime.resources import Runtime
from mathchat.sandbox import Limits, Sandbox
from mathchat.tools.base import Action, Tool, ToolResult
from mathchat.tools.functions import action_from

Operation = Literal[
    "auto", "simplify", "expand", "factor", "solve", "differentiate", "integrate", "limit", "sum",
    "numeric",
]  # fmt: skip
MAX_CHARS = 5000
_Text = Annotated[str, Field(max_length=MAX_CHARS)]
# The sandbox can't read this package's files, so they are sent to it as a package of their own.
_LOADER = """
import base64, importlib.util, marshal, sys
class _Modules:
    def find_spec(self, name, *_):
        if name in _compiled:
            return importlib.util.spec_from_loader(name, self, is_package="." not in name)
    def create_module(self, spec):
        return None
    def exec_module(self, module):
        exec(marshal.loads(base64.b64decode(_compiled[module.__name__])), vars(module))
sys.meta_path.insert(0, _Modules())
"""


@cache
def _loader() -> str:
    compiled = {}
    for path in Path(__file__).with_name("jailed").glob("*.py"):
        code = compile(path.read_bytes(), f"<{path.stem}>", "exec", optimize=2)
        name = f"typed_maths.{path.stem}".removesuffix(".__init__")
        compiled[name] = b64encode(marshal.dumps(code))
    return f"_compiled = {compiled!r}{_LOADER}"


@asynccontextmanager
async def typed_maths(
    sandbox: Sandbox, limits: Limits, imports: str
) -> AsyncIterator[Callable[[str], Awaitable[str]]]:
    """Runs blocks that use jailed/ as `typed_maths`, and gives what they print.

    A block that fails raises `InputError`, in words for whoever typed the maths.
    """
    session = sandbox.session(0, limits, trusted=True)

    async def run(code: str) -> str:
        execution = await session.run(code)
        if execution.ok:
            return execution.output.strip()
        kind, _, message = execution.output.rpartition("\n")[2].partition(": ")
        causes = {
            "ReadError": message,
            "TimeoutError": f"it takes over {limits.cpu_seconds:g} seconds",
            "MemoryError": "it needs too much memory",
            "OutputError": "its result is too long to show",
        }
        raise InputError(causes.get(kind, "SymPy has no method for it"))

    session.remember(_loader() + imports, ok=True)
    try:
        yield run
    finally:
        session.close()


class CalculatorPrompt(Prompt):
    """How a result is laid out, and the notes that may follow it."""

    default = "calculator"
    variables = frozenset({"exact", "latex", "decimal", "reading", "notes", "error"})
    must_show = {"result": "exact"}

    result: str
    remarks: str
    failure: str


class Calculator(Tool):
    """Algebra, calculus and matrices by SymPy. Each query has a fresh sandbox session."""

    timeout: float = Field(default=10, gt=0, le=3600)
    """CPU seconds a query."""
    prompt: CalculatorPrompt = Field(default_factory=CalculatorPrompt.standard)

    async def actions(self, context: Context, limits: Limits) -> Sequence[Action]:
        return [action_from(self.calculator)]

    async def calculator(
        self,
        runtime: Runtime,
        expression: Annotated[_Text, "Typed maths or LaTeX. Separate equations with commas."],
        operation: Annotated[Operation, "auto solves equations and simplifies the rest."] = "auto",
        variable: Annotated[_Text, "The variable, or the unknowns: x, y"] = "",
        lower: Annotated[_Text, "Where an integral, a sum or the range to solve in begins."] = "",
        upper: Annotated[_Text, "Where it ends. oo is infinity."] = "",
        point: Annotated[_Text, "Where to take a limit (0+ from the right) or a value."] = "",
        digits: Annotated[int, Field(ge=1, le=1000), "Digits of the decimal value."] = 15,
    ) -> ToolResult:
        """Calculate exactly, with the result also in LaTeX and as a decimal.

        Examples: 2x^2 + 5x - 3 = 0; factor x^4 - 1; integrate x e^x from 0 to 1; diff(sin x, x, 2).
        For matrices write [[1,2],[3,4]], with * ^ det inv transpose rank rref eigenvalues.
        Angles are in radians unless marked with °. log is natural; log(8, 2) has base 2.
        """
        request = [expression, operation, variable, lower, upper, point, digits]
        limits = Limits(cpu_seconds=self.timeout)
        imports = "from typed_maths.operations import answer"
        try:
            async with typed_maths(runtime.sandbox, limits, imports) as run:
                outcome = json.loads(await run(f"print(answer(*{request!r}))"))
        except InputError as error:
            return ToolResult(False, self.prompt.render("failure", error=str(error)))
        caveats = outcome.pop("caveats")
        return ToolResult(True, "\n".join([self.prompt.render("result", **outcome), *caveats]))
