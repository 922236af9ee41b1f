"""Showing a plan: in a line before a run, and with its cost for `--dry-run`."""

from collections import Counter
from pathlib import Path

from mathchat_eval.cli.terminal import console, dollars, printable, table
from mathchat_eval.store import Store, is_run
from mathchat_eval.sweep.changes import refuse_changes
from mathchat_eval.sweep.estimate import ASSUMPTIONS, Estimate, estimate
from mathchat_eval.sweep.plan import Plan


def show_plan(plan: Plan, folder: Path) -> None:
    """Say what will run, and whatever is doubtful about it."""
    sweep, data, out = plan.sweep, plan.dataset.info, console()
    counts = (
        (len(plan.dataset.problems), "problem"),
        (len(sweep.models), "model"),
        (len(sweep.methods), "method"),
        (sweep.samples, "sample"),
    )
    product = " × ".join(f"{count} {noun}{'s' * (count != 1)}" for count, noun in counts)
    origin = " (model-written problems, not MATH)" if data.model_written else ""
    out.print(printable(f"{sweep.name}: {product} = {plan.size} attempts"), style="bold")
    out.print(printable(f"Data: {data.source}{origin}\nFolder: {folder}"))
    for note in data.notes:
        out.print(printable(f"Note: {note}"))
    if sweep.samples > 1 and any(model.temperature == 0 for model in sweep.models):
        out.print(
            "Note: at temperature 0, a problem's samples will be alike, and each is paid for."
        )


def show_estimate(plan: Plan, folder: Path) -> None:
    """Show the problems by subject, and about what the attempts still to run will cost."""
    if is_run(folder):
        with Store(folder) as store:
            refuse_changes(store, plan, folder)
    out = console()
    subjects = table("subject", "problems", numbers=1)
    for subject, count in sorted(Counter(p.subject for p in plan.dataset.problems).items()):
        subjects.add_row(printable(subject or "(none)"), str(count))
    estimates = estimate(plan, folder)
    costs = table("model", "method", "basis", "to run", "tokens", "cost", numbers=3)
    for it in estimates:
        basis = "measured" if it.measured else "assumed"
        costs.add_row(printable(it.model), printable(it.method), basis, *_totals([it]))
    costs.add_row("total", "", "", *_totals(estimates), style="bold")
    for part in ("", subjects, "", "Estimated cost:", costs, ""):
        out.print(part, soft_wrap=False)
    if not all(it.measured for it in estimates):
        out.print(f"Assumptions: {ASSUMPTIONS}", soft_wrap=False)
    budget = plan.sweep.budget
    limits = [dollars(budget.usd)] if budget.usd is not None else []
    limits += [f"{budget.tokens:,} tokens"] if budget.tokens is not None else []
    out.print(f"Budget: {' or '.join(limits) or 'none (set one with --set budget.usd=...)'}")
    out.print("This was a dry run: no model was called.")


def _totals(estimates: list[Estimate]) -> tuple[str, str, str]:
    priced = [it.usd for it in estimates if it.usd is not None]
    usd = sum(priced) if len(priced) == len(estimates) else None
    tokens = float(f"{sum(it.tokens for it in estimates):.2g}")
    return str(sum(it.attempts for it in estimates)), f"{tokens:,.0f}", dollars(usd)
