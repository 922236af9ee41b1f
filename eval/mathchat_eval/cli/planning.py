"""Showing a sweep's plan and its cost, before it runs."""

import asyncio
import math
from collections import Counter
from pathlib import Path

from mathchat.plurals import counted, dollars
from mathchat.untrusted import printable
from mathchat_eval.cli.terminal import console, say, table
from mathchat_eval.stats.power import smallest_gap
from mathchat_eval.sweep.estimate import ASSUMPTIONS, Cost, Estimate, estimate
from mathchat_eval.sweep.plan import Plan
from mathchat_eval.sweep.preview import first_prompt

_MOST_ROWS = 60
_LOG_WIDTH = 160


def show_plan(plan: Plan, folder: Path) -> None:
    """Say what will run."""
    sweep, (first, *others) = plan.sweep, plan.benchmarks
    entries = [counted(len(sweep.models), "model"), counted(len(sweep.methods), "method")]
    factors = [counted(len(first.problems), "problem"), *entries, counted(first.samples, "sample")]
    if others:
        factors = [counted(len(plan.benchmarks), "data set"), *entries]
    equals = "," if others else " ="
    total = counted(plan.size, "attempt")
    say(f"{sweep.name}: {' × '.join(factors)}{equals} {total}", "bold")
    for data in plan.benchmarks:
        origin = " (model-written problems, not MATH)" if data.info.model_written else ""
        size = f"{counted(len(data.problems), 'problem')} × {counted(data.samples, 'sample')}"
        which = f"{data.label}, {size}, from " if others else ""
        say(f"Data: {which}{data.info.source}{origin}")
    say(f"Folder: {folder}")
    if race := sweep.race:
        tie = f", or the rest are within {100 * race.tie:g} points" if race.tie else ""
        say(
            f"Race: it ends early if one entry is left{tie}. The chance of dropping the best or "
            f"naming a false winner is at most {100 * race.error:g}%."
        )
    for data in plan.benchmarks:
        for note in data.info.notes:
            say(f"Note on {data.label}: {note}" if others else f"Note: {note}")


def show_estimate(plan: Plan) -> None:
    """Show a prompt, the problems by subject, what is left to pay, and what that could show."""
    out, estimates = console(), estimate(plan)
    _show_prompts(plan)
    subjects = table("subject", "problems", numbers=1)
    for subject, count in sorted(Counter(problem.subject for problem in plan.problems).items()):
        subjects.add_row(printable(subject or "(none)"), str(count))
    costs = table("entry", "basis", "to run", "tokens", "cost", "at most", numbers=4)
    for entry in estimates[:_MOST_ROWS]:
        label = f"{entry.model} / " * (len(plan.sweep.models) > 1) + entry.method
        costs.add_row(printable(label), entry.basis, *_sums([entry]))
    if others := estimates[_MOST_ROWS:]:
        costs.add_row(f"{len(others)} more", "", *_sums(others))
    costs.add_row("total", "", *_sums(estimates), style="bold")
    if not out.is_terminal:
        out.width = _LOG_WIDTH
    lone = ("", subjects) if len(plan.benchmarks) == 1 else ()
    for part in (*lone, "", "Estimated cost:", costs, ""):
        out.print(part, soft_wrap=False)
    remarks = [
        f"Assumptions: {ASSUMPTIONS}" * any(entry.basis == "assumed" for entry in estimates),
        "'similar' goes by the stored attempts of the model's other entries."
        * any(entry.basis == "similar" for entry in estimates),
        _sharing(estimates),
        _ceiling(sum((entry.most for entry in estimates), Cost())),
        "These figures are for the full sweep. A race costs that at most." * bool(plan.sweep.race),
        _power(plan),
        _budget(plan),
        "This was a dry run: no model was called.",
    ]
    out.print("\n".join(filter(None, remarks)))


def _show_prompts(plan: Plan) -> None:
    """One whole prompt, and a problem of each further data set as it would stand in that."""
    problems = [benchmark.problems[0] for benchmark in plan.benchmarks]
    prompt = asyncio.run(first_prompt(plan, problems[0]))
    for problem in problems:
        title, texts = "Problem", [problem.text]
        if prompt and problem is problems[0]:
            title = f"The first prompt of {prompt[0]}, for problem"
            texts = [f"[{message.role}]\n{message.content}" for message in prompt[1]]
        heading = f"\n{title} {problem.id} of {problem.dataset} (gold answer: {problem.gold}):"
        say(heading, "bold")
        say("\n".join(texts))


def _sums(estimates: list[Estimate]) -> tuple[str, str, str, str]:
    paid = sum((entry.paid for entry in estimates), Cost())
    most = sum((entry.most for entry in estimates), Cost())
    if math.isinf(most.tokens):
        ceiling = "no limit"
    else:
        ceiling = rounded(most.tokens) if most.usd is None else dollars(most.usd)
    attempts = sum(entry.attempts for entry in estimates)
    return str(attempts), rounded(paid.tokens), dollars(paid.usd), ceiling


def _sharing(estimates: list[Estimate]) -> str:
    paid = sum((entry.paid for entry in estimates), Cost())
    alone = sum((entry.alone for entry in estimates), Cost())
    if paid.tokens >= 0.99 * alone.tokens and (paid.usd or 0) >= 0.99 * (alone.usd or 0):
        return ""
    return (
        "Sharing: entries that make the same draw pay for it once, and each row counts only what "
        f"it adds. Run apart, they would cost {_in_words(alone)}."
    )


def _ceiling(most: Cost) -> str:
    if math.isinf(most.tokens):
        return (
            "Ceiling: none. Without 'max_tokens' a reply may be as long as the server allows, and "
            "a method of your own may make any number of calls unless it has a 'token_cap'."
        )
    return f"Ceiling: {_in_words(most)}, if every reply runs to max_tokens and every turn is used."


def _power(plan: Plan) -> str:
    entries = len(plan.sweep.models) * len(plan.sweep.methods)
    pairs = entries - 1 if plan.sweep.baseline else math.comb(entries, 2)
    sizes = [(len(data.problems), data.samples) for data in plan.benchmarks]
    alone, among = (_points(smallest_gap(sizes, count)) for count in (1, max(pairs, 1)))
    if alone is None:
        return "Power: these are too few problems to confirm any gap between two entries."
    corrected = f" Allowing for all {pairs:,} comparisons, {among or 'none'}." * (pairs > 1)
    return (
        f"Power: between two entries, this many problems and samples could confirm a gap of "
        f"{alone}, four times in five.{corrected}"
    )


def _points(gap: float | None) -> str | None:
    if gap is None or gap >= 1:
        return None
    return f"about {100 * gap:.{0 if gap >= 0.1 else 1}f} points"


def _budget(plan: Plan) -> str:
    budget = plan.sweep.budget
    limits = [dollars(budget.usd)] if budget.usd is not None else []
    limits += [f"{budget.tokens:,} tokens"] if budget.tokens is not None else []
    return f"Budget: {' or '.join(limits) or 'none (set one with --set budget.usd=...)'}"


def _in_words(cost: Cost) -> str:
    tokens = f"about {rounded(cost.tokens)} tokens"
    return tokens if cost.usd is None else f"{dollars(cost.usd)}, or {tokens}"


def rounded(tokens: float) -> str:
    """To two digits, which is all that an estimate is good for."""
    return f"{float(f'{tokens:.2g}'):,.0f}"
