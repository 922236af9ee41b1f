"""Compare answers that stand for many values: general solutions, cases and free parameters."""

import itertools
import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from mathchat.answers.compare import relations
from mathchat.answers.compare.evaluation import evaluate
from mathchat.answers.compare.expressions import Domain, Equality
from mathchat.answers.compare.wording import Asked
from mathchat.answers.limits import UndefinedError
from mathchat.answers.parse.values import (
    ONE,
    PI,
    ZERO,
    Bracketed,
    Collection,
    Matrix,
    Node,
    Qualified,
    Relation,
    Scalar,
    Value,
    call,
    left_sides,
    letters_in,
    multiply,
    number,
    qualified,
    subtract,
    with_formulas,
    within,
)
from mathchat.answers.parse.vocabulary import DEGREE
from mathchat.answers.patterns import pattern

_MAX_CASES = 8
_TURNS = 24  # members of a family that are looked for in the other answer
_NOISE = Fraction(1, 2**300)  # far above the error of values computed to 512 bits
_INTEGER = pattern(
    r"(?:(?:for|where|with|any|all|some|every|an|arbitrary|in|and|integers?|[=∈ℤ_12A-Za-z])"
    r"(?: |$))*"
)
_COUNTER = pattern(r"[jklmnptKN](?:_\d)?")
_FILLER = pattern(r"\b(?:if|for|when|where|all)\b")
_PARITY = pattern(r"(?:([a-z])=?)?(odd|even)([a-z])?")
_RESIDUE = pattern(r"([a-z])([=≠])(\d{1,4})mod([1-9]|[1-3]\d)")
_COMPARISON = pattern(r"([a-z])([=≠<>≤≥])(-?\d{1,4})")

_MAX_LETTERS = 3
_PARAMETER = pattern(r"[klmnrstuλμ](?:_\d)?")
_CONSTANT = pattern(r"C|[Cc]_\d|[cK]")
_ANY_CONSTANT = pattern(r"[A-DKa-dk](?:_\d)?")
_LEAVES_CONSTANTS = (
    r"\\int|integra[lt]|antiderivative|primitive|general solution|differential equation|\bODE\b"
    r"|arbitrary constant|\b[uxy](?:'(?!s)|\^\{?\\prime)|\\frac\{d"
)
_REAL_FAMILY = r"\breal|\bline\b|parametri"
_RESTRICTED = pattern(r"[<>≤≥≠ℕ]|positive|negative|natural|odd|even|prime")


class _Family(NamedTuple):
    """Evenly spaced values on a line, `offset` from the real axis or, if upright, the other."""

    start: Fraction
    step: Fraction
    offset: Fraction
    upright: bool = False


def same_angles(gold: Value, answer: Value, asked: Asked, equality: Equality) -> bool:
    """Whether two general solutions, such as `x = ±π/3 + 2kπ`, give the same angles."""
    if not letters_in(gold):
        return False
    try:
        sides = [_progressions(side, asked, equality) for side in (gold, answer)]
    except UndefinedError:
        return False
    is_general = (
        (asked.allows_list and bool(asked.text or not isinstance(answer, Scalar)))
        or asked.mentions(r"\b(sin|cos|tan|cot|sec|csc)(?![a-z])")
        or (isinstance(gold, Scalar) and letters_in(gold) == {"k"})
        or isinstance(gold, Qualified | Relation)
        or isinstance(answer, Qualified)
    )
    return is_general and _covers(*sides) and _covers(*sides[::-1])


def _family(node: Node, parameter: Node, equality: Equality) -> _Family:
    if not (line := equality.line(node, parameter)):
        raise UndefinedError
    start, step = evaluate(line, {}, equality.budget)
    if step.imaginary and not step.real:
        return _Family(start.imaginary, step.imaginary, start.real, upright=True)
    if step.imaginary or not step.real:
        raise UndefinedError
    return _Family(start.real, step.real, start.imaginary)


def _covers(families: list[_Family], others: list[_Family]) -> bool:
    def is_member(family: _Family, turn: int, other: _Family) -> bool:
        count = (family.start + turn * family.step - other.start) / other.step
        miss = abs(count - round(count)) + abs(family.offset - other.offset)
        return miss < _NOISE and family.upright == other.upright

    return all(
        any(is_member(family, turn, other) for other in others)
        for family in families
        for turn in range(_TURNS)
    )


def _progressions(value: Value, asked: Asked, equality: Equality) -> list[_Family]:
    """The families in a general solution. Raises UndefinedError for other values."""
    match value:
        case Qualified(inner, condition) if _INTEGER.fullmatch(condition):
            return _progressions(inner, asked, equality)
        case Relation((Scalar(Node("symbol", _, letter)) as name, inner), "=" | "∈"):
            if not (re.search("_[a-z]", letter) or relations.names_another_unknown(name, asked)):
                return _progressions(inner, asked, equality)
        case Collection(items) if 0 < len(items) <= _MAX_CASES:
            return [pair for item in items for pair in _progressions(item, asked, equality)]
        case Scalar(node, unit) if unit == DEGREE or (unit is None and PI in node.walk()):
            return _of_formula(Node("mark", (node,), "°") if unit else node, asked, equality)
        case Scalar(node, None) if any(part.text == "°" for part in node.walk()):
            return _of_formula(node, asked, equality)
    raise UndefinedError


def _of_formula(node: Node, asked: Asked, equality: Equality) -> list[_Family]:
    name = "".join(node.variables())
    # The problem may name the letter only to say how a general solution is written.
    is_any = asked.mentions("general solution") and asked.domain(name) == Domain(whole=True)
    if not _COUNTER.fullmatch(name) or (asked.uses(name) and not is_any):
        raise UndefinedError
    parameter = Node("symbol", text=name)
    if not any(part.op == "power" and part.variables() for part in node.walk()):
        return [_family(node, parameter, equality)]
    # (-1)^k π/6 + kπ is one family for even k, and another for odd.
    even = multiply(number(2), parameter)
    halves = (node.replaced(parameter, k) for k in (even, Node("add", (even, ONE))))
    return [_family(half, parameter, equality) for half in halves]


def _cases(value: Value) -> list[Qualified]:
    """The formulas of a piecewise definition, each with its condition; none for other values."""
    items = value.items if isinstance(value, Collection) else ()
    cases = [item for item in items if isinstance(item, Qualified)]
    return cases if 1 < len(cases) == len(items) <= _MAX_CASES else []


def same_piecewise(gold: Value, answer: Value, asked: Asked, equality: Equality) -> bool:
    """Whether two formulas agree, at least one of which is given by cases."""
    if not (_cases(gold) or _cases(answer)):
        return False
    joints: set[tuple[Node, Node]] = set()
    try:
        first, second = (_as_formula(side, asked, joints) for side in (gold, answer))
    except UndefinedError:
        return False
    return equality.same(first, second) and all(
        equality.same(first.replaced(*joint), second.replaced(*joint)) for joint in sorted(joints)
    )


def _as_formula(value: Value, asked: Asked, joints: set[tuple[Node, Node]]) -> Node:
    """One expression for all the cases. `joints` gains the points where they meet."""
    match value:
        case Scalar(node, None):
            return node
        case Relation((name, inner), "=") if relations.is_name(name, asked):
            return _as_formula(inner, asked, joints)
    if not (cases := _cases(value)):
        raise UndefinedError
    formula = Node("symbol", text="~")  # the value where no case applies
    for case in reversed(cases):
        holds = _indicator(_FILLER.sub("", case.condition).replace(" ", ""), joints)
        chosen = multiply(holds, _as_formula(case.value, asked, joints))
        formula = Node("add", (chosen, multiply(subtract(ONE, holds), formula)))
    return formula


def _indicator(condition: str, joints: set[tuple[Node, Node]]) -> Node:
    """An expression that is 1 where a condition holds and 0 elsewhere."""
    if condition == "otherwise":
        return ONE
    if (parity := _PARITY.fullmatch(condition)) and (name := parity[1] or parity[3]):
        condition = f"{name}={int(parity[2] == 'odd')}mod2"
    if residue := _RESIDUE.fullmatch(condition):
        gap = subtract(Node("symbol", text=residue[1]), number(residue[3]))
        differs = _is_positive(call("mod", gap, number(residue[4])))
        return differs if residue[2] == "≠" else subtract(ONE, differs)
    if not (comparison := _COMPARISON.fullmatch(condition)):
        raise UndefinedError
    variable, sign, end = Node("symbol", text=comparison[1]), comparison[2], number(comparison[3])
    joints.add((variable, end))
    above, below = _is_positive(subtract(variable, end)), _is_positive(subtract(end, variable))
    strict = above if sign in ">≤" else below if sign in "<≥" else Node("add", (above, below))
    return strict if sign in "<>≠" else subtract(ONE, strict)


def _is_positive(node: Node) -> Node:
    return call("ceil", call("min", ONE, call("max", ZERO, node)))


def restatements(gold: Value, answer: Value, asked: Asked, equality: Equality) -> Iterator[Value]:
    """The answer in the gold's letters, in each way that leaves its meaning as it was."""
    if not letters_in(gold):
        return
    mine, theirs = _own_letters(gold, asked), _own_letters(answer, asked)
    constants = {name for name in mine | theirs if _ANY_CONSTANT.fullmatch(name)}
    # A letter on both sides may be a fixed quantity, as R is in 2R - r, or the variable.
    choices = (
        (mine, theirs),
        (mine & constants, theirs & constants),
        (mine - theirs, theirs - mine),
    )
    free = (pair for pair in choices if all(pair) and _are_all_free(gold, answer, *pair, asked))
    mine, theirs = next(free, (frozenset(), frozenset()))
    if not mine or len(mine) != len(theirs) or len(mine) > _MAX_LETTERS:
        return
    for order in itertools.permutations(sorted(mine)):
        renamed = _renamed(answer, dict(zip(sorted(theirs), order, strict=True)))
        yield renamed
        if len(mine) == 1:
            yield from _shifted(gold, renamed, Node("symbol", text=order[0]), asked, equality)


def _own_letters(value: Value, asked: Asked) -> frozenset[str]:
    """The letters that are neither the problem's, nor on the left of an equation."""
    named = letters_in(*left_sides(within(value)))
    named |= {name.partition("_")[2] for name in named}  # the n of a_n
    return frozenset(x for x in letters_in(value) - named if not asked.uses(x))


def _are_all_free(
    gold: Value, answer: Value, mine: frozenset[str], theirs: frozenset[str], asked: Asked
) -> bool:
    """Whether something shows that these letters stand for any number."""
    letters = mine | theirs
    if asked.mentions(_LEAVES_CONSTANTS) and all(map(_ANY_CONSTANT.fullmatch, letters)):
        return True
    if all(map(_CONSTANT.fullmatch, letters)):
        return not letters_in(gold).isdisjoint("xt") and letters != {"c"}
    has_tuple = any(isinstance(part, Bracketed) for part in within(gold))
    is_family = has_tuple or len(_coordinates(gold, asked)) > 1
    for side, own in ((gold, mine), (answer, theirs)):
        # "2n for all n" is a formula in n; "2n for some n" is a family.
        condition = _conditions(side)
        binds = is_family or not re.search(r"\b(all|every|each)\b", condition)
        if binds and own <= set(condition.split()) and not re.match("if|when|mod", condition):
            return True
    if asked.wants_interval or asked.says("in terms of") or not is_family:
        return False
    is_usual = all(map(_PARAMETER.fullmatch, letters)) and (bool(asked.text) or len(letters) == 2)
    return is_usual or (asked.wants_list and isinstance(gold, Bracketed))


def _conditions(*values: Value) -> str:
    parts = (part for value in values for part in within(value))
    return " ".join(part.condition for part in parts if isinstance(part, Qualified))


def _renamed(value: Value, names: Mapping[str, str]) -> Value:
    if isinstance(value, Qualified):
        condition = " ".join(names.get(word, word) for word in value.condition.split())
        return Qualified(_renamed(value.value, names), condition)
    if isinstance(value, Collection):
        return value._replace(items=tuple(_renamed(item, names) for item in value.items))
    return with_formulas(value, lambda node: node.renamed(names))


def _coordinates(value: Value, asked: Asked) -> list[Node]:
    """The formulas of `(x, y) = (t, 2t)`, however it is written; none for other values."""
    value = relations.as_assignments(qualified(value).value)
    if isinstance(value, Collection):
        items = tuple(qualified(item).value for item in value.items)
        named = relations.named_values(value._replace(items=items), asked)
        value = Bracketed(tuple(relations.in_order(named, asked)), "⟨⟩") if named else value
    elif isinstance(value, Relation) and value.signs == "=":
        value = value.sides[1]
    parts = list(within(value))
    parts = parts[1:] if isinstance(value, Bracketed | Matrix) else parts
    nodes = [part.node for part in parts if isinstance(part, Scalar)]
    return nodes if len(nodes) == len(parts) else []


def _shifted(
    gold: Value, answer: Value, letter: Node, asked: Asked, equality: Equality
) -> Iterator[Value]:
    """The answer with `at + b` for its letter, where that runs through the same values."""
    conditions = _conditions(gold, answer)
    pairs = zip(_coordinates(gold, asked), _coordinates(answer, asked), strict=False)
    pair = next((p for p in pairs if letter.text in p[1].variables()), None)
    if pair is None or _RESTRICTED.search(conditions) or asked.positive:
        return
    lines = [line for node in pair if (line := equality.line(node, letter))]
    if len(lines) < 2:
        return
    (start, step), (other_start, other_step) = lines
    scale = Node("divide", (step, other_step))
    shift = Node("divide", (subtract(start, other_start), other_step))
    if equality.same(step, ZERO) or not all(map(equality.is_constant, (scale, shift))):
        return
    # The letter must surely run through all values. That it may be renamed doesn't show it.
    is_constant = len(_coordinates(gold, asked)) == 1 and not conditions
    is_free = re.fullmatch(r"C|[Cc]_\d", letter.text) and asked.mentions(_LEAVES_CONSTANTS)
    is_family = asked.text and (asked.allows_list or asked.says("solution|parametri"))
    if not (conditions or (is_free if is_constant else is_family)):
        return
    is_real = is_constant or re.search("real|ℝ", conditions) or asked.mentions(_REAL_FAMILY)
    if not is_real or re.search("integer|ℤ", conditions) or asked.mentions("integer"):
        keeps_steps = equality.same(call("abs", scale), ONE)
        if not (keeps_steps and equality.same(shift, call("floor", shift))):
            return
    moved = Node("add", (multiply(scale, letter), shift))
    yield with_formulas(answer, lambda node: node.replaced(letter, moved))
