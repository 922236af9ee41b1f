"""Rewrite LaTeX and Unicode into one plain notation, without the markup that is only styling.

In the result each operator is one character, `\\{ \\}` are `⦃ ⦄`, a row ends in `⏎`, and each
word that stood in `\\text{...}` starts with `§`.
"""

import re
import unicodedata

GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_SPELLINGS = {
    "": "left right big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr middle displaystyle"
    " textstyle scriptstyle limits hline boxed fbox mathbf boldsymbol bm bold vec mathit mathsf"
    " mathcal underline overrightarrow hat widehat therefore"
    " rm bf it large Large small # ! ( ) [ ]",
    " ": ", ; : > quad qquad enspace thinspace space",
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
    "…": "dots ldots cdots dotsc",
    "∠": "angle measuredangle",
    "△": "triangle",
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
}
_COMMANDS = {
    **GREEK,
    **{name.title(): letter.upper() for name, letter in GREEK.items()},
    **{name: plain for plain, names in _SPELLINGS.items() for name in names.split()},
    " ": " ",
    "\n": " ",
}
_CHARACTERS = str.maketrans(
    {
        **dict.fromkeys("−–—‐‑", "-"),
        **dict.fromkeys("×·⋅∙∗", "*"),
        **dict.fromkeys('\u200b\ufeff∴"“”`', ""),
        **dict(zip("÷⁄∶⩽⩾≦≧≡º˚∣~", "//:≤≥≤≥=°°| ", strict=True)),
        **{letter: f"\\mathbb{{{plain}}}" for letter, plain in zip("ℝℤℕℚℂ", "RZNQC", strict=True)},
        "√": "\\sqrt ",
        "∛": "\\sqrt[3]",
        "∜": "\\sqrt[4]",
        "∅": "\\emptyset ",
        "∀": "\\forall ",
        "¢": " cents",
    }
)
_BEFORE_COMMANDS = [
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
    (r"\.\.\.", "…"),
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
    (r"\+/-", "±"),
    (r"<=", "≤"),
    (r">=", "≥"),
    (r"==", "="),
    (r"\*\*", "^"),
    (r"(?<=[)\]⦄])\s*§?U\s*(?=[(\[⦃])", "∪"),
    (r"\(\s*(§?mod\b[^()]*)\)", r" \1"),
    (r"\(\s*((?:§(?:or|for|where)\b|≈)[^()]*)\)$", r" \1"),
]
_TEXT = re.compile(
    r"\\(?:text(?:bf|it|rm|sf|tt|normal|up)?|mbox|hbox|mathrm|emph)\s*\{((?:[^{}]|\{[^{}]*\})*)\}"
)
_TEXT_PIECE = re.compile(r"\$[^$]*\$|\\[A-Za-z]+|§[^\W\d_]+|([^\W\d_π]+)")
_COMMAND = re.compile(r"\\([A-Za-z]+|.)", re.DOTALL)
_RAISED = re.compile("[⁰¹²³⁴-⁹⁺⁻ⁿ]+")
_LOWERED = re.compile("[₀-₉]+")
_VULGAR = re.compile("[¼-¾⅐-⅞]")
_OVERLINED = re.compile("(?:\\d\u0305)+")
_NUMBER_SETS = {f"set{plain}": letter for letter, plain in zip("ℝℤℕℚℂ", "RZNQC", strict=True)}


def plain(text: str) -> str:
    """The text in the plain notation."""
    text = _from_unicode(text) if not text.isascii() or set(text) & set('~"`') else text
    text = re.sub(r"^\*\*(.+)\*\*\.?$", r"\1", text.strip())
    if text.count("$") - text.count("\\$") == 1:
        text = re.sub(r"(?<!\\)\$", "¤", text)
    text = rewrite(text, _BEFORE_COMMANDS)
    for _ in range(2):  # \textbf{\text{...}}
        text = _TEXT.sub(_mark_words, text)
    text = _COMMAND.sub(_replace_command, text).replace("$", " ")
    text = " ".join(text.split())
    return rewrite(text, _AFTER_COMMANDS).strip().rstrip(".,;⏎ ")


def rewrite(text: str, rules: list[tuple[str, str]]) -> str:
    """Apply regular expressions with their replacements, in order."""
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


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


def _replace_command(command: re.Match[str]) -> str:
    name = command[1]
    if name in _NUMBER_SETS:
        return _NUMBER_SETS[name]
    # The space keeps a removed command from joining the letters on its two sides.
    return _COMMANDS.get(name, command[0]) or ("" if name == "!" else " ")
