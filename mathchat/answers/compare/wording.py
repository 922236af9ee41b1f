"""What a problem's wording asks of its answer, and says of its letters."""

import functools
import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import cached_property

from mathchat.answers.compare.expressions import Domain
from mathchat.answers.parse.notation import plain
from mathchat.answers.parse.read import try_read
from mathchat.answers.parse.values import Bracketed, Node, Scalar, Value, is_symbol
from mathchat.answers.parse.vocabulary import NUMBER_WORDS, Unit, is_unit_word, read_unit, unit_name
from mathchat.answers.patterns import pattern

_MAX_PROBLEM = 4000  # characters read, from the end
_DRAWING = pattern(r"\[asy\].*?(?:\[/asy\]|$)", re.DOTALL)
_SENTENCE_END = pattern(r"[.?](?:\$|\\\])*\s+(?=[A-Z(])")
_ASKS = pattern(
    r"\?|\b(?:find|compute|determine|calculate|evaluate|solve|simplify|convert|what|how)\b", re.I
)
_MATH = r"\$\$[^$]+\$\$|(?<!\\)\$[^$]+\$|\\\[.+?\\\]|\\\(.+?\\\)"
_SUBJECT = pattern(
    r"\b(?:find|compute|calculate|evaluate|determine|simplify|expand|express|convert|write|what is"
    r"|solve for|denominator of)(?: the (?:following|expression|fraction|product))*"
    r"(?:(?: \w+){0,3} value(?:s|\(s\))? (?:of|for))?:? ?(?! ?an? [a-z]{3})"
    rf"(?:({_MATH})|((?:[^\sa-z]|(?<![a-z])[a-z](?![a-z])|sqrt|sin|cos|tan| )++))"
    r"(?! ?(?:of|times|percent|more|less|plus|minus|divided|multiplied)\b)",
    re.IGNORECASE,
)
_BASE = r"base[- ]*\$?\{?(\w+)|(binary|ternary|octal|hexadecimal)"
_NAMED_BASES = {"binary": 2, "ternary": 3, "octal": 8, "hexadecimal": 16, **NUMBER_WORDS}
_EXTREME = r"(least|smallest|lowest|greatest|largest|highest|biggest|shortest|longest)"
_ORDER = (
    r"\bin ((in|de)creasing|(a|de)scending|alphabetical|chronological|numerical) order"
    rf"|\b{_EXTREME} to (the )?{_EXTREME}|\b({_EXTREME}|smaller|larger)( \w+)? first"
    r"|\bin order\b(?! to| for)|\bordered list|\brespectively\W*($|\?)"
    r"|\b(list|enter|give|write)\b[^.]*\bin th(at|is) order"
)
_AND = r" ?, ?(?:and )?| and "
_UNKNOWN = r"(?:[A-Za-z]|\\[a-z]+)(?:_\{?\w\}?)?"
_UNKNOWNS = pattern(
    r"(?i:\b(?:find|compute|calculate|determine|solve for|what are|give)"
    r"(?: the)?(?: (?:real|positive))?(?: (?:values?|constants|numbers|integers)(?: of)?)?) "
    rf"({_UNKNOWN}(?:(?:{_AND}){_UNKNOWN}){{1,9}})(?=[.?,]?$|[.?]|,? (?!and |[a-z]\b)[a-z]{{2}})"
)
_WH = r"(?:how (?:many|much|old|long|far)|what (?:is|are|was))"
_SEVERAL_QUESTIONS = (
    rf"\b{_WH}\b[^.?]{{1,150}}(?:\band|\?) {_WH}\b|\bhow many [\w ]{{3,20}} and \w+ (?:are|were|do)"
    r"|\bhow many (?:\w+ )?of each\b|\bhow many \w+ and \w+ did|\bwhat [^.?]{1,80}, and what\b"
    r"|\bhow (?:many|much)\b[^.?]{1,60} and [^.?]{1,30}\beach\b"
    r"|\bhow old are \w+ and\b|\(a\) [^()]{5,200}\(b\) (?:find|how|what|compute|determine)"
)
_THING = r"(?!sum|product|difference|ratio|distance|average|mean|angle)[a-z]{3,}"
_TWO_THINGS = (
    rf"\b(?:find|determine|compute|calculate|give|what are) (?:both )?(?:the|its|their) {_THING}"
    r"(?: (?!of|between)[a-z]+)?(?:, (?:the |its )?[a-z]+)*,? and (?:the |its |their )?[a-z]{3}"
    r"|\b(?:find|determine|what are) the (?P<thing>[a-z]+) of [\w ]{1,30} and the (?P=thing) of\b"
)
_MEASURES = "area base diameter height length mass perimeter radius speed time volume width"
_ONE = r"\b(?:1|one|an?|each|every) ?(?P<large>[a-z]{2,})"
_MANY = r"(?<![\d.,])(?P<size>\d{1,9}(?:,\d{3}){0,3}(?:\.\d{1,9})?)"
_MANY += r"(?:\^\{?(?P<power>\d\d?)\}?)? ?(?P<small>[a-z]{2,})"
_EQUAL = r" ?(?:=|is(?: equal to| worth| exactly)?|equals?|are|make) ?"
_SIZES = [
    pattern(source, re.IGNORECASE)
    for source in (_ONE + _EQUAL + _MANY, rf"{_MANY}(?:{_EQUAL}| in | to ){_ONE}")
]
_CALCULUS = (
    r"\\int|integra[lt]|derivative|differentia|\blim(it)?\b|\\infty|\be\^|natural log|\bln\b"
)
_BASE_TEN = r"base.(10|ten)|common log|log_\{?10"
_IDLE = frozenset(["the", "and", "are", "how", "many", "there", "number", "value", "what", "its"])
_SAME_STEM = {"largest": "max", "greatest": "max", "smallest": "min", "least": "min"}

# A lone "a" is the article, unless what follows it could only follow a variable.
_LETTER = (
    r"(?<![\w\\^'])(?!a (?!(?:be|is|are|and|such|with|that|satisf\w+|for|in|an?)\b)[a-z]{2})"
    r"[A-Za-zα-ω](?:_\{?\w{1,3}\}?)?(?![\w(^'])"
)
_LETTERS = rf"{_LETTER}(?:(?: ?, ?(?:and )?| and )(?:… ?, ?)?{_LETTER}){{0,9}}"
_SIGN = r"positive|non-? ?negative|negative"
_QUALITY = rf"{_SIGN}|non-? ?zero|fixed|given|distinct|arbitrary|odd|even|coprime|relatively prime"
_NOUN = (
    r"(?:real|rational|irrational|complex|natural|whole|prime)(?: numbers?| constants?| values?|s)?"
    r"|integers?|numbers?|constants?"
)
_KIND = rf"\b(?:(?:(?:{_QUALITY}),? ){{0,4}}(?:{_NOUN})|{_SIGN})\b"
_BOUND = r"(?: ?[<>≤≥≠] ?-?\d+)?"
_DECLARATIONS = [
    pattern(source)
    for source in (
        rf"(?P<letters>{_LETTERS}){_BOUND} (?:(?:be|is|are|denotes?|represents?) |(?=an? ))"
        rf"(?:(?:an?|any|some|all|both|two|three|four) )?(?P<kind>{_KIND})",
        rf"(?P<kind>{_KIND})(?: values? of)? (?P<letters>{_LETTERS})",
        rf"(?P<letters>{_LETTERS}) ?∈ ?(?P<kind>[ℝℤℕℚℂ](?: ?[_^] ?\{{? ?(?:\+|[>≥] ?[01]))?)",
        rf"(?P<kind>radi(?:us|i)|length|side|height|width|perimeter|area)s? (?:of )?"
        rf"(?P<letters>{_LETTERS})(?! ?[-+=])",
        rf"(?P<letters>{_LETTER} ?\* ?{_LETTER}) (?P<kind>\w*board|grid|table|array|matrix)",
    )
]
# A bound is about a letter only where the letter is the whole of its side.
_ALONE = r"(?<![-+*/|)}\d])(?<![-+*/|] )"
_BOUNDS = pattern(
    rf"{_ALONE}(?P<letters>{_LETTERS}) ?(?P<sign>[<>≤≥]) ?(?P<end>-?\d+)(?! ?[-+/]|[A-Za-z\\])"
    rf"|{_ALONE}(?P<low>-?\d+) ?[<≤] ?(?=(?P<above>{_LETTERS})(?! ?[-+*/]))"
)
_ALL_POSITIVE = pattern(
    r"\b(?:variables?|letters|quantities|constants|parameters)\b[^.?]{0,30}\b(?:positive|non-?neg)"
    r"|\bfunctions? (?:f )?(?:from|on|defined on) (?:the )?(?:set of )?positive"
    r"|f ?: ?(?:ℕ|[ℝℤℚ] ?[_^] ?\{? ?[+>]|\(0, ?∞)"
)
_NOT_ALL_WHOLE = pattern(r"(?:not necessarily|need not be|non-? ?)(?: an?)? ?(?:integer|whole)")
_WHOLE = pattern(r"integer|natural|whole|prime|[ℤℕ]|board|grid|table|array|matrix")
_REAL = pattern(r"real|rational|complex|[ℝℚℂ]")
_ANY_SIGN = pattern(r"real|rational|complex|integer|number|constant|[ℝℤℚℂ]")
_POSITIVE = pattern(r"positive|non-? ?negative|natural|whole|(?<!ly )\bprime|[ℕ+>≥]")


class Asked:
    """The cues in one problem. Each is worked out when it is first needed."""

    def __init__(self, problem: str) -> None:
        self.text = " ".join(_DRAWING.sub(" ", problem).split())[-_MAX_PROBLEM:]

    @cached_property
    def question(self) -> str:
        """The last sentence that asks for something, and the instructions after it."""
        starts = [0, *(end.end() for end in _SENTENCE_END.finditer(self.text))]
        spans = zip(starts, [*starts[1:], len(self.text)], strict=True)
        asking = [start for start, end in spans if _ASKS.search(self.text, start, end)]
        return self.text[asking[-1] if asking else 0 :]

    def says(self, source: str) -> bool:
        """Whether the question matches a regular expression, in either case."""
        return bool(re.search(source, self.question, re.IGNORECASE))

    def mentions(self, source: str) -> bool:
        """Whether any part of the problem matches a regular expression, in either case."""
        return bool(re.search(source, self.text, re.IGNORECASE))

    def lists(self, gold: str) -> bool:
        """Whether a gold such as `70,110` is two numbers."""
        return bool(re.search(r"\d,\d{3}", gold)) and self.wants_list

    def has(self, formula: str) -> bool:
        """Whether the problem holds a formula or a number, given in the plain notation."""
        spaced = r"[ ,]*".join(map(re.escape, formula.replace(" ", "")))
        return bool(formula and re.search(rf"(?<![\d.]){spaced}(?!\.?\d)", self._plain))

    def uses(self, letter: str) -> bool:
        """Whether the problem uses a letter as a variable."""
        alone = rf"(?<![A-Za-z\\]){re.escape(letter)}(?:(?<=[kmn])th)?(?![A-Za-z])"
        return bool(re.search(alone + "(?! [a-z]{4})" * (letter == "a"), self.text))

    @cached_property
    def wants_list(self) -> bool:
        """Whether the answer is to list several values."""
        return self.says(
            r"separated by (a )?comma|comma-separated|\b(find|enter|list|determine|give|compute)"
            r" (all|both|every|the (\w+ )?(roots|solutions|values|zeros))\b|\bwhat are\b|^list\b"
        )

    @cached_property
    def allows_list(self) -> bool:
        """Whether the answer could be several values."""
        plural = r"\bsolve\b|\b(what|which) (\w+ )?(values|numbers|integers)|\bpossible values\b"
        return not self.text or self.wants_list or self.says(plural)

    @cached_property
    def wants_order(self) -> bool:
        """Whether a list's order matters."""
        by_parts = self.wants_parts and not self.says(r"separated by|\ball\b")
        return (by_parts or self.says(_ORDER)) and not self.says(r"\b(any|either) order")

    @cached_property
    def wants_parts(self) -> bool:
        """Whether it asks for several different things, as in "find the length and the width"."""
        return bool(self.unknowns) or self.mentions(_SEVERAL_QUESTIONS) or self.says(_TWO_THINGS)

    @cached_property
    def unknowns(self) -> tuple[Scalar, ...]:
        """The letters of "find p and q", in the problem's order."""
        found = _UNKNOWNS.search(re.sub(r"\$|\\[()]", "", self.question))
        letters = _readable(re.split(_AND, found[1])) if found else ()
        return tuple(filter(is_symbol, letters))

    def order_of(self, names: list[Value]) -> list[Value]:
        """Some names in the order in which the problem asks for them. Empty if it doesn't tell."""
        for listed in (self.unknowns, self.coordinates):
            if set(listed) == set(names):
                return list(listed)
        places = {self._place_of(name): name for name in names}
        is_told = len(places) == len(names) and -1 not in places and not self.unknowns
        return [places[place] for place in sorted(places)] if is_told else []

    def _place_of(self, name: Value) -> int:
        """Where the question asks for a letter outside any formula, or for what it stands for."""
        node = name.node if isinstance(name, Scalar) else Node("words", text="§")
        letter = node.text or "".join(factor.text for factor in node.args)
        alone = rf"(?:\$|\\\(|[a-z]{{2}},? ){re.escape(letter)}(?:\$|\\\)|[.?]|,? [a-z]{{2}})"
        meant = "".join(rf"|\b{word}\b" for word in _MEASURES.split() if word[0] == letter.lower())
        asks = _ASKS.search(self.question)
        found = re.compile(alone + meant).search(self.question, asks.start() if asks else 0)
        return found.start() if found else -1

    def in_order_asked(self, labels: Sequence[Collection[str]]) -> list[int]:
        """The order in which the problem asks for some parts, by the words that label each.

        Where the words don't tell, it is the order given.
        """
        several = re.search(_SEVERAL_QUESTIONS, self.text, re.IGNORECASE)
        asking = _stems(self.text[several.start() :] if several else self.question)
        stems = [set(_stems(" ".join(label))) for label in labels]
        own = [mine.difference(*(x for x in stems if x is not mine)) for mine in stems]
        places = [[n for n, stem in enumerate(asking) if stem in mine] for mine in own]
        given = list(range(len(labels)))
        return sorted(given, key=places.__getitem__) if all(places) else given

    @cached_property
    def wants_point(self) -> bool:
        """Whether `(2, 9)` is a pair and not an interval."""
        point = r"\b(ordered pairs?|point|coordinates|vertex|cent(er|re)|vector|focus)\b"
        return self.says(point) and not (self.wants_interval or self.says(r"\bvalues\b"))

    @cached_property
    def wants_interval(self) -> bool:
        """Whether `(2, 9)` is an interval and not a pair."""
        return self.says(r"\b(intervals?|domain|range|inequality)\b")

    @cached_property
    def wants_percent(self) -> bool:
        """Whether a bare number is a percentage."""
        as_share = r"as a (common |simplified )?fraction|what fraction|decimal or (a )?percent"
        return not self.says(as_share) and self.says(r"per ?cent|\b[a-z]\s*\$?\\?%")

    @cached_property
    def wants_rounding(self) -> bool:
        """Whether the answer is to be approximate."""
        return self.says(r"\b(nearest|round|approximat|estimat|decimal|significant)")

    def domain(self, letter: str) -> Domain:
        """The values that the problem lets a letter take. Of two that it gives, the wider."""
        said = [domain for name, domain in self._declared if name == letter]
        wholes = {domain.whole for domain in said} - {None}
        signs = {domain.sign for domain in said if domain.whole is None or domain.sign}
        signs = signs or {int(bool(_ALL_POSITIVE.search(self._plain)))}
        by_default = False if _NOT_ALL_WHOLE.search(self._plain) else None
        return Domain(all(wholes) if wholes else by_default, min(signs) if len(signs) == 1 else 0)

    @cached_property
    def _plain(self) -> str:
        return " ".join(plain(re.sub(r"\.(?=\s|$)", " ;", self.text)).replace("§", "").split())

    @cached_property
    def _declared(self) -> list[tuple[str, Domain]]:
        return [
            (re.sub("[{}]", "", name), domain)
            for letters, domain in _declarations(self._plain)
            for name in re.findall(_LETTER, letters)
        ]

    @cached_property
    def positive(self) -> bool:
        """Whether the problem speaks of positive numbers."""
        named = r"\b(positive|non-?negative|natural)\b|\{N\}|\^\{?\+|_\{?[>+]"
        return self.mentions(rf"{named}|[a-z] *(>|\\geq?) *0(?![.\d])")

    @cached_property
    def base(self) -> str | None:
        """The base that the answer is to be written in."""
        for source in (rf"\b(?:in|to|into|as an?) (?:{_BASE})", _BASE):
            if found := re.findall(source, self.question.lower()):
                name = "".join(found[-1])
                return str(_NAMED_BASES.get(name, name))
        return "10" if self.says(r"\b(to|in|as a) decimal") else None

    @cached_property
    def units(self) -> tuple[Unit, ...]:
        """The units that the question asks for, as in `how many feet` or `in cm^2`."""
        text = re.sub(r"\s*\^[\s{]*(\d)", r" ^\1", plain(self.question).replace("§", "")).lower()
        units = []
        for found in re.finditer(r"\b(?:in|many|number of|nearest)(?=((?: [\w^]+){1,3}))", text):
            words = found[1].split()
            words = words[1:] if words[0] in ("more", "whole") else words
            if (unit := read_unit(" ".join(itertools.takewhile(_in_unit, words)))).powers:
                units.append(unit)
        return tuple(units)

    def names_unit(self, unit: Unit) -> bool:
        """Whether the question speaks of a unit, or asks for one of the problem's own."""
        named = {unit_name(word) for word in re.findall(r"[A-Za-z]{2,}", self.question)}
        own = (rf"\b(in|many|number of) (more )?{re.escape(noun)}s?\b" for noun in unit.nouns)
        return any(name in named for name, _ in unit.powers) or any(map(self.says, own))

    @cached_property
    def sizes(self) -> dict[tuple[Unit, Unit], Fraction]:
        """How many of one unit make another, where the problem says so, as in `1 GB = 1024 MB`."""
        sizes: dict[tuple[Unit, Unit], Fraction] = {}
        for found in (match for rule in _SIZES for match in rule.finditer(self._plain)):
            large, small = read_unit(found["large"]), read_unit(found["small"])
            if size := Fraction(found["size"].replace(",", "")) ** int(found["power"] or 1):
                sizes |= {(large, small): size, (small, large): 1 / size}
        for (first, second), (third, fourth) in itertools.permutations(list(sizes)[:12], 2):
            if second == third and first != fourth:
                sizes.setdefault((first, fourth), sizes[first, second] * sizes[third, fourth])
        return sizes

    @cached_property
    def has_natural_log(self) -> bool:
        """Whether a `\\log` with no base is natural, as it is in calculus."""
        both = self.mentions(r"\bln\b") and self.mentions(r"\\log(?! *_)")
        return self.mentions(_CALCULUS) and not (both or self.mentions(_BASE_TEN))

    @cached_property
    def subjects(self) -> tuple[Value, ...]:
        """The expressions that the problem asks for, such as `k` in "Find k"."""
        found = _SUBJECT.findall(self.question)
        return self.unknowns or _readable([math or bare.strip(" .,?") for math, bare in found])

    @cached_property
    def formulas(self) -> tuple[Value, ...]:
        """The subjects and every other formula in the question."""
        return self.subjects + _readable(re.findall(_MATH, self.question))

    @cached_property
    def coordinates(self) -> tuple[Scalar, ...]:
        """The names in the last tuple of variables, such as `(a, b)`."""
        tuples = re.findall(r"\( ?\\?\w+ ?(?:, ?\\?\w+ ?)+\)", self.text)
        for value in reversed(_readable(tuples)):
            items = value.items if isinstance(value, Bracketed) else ()
            names = tuple(filter(is_symbol, items))
            if names and names == items:
                return names
        return ()


@functools.lru_cache(maxsize=1024)
def asked_by(problem: str) -> Asked:
    return Asked(problem)


def _stems(text: str) -> list[str]:
    """The words of a text, cut so that "goat" matches "goats" and "max" matches "maximum"."""
    words = re.findall(r"[a-z]{3,}", text.lower())
    return [_SAME_STEM.get(word, word[:3]) for word in words if word not in _IDLE]


def _in_unit(word: str) -> bool:
    return word.startswith("^") or (is_unit_word(word) and word not in ("in", "s", "h", "g", "l"))


def _readable(texts: list[str]) -> tuple[Value, ...]:
    return tuple(filter(None, (try_read(text.replace("?", "")) for text in texts)))


def _declarations(text: str) -> Iterator[tuple[str, Domain]]:
    """Each run of letters of which a problem says something, with what it says."""
    for found in (match for rule in _DECLARATIONS for match in rule.finditer(text)):
        kind = found["kind"]
        whole = False if _REAL.search(kind) else True if _WHOLE.search(kind) else None
        is_length = not (_ANY_SIGN.search(kind) or "negative" in kind)  # or the side of a board
        sign = 1 if _POSITIVE.search(kind) or is_length else -int("negative" in kind)
        if whole is not None or sign:
            yield found["letters"], Domain(whole, sign)
    for found in _BOUNDS.finditer(text):
        end = float(found["end"] or found["low"])
        if found["above"] or found["sign"] in ">≥":
            yield found["letters"] or found["above"], Domain(sign=int(end >= 0))
        elif end <= 0:
            yield found["letters"], Domain(sign=-1)
