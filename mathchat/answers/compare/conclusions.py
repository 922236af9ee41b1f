"""Find what an answer comes to, where it holds working, words or aligned lines.

That is the value at the end of its last chain of equalities, or the only value of its last
sentence. One that offers two different values, or denies its value, comes to nothing.
"""

import functools
import itertools
import re
from contextlib import suppress
from typing import NamedTuple

from mathchat.answers.compare.expressions import Equality
from mathchat.answers.compare.relations import is_name
from mathchat.answers.compare.structures import Comparison
from mathchat.answers.compare.wording import Asked
from mathchat.answers.limits import LimitError
from mathchat.answers.parse.notation import GREEK, plain
from mathchat.answers.parse.phrases import in_smaller_units
from mathchat.answers.parse.read import try_read
from mathchat.answers.parse.tokens import FUNCTIONS
from mathchat.answers.parse.values import (
    Bracketed,
    Node,
    Relation,
    Scalar,
    Value,
    Words,
    letters_in,
    within,
)
from mathchat.answers.parse.vocabulary import (
    FOREIGN_CHANGE,
    MONTHS,
    NOT_UNITS,
    NUMBER_WORDS,
    SCALES,
)
from mathchat.answers.patterns import BOLD_MARK, Rule, pattern, rewrite

_MAX_WORKING = 1500  # characters
_MAX_CLAUSES = 30
_FUNCTIONS = FUNCTIONS.keys() - {"sec", "min"}
_FOREIGN = "À-ÖØ-öø-ĦĨ-ɏЀ-᳿ぁ-힣"
_MAY_HOLD_WORKING = pattern(
    r"[=:]|\s\(|[,;!d]\(|\\(?:text|mb|mathr|to|.?ight?a|imp|eq)|[a-z]{2} |[^ -~]"
)
_NO_VALUE = pattern(rf"[={_FOREIGN}]|(?:[ ,;]|quad)\(")
_SENTENCE = pattern(r"(?<![\\§\w])(?:[A-Za-z][a-z]+(?:'s)? [a-z]{2,}|[\d.]+(?: [a-z]{4,}|% of))\b")
_BARE_WORD = pattern(
    r"(?<![\\§\w^{])(?:[A-Za-z][a-z]+(?:'[a-z]+)?|[aAI](?= [a-z]{3})"
    r"|(?<=[a-z] )a(?= \d))\b(?![(_^])"
)
_BEFORE_PLAIN: list[Rule] = [
    (r"\\&", "@"),  # an operation, and not "and"
    (r"\((\\text\{)? *or\b", r"(\1i.e., "),
    (r"[-=]>|[→∴⟹]|\\(?:to|(?:long)?rightarrow|therefore)(?![a-z])", "⇒"),
    (r"(?<!\b[a-z])(?<!\b(?:Mr|Ms|Dr|sq))(?<!Mrs)(?<!\.)\. +(?=[A-Z\\}])", "; "),
    (rf"(?<![\w\\])({'|'.join(GREEK)})\b", r"\\\1 "),
]
_LAYOUT: list[Rule] = [
    (r"^\\begin\{(align\w*\*?|gather\w*\*?|split|array)\}(.*[=§].*?)[ .,⏎]*\\end\{\1\}$", r"\2"),
    (r"&(?= *[=≈⇒§])|(?:^|(?<=[=⏎])) *&", " "),
    (r"[⏎;] *(?=[=≈])", " "),
    (r"= *(\d+) *,[\d, ]*… *\)$", r"≥\1)"),
    (
        r"(?<![\d.,(\[])\d{1,3}(?:,\d{3})+(?![\d,]*[\d)\]])",
        lambda digits: digits[0].replace(",", ""),
    ),
    (r"(§[a-z]+) *\^\{?([23])\}?", lambda unit: unit[1] + (" §squared", " §cubed")[unit[2] == "3"]),
    (rf"§?[A-Za-z]*[{_FOREIGN}][§A-Za-z{_FOREIGN}]*", lambda word: " §" + word[0].replace("§", "")),
    (r"(?<=[a-z])['-]§?(?=[a-z]{2}|[st]\b)(?<!\b[a-z].)", ""),
    (r"§?\bi §?e\b *,?|§that §is *,", "§ie "),
    (r", *§ie ([^=()]*)$", r" (\1)"),
]
_BRACKET = pattern(r"\\(?:begin|end)\{\w+\}|[()\[\]{}⦃⦄⟨⟩]")
_DERIVES = pattern(r"(?i)⇒|§(?:so|thus|hence|therefore|then|ie|giving)\b|§which §(?:gives|means)")
_CLAUSE_END = pattern(r"[,;⏎]|§and\b")
_LEAD_IN = pattern(r"§(?:is|are|was|were|be|equals)\b(?: §equal §to)?|(?<=[a-z]{2}) *:")
_EQUALS = pattern(r"=")
_WORDS = pattern(r"(?:§[^\W\d_]\S*?(?=[\s§/^,;:=()\d]|$) *)+")
# Why a value is right, or where it is reached, is a remark on it.
_REMARK = pattern(
    r"(?i)[ ,;(]+§(?:since|because|check|verif|(?:which §is §)?(?:attain|achiev|reach|occur)\w+"
    r" §(?:at|when|for|by)\b)(?!.*(?:⇒|§so)).*|[ ,(]+§(?:at|when)\b[^§⇒;⏎]*=[^§⇒;⏎]*$"
)
_ASIDE = pattern(r"(.*\S) +\(((?:[^()]|\([^()]*\))+)\)")
_RANGE = pattern(r"(?:^|[^\w§])([a-zα-ω]) *(?:[<>≤≥≠∈]|= *-?\d+ *,)")
_CONDITION = pattern(r" *§(?:mod\b|(?:for|where|if|when|with)\b(?=.*(?<![\w§\\])§?[b-zα-ω]\b)).*")
_HEDGES = pattern(
    r"(?i)§(?:maybe|perhaps|possibly|either|unless|otherwise|else|might|could|guess)\b"
)
_DENIALS = pattern(
    r"(?i)§(or|not|no|never|cannot|\w+nt(?<=[sdno]nt)(?<!ont)|but|if|case|except|wrong|incorrect"
    r"|false|impossible|invalid|fails?|reject\w*|extraneous|contradict\w*|unsure|some|exists)\b"
)
# Words beside a number that make something else of it.
_CHANGES = pattern(
    r"\b(?:(?:multiple|power|divisor|factor|root|cube|reciprocal|inverse|digit)s?|square(?= of)"
    r"|twice|double|triple|divisible|divides|between|within|near\w*|almost|close|exceed\w*|beyond"
    r"|minus|plus|pi|base|modulo|log\w*|all|any|every|larger|smaller|bigger|before|after|opposite"
    r"|permutations?|order)\b"
)
_COMPARATIVES = frozenset(["more", "less", "fewer", "than", "higher", "lower", "before", "after"])
_ENDS_UNIT = pattern(
    r"in|of|for|on|at|to|by|with|from|if|when|where|is|are|an?|the|than|that|which|as|and|about"
    r"|each|every|after|before|left|.*[^a-zA-Z/].*"
)
_NO_CLOSING = pattern(r"(?<=\d)-(?=[a-z]{3})|\\[pb]?mod\W*\w+\}?")  # 12-sided, mod 7
_JOINS = pattern(r" *(?:,|,? ?(?:§\w+ )?§(?:and|or)) *")
_RULES_OUT = pattern(
    r"(?:§(?:not|cannot|\w+[sdno]nt|never|than|least|most))(?: §(?:be|equal|to))* *$"
)
_LAST_SIDE = pattern("[=≈]")
_HARMLESS_AFTER = (*SCALES, "squared", "cubed", "all", "any", "every", "after", "before", "more")
_BEFORE_GIVEN = pattern(
    r"(?i)\b(?:for|of|in|after|with|by|than|on|per|to|from|at|the|all|her|his) *$"
)


class _Clause(NamedTuple):
    """A chain of equalities, or a sentence. `name` is its first side, without any words."""

    text: str
    sides: list[str]
    name: str
    value: str


@functools.lru_cache(maxsize=4096)
def conclusions(text: str, asked: Asked, is_gold: bool = False) -> tuple[str, ...]:
    """The ways to read what a text comes to. A gold only loses its label and its second form."""
    if len(text) > _MAX_WORKING or not _MAY_HOLD_WORKING.search(text):
        return ()
    parts = list(within(try_read(text) or Words(text)))
    if not (_NO_VALUE.search(text) or any(isinstance(part, Words | Relation) for part in parts)):
        return ()  # It is a value as it stands.
    # The one value in bold, or the only number, is meant even if the problem gives it too.
    bold = re.findall(r"\*\*([^*]*\d[^*]*)\*\*", text) or re.findall(r"\d[\d,.]*", text)
    stressed = re.sub(r"\D", "", bold[0]) if len(bold) == 1 else ""
    whole = _worded(text)
    if _HEDGES.search(whole):
        return ()
    remark = _REMARK.search(whole, len(re.split(r"\d", whole)[0]))  # after the first number
    if remark and not _DENIALS.search(remark[0]):
        whole = whole[: remark.start()]
    *steps, ending = _split(whole, _DERIVES)
    earlier, clauses = (
        [clause for part in parts[-_MAX_CLAUSES:] if (clause := _clause(part, asked, stressed))]
        for parts in (_split(";".join(steps), _CLAUSE_END), _split(ending, _CLAUSE_END))
    )
    if not clauses or any(_contradicts(other, clauses[-1], asked) for other in earlier):
        return ()
    afterword = ending.rpartition(clauses[-1].text)[2].replace("§", " ").split()
    readings = [ending.strip(" ,;")] if steps or remark else []
    doubts = {word.lower() for word in _DENIALS.findall(ending)}
    is_sure = "or" not in doubts and all(asked.says(rf"\b{word}\b") for word in doubts)
    is_sure = is_sure and not _changes_value(afterword, asked)
    is_prose = _split(ending, _CLAUSE_END)[1:] or not re.search(r"=|\)$", ending)
    if is_sure and _settles(clauses, asked) and not (is_gold and is_prose):
        readings += _readings(clauses[-1], asked, is_gold)
    return tuple(reading for reading in dict.fromkeys(readings) if try_read(reading) != parts[0])


def closing_values(sentence: str, gold: Value, asked: Asked) -> list[str]:
    """For the lenient reading: the ways to read the last value or list of a sentence."""
    text = _worded(_NO_CLOSING.sub(" ", sentence), is_sentence=True)
    is_constant = not letters_in(gold)

    def is_value(run: str) -> bool:
        if not is_constant:
            return bool(re.search(r"\w", run))
        is_quoted = re.search(r"(?<![\\a-z])[a-df-hj-z]", run, re.IGNORECASE) and asked.has(run)
        return bool(re.search(r"[\dπ∞]|^-?[ei]$", run)) and not is_quoted

    whole = (run for run in _split(text, _WORDS) if "," not in run or not asked.has(run.strip()))
    runs = [part.strip(" :&.") for run in whole for part in _split(run, _CLAUSE_END)]
    values = list(filter(is_value, runs)) or re.findall(r"§(\w+)", text.lower())
    values = [value for value in values if value in runs or value in NUMBER_WORDS]
    if not values:
        return []
    before, last, after = text.rpartition(values[-1])
    listed = [last]
    for value in values[-2:-_MAX_CLAUSES:-1]:
        if not _JOINS.fullmatch(before.rpartition(value)[2]):
            break
        before, listed = before.rpartition(value)[0], [value, *listed]
    if _RULES_OUT.search(before):
        return []
    joined = text[len(before) : len(text) - len(after)]
    is_hedged = "§or " in joined or before.endswith(("§between ", "§or "))
    readings = [", ".join(listed), " §or ".join(listed)] * (not isinstance(gold, Scalar))
    last += "".join(word for word in after.split()[:1] if word[1:] in (*SCALES, "am", "pm"))
    sides = (_split(part, _LAST_SIDE)[-1].strip(" &") for part in (last, last.split("≈")[0]))
    return readings if is_hedged else [*readings, last, *sides, last.rstrip("%")]


def _worded(text: str, *, is_sentence: bool = False) -> str:
    """The plain notation of a text, with a `§` before each word, in `\\text` or not."""
    text = plain(rewrite(BOLD_MARK.sub("", text), _BEFORE_PLAIN))
    if is_sentence or _SENTENCE.search(text):
        text = _BARE_WORD.sub(_marked, text)
    return in_smaller_units(" ".join(rewrite(text, _LAYOUT).split()))


def _marked(word: re.Match[str]) -> str:
    return word[0] if word[0] in _FUNCTIONS else "§" + word[0]


def _split(text: str, separator: re.Pattern[str]) -> list[str]:
    """The parts of a text between separators that stand outside all brackets."""
    parts, start = [], 0
    for found in separator.finditer(text):
        brackets = _BRACKET.findall(text, 0, found.start())
        if not sum(1 if mark[:2] in ("\\b", *"([{⦃⟨") else -1 for mark in brackets):
            parts.append(text[start : found.start()])
            start = found.end()
    return [*parts, text[start:]]


def _clause(text: str, asked: Asked, stressed: str) -> _Clause | None:
    """None for one that has no value of its own. `value` is empty where that is in doubt."""
    *lead, said = _split(text, _LEAD_IN)
    if not _values(said, asked, stressed):
        lead, said = [], text
    sides = [side.strip() for side in _split(said, _EQUALS)]
    sides = sides if sides[1:] or not lead else [" ".join(lead).strip(), *sides]
    if not sides[1:] and not _values(said, asked, stressed):
        return None
    name = _split(sides[0], _WORDS)[-1].strip() if sides[1:] else ""
    name = "" if "=" not in said and "§" in sides[0] and name[1:] else name  # the sum of x + y is
    return _Clause(text, sides, name, _value(sides[-1], asked, stressed))


def _values(text: str, asked: Asked, stressed: str) -> list[tuple[int, int]]:
    """Where the formulas of a sentence are, but for those that it only quotes from the problem."""
    spans, start = [], 0
    for run in filter(str.strip, parts := _split(text, _WORDS)):
        start = text.index(run, start)
        digits = re.sub(r"\D", "", run)
        is_given = _BEFORE_GIVEN.search(text[:start]) and asked.has(run.strip(" ¤%"))
        is_aside = stressed not in digits or (is_given and not stressed)
        if not parts[1:] or (re.search(r"[\dπ∞\\]|\w *[-+*/] *\w", run) and not is_aside):
            spans.append((start, start + len(run)))
        start += len(run)
    return spans


def _value(side: str, asked: Asked, stressed: str) -> str:
    """A side without its idle words. A restatement or a range after it is put in plainer terms."""
    if (aside := _ASIDE.fullmatch(side)) and _values(aside[1], asked, stressed):
        value, inner = _value(aside[1], asked, stressed), aside[2]
        if _RANGE.search(inner):
            return value and f"{value} §for {inner.removeprefix('§for')}"
        inner = re.sub(r"^(?:[ =≈]|§(?:ie|or|about|approx\w*|roughly|exactly)\b)+", "", inner)
        if re.search(r"[\dπ]|^[^§]*$", inner) or inner[1:] in NUMBER_WORDS:
            return value and f"{value} = {inner}"  # which holds only if they are equal
        return "" if _changes_value(inner.replace("§", " ").split(), asked) else value
    condition = _CONDITION.search(side)
    head, rest = (side[: condition.start()], condition[0]) if condition else (side, "")
    spans = _values(head, asked, stressed)
    if len(spans) != 1:
        return ""
    ((start, end),) = spans
    before, after = (re.findall(r"/|[^\s§/]+", part) for part in (head[:start], head[end:]))
    unit = list(itertools.takewhile(lambda word: not _ENDS_UNIT.fullmatch(word), after[:4]))
    near = before[-3:] + [word for word in after[:4] if word not in _HARMLESS_AFTER]
    is_foreign = not "".join(before + after[1:]).isascii()  # but for a counting word
    if is_foreign or "than" in before[-2:] or _changes_value(near, asked):
        return ""
    marked = (f"§{word}" if word.isalpha() else word for word in unit if word not in _COMPARATIVES)
    return " ".join([head[start:end].strip(), *marked]) + rest


def _changes_value(words: list[str], asked: Asked) -> bool:
    """Whether words may make another value of a number, and are not the question's own."""
    text = " ".join(words).lower().replace("in all", "")
    changing = {*NOT_UNITS, *SCALES, *MONTHS}.intersection(text.split()) - {"to", "by"}
    changing |= set(_CHANGES.findall(text))
    changing |= {word for word in words if FOREIGN_CHANGE.search(word) and word not in asked.text}
    changing |= _FUNCTIONS.intersection(words)
    is_compared = asked.says(r"\b(more|less|fewer|higher|lower|before|after|difference)\b")
    return bool(changing - _COMPARATIVES if is_compared else changing) or "up to" in text


def _constant(text: str) -> Scalar | None:
    value = try_read(text)
    if isinstance(value, Scalar) and "∞" not in text and not value.node.has("symbol", "apply"):
        return value
    return None


def _differ(first: _Clause, second: _Clause, asked: Asked) -> bool:
    values = _constant(first.value), _constant(second.value)
    with suppress(LimitError):
        if values[0] and values[1]:
            return not Comparison(asked, Equality(asked.domain)).same(values[0], values[1])
    return first.value != second.value


def _contradicts(other: _Clause, last: _Clause, asked: Asked) -> bool:
    """Whether a clause gives another number for the same thing, or for x_1 as against x_2."""
    names = {re.sub(r"_\{?\d\}?$", "", clause.name or clause.sides[0]) for clause in (other, last)}
    return len(names) == 1 and bool(_constant(other.value)) and _differ(other, last, asked)


def _settles(clauses: list[_Clause], asked: Asked) -> bool:
    """Whether the last of some clauses is their result, and not just one more item of a list."""
    *others, last = clauses
    rivals = [other for other in others if _is_result(other, asked) and _differ(other, last, asked)]
    is_total = re.search(r"(?i)§(?:total|answer|result|sum|altogether|together)\b", last.text)
    for rival in rivals:
        is_bare = not rival.sides[1:] and "§" not in rival.text and not is_total
        if is_bare or _contradicts(rival, last, asked) or try_read(rival.name) in asked.subjects:
            return False
    is_worked_out = last.sides[2:] or not _is_result(last, asked)
    return not rivals or bool(is_total or is_worked_out or try_read(last.name) in asked.subjects)


def _is_result(clause: _Clause, asked: Asked) -> bool:
    """Whether a clause states a value, as `k = 14` does and `3k = 42` does not."""
    name = try_read(clause.name)
    return name is None or is_name(name, asked)


def _readings(clause: _Clause, asked: Asked, is_gold: bool) -> list[str]:
    """A clause's value, with as much of its chain as the comparison has to see."""
    sides, value, name = clause.sides, clause.value, try_read(clause.name)
    if not value:
        return []
    # The last step is kept, to be checked, unless it is in the problem's own notation.
    step = sides[-2] if sides[1:] and not re.search("%|§mod", value) else "§"
    is_own = asked.has(step) or asked.mentions(r"\bdefin|\boperation")
    if "§" not in step and _constant(step) and not is_own:
        value = f"{step} = {value}"
    values = [value]
    formula, _, bounds = value.partition("§for")
    if (letter := _RANGE.search(bounds)) and not is_gold:
        is_bound = asked.mentions(rf"\b{letter[1]} *([<>≥≤]|\\[gl][et])")
        values += [formula] if asked.has(bounds) or not is_bound else []
    if not isinstance(name, Scalar | Bracketed) or _constant(clause.name):
        return values
    if is_name(name, asked):
        return [f"{clause.name} = {value}" for value in values]
    is_label = isinstance(name, Scalar) and not is_gold and _is_label(name, clause, asked)
    return [f"{clause.name} = {value}", *(values if is_label else ())]


def _is_label(left: Scalar, clause: _Clause, asked: Asked) -> bool:
    """Whether a formula says what was computed, and is not one side of an unsolved equation."""
    unknowns = {subject.node.text for subject in asked.subjects if isinstance(subject, Scalar)}
    letters = left.node.variables()
    is_asked = len(letters) == 1 and asked.order_of([Scalar(Node("symbol", text=min(letters)))])
    if unknowns & letters or is_asked or asked.says(r"\bsolve|equation (of|for)"):
        return False
    is_computed = bool(clause.sides[2:]) or left.node.op in ("call", "series")
    return is_computed or (bool(asked.text) and clause.value != "0")
