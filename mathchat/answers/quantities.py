"""Compare single values: numbers with their units, numerals, ratios, times and words."""

import re
from fractions import Fraction

from mathchat.answers.asked import Asked
from mathchat.answers.equality import Equality
from mathchat.answers.nodes import PI, ZERO, Node, multiply, number
from mathchat.answers.units import DEGREE, PERCENT, RADIAN, Unit, same_or_generic
from mathchat.answers.values import Clock, Numeral, Ratio, Scalar, Value, Words
from mathchat.answers.vocabulary import ABBREVIATIONS, MONTHS, SYNONYMS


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
        size = answer.unit.size_in(gold.unit) if gold.unit and answer.unit else None
        if size and gold.unit and not asked.names_unit(gold.unit):
            pairs.append((gold.node, multiply(answer.node, _fraction(size))))
        return pairs
    return [*pairs, (_pure_number(gold), _pure_number(answer))] if convert else pairs


def _fraction(value: Fraction) -> Node:
    return Node("divide", (number(value.numerator), number(value.denominator)))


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
        return asked.wants_percent
    if answer.unit == DEGREE and PI in gold.node.walk():
        return asked.says("degree")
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
        return (value.node, number(1))
    return value.terms if isinstance(value, Ratio) else ()


def spelling(value: Value) -> str | None:
    """The characters of a word, or of a value written as only letters and digits."""
    if isinstance(value, Words):
        return value.text
    if not isinstance(value, Scalar):
        return None
    sign, node = ("-", value.node.args[0]) if value.node.op == "negate" else ("", value.node)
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
    return first is not None and second is not None and _phrase(first) == _phrase(second)


def _phrase(text: str) -> str:
    words = [ABBREVIATIONS.get(word, word) for word in text.casefold().split()]
    if len(words) > 1 and words[0] in ("a", "an", "the") and len(words[1]) > 2:
        del words[0]
    phrase = " ".join(words)
    return re.sub(r"(?<!\d) | (?!\d)", "", SYNONYMS.get(phrase, phrase))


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
