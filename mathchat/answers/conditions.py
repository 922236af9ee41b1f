"""Compare the conditions that follow a value, such as `for all x > 0` or `mod 7`."""

import re

from mathchat.answers.asked import Asked
from mathchat.answers.notation import plain, rewrite
from mathchat.answers.relations import in_problem

_SYNONYMS = [
    (r"\( 0 ∞ \)", "positive real"),
    (r"ℝ|reals", "real"),
    (r"ℕ|natural", "positive integer"),
    (r"ℤ|integers", "integer"),
    (r"ℂ", "complex"),
    (r"ℚ", "rational"),
    (r"modulo", "mod"),
    (r"non (?:- )?negative", "nonnegative"),
]
_SOME = re.compile(r"for (some|any)|where")
_DOMAINS = frozenset(["real", "integer", "complex", "rational", "positive", "nonnegative"])
_IDLE_WORDS = frozenset(
    ["for", "where", "if", "when", "with", "all", "any", "some", "every", "each", "an", "in", "∈"]
) | {"=", "and", "arbitrary", "constant", "constants", "number", "numbers", "fixed"}


def same_condition(gold: str, answer: str, asked: Asked) -> bool:
    """Whether two conditions agree.

    One may be left out if it only names a variable's domain, or repeats the problem.
    """
    first, second = _essence(gold), _essence(answer)
    if first == second:
        return True
    if first and second:
        # The value's free constant may have been renamed, as in "for some c > 0".
        letters = [x[0] for x in (first, second) if len(x[0]) == 1 and x[0].isalpha()]
        is_free = len(letters) == 2 and not any(in_problem(x, asked) for x in letters)
        return is_free and first[1:] == second[1:] and bool(_SOME.match(gold))
    given = first or second
    if given[0] == "mod":
        modulus = rf"(mod(ulo)?|divided by)\W*{re.escape(given[-1])}(?!\w)"
        return len(given) == 2 and asked.mentions(modulus)
    if not _DOMAINS.issuperset(given):
        return _is_given("".join(word for word in given if word not in _DOMAINS), asked)
    if re.match(r"for (all|every|any)\b", gold or answer):
        return True
    if {"positive", "nonnegative"}.isdisjoint(given):
        return given != ["rational"] or asked.mentions(r"rational|\{Q\}")
    return _is_positive(asked) or ("integer" in given and not asked.mentions("integer|real"))


def _is_positive(asked: Asked) -> bool:
    return asked.positive or asked.mentions(r"natural|\{N\}|\^\{?\+|_\{?[>+]")


def _is_given(bound: str, asked: Asked) -> bool:
    """Whether the problem already sets a bound such as `n ≥ 2`."""
    if re.fullmatch(r"x≠-?\d+", bound):
        return True  # as after a fraction is simplified
    if bound == "prime":
        return asked.mentions("prime")
    if not re.fullmatch(r"[a-z][>≥]\d+", bound):
        return False
    if bound in ("x>0", "n≥1") and not asked.text:
        return True
    if re.fullmatch(r".>0|[kmnt]≥1", bound) and _is_positive(asked):
        return True
    return bool(re.search(rf"{bound}(?!\d)", plain(asked.text).replace(" ", "")))


def _essence(condition: str) -> list[str]:
    words = rewrite(condition, _SYNONYMS).split()
    has_formula = any(word[0].isdigit() or word in "<>≤≥≠+-" for word in words) or "mod" in words
    idle = _IDLE_WORDS - {"="} if has_formula else _IDLE_WORDS
    kept = [word for word in words if word not in idle]
    if has_formula or (words[:1] in (["if"], ["when"]) and all(len(word) == 1 for word in kept)):
        return kept
    return [word for word in kept if len(word) > 1]
