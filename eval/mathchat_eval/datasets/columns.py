"""Which column holds which part of a problem."""

from collections.abc import Iterable

from mathchat.config import Options
from mathchat.errors import InputError, suggest
from mathchat_eval.datasets.rows import column_key

USUAL_NAMES = {
    "problem": ("problem", "question", "problem_text", "question_text", "prompt", "input"),
    "answer": (
        "answer",
        "final_answer",
        "gold",
        "gold_answer",
        "correct_answer",
        "expected_answer",
        "ground_truth",
        "target",
    ),
    "solution": ("solution", "worked_solution", "rationale"),
    "subject": ("subject", "type", "topic", "category"),
    "level": ("level", "difficulty_level"),
    "id": ("unique_id", "problem_id", "question_id", "id", "uid", "uuid"),
    "split": ("split",),
}
"""The names that each part is looked for under, the likeliest first."""


class Columns(Options):
    """The data's own column names, where they aren't the usual ones. `''` stands for none."""

    problem: str | None = None
    answer: str | None = None
    solution: str | None = None
    subject: str | None = None
    level: str | None = None
    id: str | None = None
    split: str | None = None


def header_names(columns: Columns) -> list[str]:
    """Every name that may stand in the header."""
    usual = [name for names in USUAL_NAMES.values() for name in names]
    return usual + [name for _, name in columns if name]


def find_columns(columns: Columns, present: Iterable[str], place: str) -> dict[str, list[str]]:
    """For each part of a problem, the `present` columns that hold it, the likeliest first."""
    spellings: dict[str, list[str]] = {}
    for name in present:
        spellings.setdefault(column_key(name), []).append(name)
    names = [name for group in spellings.values() for name in group]
    taken = {column_key(name) for _, name in columns if name}
    found = {}
    for part, given in columns:
        if given and column_key(given) not in spellings:
            advice = suggest(given, names)
            raise InputError(f"{place}: no column '{given}', which 'columns' names. {advice}")
        usual = [key for key in map(column_key, USUAL_NAMES[part]) if key not in taken]
        keys = usual if given is None else [column_key(given)] * bool(given)
        found[part] = [name for key in keys for name in spellings.get(key, ())]
        if given in names:
            found[part] = [given]
    if not found["problem"] or not (found["answer"] or found["solution"]):
        missing = "answer" if found["problem"] else "problem"
        raise InputError(
            f"{place}: no column holds the {missing}. There are: {', '.join(names):.300}. "
            f"Call one '{missing}', or name it under 'dataset' with 'columns: {{{missing}: NAME}}'."
        )
    return found
