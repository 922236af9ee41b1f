"""Compare products of powers that are too large to compute, by their prime factors."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction

from mathchat.answers.evaluate import evaluate
from mathchat.answers.limits import Budget, SizeError
from mathchat.answers.nodes import Node

_MAX_DIGITS = 6  # of a base


def same_powers(gold: Node, answer: Node, budget: Budget) -> bool:
    """Whether two products such as `4^500000` and `2^1000000` are equal.

    Raises SizeError for anything else.
    """
    exponents: defaultdict[int, Fraction] = defaultdict(Fraction)
    for prime, exponent in _factors(Node("divide", (gold, answer)), Fraction(1), budget):
        exponents[prime] += exponent
    return not any(exponents.values())


def _factors(node: Node, times: Fraction, budget: Budget) -> Iterator[tuple[int, Fraction]]:
    if node.op in ("multiply", "divide"):
        for place, arg in enumerate(node.args):
            yield from _factors(arg, -times if place and node.op == "divide" else times, budget)
    elif node.op == "power":
        (exponent,) = evaluate(node.args[1:], {}, budget)
        if exponent.imaginary:
            raise SizeError
        yield from _factors(node.args[0], times * exponent.real, budget)
    elif node.is_whole and len(node.text) <= _MAX_DIGITS and int(node.text):
        budget.spend(100)
        yield from ((prime, times) for prime in _primes(int(node.text)))
    else:
        raise SizeError


def _primes(whole: int) -> Iterator[int]:
    divisor = 2
    while divisor * divisor <= whole:
        while whole % divisor == 0:
            whole //= divisor
            yield divisor
        divisor += 1
    if whole > 1:
        yield whole
