"""Rewrite set phrases and special notations into forms that the parser knows."""

import re

from mathchat.answers.limits import MAX_ITEMS
from mathchat.answers.notation import rewrite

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
_SETS = [
    (r"(?i)§?\ball +§?reals\b", "ℝ"),
    (r"(?i)§?\b(?:all|any) +§?real +(?:§?numbers?\b|§?[a-z]\b)(?: +[a-z]\b)?(?! *[a-z=<>≤≥])", "ℝ"),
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
    (r"^(\d\d?) *§?o'§?clock", r"\1:00"),
]
_NOTATIONS = [
    (r"^[^,;§]*⇒ *", ""),  # the last step of a derivation
    (rf"^(?:{_LABEL}) *(?=[=≈])", "§value "),
    (r"\\(max|min) *(?==)", r"§\1imum "),
    (r"(?:^[a-z] *: *)?\b([a-z]) *↦", r"f(\1) ="),
    (r"^(?:\{ *\} *)?\^\{?(\d+)\}? */ *_\{?(\d+)\}?$", r"\1/\2"),
    (r"^(?:\{ *\} *)?[_^]\{?(\d+)\}? *§?C *_\{?(\d+)\}?", r"\\binom{\1}{\2}"),
    (r"\bi(?=\d)", "i "),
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
_DOTTED_RUN = re.compile(
    r"(?:^|(?<=[⦃=])) *((?:-?\d{1,9} *, *){2,9})… *((?:, *-?\d{1,9} *){1,9})(?=$|⦄)"
)
_BOUND_AFTER = re.compile(r"^([^<>≤≥≠∈§]+), *([a-z] *[>≥≠] *-?\d+)$")
_IDIOMS = _SETS + _WORDS + _NOTATIONS


def without_idioms(text: str) -> str:
    """The text with each idiom spelled out."""
    text = _DOTTED_RUN.sub(_written_out, rewrite(text, _IDIOMS))
    return _BOUND_AFTER.sub(_as_condition, text)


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
