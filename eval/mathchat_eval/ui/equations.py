"""The Equations tab's steps to checked solutions, and their HTML. The code shown is what ran."""

import json
from dataclasses import dataclass, field
from html import escape

from mathchat.apps.status import encodable
from mathchat.display.code import render_code, render_output
from mathchat.display.maths import typeset
from mathchat.errors import InputError
from mathchat.sandbox import Limits, Sandbox
from mathchat.tools.calculator import MAX_CHARS, typed_maths
from mathchat_eval.ui.views import notice

_LIMITS = Limits(cpu_seconds=15, output_chars=200_000)
_IMPORTS = """from typed_maths.solving import solve
from typed_maths.steps import points, reading, substituted, summary
from typed_maths.system import read_system
from typed_maths.writing import as_read, described"""
_READ = """system = read_system({arguments})
print(*as_read(system), sep="\\n")"""
_STEPS = {
    "Solve exactly": "solved = solve(system)\nprint(described(system, solved))",
    "Find the decimal values": "print(described(system, solved, digits=12))",
    "Check by substitution": "for solution in points(solved):\n"
    "    print(substituted(system, solution))",
}
_FULL_SIZE = r"\displaystyle "
_CAVEATS = {
    "real": "Only real values were sought.",
    "incomplete": "There may be solutions that SymPy did not find.",
    "numeric": "No exact method applies, so changes of sign were sought between -20 and 20. "
    "There may be other solutions.",
}


@dataclass(frozen=True)
class Step:
    """A block of code and what it printed."""

    title: str
    code: str
    output: str


@dataclass(frozen=True)
class Reading:
    """How the text was understood. The equations and the constants are in LaTeX."""

    equations: list[str]
    constants: list[str]
    remarks: list[str]


@dataclass(frozen=True)
class Found:
    """The solutions, or the parts of a region. The notes are the calculator's."""

    solutions: list[list[tuple[str, str]]]
    """For each unknown, its exact value in LaTeX and its decimal."""
    checks: list[bool]
    is_region: bool
    notes: list[str]
    remarks: list[str]
    count: int | None
    """How many solutions there are. None for infinitely many."""
    conditional: bool
    """Whether they hold only under conditions that the remarks name."""


@dataclass
class Working:
    """The steps that succeeded, and what they found or else why they stopped."""

    steps: list[Step] = field(default_factory=list)
    reading: Reading | None = None
    found: Found | None = None
    failure: str = ""


async def solve_equations(sandbox: Sandbox, text: str, unknowns: str = "") -> Working:
    """Solve the equations in `text` together, for `unknowns` or else for their letters."""
    if not text.strip():
        return Working(failure="Type one or more equations, such as x + y = 3, x - y = 1.")
    if max(len(text), len(unknowns)) > MAX_CHARS:
        return Working(failure=f"The text is over the limit of {MAX_CHARS:,} characters.")
    working, arguments = Working(), repr(text.strip()) + f", {unknowns!r}" * bool(unknowns.strip())
    try:
        async with typed_maths(sandbox, _LIMITS, _IMPORTS) as run:
            code = _READ.format(arguments=arguments)
            working.steps.append(Step("Read the equations", code, await run(code)))
            working.reading = Reading(**json.loads(await run("print(reading(system))")))
            for title, code in _STEPS.items():
                if output := await run(code):
                    working.steps.append(Step(title, code, output))
            working.found = Found(**json.loads(await run("print(summary(system, solved))")))
    except InputError as error:
        task = "This can't be solved" if working.steps else "This can't be read as equations"
        working.failure = f"{task}: {error}{'' if str(error).endswith(('.', '?')) else '.'}"
    return working


def working_html(working: Working) -> str:
    """How the equations were read, the result, and then each step's code and output."""
    steps = "".join(
        f"<h4>{number}. {step.title}</h4>{render_code(step.code)}{render_output(step.output)}"
        for number, step in enumerate(working.steps, 1)
    )
    result = _found(working.found) if working.found else notice(working.failure)
    reading = _reading(working.reading) if working.reading else ""
    return encodable(f'<div class="mc-pane">{reading}{result}{steps}</div>')


def _reading(reading: Reading) -> str:
    equations = "".join(
        f'<span class="mc-display">{typeset(latex, block=True)}</span>'
        for latex in reading.equations
    )
    remarks = [*map(escape, reading.remarks)]
    if reading.constants:
        remarks.append(f"Taken as fixed: {typeset(', '.join(reading.constants))}.")
    return f'<div class="mc-question"><b>Read as</b>{equations}{" ".join(remarks)}</div>'


def _found(found: Found) -> str:
    caveats = [_CAVEATS[note] for note in found.notes if note in _CAVEATS]
    caveats += map(escape, found.remarks)
    return (
        f'<p class="mc-result" role="status"><b>{_headline(found)}</b></p>'
        + (_table(found) if found.solutions else "")
        + (f'<p class="mc-key">{" ".join(caveats)}</p>' if caveats else "")
    )


def _headline(found: Found) -> str:
    unsure = "incomplete" in found.notes or "numeric" in found.notes
    count = found.count
    if found.conditional:
        return "These are the solutions, as far as they meet the conditions."
    if count is None:
        return "There are infinitely many solutions."
    if not count:
        real = "real " if "real" in found.notes else ""
        return "No solution was found." if unsure else f"There is no {real}solution."
    if count == 1:
        return "One solution was found." if unsure else "There is one solution."
    return f"{count:,} solutions were found." if unsure else f"There are {count:,} solutions."


def _table(found: Found) -> str:
    confirmed = "✓ One value checked" if found.is_region else "✓ Checked"
    bodies = []
    for solution, holds in zip(found.solutions, found.checks, strict=True):
        verdict = f"{confirmed} by substitution" if holds else "Substitution did not confirm it"
        rows = [
            f"<td>{typeset(_FULL_SIZE + exact)}</td><td>{escape(decimal)}</td>"
            for exact, decimal in solution
        ]
        rows.append(f'<td colspan="2" class="mc-key">{verdict}</td>')
        bodies.append("<tbody>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</tbody>")
    head = "<thead><tr><th>Exact</th><th>Decimal</th></tr></thead>"
    return f'<div class="mc-scroll"><table class="mc-table">{head}{"".join(bodies)}</table></div>'
