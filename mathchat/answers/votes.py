"""Group the answers that agree, at a cost that grows with their number and not with its square."""

import itertools
import math
import operator
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

from mathchat.answers.choices import LETTERS, choices_in
from mathchat.answers.compare.conclusions import conclusions
from mathchat.answers.compare.evaluation import evaluate
from mathchat.answers.compare.expressions import without_dots
from mathchat.answers.compare.quantities import phrase, spelling
from mathchat.answers.compare.sets import may_describe_whole_numbers
from mathchat.answers.compare.verdict import compare_texts
from mathchat.answers.compare.wording import Asked, asked_by
from mathchat.answers.grading import Answer, as_final
from mathchat.answers.limits import LimitError, UndefinedError, UnreadableError, WorkLimit
from mathchat.answers.parse.read import Style, read, tokens_of, try_read
from mathchat.answers.parse.values import (
    INFINITY,
    PI,
    ZERO,
    Bracketed,
    Collection,
    Matrix,
    Node,
    Numeral,
    Ratio,
    Relation,
    Scalar,
    Value,
    Words,
    formulas_in,
    letters_in,
    number,
    subtract,
    with_formulas,
    within,
)
from mathchat.answers.patterns import pattern

_WITNESSES = 2  # members of each shape that a newcomer to a group must agree with

_LETTER = Fraction(11)  # every letter's value, so that renaming one changes nothing
_SLACK = 1e-9  # wider than the tolerance for floats
# Texts that are read in more than one way, depending on what they are compared with.
_AMBIGUOUS = pattern(r"O ?(?:\\left)?\(|Theta|Omega|'|prime|\\d?dot(?!s)|\bd[a-z]\b")
_BARE_LOG = pattern(r"[Ll]og(?! *_)")


@dataclass
class _Group:
    indices: list[int] = field(default_factory=list)
    witnesses: dict[Hashable, list[Answer]] = field(default_factory=dict)

    def accepts(self, answer: Answer, problem: str) -> bool:
        members = (member for alike in self.witnesses.values() for member in alike)
        pairs = (pair for member in members for pair in ((answer, member), (member, answer)))
        return all(
            compare_texts(a.text, b.text, problem, b.printed, a.printed).correct for a, b in pairs
        )

    def admit(self, answer: Answer) -> None:
        # Equal answers of one shape, their formulas aside, agree with the same others.
        value = try_read(answer.text, Style(answer.printed))
        alike = self.witnesses.setdefault(value and with_formulas(value, lambda _: ZERO), [])
        if len(alike) < _WITNESSES:
            alike.append(answer)


def group_equivalent(answers: Sequence[Answer], problem: str = "") -> list[list[int]]:
    """The indices of the answers that agree, in groups, in order of first appearance.

    An answer joins a group only if it agrees with each kind of member, both ways round, so `5`
    can't bring `5 cm` and `5 m` together.
    """
    groups: list[_Group] = []
    placed: dict[Answer, _Group] = {}
    marked: defaultdict[Hashable, list[int]] = defaultdict(list)  # None: could match anything
    for index, answer in enumerate(_as_vote(given, problem) for given in answers):
        if answer not in placed:
            marks = fingerprints(answer.text, answer.printed, asked_by(problem))
            near: Iterable[int] = range(len(groups))
            if marks is not None:
                near = sorted({place for mark in (None, *marks) for place in marked[mark]})
            group = next((groups[n] for n in near if groups[n].accepts(answer, problem)), None)
            if group is None:
                for mark in [None] if marks is None else marks:
                    marked[mark].append(len(groups))
                groups.append(group := _Group())
            group.admit(answer)
            placed[answer] = group
        placed[answer].indices.append(index)
    return [group.indices for group in groups]


def _as_vote(given: Answer, problem: str) -> Answer:
    """A choice is one vote, whether it is named by its letter or by its value."""
    answer, choices = as_final(given, problem), choices_in(problem)
    picked = choices.picked(answer.text, answer.printed) if choices else None
    return answer if picked is None else Answer(LETTERS[picked])


def fingerprints(text: str, printed: bool, asked: Asked) -> frozenset[Hashable] | None:
    """Marks of which an answer shares one with any that agrees. None if it could match anything."""
    if asked.sizes or _AMBIGUOUS.search(text) or (_BARE_LOG.search(text) and not printed):
        return None
    commas = (False, True) if re.search(r"\d,\d{3}", text) else (False,)
    units = (False, True) if re.search(r"[\d}, ][msghL]\b", text) else (False,)
    marks: set[Hashable] = set()
    readings = (text,) if printed else (text, *conclusions(text, asked))
    for reading, comma, unit in itertools.product(readings, commas, units):
        try:
            tokens = tokens_of(reading, style := Style(printed, comma, unit))
            marks.add(tokens)
            if may_describe_whole_numbers(tokens, asked):
                return None
            marks.update(_marks(read(reading, style)))
        except UnreadableError:
            continue
        except (LimitError, UndefinedError):
            return None
    return frozenset(marks)


def _marks(value: Value) -> Iterator[Hashable]:
    """Raises UndefinedError for a value that may equal one of quite another shape."""
    parts = list(within(value))
    if not all(_is_plain(part, value) for part in parts):
        raise UndefinedError
    for part in parts:
        if (letters := spelling(part)) and (part is value or isinstance(part, Words)):
            yield phrase(letters)
            yield "".join(sorted(letters)) if letters.isupper() else letters
    for numbers in _readings(value):
        # Without signs, |x| < 4 has the numbers of (-4, 4).
        sizes = {f"{abs(x):.9g}": abs(x) for x in numbers}.values()
        total = sum(math.asinh(size) ** 1.37 for size in sizes)
        yield from (f"{total * (1 + slack):.7g}" for slack in (-_SLACK, _SLACK))


def _readings(value: Value) -> Iterator[Iterable[float]]:
    """Each list of numbers that a value may stand for."""
    match value:
        case Relation(sides) if value.is_equation:
            values = (side for side in sides if side is sides[-1] or not letters_in(side))
            yield from (x for side in values if not _is_letter(side) for x in _readings(side))
            # Where two sides would meet if they were linear is the same at any scale.
            zero = subtract(*nodes) if len(nodes := formulas_in(value)) == 2 else ZERO
            for letter in (Node("symbol", text=name) for name in zero.variables()):
                with suppress(UndefinedError):
                    low, high = (_number(zero.replaced(letter, number(x))) for x in (0, 1))
                    yield [low / (low - high) if low != high else math.inf]
        case Ratio(terms):
            yield [_number(Node("divide", terms))]
        case Numeral(digits):
            yield [float(re.sub(r"[A-Z]", "1", digits))]
        case Scalar() | Bracketed() | Collection() | Matrix() | Relation():
            parts = (x for x in within(value) if x is value or not _is_letter(x))
            scalars = [x for x in parts if isinstance(x, Scalar) and INFINITY not in x.node.walk()]
            yield (numbers := [_number(scalar.node) for scalar in scalars])
            yield map(
                operator.mul, numbers, (x.unit.standard_size if x.unit else 1 for x in scalars)
            )


def _is_letter(value: Value) -> bool:
    return isinstance(value, Scalar) and value.node.op in ("symbol", "apply")


def _is_plain(part: Value, whole: Value) -> bool:
    """False of what may equal something of quite another value, as `kπ` does `(k+1)π`."""
    if isinstance(part, Collection):
        letters = [spelling(item) or "" for item in part.items]
        return part.joiner == "," and not all(map(str.isupper, letters))
    if isinstance(part, Scalar) and (names := part.node.variables()):
        outer = whole.sides[-1] if isinstance(whole, Relation) else whole
        in_tuple = isinstance(outer, Bracketed | Matrix) and not names <= {"x", "y", "n"}
        return not (PI in part.node.walk() or part.unit or in_tuple or names & set("jCcK"))
    if isinstance(part, Relation):
        formulas = [side for side in part.sides if letters_in(side)]
        is_solved = len(formulas) < 2 and all(map(_is_letter, formulas))
        return part.is_equation or (is_solved and not {"≠", "∉"} & set(part.signs))
    if isinstance(part, Ratio):
        return part is whole and len(part.terms) == 2 and len(part.terms[1].text) != 2
    return isinstance(part, Scalar | Numeral | Words | Bracketed | Matrix)


def _number(node: Node) -> float:
    """A value as a float, with any imaginary part mixed in."""
    budget = WorkLimit()
    node = without_dots(node, budget)
    (value,) = evaluate([node], dict.fromkeys(node.variables(), _LETTER), budget)
    try:
        return float(value.real) + math.e * float(value.imaginary)
    except OverflowError:
        return math.inf
