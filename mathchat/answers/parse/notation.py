"""Rewrite LaTeX, Unicode and the many ways of writing a number into one plain notation.

In the result each operator is one character, `\\{ \\}` are `⦃ ⦄`, a row ends in `⏎`, and each
word that stood in `\\text{...}` starts with `§`.
"""

import re
import unicodedata

from mathchat.answers.parse.vocabulary import NUMBER_WORDS
from mathchat.answers.patterns import Rule, pattern, rewrite

GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\u2061\u2062\u2063\ufe0f\ufeff"
_NUMBER_SETS = dict(zip("RZNQC", "ℝℤℕℚℂ", strict=True))
_SPELLINGS = {
    # The space keeps a command that is dropped from joining the letters on its two sides.
    " ": "left right big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr middle displaystyle"
    " textstyle scriptstyle limits hline boxed fbox mathbf boldsymbol bm bold vec mathit mathsf"
    " mathcal mathscr underline overrightarrow overleftrightarrow hat widehat therefore"
    " blacksquare qed checkmark rm bf it large Large small # ( ) [ ]"
    " , ; : > quad qquad enspace thinspace space",
    "": "!",
    "\\frac ": "dfrac tfrac cfrac nicefrac sfrac",
    "\\binom ": "dbinom tbinom",
    "\\overline ": "bar",
    "\\sqrt ": "surd",
    "⇒": "Rightarrow implies Longrightarrow iff Leftrightarrow",
    "↦": "mapsto",
    "∤": "nmid",
    "*": "cdot times ast bullet",
    "/": "div",
    "≤": "le leq leqq leqslant",
    "≥": "ge geq geqq geqslant",
    "<": "lt",
    ">": "gt",
    "≠": "ne neq",
    "=": "equiv",
    "≈": "approx sim simeq thickapprox",
    "±": "pm",
    "∓": "mp",
    "∞": "infty",
    "∪": "cup bigcup",
    "∩": "cap",
    "∖": "setminus backslash smallsetminus",
    "∈": "in",
    "∉": "notin",
    "∘": "circ",
    "°": "degree textdegree deg",
    "%": "%",
    "¤": "$ textdollar",
    "€": "euro",
    "£": "pounds",
    "⦃": "{ lbrace",
    "⦄": "} rbrace",
    "⦃⦄": "emptyset varnothing",
    "[": "lbrack",
    "]": "rbrack",
    "⟨": "langle",
    "⟩": "rangle",
    "⌊": "lfloor",
    "⌋": "rfloor",
    "⌈": "lceil",
    "⌉": "rceil",
    "|": "vert lvert rvert mid |",
    ":": "colon",
    "…": "dots ldots cdots dotsc dotsb dotsm",
    "'": "prime",
    "⊥": "perp bot",
    "∥": "parallel",
    "∦": "nparallel",
    "≅": "cong",
    "∽": "backsim",
    "ħ": "hbar hslash",
    "θ": "vartheta",
    "ρ": "varrho",
    "☉": "odot",
    "∠": "angle measuredangle",
    "△": "triangle bigtriangleup vartriangle",
    "T": "top intercal",
    "φ": "varphi",
    "ε": "varepsilon",
    "l": "ell",
    " i ": "imath",
    " j ": "jmath",
    " §or ": "lor vee",
    " §and ": "land wedge &",
    " §mod ": "pmod mod",
    " §for §all ": "forall",
    " §for §some ": "exists",
}
_COMMANDS = {
    **GREEK,
    **{name.title(): letter.upper() for name, letter in GREEK.items()},
    **{name: plain for plain, names in _SPELLINGS.items() for name in names.split()},
    **{f"set{letter}": sign for letter, sign in _NUMBER_SETS.items()},
    " ": " ",
    "\n": " ",
}
_CHARACTERS = str.maketrans(
    {
        **dict.fromkeys("−–—‐‑", "-"),
        **dict.fromkeys("×·⋅∙∗", "*"),
        **dict.fromkeys(INVISIBLE + '∴∎"“”`', ""),
        **dict(zip("′’⋯⟂∼ℏ⊙", "''…⊥≈ħ☉", strict=True)),
        **dict(zip("÷⁄∶⩽⩾≦≧≡º˚∣~", "//:≤≥≤≥=°°| ", strict=True)),
        **{sign: f"\\mathbb{{{letter}}}" for letter, sign in _NUMBER_SETS.items()},
        "√": "\\sqrt ",
        "∛": "\\sqrt[3]",
        "∜": "\\sqrt[4]",
        "∅": "\\emptyset ",
        "∀": "\\forall ",
        "∃": "\\exists ",
        "¢": " cents",
    }
)


def _primed(dotted: re.Match[str]) -> str:
    return f" {dotted[2] or dotted[3]}" + "'" * len(dotted[1])


_BEFORE_COMMANDS: list[Rule] = [
    (r"\\\\(?:\s*\[-?[\d.]+\s*[a-z]{2}\])?", "⏎"),
    (r"(?<=\d)\\(?=[-\d].*\\end\{\w?matrix)", "⏎"),  # a Python string ate a backslash
    (r"(?<=\d)(?:,\\!|\{,\}|\\[,; ])\s*(?=\d{3}(?!\d))", ""),
    (r"(?<=\d)\{,\}(?=\d)", "."),
    (r"\\(?:left|right)\s*\.|\\(?:[hv]?phantom|[hv]space|color|textcolor)\s*(?:\{[^{}]*\}|-)", ""),
    (r"\\not\s*(?:\\mid\b|\|)", "∤"),
    (r"\\not\s*(?:=|\\equiv\b)|≢|(?<=\s)!=", "≠"),
    (r"\\not\s*\\in\b", "∉"),
    (r"\\(?:mathbb|Bbb)\s*(?:\{\s*([RZNQC])\s*\}|([RZNQC]))", r"\\set\1\2 "),
    (r"\\operatorname\s*\{\s*([A-Za-z]+)\s*\}", r"\\\1 "),
    (r"\\mathrm\s*\{\s*([ei])\s*\}", r" \1 "),
    (r"(\\begin\s*\{array\})\s*\{[^{}]*\}", r"\1"),
    (r"(\\[dt]?(?:frac|binom)) +([A-Za-z])(?=\w)", r"\1{\2} "),
    (r"(?<=\d)\\[,; ](?=\d[\d\\,; ]*_)", ""),  # a numeral's digits in groups
    (r"\.\.\.|\. \. \.|(?:\\cdot\b ?){3}|\*\*\*", "…"),
    (r"\\not\s*\\parallel\b", "∦"),
    # A dot over a letter is a derivative, as a prime is.
    (r"\\(d{1,3})ot(?![a-z])\s*(?:\{\s*(\\?[A-Za-z]+)\s*\}|(\\[a-z]+|[A-Za-z]))", _primed),
    (r"\{:\}", ":"),
]
_AFTER_COMMANDS = [
    (r"(?<=\d) ?-(?=§(?:st|nd|rd|th|sided|gon|digit|foot|inch|day|hour|minute)\b)", " "),
    (r"§?\bper §?cent\b", "%"),
    (r"\^\s*(?:[∘°]|\{\s*[∘°o]\s*\})|(?<=\d)\^o\b|∘", "°"),
    (r"°\s*§?C\b", " §celsius"),
    (r"°\s*§?F\b", " §fahrenheit"),
    (
        r"(?<=\d)(?:\^\s*\{\s*§?(?:st|nd|rd|th)\s*\}|\^?\s*§(?:st|nd|rd|th)\b|(?:(?<=1)st|(?<=2)nd|(?<=3)rd|th)\b)",
        "",
    ),
    (r"(?i)(?<=\d)\s*(?:§([ap])\.?\s?§?m\b\.?| ([ap])\.?m\b\.?|([ap])\.m\b\.?)", r" §\1\2\3m"),
    (r"(?i)(?<=:\d\d)([ap]m)\b", r" §\1"),
    (r"^(\{? *§?[A-E])\.(?= +\S)(?! +§?[A-Z]\.)", r"\1)"),
    (r"(?<=[A-Za-z])\.(?!\d)", " "),
    (r"(?<=[A-Za-z])-(?=§)", " "),
    (r"\^ ?(?:\{ ?((?:' ?)+)\}|('))", r"\1\2"),
    (r"(?<=[A-Z}]) ?(?://|\|\|) ?(?=§?[A-Z]{2}|\\overline)", "∥"),
    (r"\+/-", "±"),
    (r"<=", "≤"),
    (r">=", "≥"),
    (r"==", "="),
    (r"\*\*", "^"),
    (r"(?<=[)\]⦄])\s*§?U\s*(?=[(\[⦃])", "∪"),
    (r"\(\s*(§?mod\b[^()]*)\)", r" \1"),
    (r"\(\s*((?:§?(?:or|for|where)\b|≈)[^()]*)\)$", r" \1"),
]
# Most answers match these, and so skip a hundred rules that could not apply to them.
_SIMPLE_LATEX = pattern(
    r"(?:[-+/^}()\d\sa-z,=]|\{(?!,)|\.\d"
    r"|\\(?:d?frac(?=[{\d])|(?:sqrt|pi|displaystyle|circ|infty|cup)(?![a-z])))*+"
)
_ARITHMETIC = pattern(
    r"(?:[-/^}()\d\s.,π∞%¤]|\+(?!/)|\{(?!\s*[(m])|\\frac|\\sqrt|[a-hj-np-z](?![a-z.]))*+"
)
_TEXT = pattern(
    r"\\(?:text(?:bf|it|rm|sf|tt|normal|up)?|mbox|hbox|mathrm|emph)\s*\{((?:[^{}]|\{[^{}]*\})*)\}"
)
_TEXT_PIECE = pattern(r"\$[^$]*\$|\\[A-Za-z]+|§[^\W\d_]+|([^\W\d_π]+)")
_COMMAND = pattern(r"\\([A-Za-z]+|.)", re.DOTALL)
_RAISED = pattern("[⁰¹²³⁴-⁹⁺⁻ⁿ]+")
_LOWERED = pattern("[₀-₉]+")
_VULGAR = pattern("[¼-¾⅐-⅞]")
_OVERLINED = pattern("(?:\\d\u0305)+")

_PYTHON_SIGN = pattern(
    r"\*I\b|\bI\*|\*E\b|\bE\*|\dj\)|^\[?\{\s*[a-z]\w*:|\) [&|] \(|\b(?:np|sympy|sp|math)\.\w"
    r"|\b(?:Interval|Matrix|array|Eq|Union|FiniteSet|Rational|Fraction|Point[23]D)[.(]"
)
_PYTHON = [
    (r"\b(?:np|numpy|sympy|sp|math|cmath|fractions|decimal|S)\.(?=[A-Za-z])", ""),
    (r"^Poly\((.*?)(?:, [a-z])+, domain=\S+\)$", r"\1"),
    (r"^set\(\)$", "{}"),
    (r",\s*dtype=\w+", ""),
    (r"\bInterval\.(?=\w)", "Interval"),
    (r"\b(float|int|complex)\d+\(", r"\1("),
    (r"'", ""),
    (r"\bdict_(?:keys|values)\(|\bS\(", "("),
    (r"^[Rr]ange\((-?\d+), (-?\d+)(?:, 1)?\)$", r"\1 ≤ n < \2, n ∈ ℤ"),
    (r"\b(True|False)_", r"\1"),
    (r"\bmpc\(real=([^,]*), imag=", r"complex(\1, "),
    (r"\b[Mm]atrix\(\[ ?(\[[^\[\]]*,[^\[\]]*\]) ?\]\)", r"Matrix(\1)^T"),
    # SymPy means the principal root, which is not real.
    (r"\(-(\d+)\)\*\*\((\d+/\d+)\)", r"(\1**(\2)*exp(i*pi*\2))"),
    (r"\b0b([01]+)\b", r"\1_{2}"),
    (r"\b0o([0-7]+)\b", r"\1_{8}"),
    (r"(?<=[{,])\s*([A-Za-z]\w*):", r"\1 ="),
    (r"(?<=[\d.])j\b", "*i"),
    (r"(?<=[^A-Za-z])I\b|\bI(?=\s*[-+*/])|^I$", "i"),
    (r"(?<=[-+*/(])\s*E\b|\bE(?=\s*[-+*/])|^E$", "e"),
    (r"\)\s*&\s*(?=[A-Z(])", ") and "),
    (r"\)\s*\|\s*(?=[A-Z(])", ") or "),
    (r",\s*\)", ")"),
]
_NUMPY_GAP = pattern(r"(?<=[\d.j\]])\s+(?=-?\d|\[)")
_NUMBERS = [
    (r"(?<![\d.])(\d*\.\d*)\s*\\overline\s*(?:\{\s*(\d+)\s*\}|(\d))", r"\1(\2\3)"),
    (r"(?<![\d.])(\d*\.\d*)\\dot\s*\{?(\d)\}?(\d*)\\dot\s*(?:\{(\d)\}|(\d))", r"\1(\2\3\4\5)"),
    (r"(?<![\d.])(\d*\.\d*)\\dot\s*(?:\{(\d)\}|(\d))", r"\1(\2\3)"),
    (r"(?<![\d.])(\d*\.\d{0,8}?)(?:(\d)\2{2,}|(\d{2,8}?)\3+)\s*…", r"\1(\2\3)"),
    (r"(\.\d+)\s*…", r"\1"),
    (r"(?<![\d.^_/])(?<!frac )(\d+) +(\d+)/(\d+)(?![\d.])", r"\1\\frac{\2}{\3}"),
    (r"(?<![\d.^_])(\d+) +§?and +(?=\\frac\s*\{\d+\}\{\d+\} +§)", r"\1"),
    # A lone "2e-1" is more likely twice Euler's number less one than 0.2.
    (r"(?<![\d.])([2-9]|\d\d)e(?=\+\d\b|-[12]\b)", r"\1 e "),
]
_IN_BASE = pattern(
    r"(?<![\w.])\(?\s*§?([\dA-Z]+(?:\.[\dA-Z]+)?|\.\d+)\s*\)?\s*"
    r"(?:_\s*\{\s*§?(\w+)\s*\}|_\s*§?(\d+|[a-z]+)|\(?\s*(?:§?in +)?§?base[ -]+§?(\w+)\s*\)?)"
)
_GROUPED = pattern(r"(?<![\d.])(?<!\d,)[1-9]\d{0,2}(?:,\d{3})+(?!\d|,\d)")
_BRACKET = pattern(r"[()\[\]⦃⦄⟨⟩]")
_SPACED = pattern(r"(?<![\d.^_])(?<!\d )[1-9]\d{0,2}(?: \d{3})+(?!\d)")


def plain(text: str) -> str:
    """The text in the plain notation."""
    text = _from_unicode(text) if not text.isascii() or set(text) & set('~"`') else text
    text = re.sub(r"^\s*\*\*(.+)\*\*\.?\s*$", r"\1", text) if "**" in text else text.strip()
    if text.count("$") - text.count("\\$") == 1:
        text = re.sub(r"(?<!\\)\$", "¤", text)
    text = text if _SIMPLE_LATEX.fullmatch(text) else rewrite(text, _BEFORE_COMMANDS)
    for _ in range(2):  # \textbf{\text{...}}
        text = _TEXT.sub(_mark_words, text)
    text = _COMMAND.sub(lambda found: _COMMANDS.get(found[1], found[0]), text).replace("$", " ")
    text = " ".join(text.split())
    text = text if is_arithmetic(text) else rewrite(text, _AFTER_COMMANDS)
    return text.strip().rstrip(".,;⏎ ")


def is_arithmetic(text: str) -> bool:
    """Whether a plain text is only numbers, letters and operators, which no idiom applies to."""
    return bool(_ARITHMETIC.fullmatch(text))


def _from_unicode(text: str) -> str:
    def folded(match: re.Match[str]) -> str:
        return unicodedata.normalize("NFKC", match[0])

    text = _RAISED.sub(lambda match: "^{" + folded(match) + "}", text)
    text = _LOWERED.sub(lambda match: "_{" + folded(match) + "}", text)
    text = _VULGAR.sub(lambda match: "\\frac{" + folded(match).replace("⁄", "}{") + "}", text)
    text = _OVERLINED.sub(lambda match: "\\overline{" + match[0][::2] + "}", text)
    text = re.sub("(?<=\\d)[\u2009\u202f](?=\\d{3})", "", text)
    return unicodedata.normalize("NFKC", text.translate(_CHARACTERS)).translate(_CHARACTERS)


def _mark_words(text: re.Match[str]) -> str:
    marked = _TEXT_PIECE.sub(lambda piece: "§" + piece[1] if piece[1] else piece[0], text[1])
    return f" {marked} "


def from_python(text: str, *, printed: bool) -> str:
    """A Python, NumPy or SymPy value, printed or copied into a box, in the notation of others."""
    if "\\" in text or not (printed or _PYTHON_SIGN.search(text)):
        return text
    text = " ".join(text.split())
    if text.startswith("[") and "," not in text:
        text = _NUMPY_GAP.sub(",", text)
    text = re.sub(r"\b0x([\da-f]+)\b", lambda digits: digits[1].upper() + "_{16}", text)
    return rewrite(text, _PYTHON)


def with_plain_numbers(text: str, *, commas_separate: bool) -> str:
    """Give repeating decimals, mixed numbers, numerals and long numbers one spelling each.

    `commas_separate` says that `70,110` is two numbers, as it always is between brackets.
    """
    text = re.sub(r"(?:§?in +)?§?binary\b", "§base 2", text) if "binary" in text else text
    if "_" in text or "base" in text:
        text = re.sub(r"(?<=\d) *§([A-F]+) *|§([A-F]+)(?=\d)", r"\1\2", text)
        text = re.sub(r"(?<![\w}^_])\{ *([\dA-F.]*\d[\dA-F.]*) *\}(?= *_)", r"\1", text)
        text = re.sub(r"_ *\{? *\((\d+)\) *\}?$", r"_{\1}", text)
        text = _IN_BASE.sub(_numeral, text)
    if re.search(r"[.e]|\d ", text):
        text = _SPACED.sub(lambda digits: digits[0].replace(" ", ""), rewrite(text, _NUMBERS))
    return _GROUPED.sub(lambda digits: _ungrouped(digits, commas_separate), text)


def _ungrouped(digits: re.Match[str], commas_separate: bool) -> str:
    before, after = digits.string[: digits.start()], digits.string[digits.end() :]
    bracketed = sum(map(before.count, "([⦃⟨")) > sum(map(before.count, ")]⦄⟩"))
    braced = before.count("{") > before.count("}") and not before.startswith("{")
    # Where the list's own commas have a space after them, the tight ones group digits.
    neighbours = _BRACKET.split(before[::-1], 1)[0][::-1] + _BRACKET.split(after, 1)[0]
    spaced = re.search(r", |;|\b(?:and|or)\b", neighbours)
    certain = ",0" in digits[0] or braced or before.endswith("¤") or spaced
    is_list = (bracketed or commas_separate) and not certain
    return digits[0] if is_list else digits[0].replace(",", "")


def _numeral(match: re.Match[str]) -> str:
    digits, base = match[1], match[2] or match[3] or match[4]
    base = str(NUMBER_WORDS.get(base.lower(), base))
    # A_1 and AB_2 are names; FF_{16} is a numeral.
    named = digits.isalpha() and not (base in ("11", "12", "16") and max(digits) <= "F")
    if named or not (base.isdigit() or len(base) == 1):
        return match[0]
    opened, closed = match[0].count("("), match[0].count(")")
    return "(" * (opened - closed) + f"‹{digits}_{base}›" + ")" * (closed - opened)
