"""Check the form that a problem asks for, once the value is known to be right.

A form is only required where the gold itself has it, which guards against misread wording.
"""

import math
from collections.abc import Iterator
from fractions import Fraction

from mathchat.answers.asked import Asked
from mathchat.answers.equality import Equality
from mathchat.answers.exact import read_number
from mathchat.answers.nodes import Node
from mathchat.answers.values import Scalar

_FACTOR = (
    r"(^|[.?:,] |\b(completely|fully|then|and|does .*) )factor\b|\bfactori[sz]|\bfactored\b"
    r"|\bas (a|the) product\b"
)
_EXPAND = r"\bexpand|\bmultiply out|\bas a polynomial|\bform \W*a ?[a-z]\^\W?2"
_BY_DEGREE = r"(creasing|scending) (order of )?(degree|powers)"
_LOWEST_TERMS = r"(lowest|simplest) terms|simplest form|(reduced|simplified) (common )?fraction"
_MAX_DIGITS = 12  # of the numbers whose common factors are looked for


def form_fault(gold: Node, answer: Node, asked: Asked, equality: Equality) -> str | None:
    """How the answer's form falls short of what was asked, or None."""
    if not asked.text or gold == answer:
        return None
    if asked.says(_FACTOR) and _less_factored(gold, answer):
        return "it is not fully factored"
    if _is_expanded(gold) and _less_expanded(gold, answer) and asked.says(_EXPAND):
        return "it is not expanded and collected"
    if asked.says(_BY_DEGREE) and not all(map(equality.same, _terms(gold), _terms(answer))):
        return "its terms are not in the order asked for"
    for cue, flawed, fault in (
        (r"rationali[sz]e|rational denominator", _has_root_below, "has a root in a denominator"),
        (r"simplest radical", _has_square_under_root, "is not in simplest radical form"),
        (_LOWEST_TERMS, _is_reducible, "is not in lowest terms"),
    ):
        if (
            any(map(flawed, answer.walk()))
            and not any(map(flawed, gold.walk()))
            and asked.says(cue)
        ):
            return f"it {fault}"
    if Scalar(answer) in asked.subjects and gold.sorted() != answer.sorted():
        return "it only repeats the question"
    return None


def _small(node: Node) -> int | None:
    return int(node.text) if node.is_whole and len(node.text) <= _MAX_DIGITS else None


def _factors(node: Node, times: int = 1) -> Iterator[tuple[Node, int]]:
    """The factors as written, each with its exponent."""
    if node.op in ("multiply", "negate"):
        for arg in node.args:
            yield from _factors(arg, times)
    elif node.op == "divide":
        yield from _factors(node.args[0], times)
    elif node.op == "power" and (exponent := _small(node.args[1])):
        yield from _factors(node.args[0], times * exponent)
    elif node.text != "1":
        yield node, times


def _less_factored(gold: Node, answer: Node) -> bool:
    polynomial = bool(gold.variables())
    if not polynomial and not all(factor.is_whole for factor, _ in _factors(gold)):
        return False

    def count(node: Node) -> int:
        return sum(
            times for factor, times in _factors(node) if factor.variables() or not polynomial
        )

    def coefficient(node: Node) -> Fraction:
        numbers = (read_number(factor.text) for factor, _ in _factors(node) if factor.is_whole)
        return math.prod(numbers, start=Fraction(1))

    if count(gold) > count(answer):
        return True
    # 2(x - 7)(x + 4) is complete; (2x - 14)(x + 4) is not.
    has_sum = any(factor.op == "add" for factor, _ in _factors(gold))
    return has_sum and coefficient(gold) > coefficient(answer) and _has_common_factor(answer)


def _has_common_factor(node: Node) -> bool:
    def coefficient(term: Node) -> int:
        return math.prod(_small(factor) or 1 for factor, _ in _factors(term))

    sums = (factor for factor, _ in _factors(node) if factor.op == "add")
    return any(math.gcd(*map(coefficient, _terms(factor))) > 1 for factor in sums)


def _terms(node: Node) -> list[Node]:
    return [term for arg in node.args for term in _terms(arg)] if node.op == "add" else [node]


def _is_expanded(node: Node) -> bool:
    inner = (part for term in _terms(node) for part in term.walk())
    return not any(part.op == "add" and part.variables() for part in inner)


def _less_expanded(gold: Node, answer: Node) -> bool:
    return not _is_expanded(answer) or len(_terms(answer)) > len(_terms(gold))


def _is_root(node: Node) -> bool:
    fractional = node.op == "power" and node.args[1].op == "divide"
    return fractional or (node.op == "call" and node.text == "root")


def _has_root_below(node: Node) -> bool:
    return node.op == "divide" and any(map(_is_root, node.args[1].walk()))


def _has_square_under_root(node: Node) -> bool:
    if node.op != "call" or node.text != "root" or node.args[1].text != "2":
        return False
    radicand = _small(node.args[0])
    return radicand is not None and any(radicand % (k * k) == 0 for k in range(2, 100))


def _is_reducible(node: Node) -> bool:
    if node.op not in ("divide", "ratio"):
        return False
    parts = (_small(arg.args[0] if arg.op == "negate" else arg) or 1 for arg in node.args)
    return math.gcd(*parts) > 1
