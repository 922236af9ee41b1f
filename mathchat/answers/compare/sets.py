"""Compare sets of numbers: intervals and inequalities, and descriptions of whole numbers."""

import functools
import itertools
import math
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from mathchat.answers.compare.expressions import Equality, prime_factors
from mathchat.answers.compare.wording import Asked
from mathchat.answers.limits import UndefinedError
from mathchat.answers.parse.read import REALS
from mathchat.answers.parse.tokens import Token
from mathchat.answers.parse.values import (
    INFINITY,
    Bracketed,
    Collection,
    Interval,
    Node,
    Region,
    Relation,
    Scalar,
    Value,
    negate,
    parts_of,
)
from mathchat.answers.parse.vocabulary import NUMBER_WORDS
from mathchat.answers.patterns import pattern, rewrite

FLIPPED = str.maketrans("<>≤≥", "><≥≤")
_EMPTY = Region("∪", ())

_MAX_TOKENS = 60
_MAX_NUMBER = 5000
_MAX_WINDOW = 20_000
_Test = Callable[[int], bool]
_SIGNS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}
_WHOLE = "mod|odd|even|prime|composite|square|cube|power|multiple|divisible|integer|[ℕℤ…]"
_IN_GOLD = rf"{_WHOLE}|\b[kmnp]\b|^[-\d ,]+$"
_ASKS_FOR_WHOLE = r"\b(all|which|what)( \w+)? (integers?|(natural|whole) numbers?)\b"
_LIST = r"±?-?\d+(?: (?:, |or |and )+±?-?\d+)*"
_FILLER = (
    r"\b(?:all|any|every|each|the|is|must|be|an|a|numbers?|values?|that|such|with|where|for)\b"
)
_SYNONYMS = [
    (r"(?:greater|larger|more) than or equal to|at least", "≥"),
    (r"(?:less|smaller) than or equal to|at most", "≤"),
    (r"(?:greater|larger|more) than", ">"),
    (r"(?:less|smaller) than", "<"),
    (r"natural|ℕ", "positive integer"),
    (r"integers|ℤ", "integer"),
    (r"non (?:- )?negative", "nonnegative"),
    (r"modulo", "mod"),
    (r"(?:= )?(?:not equal to|other than|excluding|except(?: for)?)(?: [a-z] =)?|∖", "≠"),
    (r"[{}⦃⦄∈*]|" + _FILLER, " "),
    (r" +", " "),
    (r"(?:= )?\bof form", "="),
    (r"(?<![\w)] )([-±]) (?=\d)|(?<=or )(-) ", r"\1\2"),
    (r"(?:= )?(?:not|non(?: -)?) (?:divisible by|multiples? of) (\d+)", r"≠ 0 mod \1"),
    (r"(?:= )?(?:divisible by|multiples? of) (\d+)", r"= 0 mod \1"),
    (r"(?:= )?\b(?:congruent to)", "="),
    (r"= (?=odd|even|prime|composite|perfect|square|cube|power|positive|integer|[≥≤<>≠])", ""),
]

_PARAMETER = r"[a-z](?:_([01]))?"
_PHRASES = [
    (kind, pattern(f"(?:{source}) "))
    for kind, source in [
        ("run", r"(?:= )?((?:\d+ , ){3,})…"),
        ("residues", rf"(?:([=≠]) )?({_LIST}) mod ([1-9]\d*)"),
        ("progression", rf"(?:= )?([1-9]\d*) {_PARAMETER}(?: ([-+±]) (\d+))?"),
        ("powers", r"powers? of ([2-9]|[1-9]\d+)()()"),
        ("powers", rf"(?:= )?([2-9]|[1-9]\d+) \^ {_PARAMETER}( [-+] \d+)?"),
        ("perfect", rf"(?:perfect )?(square|cube)s?|= {_PARAMETER} \^ ([23])"),
        ("primes", r"(prime|composite)s?"),
        ("parity", r"(odd|even)"),
        ("domain", r"(positive|nonnegative|integer)"),
        ("bound before", r"(-?\d+) ([<≤>≥])(?= [a-z] )"),
        ("bound", r"([<≤>≥]) (-?\d+)(?! [a-z] )"),
        ("gaps", rf"≠ ({_LIST})(?! [a-z] )"),
        ("members", r"(?:= )?(±?-?\d+)(?= (?:,|or|and|$))"),
        ("or", r"or"),
        ("", r",|and|[a-z]"),
    ]
]


def is_region(value: Value) -> bool:
    """Whether a value can only be a set of real numbers or an inequality."""
    if isinstance(value, Collection):
        return any(map(is_region, value.items))
    if isinstance(value, Bracketed):
        unbounded = Scalar(REALS.low) in value.items or Scalar(REALS.high) in value.items
        return unbounded or value.brackets in ("(]", "[)")
    if isinstance(value, Relation):
        return not value.is_equation or is_region(value.sides[-1])
    return isinstance(value, Interval | Region)


def same_region(gold: Value, answer: Value, equality: Equality) -> bool:
    """Whether two values hold the same real numbers. Raises UndefinedError for other values."""
    reader = _Reader(equality)
    first, second = reader.region(gold), reader.region(answer)
    if len(reader.subjects) > 1:
        raise UndefinedError
    if any(end.variables() for end in _ends(first, second)):
        return _same_pieces(first, second, equality)
    return _same_members(first, second, equality)


class _Reader:
    """Rewrites a value as intervals and operations on them, noting what its inequalities bound."""

    def __init__(self, equality: Equality) -> None:
        self._equality = equality
        self.subjects: set[Node] = set()

    def region(self, value: Value) -> Interval | Region:
        match value:
            case Interval():
                return value
            case Region(operation, parts):
                return Region(operation, tuple(map(self.region, parts)))
            case Scalar(node):
                return Interval(node, node, has_low=True, has_high=True)
            case Bracketed((Scalar(low), Scalar(high)), brackets) if brackets != "⟨⟩":
                if not (low.variables() or high.variables()) and self._equality.sign(low, high) > 0:
                    raise UndefinedError
                return Interval(low, high, brackets[0] == "[", brackets[1] == "]")
            case Collection():
                return self._joined(value)
            case Relation():
                return self._relation(value)
        raise UndefinedError

    def _joined(self, value: Collection) -> Region:
        parts = tuple(map(self.region, value.items))
        conditions = [isinstance(item, Relation | Collection) for item in value.items]
        first = value.items[0] if value.items else None
        if isinstance(first, Relation) and first.signs == "≠":
            # x ≠ 1, 2 leaves out both.
            pairs = zip(parts, conditions, strict=True)
            return Region("∩", tuple(p if kept else Region("∖", (REALS, p)) for p, kept in pairs))
        if value.joiner == "or" or not parts or not all(conditions):
            return Region("∪", parts)
        # A comma means "and" in "x > 0, x ≠ 1" but "or" in "x < -5, x > 3".
        common = Region("∩", parts)
        symbolic = any(end.variables() for end in _ends(common))
        if value.joiner == "and" or symbolic or not _same_members(common, _EMPTY, self._equality):
            return common
        return Region("∪", parts)

    def _relation(self, value: Relation) -> Interval | Region:
        first, last = value.sides[0], value.sides[-1]
        if value.signs == "=" and not isinstance(last, Scalar):
            return self.region(last)
        if value.signs in ("∈", "∉") and isinstance(first, Scalar):
            self.subjects.add(first.node)
            inside = self.region(last)
            return inside if value.signs == "∈" else Region("∖", (REALS, inside))
        sides = [side.node for side in value.sides if isinstance(side, Scalar)]
        if len(sides) != len(value.sides) or len(sides) > 3:
            raise UndefinedError
        if len(sides) == 3:
            low = self._bound(sides[1], value.signs[0].translate(FLIPPED), sides[0])
            return Region("∩", (low, self._bound(sides[1], value.signs[1], sides[2])))
        if _is_subject(sides[0]):
            return self._bound(sides[0], value.signs, sides[1])
        return self._bound(sides[1], value.signs.translate(FLIPPED), sides[0])

    def _bound(self, subject: Node, sign: str, end: Node) -> Interval | Region:
        if not _is_subject(subject) or subject.variables() & end.variables():
            raise UndefinedError
        if subject.op == "call":  # |x| < 4
            mirrored = self._bound(subject.args[0], sign.translate(FLIPPED), negate(end))
            direct = self._bound(subject.args[0], sign, end)
            return Region("∩" if sign in "<≤≠" else "∪", (direct, mirrored))
        self.subjects.add(subject)
        if sign in "<≤":
            return Interval(negate(INFINITY), end, has_high=sign == "≤")
        if sign in ">≥":
            return Interval(end, INFINITY, has_low=sign == "≥")
        point = self.region(Scalar(end))
        return Region("∖", (REALS, point)) if sign in "≠∉" else point


def _is_subject(node: Node) -> bool:
    return node.op in ("symbol", "apply") or (node.calls("abs") and node.args[0].op == "symbol")


def _ends(*regions: Value) -> Iterator[Node]:
    for region in regions:
        if isinstance(region, Interval):
            yield from (region.low, region.high)
        yield from _ends(*parts_of(region))


def _same_members(first: Value, second: Value, equality: Equality) -> bool:
    """Cut the line at every end, and compare the sets on each cut and each gap between cuts."""
    ends = dict.fromkeys(_ends(REALS, first, second))
    ordered = sorted(ends, key=functools.cmp_to_key(equality.sign))
    places = {ordered[0]: 0}
    for previous, end in itertools.pairwise(ordered):
        places[end] = places[previous] + (2 if equality.sign(end, previous) else 0)
    line = frozenset(range(1, places[INFINITY]))

    def members(region: Value) -> frozenset[int]:
        equality.budget.spend(1 + len(line) // 20)
        if isinstance(region, Interval):
            low = places[region.low] + (not region.has_low)
            return line.intersection(range(low, places[region.high] + region.has_high))
        if not isinstance(region, Region) or not region.parts:
            return frozenset()
        head, *rest = map(members, region.parts)
        combine = {"∪": head.union, "∩": head.intersection, "∖": head.difference}
        return combine[region.operation](*rest)

    return members(first) == members(second)


def _same_pieces(first: Value, second: Value, equality: Equality) -> bool:
    """Ends that hold variables can't be ordered, so the intervals must match one for one."""

    def same(a: Interval, b: Interval) -> bool:
        closed_alike = (a.has_low, a.has_high) == (b.has_low, b.has_high)
        return closed_alike and equality.same(a.low, b.low) and equality.same(a.high, b.high)

    mine, theirs = _pieces(first), _pieces(second)
    return all(any(same(a, b) for b in theirs) for a in mine) and all(
        any(same(a, b) for a in mine) for b in theirs
    )


def _pieces(region: Value) -> list[Interval]:
    if isinstance(region, Interval):
        return [region]
    if isinstance(region, Region) and region.operation == "∪":
        return [piece for part in region.parts for piece in _pieces(part)]
    if isinstance(region, Region) and region.operation == "∩":
        rays = [part for part in region.parts if isinstance(part, Interval)]
        for above, below in itertools.permutations(rays if len(region.parts) == 2 else [], 2):
            if (below.low, above.high) == (REALS.low, REALS.high):
                return [Interval(above.low, below.high, above.has_low, below.has_high)]
    raise UndefinedError


@dataclass
class _Described:
    """Alternatives, each a list of tests that hold together, with single members and gaps."""

    groups: list[list[_Test]] = field(default_factory=lambda: [[]])
    members: set[int] = field(default_factory=set)
    gaps: set[int] = field(default_factory=set)
    lowest: float | None = None
    moduli: list[int] = field(default_factory=list)

    def add(self, test: _Test, modulus: int = 1) -> None:
        self.groups[-1].append(test)
        self.moduli.append(modulus)

    def take(self, kind: str, found: re.Match[str]) -> bool:
        """Add what a phrase says. False if it says nothing clear."""
        match kind:
            case "run":
                terms = [int(term) for term in found[1].split(",") if term.strip()]
                run = range(terms[0], _MAX_WINDOW, max(1, terms[1] - terms[0]))
                self.lowest = min(terms[0], 1)
                self.add(run.__contains__, run.step)
                return list(run[: len(terms)]) == terms
            case "domain":
                lowest = {"positive": 1, "nonnegative": 0}.get(found[1], -math.inf)
                self.lowest = lowest if self.lowest is None else max(lowest, self.lowest)
            case "gaps" | "members":
                (self.gaps if kind == "gaps" else self.members).update(_values(found[1]))
            case "or":
                self.groups.append([])
            case _ if kind:
                self.add(*_test(kind, found))
        return True

    def within(self, window: range) -> set[int]:
        found = set(self.members)
        groups = [group for group in self.groups if group]
        for tests in groups or ([] if found else [[]]):
            common = {n for n in window if all(test(n) for test in tests)}
            # Conditions that can't hold together are a list of cases.
            found |= common or {n for n in window if any(test(n) for test in tests)}
        return found - self.gaps


def same_whole_numbers(gold: Sequence[Token], answer: Sequence[Token], asked: Asked) -> bool:
    """Whether both texts describe sets of whole numbers, and the same one."""
    if max(len(gold), len(answer)) > _MAX_TOKENS:
        return False
    texts = [" ".join(str(NUMBER_WORDS.get(t.text, t.text)) for t in x) for x in (gold, answer)]
    both = " ".join(texts).lower()
    # Alone, `x > 3` and `y = 2k + 1` could be about real numbers.
    is_shown = re.search(_WHOLE, both) and re.search(_IN_GOLD, texts[0].lower())
    if not (is_shown or (re.search(f"[<>≤≥k]|{_WHOLE}", both) and asked.says(_ASKS_FOR_WHOLE))):
        return False
    numbers = re.findall(r"\d+", both)
    if any(len(digits) > 4 or int(digits) > _MAX_NUMBER for digits in numbers):
        return False
    if not (first := _describe(texts[0], asked)) or not (second := _describe(texts[1], asked)):
        return False
    reach = 2 * max(map(int, numbers), default=0) + math.lcm(*first.moduli, *second.moduli) + 100
    # A gold that lists one value, or one value twice, is more than a set.
    listed = first.members if not any(first.groups) else None
    if reach > _MAX_WINDOW or (listed and (len(listed) == 1 or len(listed) <= texts[0].count(","))):
        return False

    def members(side: _Described, other: _Described) -> set[int]:
        lowest = next((x.lowest for x in (side, other) if x.lowest is not None), -math.inf)
        floor = 1 if asked.mentions(r"positive integer|natural number") else -reach
        return side.within(range(int(max(lowest, floor)), reach))

    return members(first, second) == members(second, first)


def may_describe_whole_numbers(tokens: Sequence[Token], asked: Asked) -> bool:
    """Whether a text may be a set of whole numbers that is described, and not listed."""
    text = " ".join(token.text for token in tokens).lower()
    if re.search(_WHOLE, text):
        return not re.search(r"\d (?:square|cube)", text)
    return bool(re.search("[<>≤≥k]", text)) and asked.says(_ASKS_FOR_WHOLE)


def _describe(text: str, asked: Asked) -> _Described | None:
    text = rewrite(text.lower(), _SYNONYMS).strip() + " "
    described = _Described()
    parameter = re.search(r"(?:\d |\^ )([a-z])\b(?! [=<>≤≥≠])|= ([a-z]) \^", text)
    if parameter:
        letter = parameter[1] or parameter[2]
        if letter in "nxyz" or asked.uses(letter):
            return None
        text = _without_parameter(text, letter)
    if len(set(re.findall(r"\b[a-z]\b", text))) > 1 + bool(parameter):
        return None
    while text:
        matches = ((kind, rule.match(text)) for kind, rule in _PHRASES)
        kind, found = next((pair for pair in matches if pair[1]), ("", None))
        if found is None or not described.take(kind, found):
            return None
        text = text[found.end() :]
    says_something = described.moduli or described.members or described.gaps
    return described if says_something or described.lowest is not None else None


def _without_parameter(text: str, letter: str) -> str:
    """Drop the closing "k is an integer". Where k starts at 0 or 1, it becomes k_0 or k_1."""
    domain = r"(?:(positive|nonnegative) )?integer"
    named = rf"{domain} {letter} |{letter} {domain} |(?={letter} ≥ [01] $)"
    clause = rf"(?:, )?(?:some )?(?:{named})"
    bound = rf"(?:(?:, )?(?:{letter} )?≥ ([01]) )?$"
    if not (found := re.search(clause + bound, text)):
        return text
    start = found[3] or {"positive": "1", "nonnegative": "0"}.get(found[1] or found[2], "")
    head = text[: found.start()]
    return re.sub(rf"\b{letter}\b", letter + "_" + start, head) if start else head


def _values(text: str) -> set[int]:
    signed = re.findall(r"(±?)(-?\d+)", text)
    return {int(digits) * sign for both, digits in signed for sign in (1, -1 if both else 1)}


def _test(kind: str, found: re.Match[str]) -> tuple[_Test, int]:
    """The test that a phrase stands for, and the period with which it repeats."""
    match kind:
        case "residues":
            modulus = int(found[3])
            residues = {value % modulus for value in _values(found[2])}
            return lambda n: (n % modulus in residues) != (found[1] == "≠"), modulus
        case "progression":
            step, shift, first = int(found[1]), int(found[4] or 0), float(found[2] or "-inf")
            shifts = {"+": [shift], "-": [-shift]}.get(found[3], [shift, -shift])
            return lambda n: any(n - s >= first * step and not (n - s) % step for s in shifts), step
        case "powers":
            base, shift = int(found[1]), int((found[3] or "0").replace(" ", ""))
            return {base**n + shift for n in range(int(found[2] or 0), 16)}.__contains__, base
        case "perfect":
            exponent = 2 if (found[1] or found[3]) in ("square", "2") else 3
            return {root**exponent for root in range(int(found[2] or -150), 150)}.__contains__, 1
        case "primes":
            return lambda n: n > 1 and (next(prime_factors(n)) == n) == (found[1] == "prime"), 1
        case "parity":
            return lambda n: n % 2 == (found[1] == "odd"), 2
        case "bound before":
            return lambda n: _SIGNS[found[2]](int(found[1]), n), 1
    return lambda n: _SIGNS[found[1]](n, int(found[2])), 1
