"""Decide whether two expressions are equal: by their values at sample points, or by factors.

At those points a letter takes negative and fractional values unless something rules them out: the
problem, the formula itself (the n of n!), or the custom that the n of ⌊n/2⌋ is a count.
"""

import itertools
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from mathchat.answers.compare.evaluation import WHOLE_FUNCTIONS, Result, evaluate, read_number
from mathchat.answers.limits import SizeError, UndefinedError, WorkLimit
from mathchat.answers.parse.values import (
    INFINITY,
    ONE,
    ZERO,
    Node,
    call,
    multiply,
    negate,
    number,
    subtract,
)
from mathchat.answers.patterns import pattern

_MAX_DIGITS = 6  # of a base

_FLOAT_DIGITS = 12
_FLOAT_TOLERANCE = Fraction(1, 10**11)
# Below 2^53 a float tells whole numbers apart, so 1234567890123.0 is not 1234567890124.
_EXACT_FLOATS, _MAX_FLOAT_ERROR = 2**53, Fraction(1, 10)

_DECIMAL = pattern(r"\d*\.\d*[1-9]\d*|\d*\.\d+e[+-]?\d+|\d+e-\d+", re.IGNORECASE)

Point = dict[str, Fraction]
_MIN_POINTS = 3
_SIZES = (370, 1410, 2730, 810, 5900, 130, 13700)  # in thousandths
_COUNTS = "klmnpKMN"
_STEPS = frozenset(["floor", "ceil"])
_BENDS = frozenset(["abs", "max", "min", "sign"])
_SMOOTH_POINTS, _SERIES_POINTS, _ROUGH_POINTS = 8, 12, 30
_MAX_FLIPPED = 8  # letters that are each made negative alone
_FAR = 10_000  # past bends such as that of |x - 100|
_ROUND = Fraction(25_200)  # a multiple of most denominators: here ⌈x/100⌉ is not ⌊x/100⌋ + 1

_DOTS = Node("symbol", text="…")
_SUBSCRIPT = pattern(r"(\w+_)(?:(\d{1,9})|(\d{0,4})([a-z])([-+]\d{1,4})?)")
_MAX_PARTS = 10  # of a term, that are tried as its running part
_MAX_HEAD = 6  # terms before the dots that are checked


class Domain(NamedTuple):
    """What a problem says of a letter. `whole` is None and `sign` is 0 where it says nothing."""

    whole: bool | None = None
    sign: int = 0


Domains = Callable[[str], Domain]


@dataclass(frozen=True)
class Equality:
    """Compares expressions within one budget.

    `domains` says which values each letter takes. `lenient` lets a short decimal stand for any
    value that rounds to it, which is how `rounded` answers are found. `tolerance` is the share by
    which an answer may miss a decimal gold.
    """

    domains: Domains
    lenient: bool = False
    tolerance: Fraction = Fraction(0)
    budget: WorkLimit = field(default_factory=WorkLimit)

    def same(self, gold: Node, answer: Node) -> bool:
        """Whether two expressions have the same value wherever both have one."""
        self.budget.spend()
        if gold == answer or gold.sorted() == answer.sorted():
            return True
        gold, answer = without_dots(Node("list", (gold, answer)), self.budget).args
        if gold.variables() or answer.variables():
            return self._same_function(gold, answer)
        try:
            return self._close(gold, answer, evaluate((gold, answer), {}, self.budget, gap=True))
        except UndefinedError:
            return False
        except SizeError:
            if not _same_powers(gold, answer, self.budget):
                raise
            return True

    def sign(self, left: Node, right: Node = ZERO) -> int:
        """The sign of a difference of real constants, either of which may be infinite."""
        ends = {INFINITY: 1, negate(INFINITY): -1}
        if left in ends or right in ends:
            gap = Fraction(ends.get(left, 0) - ends.get(right, 0))
        else:
            values = evaluate((left, right), {}, self.budget, gap=True)
            if values[0].imaginary or values[1].imaginary:
                raise UndefinedError
            gap = Fraction(0) if self._close(left, right, values) else values[2].real
        return (gap > 0) - (gap < 0)

    def proportional(self, gold: Node, answer: Node, *, same_sign: bool = False) -> bool:
        """Whether one expression is a non-zero constant times the other."""
        if self.same(gold, ZERO) or self.same(answer, ZERO):
            return False
        # f/g is constant just when f(p) g(q) = f(q) g(p) for all points p and q.
        if not self.same(multiply(gold, _elsewhere(answer)), multiply(_elsewhere(gold), answer)):
            return False
        product = multiply(gold, answer)
        return not same_sign or self.same(product, call("abs", product))

    def line(self, node: Node, letter: Node) -> tuple[Node, Node] | None:
        """The a and b for which an expression is a + b × letter, if it is linear."""
        start = node.replaced(letter, ZERO)
        step = subtract(node.replaced(letter, ONE), start)
        return (start, step) if self.same(subtract(node, start), multiply(letter, step)) else None

    def is_constant(self, node: Node) -> bool:
        """Whether an expression has one value, whatever its letters are."""
        return self.same(node, _elsewhere(node))

    def _same_function(self, gold: Node, answer: Node) -> bool:
        both = Node("list", (gold, answer))
        has_bars = any(node.calls("abs") for node in both.walk())
        inside, outside, too_large = 0, [], False
        for point in _sample_points(both, lambda name: self.domains(name.rstrip("″"))):
            try:
                values = evaluate((gold, answer), point, self.budget, gap=True)
            except (UndefinedError, SizeError) as error:
                too_large |= isinstance(error, SizeError)
                continue
            close = self._close(gold, answer, values)
            # Outside the real domain sqrt(x) sqrt(y) and sqrt(xy) may differ, but bars are
            # written to widen the domain: ln|x| is not ln x.
            strayed = values[0].left_reals + values[1].left_reals
            if strayed == 2 or (strayed and not has_bars):
                outside.append(close)
            elif not close:
                return False
            else:
                inside += 1
        if inside >= _MIN_POINTS:
            return True
        if too_large and all(outside):
            raise SizeError
        return inside + len(outside) >= _MIN_POINTS and all(outside)

    def _close(self, gold: Node, answer: Node, values: list[Result]) -> bool:
        size, gap = values[0].size, values[2].size
        if not gap or (gap <= size * self.tolerance and _is_measured(gold, answer)):
            return True
        decimals = _decimals(answer)
        digits = (len(Decimal(text).as_tuple().digits) for text in decimals + _decimals(gold))
        if max(digits, default=0) >= _FLOAT_DIGITS:
            within_unit = size >= _EXACT_FLOATS or gap < _MAX_FLOAT_ERROR
            if gap < size * _FLOAT_TOLERANCE and within_unit:
                return True
        if not self.lenient:
            return False
        step = max(map(_relative_step, decimals), default=0) * values[1].size
        return gap * 2 <= step or (gap < step and values[1].size < size)  # rounded, or cut short


def _elsewhere(node: Node) -> Node:
    """An expression at another point: with each letter's twin, which has the letter's domain."""
    return node.renamed({name: name + "″" for name in node.variables()})


def _is_measured(gold: Node, answer: Node) -> bool:
    """True of the golds 1.6, 4.5e33 and 2.0 × 10^3. False of 27, 27.0, 1/3 and any formula."""
    numbers = [leaf.text for leaf in gold.walk() if leaf.op == "number"]
    scaled = any(leaf.op == "power" and leaf.args[0].text == "10" for leaf in gold.walk())
    is_decimal = any(_DECIMAL.fullmatch(text) or (scaled and "." in text) for text in numbers)
    return is_decimal and not (gold.variables() or answer.variables())


def _decimals(node: Node) -> list[str]:
    numbers = (leaf.text for leaf in node.walk() if leaf.op == "number")
    return [text for text in numbers if "." in text and "(" not in text]


def _relative_step(text: str) -> Fraction:
    """One unit of a decimal's last digit over its value, or 0 if it shows too little to tell."""
    whole, _, fraction = text.lower().partition("e")[0].partition(".")
    fraction = fraction.rstrip("0")
    digits = read_number("0" + whole + fraction)
    return 1 / digits if fraction and digits >= 10 else Fraction(0)


def _same_powers(gold: Node, answer: Node, budget: WorkLimit) -> bool:
    """Whether two products such as `4^500000` and `2^1000000` are equal.

    Raises SizeError for anything else.
    """
    exponents: defaultdict[int, Fraction] = defaultdict(Fraction)
    for prime, exponent in _factors(Node("divide", (gold, answer)), Fraction(1), budget):
        exponents[prime] += exponent
    return not any(exponents.values())


def _factors(node: Node, times: Fraction, budget: WorkLimit) -> Iterator[tuple[int, Fraction]]:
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
        yield from ((prime, times) for prime in prime_factors(int(node.text)))
    else:
        raise SizeError


def prime_factors(whole: int) -> Iterator[int]:
    """The primes that multiply to a number, from the smallest up."""
    divisor = 2
    while divisor * divisor <= whole:
        while whole % divisor == 0:
            whole //= divisor
            yield divisor
        divisor += 1
    if whole > 1:
        yield whole


def _sample_points(tree: Node, declared: Domains) -> Iterator[Point]:
    """Points of mixed sizes and signs, always the same for the same tree and problem."""
    names = sorted(tree.variables())
    rough = [node for node in tree.walk() if _is_rough(node)]
    if not rough:  # rational functions that agree anywhere agree everywhere
        yield from _ordinary(dict.fromkeys(names, Domain()), _SMOOTH_POINTS)
        return
    domains = _domains(names, rough, declared)
    functions = {node.text for node in rough}
    dense = functions & (_STEPS | _BENDS) or any(domain.whole for domain in domains.values())
    has_series = any(node.op == "series" for node in rough)  # whose cost grows with its length
    count = _SERIES_POINTS if has_series else _ROUGH_POINTS if dense else _SMOOTH_POINTS
    points = list(_ordinary(domains, count))
    some = points[1:8] if dense else points[1:3]
    has_power = any(node.op == "power" and node.args[0].variables() for node in rough)
    if functions & {*_STEPS, *_BENDS, "root"} or has_power:
        far = [_far(point, domains) for point in points[4 : 7 if dense else 5]]
        points, some = points + far, some + far[:1]
    if functions & _STEPS:
        on_steps = list(_on_steps(points[:12], domains))
        points, some = points + on_steps, some + on_steps[:2]
    # The letters that may be negative are made so all together, and each alone.
    signed = [name for name in names if not domains[name].sign]
    flips = dict.fromkeys([tuple(signed), *((name,) for name in signed[:_MAX_FLIPPED])])
    points += [p | {name: -p[name] for name in flip} for flip in flips if flip for p in some]
    for point in points:
        yield {name: -x if domains[name].sign < 0 else x for name, x in point.items()}


def _is_rough(node: Node) -> bool:
    """Whether a part of a formula may behave in one way here and in another there."""
    if node.op == "power" and node.args[1].is_whole:
        return False
    return node.op in ("call", "power", "series") and bool(node.variables())


def _domains(names: list[str], rough: list[Node], declared: Domains) -> dict[str, Domain]:
    needed = {name for node in rough for name in _needed_whole(node)}
    steps = [node.args[0] for node in rough if node.text in _STEPS]
    counts = {name for name in names if name[0] in _COUNTS and (steps or needed)}
    # Nobody writes ⌊n⌋ of a whole number.
    idle = [x for x in steps if _is_whole_polynomial(x) and x.variables() <= counts]
    counts -= {name for argument in idle for name in argument.variables()}
    signed = any(node.text in _BENDS or node.text == "root" for node in rough)
    domains = {}
    for name in names:
        whole, sign = declared(name)
        if whole is None and (name in needed or name in counts):
            # A count is positive, unless bars or roots show that its sign is in question.
            whole, sign = True, sign or int(not signed)
        domains[name] = Domain(whole or name in needed, sign)
    return domains


def _needed_whole(node: Node) -> Iterator[str]:
    """The letters that must be whole numbers for this operation to have a real value."""
    if node.op == "series":
        pending = list(node.args[1:3])
    elif node.op == "power":
        pending = [node.args[1]] if node.args[0].op == "negate" else []
    else:
        pending = list(node.args) if node.text in WHOLE_FUNCTIONS else []
    while pending:
        part = pending.pop()
        if part.op == "symbol":
            yield part.text
        elif part.text not in _STEPS:
            pending += part.args


def _is_whole_polynomial(node: Node) -> bool:
    kinds = ("symbol", "add", "negate", "multiply", "power")
    return all(part.is_whole or (part.op in kinds and not _is_rough(part)) for part in node.walk())


def _ordinary(domains: dict[str, Domain], count: int) -> Iterator[Point]:
    """Positive points. Each real letter takes each size in turn; one whole letter counts up."""
    chance = random.Random(0)
    counter = next((name for name, domain in domains.items() if domain.whole), None)
    for index in range(count):
        point = {}
        for place, (name, domain) in enumerate(domains.items()):
            if domain.whole:
                point[name] = Fraction(index + 1 if name == counter else chance.randrange(1, 16))
            else:
                size = _SIZES[(index + place) % len(_SIZES)] + chance.randrange(99)
                point[name] = Fraction(size, 1009)
        yield point


def _far(point: Point, domains: dict[str, Domain]) -> Point:
    return {name: x * 37 + 2000 if domains[name].whole else x * _FAR for name, x in point.items()}


def _on_steps(points: list[Point], domains: dict[str, Domain]) -> Iterator[Point]:
    """Points where floors jump, which real letters would otherwise never meet."""
    reals = [name for name, domain in domains.items() if not domain.whole]
    if not reals:
        return
    for index, point in enumerate(points):
        parts = 1 if index < 8 else index - 6
        yield point | {name: Fraction(index + 1 + 2 * n, parts) for n, name in enumerate(reals)}
    yield points[0] | dict.fromkeys(reals, _ROUND)
    yield from (points[0] | {name: Fraction(6)} for name in reals[:_MAX_FLIPPED])


def without_dots(tree: Node, budget: WorkLimit) -> Node:
    """The tree with each run such as `a_1 + … + a_n` as a series, and `a_n` as a function of n.

    The term after the dots is the pattern. Some part of it must run, in equal steps, through values
    that give the terms before the dots.
    """
    if not any(part == _DOTS or part.op == "series" for part in tree.walk()):
        return tree
    return _expanded(_indexed(tree), budget)


def _indexed(node: Node) -> Node:
    found = _SUBSCRIPT.fullmatch(node.text) if node.op == "symbol" else None
    if found is None:
        return node.with_args(*map(_indexed, node.args))
    stem, digits, times, letter, shift = found.groups()
    index = number(digits) if digits else Node("symbol", text=letter)
    index = multiply(number(times), index) if times else index
    return Node("apply", (Node("add", (index, number(shift))) if shift else index,), stem)


def _expanded(node: Node, budget: WorkLimit) -> Node:
    terms = [_expanded(arg, budget) for arg in node.args]
    places = [place for place, term in enumerate(terms) if term in (_DOTS, negate(_DOTS))]
    if node.op not in ("add", "multiply") or not places:
        return node.with_args(*terms)
    before, after = terms[: places[0]], terms[places[0] + 1 :]
    if before and after and len(places) == 1:
        readings = [(before, after), (after[::-1], before[::-1])]
        # The side with more terms shows more of the pattern.
        for head, tail in sorted(readings, key=lambda sides: -len(sides[0])):
            if run := _with_series(node, head, tail, budget):
                return run
    # With no pattern, the run equals only itself, term for term, in either direction.
    return Node("apply", tuple(min(terms, terms[::-1])), "…" + node.op)


def _with_series(node: Node, head: list[Node], tail: list[Node], budget: WorkLimit) -> Node | None:
    """Terms that come before the run, as in `5 + a_1 + … + a_n`, stay as they are."""
    for start in range(max(0, len(head) - _MAX_HEAD), len(head)):
        if start and head[start - 1].op == head[start].op and len(head) <= _MAX_HEAD:
            break  # 1 + 2 + 4 + … is not 1 and then the even numbers
        if series := _series(node.op, head[start:], tail[0], budget):
            return node.with_args(*head[:start], series, *tail[1:])
    return None


def _series(operation: str, head: Sequence[Node], last: Node, budget: WorkLimit) -> Node | None:
    names = sorted(Node("list", (*head, last)).variables())
    point = {name: Fraction(11 + 6 * place) for place, name in enumerate(names)}
    index = Node("index", text=f"…{sum(part.op == 'series' for part in last.walk())}")

    def value(node: Node) -> Fraction | None:
        try:
            (result,) = evaluate([node], point, budget)
        except (UndefinedError, SizeError):
            return None
        return None if result.imaginary else result.real

    def term(running: Node, first: Node, step: int, place: Node) -> Node:
        return last.replaced(running, Node("add", (first, multiply(number(step), place))))

    for running, first in itertools.product(_parts(last), [*_parts(head[0]), *map(number, "120")]):
        if value(subtract(last.replaced(running, first), head[0])) != 0:
            continue
        gap = subtract(running, first)
        seconds = [value(subtract(part, first)) for part in _parts(head[1])] if head[1:] else []
        for step in dict.fromkeys([1, -1, *(int(x) for x in seconds if x and abs(x) < 10**6)]):
            count = Node("divide", (gap, number(step)))
            shown = (subtract(term(running, first, step, number(n)), x) for n, x in enumerate(head))
            # A run such as `m + … + n` may go either way.
            steps = 0 if count.has("apply") else value(count) or 0
            arrives = steps > 0 or (steps and len(gap.variables()) > 1)
            if arrives and steps.denominator == 1 and all(value(x) == 0 for x in shown):
                body = term(running, first, step, index)
                return Node("series", (index, ZERO, count, body), operation)
    return None


def _parts(term: Node) -> list[Node]:
    """A term's parts, letters first and then from the smallest up."""

    def rank(part: Node) -> tuple[bool, int, int]:
        size = sum(1 for _ in part.walk())
        return not part.variables(), size, -len(part.text) if part.is_whole else 0

    parts = dict.fromkeys(itertools.islice(term.walk(), 4 * _MAX_PARTS))
    return sorted(parts, key=rank)[:_MAX_PARTS]
