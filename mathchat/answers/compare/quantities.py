"""Compare single values with their units, and check the form that an answer is in.

A form is only required where the gold itself has it, which guards against misread wording.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator

from mathchat.answers.compare.expressions import Equality
from mathchat.answers.compare.wording import Asked
from mathchat.answers.limits import LimitError
from mathchat.answers.parse.values import (
    ONE,
    PI,
    ZERO,
    Clock,
    Figures,
    Node,
    Numeral,
    Ratio,
    Relation,
    Scalar,
    Value,
    Words,
    multiply,
    number,
    parts_of,
)
from mathchat.answers.parse.vocabulary import (
    ABBREVIATIONS,
    DEGREE,
    FIGURE_WORDS,
    MONTHS,
    PERCENT,
    RADIAN,
    SYNONYMS,
    Unit,
    same_or_generic,
)

_ASKS_FOR_RATE = r"\bwhat\b.* (discount|(pass|tax|interest) rate)\b"
_FACTOR = (
    r"(^|[.?:,] |\b(completely|fully|then|and|does .*) )factor\b|\bfactori[sz]|\bfactored\b"
    r"|\bas (a|the) product\b"
)
_EXPAND = r"\bexpand|\bmultiply out|\bas a polynomial|\bform \W*a ?[a-z]\^\W?2"
_BY_DEGREE = r"(creasing|scending) (order of )?(degree|powers)"
_LOWEST_TERMS = r"(lowest|simplest) terms|simplest form|(reduced|simplified) (common )?fraction"
_MAX_DIGITS = 12  # of the numbers whose common factors are looked for

_MAX_PARTS = 12
_SAME_FUNCTION = {"ln": "log", "ceil": "floor", "binom": "factorial", "exp": "", "abs": ""}


def comparable_values(gold: Scalar, answer: Scalar, asked: Asked) -> list[tuple[Node, Node]]:
    """The pairs of bare values, any of which being equal makes the two quantities equal."""
    pairs = [(gold.node, answer.node)] if _units_agree(gold, answer, asked) else []
    if gold.unit == answer.unit:
        return pairs
    units = {gold.unit, answer.unit}
    if units == {PERCENT, None}:
        convert = not asked.wants_percent
    elif DEGREE in units and units <= {DEGREE, RADIAN, None}:
        convert = not asked.mentions(r"\b(degree|radian)")
    else:
        both = (answer.unit, gold.unit) if gold.unit and answer.unit else None
        size = both and (asked.sizes.get(both) or both[0].size_in(both[1]))
        if size and gold.unit and not asked.names_unit(gold.unit):
            top, bottom = map(number, size.as_integer_ratio())
            pairs.append((gold.node, Node("divide", (multiply(answer.node, top), bottom))))
        return pairs
    return [*pairs, (_pure_number(gold), _pure_number(answer))] if convert else pairs


def _pure_number(value: Scalar) -> Node:
    if value.unit in (PERCENT, DEGREE):
        return Node("mark", (value.node,), "%" if value.unit == PERCENT else "°")
    return value.node


def _units_agree(gold: Scalar, answer: Scalar, asked: Asked) -> bool:
    if answer.unit is None:
        return True
    if gold.unit is not None:
        return gold.unit.agrees_with(answer.unit)
    if answer.unit.powers == PERCENT.powers:
        return asked.wants_percent or asked.says(_ASKS_FOR_RATE)
    if answer.unit == DEGREE and PI in gold.node.walk():
        return asked.says("degree")
    related = [other for unit, other in asked.sizes if unit == answer.unit]
    if not asked.names_unit(answer.unit) and any(map(asked.names_unit, related)):
        return False
    if not answer.unit.powers or not asked.units:
        return True
    return any(_is_asked_unit(answer.unit, unit, asked) for unit in asked.units)


def _is_asked_unit(given: Unit, wanted: Unit, asked: Asked) -> bool:
    (name, power), (wanted_name, wanted_power) = given.powers[0], wanted.powers[0]
    temperature = wanted_name == "degree" and asked.mentions(name)
    loose_power = wanted_power == 1 and power > 1 and asked.says("area|volume")
    same_name = same_or_generic(name, wanted_name) or temperature
    same_rate = not (given.powers[1:] and wanted.powers[1:]) or given.powers == wanted.powers
    return same_name and same_rate and (power == wanted_power or loose_power)


def growth_orders(gold: Node, answer: Node) -> tuple[Node, Node] | None:
    """What stands inside `O(...)` on both sides, where a constant factor makes no difference."""
    sides = [node.args for node in (gold, answer) if node.op == "multiply" and len(node.args) == 2]
    if len(sides) < 2 or sides[0][0] != sides[1][0] or sides[0][0].text not in ("O", "Θ", "Ω"):
        return None
    return (sides[0][1], sides[1][1]) if "n" in sides[0][1].variables() else None


def names_relation(gold: Value, answer: Value, asked: Asked) -> bool:
    """Whether one says "perpendicular", and the other says so of the problem's two lines."""
    word, figures = (gold, answer) if isinstance(gold, Words) else (answer, gold)
    if not (isinstance(word, Words) and isinstance(figures, Figures)):
        return False
    lines = re.findall(r"[A-Z]{2,}", asked.question.replace(" ", ""))
    is_that_word = FIGURE_WORDS.get(word.text.lower()) == figures.sign
    return is_that_word and {"".join(sorted(line)) for line in lines} == set(figures.names)


def same_numeral(gold: Value, answer: Value, asked: Asked) -> bool:
    """Whether the digits agree, and the bases where they are written or asked for."""
    if _digits(gold) is None or _digits(gold) != _digits(answer):
        return False
    if not isinstance(answer, Numeral):
        return True
    return answer.base == (gold.base if isinstance(gold, Numeral) else asked.base or "10")


def _digits(value: Value) -> str | None:
    text = value.digits if isinstance(value, Numeral) else spelling(value)
    if text is None:
        return None
    text = text.upper().replace(" ", "")
    text = text.rstrip("0").rstrip(".") if "." in text else text
    return re.sub(r"^(-?)0+", r"\1", text)


def same_time(gold: Value, answer: Value, asked: Asked) -> bool:
    """Whether two values name the same time of day."""
    first, second = _as_clock(gold), _as_clock(answer)
    if first is None or second is None:
        return False
    if (first.minute, first.second) != (second.minute, second.second):
        return False
    if first.half and second.half:
        return (first.hour, first.half) == (second.hour, second.half)
    if not (first.half or second.half):
        return first.hour == second.hour
    twelve, other = (first, second) if first.half else (second, first)
    has_colon = not (isinstance(gold, Scalar) or isinstance(answer, Scalar))
    on_24_hours = has_colon and other.hour == twelve.hour % 12 + 12 * (twelve.half == "pm")
    half_asked = asked.says(r"a\.?m\.?\W+or\W+p\.?m|24.hour")
    return on_24_hours or (other.hour == twelve.hour and not half_asked)


def is_time(value: Value, asked: Asked) -> bool:
    """Whether a value such as 3:15 is a time and not a ratio."""
    if isinstance(value, Ratio):
        return _as_clock(value) is not None and not asked.mentions(r"\b(ratio|odds)\b")
    return isinstance(value, Clock)


def _as_clock(value: Value) -> Clock | None:
    if isinstance(value, Clock):
        return value
    terms = value.terms if isinstance(value, Ratio) else ()
    text = ":".join(term.text for term in terms) or spelling(value) or ""
    if found := re.fullmatch(r"(\d\d?)(?::([0-5]\d))?(?::([0-5]\d))?", text):
        return Clock(int(found[1]), int(found[2] or 0), int(found[3] or 0))
    return None


def same_ratio(gold: Value, answer: Value, equality: Equality) -> bool:
    """Whether two ratios, or a ratio and a fraction, are in proportion."""
    first, second = _terms(gold), _terms(answer)
    if not first or len(first) != len(second):
        return False
    pivot = next((i for i, term in enumerate(first) if not equality.same(term, ZERO)), 0)
    return not equality.same(second[pivot], ZERO) and all(
        equality.same(multiply(a, second[pivot]), multiply(b, first[pivot]))
        for a, b in zip(first, second, strict=True)
    )


def _terms(value: Value) -> tuple[Node, ...]:
    if isinstance(value, Scalar) and value.unit is None:
        return (value.node, ONE)
    return value.terms if isinstance(value, Ratio) else ()


def spelling(value: Value) -> str | None:
    """The characters of a word, or of a value written as only letters and digits."""
    if isinstance(value, Words):
        return value.text
    if not isinstance(value, Scalar):
        return None
    sign, node = "-" if value.node.op == "negate" else "", value.node.unsigned
    leaves = node.args if node.op == "multiply" else (node,)
    kinds = [leaf.op for leaf in leaves]
    if not set(kinds) <= {"number", "symbol", "constant"} or kinds[1:].count("number"):
        return None
    text = sign + "".join(leaf.text.replace("_", "") for leaf in leaves)
    if value.unit is None:
        return text
    months = [ABBREVIATIONS.get(noun, noun) for noun in value.unit.nouns]
    return f"{months[0]} {text}" if len(months) == 1 and months[0] in MONTHS else None


def same_words(gold: Value, answer: Value) -> bool:
    """Whether two values spell the same, apart from case, articles and abbreviations."""
    first, second = spelling(gold), spelling(answer)
    return first is not None and second is not None and phrase(first) == phrase(second)


def phrase(text: str) -> str:
    """Words without their case, articles, abbreviations and spaces."""
    words = [ABBREVIATIONS.get(word, word) for word in text.casefold().split()]
    if len(words) > 1 and words[0] in ("a", "an", "the") and len(words[1]) > 2:
        del words[0]
    joined = " ".join(words)
    return re.sub(r"(?<!\d) | (?!\d)", "", SYNONYMS.get(joined, joined))


def is_spelled(gold: Scalar, answer: Scalar, asked: Asked) -> bool:
    """Whether two runs of letters are words, such as STOP and POST, and not products."""
    first, second = spelling(gold) or "", spelling(answer) or ""
    if not (first.isalpha() and second.isalpha() and (first + second).isascii()):
        return False
    if len(first) == 1:
        return asked.mentions(rf"\bletters?\b|(?<!\w)\({first}\)|\bchoices?\b")
    if asked.says(r"\b(word|letters|string)\b"):
        return True
    if len(first) == 2:
        # BA is the segment AB, but not the matrix product AB.
        return first.isupper() and second.isupper() and asked.mentions("matri")
    in_order = any(list(text) == sorted(text) for text in (first, second))
    return first.isupper() or (first.islower() and not in_order)


def form_fault(gold: Node, answer: Node, asked: Asked, equality: Equality) -> str | None:
    """How the answer's form falls short of what was asked, or None."""
    if not asked.text or gold == answer:
        return None
    if asked.says(_FACTOR) and _less_factored(gold, answer):
        return "it is not fully factored"
    is_collected = _is_expanded(answer) and len(_summands(answer)) <= len(_summands(gold))
    if _is_expanded(gold) and not is_collected and asked.says(_EXPAND):
        return "it is not expanded and collected"
    if asked.says(_BY_DEGREE) and not all(map(equality.same, _summands(gold), _summands(answer))):
        return "its terms are not in the order asked for"
    for cue, flawed, fault in (
        (r"rationali[sz]e|rational denominator", _has_root_below, "has a root in a denominator"),
        (r"simplest radical", _has_square_under_root, "is not in simplest radical form"),
        (_LOWEST_TERMS, _is_reducible, "is not in lowest terms"),
    ):
        if _adds_flaw(gold, answer, flawed) and asked.says(cue):
            return f"it {fault}"
    if Scalar(answer) in asked.subjects and gold.sorted() != answer.sorted():
        return "it only repeats the question"
    return None


def _adds_flaw(gold: Node, answer: Node, flawed: Callable[[Node], bool]) -> bool:
    return any(map(flawed, answer.walk())) and not any(map(flawed, gold.walk()))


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
    ours, theirs = list(_factors(gold)), list(_factors(answer))
    if not polynomial and not all(factor.is_whole for factor, _ in ours):
        return False
    counts = [sum(n for x, n in side if x.variables() or not polynomial) for side in (ours, theirs)]
    # 2(x - 7)(x + 4) is complete; (2x - 14)(x + 4) is not.
    sums = (_summands(factor) for factor, _ in theirs if factor.op == "add")
    has_common = any(math.gcd(*map(_coefficient, terms)) > 1 for terms in sums)
    return counts[0] > counts[1] or (has_common and _coefficient(gold) > _coefficient(answer))


def _coefficient(term: Node) -> int:
    return math.prod(_small(factor) or 1 for factor, _ in _factors(term))


def _summands(node: Node) -> list[Node]:
    return [term for arg in node.args for term in _summands(arg)] if node.op == "add" else [node]


def _is_expanded(node: Node) -> bool:
    inner = (part for term in _summands(node) for part in term.walk())
    return not any(part.op == "add" and part.variables() for part in inner)


def _is_root(node: Node) -> bool:
    """Whether this is a root, or a fractional power."""
    return node.calls("root") or (node.op == "power" and node.args[1].op == "divide")


def _has_root_below(node: Node) -> bool:
    return node.op == "divide" and any(map(_is_root, node.args[1].walk()))


def _has_square_under_root(node: Node) -> bool:
    """Whether this is a root such as √8, from which a factor can be taken."""
    radicand = _small(node.args[0]) if node.calls("root") and node.args[1].text == "2" else None
    return radicand is not None and any(radicand % (k * k) == 0 for k in range(2, 100))


def _is_reducible(node: Node) -> bool:
    """Whether this is a fraction or a ratio that is not in lowest terms."""
    parts = (_small(arg.unsigned) or 1 for arg in node.args)
    return node.op in ("divide", "ratio") and math.gcd(*parts) > 1


def is_unsimplified(gold: Value, answer: Value, equality: Equality) -> bool:
    """Whether some part of a right answer is a longer way to write its part of the gold.

    Another form of about the same size is not: `1/√2` for `√2/2`, or `23/5` for `4 3/5`.
    """
    golds = _formulas(gold)[:_MAX_PARTS]
    try:
        return any(
            _has_work_left(target, node) and equality.same(target, node)
            for node in _formulas(answer)[:_MAX_PARTS]
            if node not in golds
            for target in golds
        )
    except LimitError:
        return False


def _formulas(value: Value) -> list[Node]:
    if isinstance(value, Relation) and value.is_equation:
        return _formulas(value.sides[value.signs.rfind("=") + 1])  # 3 + 4 = 7 has been worked out
    inner = [node for part in parts_of(value) for node in _formulas(part)]
    return [value.node] if isinstance(value, Scalar) else inner


def _has_work_left(gold: Node, answer: Node) -> bool:
    flaws = (_is_reducible, _has_square_under_root, _joins_numbers)
    if any(_adds_flaw(gold, answer, flawed) for flawed in flaws):
        return True
    if _is_plain_number(gold):
        return not _is_plain_number(answer)
    sizes = [sum(not part.args for part in node.walk()) for node in (gold, answer)]
    if gold.variables():
        divides = any(part.op == "divide" and part.args[1].variables() for part in answer.walk())
        return sizes[1] > 2 * sizes[0] + 2 and (divides or bool(_functions(answer)))
    extra = _functions(answer) - _functions(gold)
    is_longer = sizes[1] >= sizes[0] or not _functions(gold)
    return sizes[1] > 2 * sizes[0] + 2 or (is_longer and bool(extra))


def _is_plain_number(node: Node) -> bool:
    """Whether this is a number, a fraction, a mixed number, or in scientific notation."""
    inner = [arg.unsigned for arg in node.args]
    match node.op, inner:
        case (("negate" | "mark"), _):
            return _is_plain_number(node.args[0])
        case "divide", [top, bottom]:
            return top.op == bottom.op == "number"
        case "add", [whole, Node("divide") as part]:
            return whole.is_whole and _is_plain_number(part) and list(node.args) == inner
        case "multiply", [Node("number"), Node("power", (Node("number", _, "10"), _))]:
            return True
    return node.op in ("number", "numeral")


def _joins_numbers(node: Node) -> bool:
    """Whether two whole numbers are still to be added or multiplied."""
    return node.op in ("add", "multiply") and sum(arg.unsigned.is_whole for arg in node.args) > 1


def _functions(node: Node) -> Counter[str]:
    names = (
        "root" if _is_root(part) else _SAME_FUNCTION.get(part.text, part.text)
        for part in node.walk()
        if part.op in ("call", "series") or _is_root(part)
    )
    return Counter(filter(None, names))
