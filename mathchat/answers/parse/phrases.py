"""Rewrite the English around an answer, and set phrases, into forms that the grammar knows."""

import re
from fractions import Fraction

from mathchat.answers.limits import MAX_ITEMS
from mathchat.answers.parse.vocabulary import (
    FIGURE_WORDS,
    NUMBER_WORDS,
    ORDINALS,
    SCALES,
    read_unit,
)
from mathchat.answers.patterns import Rule, pattern, rewrite

_HAS_WORD = pattern(r"§|(?<![\\A-Za-z])[A-Za-z]{3}")
_TUPLES = r"((?:[^§]*= *)?[⦃(].*[)⦄])"
_PERMUTATION = (
    r"(?:(?:all|any|its|their|the|every)~)*(?:(cyclic)~)?"
    r"(?:permutation|rearrangement|shift|rotation)s?"
)
_DOUBT = "but|or|maybe|perhaps|possibly|unless|if|wait|actually|sure|unsure"
_EXTREMES = {"maximum": "max|maximum|largest|greatest", "minimum": "min|minimum|smallest|least"}

_POSITIVE = r" *[_^] *(?:\+|\{ *(?:\+|> *0|≥ *1) *\})"
_NONNEGATIVE = r" *[_^] *\{ *≥ *0 *\}"
_DIVISOR = r"(?<![\w|⦃])(\d+|^[a-z]) *"
_MULTIPLE = r" *([a-z])(?= *(?:$|[,§⏎]|\\end))"
_SI_UNITS = ("newton", "joule", "volt", "watt")
# A left side that only says what was computed: P(A | B), E[X], det A, a limit, a derivative.
_LABEL = (
    r"(?:P|\\Pr|\\mathbb *\{?[PE]\}?|E|§?Var) *"
    r"(?:\((?=[^()]*(?:[|=<>≤≥∩∪§]|[A-Z]))[^()]*\)|\[[^\[\]]*\])"
    r"|\\mathbb *\{?[PE]\}?|\\(?:det|proj|tr|rank|arg|Re|Im|ord|Var)(?![a-z])[^=+]*"
    r"|\\(?:lim|int)(?![a-z])[^=]*"
    r"|\\frac *\{d[a-zA-Z]\} *\{d[a-z]\}"
    r"|(?:§[A-Za-z]+ +)+§of +[△∠]? *[A-Z]+|\| *\\overline *\{[A-Z]+\} *\||\[[A-Z]{3,}\]"
    r"|\(? *[fgh] *° *[fgh] *\)? *(?:\( *\w+ *\))?|° *[A-Za-z(][^=+]*|[A-Z]{2}(?: *: *[A-Z]{2})+"
)
_SETS: list[Rule] = [
    (r"∈ *§?([RZNQ])\b", lambda found: "∈ " + "ℝℤℕℚ"["RZNQ".index(found[1])]),
    (r"(?<=§all|some) *_ *\{([^{}]*)\}", r" \1 "),
    (r"\( *([a-z]) +§?(?:is +)?§?an?y? +§?integer *\)$", r" §for \1 ∈ ℤ"),
    (r"^⦃ *([a-zα-ω]) *[|:] *(\1 *=[^⦃⦄]*)⦄$", r"\2"),
    (r"(?i)§?\ball +§?reals\b", "ℝ"),
    (
        r"(?i)(?<!for )(?<!for §)§?\b(?:all|any) +§?real +"
        r"(?:§?numbers?\b|§?[a-z]\b)(?: +[a-z]\b)?(?! *[a-z=<>≤≥])",
        "ℝ",
    ),
    (r"ℝ +§?except +(?:§?for +)?(?:[a-z] *= *)?([^⦃⦄]+)$", r"ℝ ∖ ⦃\1⦄"),
    (rf"ℝ{_POSITIVE}", "(0,∞)"),
    (rf"ℝ{_NONNEGATIVE}", "[0,∞)"),
    (rf"[ℤℕ]{_POSITIVE}|ℕ *\^ *(?:\*|\{{ *\* *\}})", "ℕ"),
    (rf"[ℤℕ]{_NONNEGATIVE}|ℕ *_ *(?:0|\{{0\}})", "§nonnegative §integers"),
    (rf"{_DIVISOR}(?:\||§?divides){_MULTIPLE}", r"\2 = 0 §mod \1"),
    (rf"{_DIVISOR}(?:∤|§?does +§?not +§?divide){_MULTIPLE}", r"\2 ≠ 0 §mod \1"),
    (r"\( *((?:[A-Za-z] *, *)*[A-Za-z] *∈ *[ℝℤℕℚℂ]|§for [^()]*) *\)$", r" §for \1"),
    (r"^(.*?=.*?), *(?=(?:[a-zα-ω] *, *)+[a-zα-ω] *∈)(?<!§for )", r"\1 §for "),
    (r", *(?=[a-z] *∈ *§)", " §for "),
    # Set-builder notation is its condition, or else a formula with a condition.
    (r"⦃ *[a-z] *(?:∈ *ℝ *)?[|:](?=[^⦃⦄]*[<>≤≥≠])([^⦃⦄]*)⦄", r"(\1)"),
    (r"^⦃([^⦃⦄|:]+)[|:](?=.*∈)([^⦃⦄|]*)⦄$", r"\1 where \2"),
    (r"^([a-z]) *∈ *ℝ *(?:,|§?and) *(?=\1 *≠)", ""),
    (r"([a-z]) *≠ *± *([^,±]+)$", r"\1 ≠ \2 and \1 ≠ -(\2)"),
    # Reversed square brackets mark open ends.
    (r"(^|∪ *)\]", r"\1("),
    (r"(,[^,\[\]]+)\[( *(?:$|∪))", r"\1)\2"),
]
_WORDS = [
    (r"(?i)^(?:§?the +)?§?(year|day|week|row|page|round|step|term|usd) +(\d[\d.]*)$", r"\2 §\1"),
    (r"(?i)^(?:§?an? +)?(§?[a-z]{3,}(?<!the)) +§?(?:function|triangle)s?$", r"\1"),
    (r"(?i)^§?neither +§?(?:even +§?nor +§?odd|odd +§?nor +§?even)$", "§neither"),
    (r"^§?(?:[Ee]ither|[Oo]nly|[Ee]xactly|[Oo]ption|[Cc]hoice) +| §?only$", ""),
    (r"§?\bnegative +(?=\d|§?infinity)", "-"),
    (r"^§?(?:[Aa]ll|[Aa]ny|[Ee]very) +(?:§?real +(?:§?numbers? +)?)?(?=§?[a-z] *[<>≤≥])", ""),
    (r"^(?:§?[Aa]ll +)?§?(even|odd)(?: +§?(?:integers|numbers))?(?: +§?[a-z])?$", r"§\1"),
    (r"^§?[a-z] +(?:§?is +)?§?(even|odd)$", r"§\1"),
    (r"^(\d+) +§?to +(\d+)$", r"\1:\2"),
    (r"(?<=[\ds])/(?=(?:hour|day|week|month|year)$)", " §per §"),
    (r"^(\d\d?) *§?o'§?clock", r"\1:00"),
]
_NOTATIONS: list[Rule] = [
    (rf"^(?:{_LABEL}) *(?=[=≈])", "§value "),
    (r"\\(max|min) *(?==)", r"§\1imum "),
    (r"(?:^[a-z] *: *)?\b([a-z]) *↦", r"f(\1) ="),
    (r"^(?:\{ *\} *)?\^\{?(\d+)\}? */ *_\{?(\d+)\}?$", r"\1/\2"),
    (r"^(?:\{ *\} *)?[_^]\{?(\d+)\}? *§?C *_\{?(\d+)\}?", r"\\binom{\1}{\2}"),
    (r"\bi(?=\d)", "i "),
    (r"\+ *(?:§?an? +)?§?const(?:ant)?$", "+ C"),
    (r"\b([uxy]) *\^ *\{ *\(([2-6])\) *\}", lambda found: found[1] + "'" * int(found[2])),
    (r"(?<=[a-z]) *= *0 *, *± *1 *,(?: *± *[2-4] *,)* *…", " ∈ ℤ"),
    (r"(?<=π) *ℤ", " k"),
    (r"^([a-zα-ω]) *∈ *(?=[^ℝℤ⦃(\[]*π k$)", r"\1 = "),
    (r"^([a-zα-ω] *=[^,=§]+) §mod *\{? *(\d* *π|\d+ *°) *\}?$", r"\1 + k * \2"),
    (r"^(-?[\d.]+) *= *([a-z])$", r"\2 = \1"),
    (r"^⦃(?: *[a-z] *,)+ *[a-z] *⦄ *= *⦃([^⦃⦄]+)⦄$", r"(\1) §and §permutations"),
    (r"(?<=\d) *\*$", ""),  # 4×
    *((rf"(?<=\d) *§{name[0].upper()}$", f" §{name}") for name in _SI_UNITS),
    (r"(?<=\d) *§[Ee] *([-+]?\d+)$", r"e\1"),
    (r"^([^{}\\]*)\\over\b([^{}]*)$", r"{\1 \\over \2}"),
    (r"^<(?=.*,)([^<>=]+)>$", r"⟨\1⟩"),
    (r"\bC *\( *(\w+) *, *(\w+) *\)", r"\\binom{\1}{\2}"),
    (r"\bC_(\w|\{[^{}]+\})\^(\w|\{[^{}]+\})", r"\\binom{\1}{\2}"),
    (r"^[A-Z] *(?=\([^()]*,[^()]*\)$)", ""),  # the point P(2, 3)
    (r"^([fghA-Z]) *\^ *\{? *-1 *\}?(?= *(?:\( *\w+ *\))? *=)", r"\1_{inverse}"),
    (r"^(\d+) *° *(\d\d?) *'$", r"(\1 + \2/60)°"),
    (r"(?<=\d) *\{ *(cm|mm|km|kg|ft|m) *\}(?=(?:\^\S+)?$)", r" §\1"),  # \text went missing
]
_DOTTED_RUN = pattern(
    r"(?:^|(?<=[⦃=])) *((?:-?\d{1,9} *, *){2,9})… *((?:, *-?\d{1,9} *){1,9})(?=$|⦄)"
)
_BOUND_AFTER = pattern(r"^([^<>≤≥≠∈§]+), *([a-z] *[>≥≠] *-?\d+)$")
# A quantifier before a formula becomes a condition after it.
_BOUND_LETTERS = (
    r"(?:§?(?:an?|positive|real|integer|numbers?|constants?)s? +)*§?[A-Za-zα-ω](?: *, *[a-z])*"
    r"(?: *(?:∈|§?in\b) *(?:[ℝℤℕℚℂ]|[(\[][^()\[\]]*[)\]])| *[<>≤≥≠] *-?\d+)?"
)
_QUANTIFIER = (
    rf"^\(? *§?[Ff]or +§?(all|every|each|any|some) +({_BOUND_LETTERS})(?![A-Za-z]| *[(=]) *\)?"
    r"[ ,:;.]*(?:§?(?:such +§?that|we +§?have|s +§?t)\b *)?(?=[^,:;. ])(.*[=<>≤≥].*)"
)
_QUANTIFIERS = [
    (r"^§?[Tt]here +§?(?:exists?|is) +(?=.*[=<>≤≥])", "§for §some "),
    *[(_QUANTIFIER, r"\3 §for §\1 \2")] * 2,
    (rf"(?<=§or) +§for +§all +{_BOUND_LETTERS} *[,:]", ""),
]
_FIGURES = [
    (r"§?\b(?:[Ll]ines?|[Ss]egments?|[Pp]lane) +(?=§?[A-Z]{2,4}\b)", ""),
    (r"(?:Δ|§?\b[Tt]riangle) *(?=§?[A-Z] ?[A-Z] ?[A-Z]\b)", "△"),
    (r"^(§?[A-Z]{2}) *\| *(§?[A-Z]{2})$", r"\1 ∥ \2"),
    (r"^(§?[A-Z]{2} *= *\S+) *§([A-Z]{2})$", r"\1 \2"),
    (r"(?:§?is +)?§?not +§?parallel +§?to\b", "∦"),
    *(
        rule
        for word, sign in FIGURE_WORDS.items()
        for rule in (
            (rf"(?<=[\w}}] )(?<!not )(?:§?is +)?§?{word} +§?to\b(?= +(?:[△\\]|§?[A-Z]))", sign),
            (rf"^(\S+) +§?and +(\S+) +§?are +§?{word}$", rf"\1 {sign} \2"),
        )
    ),
]
_HAS_FIGURE = pattern(r"[A-Z] ?[A-Z]")
_IDIOMS = [*_SETS, *_QUANTIFIERS, *_WORDS, *_NOTATIONS]


# Each `~` stands for the gap before a word, in `\text` or not.
_PROSE = [
    (r"^~(?:therefore|thus|hence|so)\b,? *", ""),
    (rf"^~yes *[,.:;](?!.*\b(?:{_DOUBT}|no|not|impossible)\b)(?=~[a-z]{{2}}).*", "§yes"),
    (
        rf"^~no *[,.:;](?!.*\b(?:{_DOUBT}|yes)\b)"
        r"(?=.*\b(?:no|not|none|cannot|never|impossible)\b).*",
        "§no",
    ),
    (
        r"^~(?:the~)?(\w+(?:~player)?|player~\w+)"
        r"~(?:wins|has~(?:a|the)~winning~strategy)$",
        r"§\1",
    ),
    (
        r"^~(?:there~(?:is|are|exists?)~)?no"
        r"~(?:such~[a-z]+|(?:real~|integer~)?solutions?)(?:~exists?)?$",
        "∅",
    ),
    (r"^~(?:the~)?zero~(?:function|polynomial)$", "0"),
    (r"^~quadrant~(I{1,3}|IV|[1-4])$", r"§\1"),
    (r"^~(?:the~)?identity(?:~(?:function|map))?$", "f(x) = x"),
    (
        r"^~(?:f(?:\(x\))?~is~(?:a~)?constant(?:~function)?"
        r"|(?:all~|any~)?constant~functions?)$",
        "f(x) = c",
    ),
    (r"^~(?:all~)?positive~real(?:s|~numbers)$", "(0,∞)"),
    (r"^~(?:all~)?non-?~negative~real(?:s|~numbers)$", "[0,∞)"),
    (rf"^~{_PERMUTATION}~of *{_TUPLES}$", r"\2 §and §\1 §permutations"),
    (
        rf"[ ,(]+§?(?:and|or|with|up~to)~{_PERMUTATION}"
        r"(?:~(?:thereof|of~(?:these|it|them)))? *\)?$",
        r" §and §\1 §permutations",
    ),
    (r"[ ,(]+§?in~(?:any|some)~order *\)?$", " §and §permutations"),
    (r"§ ", ""),
    (r"\(~(?:a~)?(?:constant|identity|zero)(?:~function)? *\)", ""),
    (r"~(?:is|are)~the~(?:only|unique)~(?:solution|answer)s?$", ""),
    (r"^~infinite(?:ly~many)?(?:~(?:solutions|values))?$", "∞"),
    (r"(?<=\d) +§?more(?!~than)(?=~[a-z]{3})", " "),
    (r"\b([a-z]) +(?:§?is +)?§?at~least\b", r"\1 ≥"),
    (r"\b([a-z]) +(?:§?is +)?§?at~most\b", r"\1 ≤"),
    *(
        (
            rf"(^|[,;]|\band)~(?:the~)?(?:{words})(?:~value)?"
            r"(?: *[=:]|~is\b| +(?=[-\d\\]))",
            rf"\1 §{name} = ",
        )
        for name, words in _EXTREMES.items()
    ),
]
_PHRASES = [("(?i)" + source.replace("~", " *§?"), new) for source, new in _PROSE]
_TWO_UNITS = pattern(r"(?<![\w./^-])(\d{1,9}) *§?([a-z]+),?(?: +§?and)? +(\d{1,9}) *§?([a-z]+)")
_PARTS = {"half": 2, "halve": 2, "quarter": 4} | {w: n for w, n in ORDINALS.items() if n > 2}


def without_phrases(text: str) -> str:
    """The text with each set phrase in symbols, and without remarks."""
    if not _HAS_WORD.search(text):
        return text
    return _spelled_number(text) or rewrite(in_smaller_units(text), _PHRASES)


def in_smaller_units(text: str) -> str:
    """The text with each `5 ft 3 in` as `63 in`."""

    def joined(found: re.Match[str]) -> str:
        size = read_unit(found[2]).size_in(read_unit(found[4]))
        if size is None or size.denominator != 1 or size == 1 or ("," in found[0] != text):
            return found[0]
        return f"{int(found[1]) * size + int(found[3])} §{found[4]}"

    return _TWO_UNITS.sub(joined, text)


def _spelled_number(text: str) -> str | None:
    """`two hundred five`, `third` or `two thirds` in digits."""
    words = re.sub("[§-]", " ", text.lower()).split()
    if len(words) == 1 and words[0] in ORDINALS:
        return str(ORDINALS[words[0]])
    if len(words) == 2 and words[0] in NUMBER_WORDS and words[1].removesuffix("s") in _PARTS:
        top = NUMBER_WORDS[words[0]]
        value = Fraction(top, _PARTS[words[1].removesuffix("s")])
        return str(value) if top < 20 else None  # "twenty third" is an ordinal
    return _spelled_whole(" ".join(words)) if SCALES.keys() & words and len(words) < 20 else None


def _spelled_whole(phrase: str) -> str | None:
    if phrase in NUMBER_WORDS:
        return str(NUMBER_WORDS[phrase])
    for word in sorted(SCALES, key=SCALES.__getitem__, reverse=True):
        before, found, after = (part.strip() for part in phrase.partition(word))
        if found:
            count = _spelled_whole(before)
            rest = _spelled_whole(after.removeprefix("and ") or "zero")
            return str(int(count) * SCALES[word] + int(rest)) if count and rest else None
    return None


def without_idioms(text: str) -> str:
    """The text with each idiom spelled out."""
    text = rewrite(text, _FIGURES) if _HAS_FIGURE.search(text) else text
    text = _without_arguments(text) if "'" in text else text
    text = _DOTTED_RUN.sub(_written_out, rewrite(text, _IDIOMS))
    return _BOUND_AFTER.sub(_as_condition, text)


def _without_arguments(text: str) -> str:
    """`u'(t) + k u(t)` as `u' + k u`. A lone `f'(x) =` only names the answer, and stays."""
    if re.fullmatch(r"[A-Za-z] *'[' ]*\( *[a-z] *\) *=[^']*", text):
        return text
    for name in set(re.findall(r"([A-Za-z]) *'[' ]*\( *x *\)", text)):
        text = re.sub(rf"({name}[' ]*)\( *x *\)", r"\1 ", text)
    return re.sub(r"(?<=[A-Za-zα-ω'])(?<!sin|cos|tan|exp|log|qrt)(?<!ln)\( *t *\)", " ", text)


def _as_condition(found: re.Match[str]) -> str:
    """In `f(x) = kx, k > 0` the bound is a condition; in `k = -1, k > 0` it is one more case."""
    formula = re.sub(r"\\[A-Za-z]+", "", found[1].rpartition("=")[2])
    return f"{found[1]} §for {found[2]}" if found[2][0] in formula else found[0]


def _written_out(run: re.Match[str]) -> str:
    """`2, 4, …, 10` in full, if it goes in equal steps."""
    start, end = ([int(x) for x in side.split(",") if x.strip()] for side in run.groups())
    step = start[1] - start[0]
    terms = range(start[0], end[-1] + step, step) if step else range(0)
    fits = list(terms[: len(start)]) == start and list(terms[-len(end) :]) == end
    return ", ".join(map(str, terms)) if fits and len(terms) <= MAX_ITEMS else run[0]
