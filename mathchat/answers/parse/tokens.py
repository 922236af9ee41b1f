"""Split the plain notation into tokens: numbers, signs, words and the known functions."""

import re
from typing import Literal, NamedTuple

from mathchat.answers.limits import UnreadableError
from mathchat.answers.parse.notation import GREEK
from mathchat.answers.parse.values import IMAGINARY_UNIT, Node, call, multiply, number
from mathchat.answers.parse.vocabulary import (
    NUMBER_WORDS,
    OPERATORS,
    QUALIFIERS,
    is_unit_word,
    unit_name,
)
from mathchat.answers.patterns import pattern

TRIGONOMETRIC = ("sin", "cos", "tan", "cot", "sec", "csc")
_OWN_NAMES = "sinh cosh tanh coth sech csch exp ln lg log2 sqrt cbrt root abs max min floor ceil"
_OWN_NAMES += " factorial gcd lcm cis"
FUNCTIONS = {
    **{name: name for name in (*TRIGONOMETRIC, *_OWN_NAMES.split())},
    **{name.title(): name for name in (*TRIGONOMETRIC, "sqrt", "exp", "ln", "abs", "max", "min")},
    **{prefix + name: "arc" + name for name in TRIGONOMETRIC for prefix in ("a", "arc")},
    "ctg": "cot",
    "cosec": "csc",
    "arctg": "arctan",
    "sgn": "sign",
    "log": "ln",
    "log10": "lg",
    "ceiling": "ceil",
    "binomial": "binom",
    "comb": "binom",
    "Mod": "mod",
}
"""Each spelling of a function, with its one name."""

_ARITY = {"binom": 2, "mod": 2, "root": 2, "log": 2}
_ANY_ARITY = ("max", "min", "gcd", "lcm")

_INTERVALS = {"Interval": "[]", "Intervalopen": "()", "IntervalLopen": "(]", "IntervalRopen": "[)"}
_REGIONS = {"Union": "∪", "Intersection": "∩", "Complement": "∖"}
_RELATIONS = {"Eq": "=", "Ne": "≠", "Lt": "<", "Le": "≤", "Gt": ">", "Ge": "≥"}
_WRAPPERS = ("array", "Integer", "Float", "Decimal", "float", "int", "mpf", "complex", "frozenset")
_MATRICES = ("Matrix", "matrix", "ImmutableMatrix")
_FRACTIONS = ("Rational", "Fraction")
_POINTS = ("Point", "Point2D", "Point3D")
_PYTHON_CALLS = {*_INTERVALS, *_REGIONS, *_RELATIONS, *_WRAPPERS, *_MATRICES, *_FRACTIONS, *_POINTS}
_PYTHON_CALLS |= {"FiniteSet", "And", "Or"}

Kind = Literal[
    "number", "numeral", "letter", "word", "function", "qualifier", "choice", "sign", "end"
]

_TOKEN = pattern(
    r"(?P<number>\d*\.\d*\(\d+\)|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
    r"|‹(?P<numeral>[^›]+)›"
    r"|(?P<environment>\\(?:begin|end)\s*\{\s*[A-Za-z]+\*?\s*\})"
    r"|\\(?P<command>[A-Za-z]+)"
    r"|§(?P<word>[^\W\d_π]+)"
    r"|(?P<letters>Point[23]D|log(?:10|2)(?=\()|[A-Za-z]+(?:\d+(?![\d.]))?)"
    r"|(?P<other>\S)",
)
_RUN_IN = r"sqrt|(?:arc)?(?:sin|cos|tan)|log|ln(?=[nxyz\d]|$)|exp|cot(?=[xy\d])|sec(?=x)|csc"
_INSIDE_LETTERS = pattern(rf"{_RUN_IN}|pi|[A-Za-z]\d*|\d+")
_RUN_TOGETHER = pattern(rf"[a-ckmnxyz]?(?:(?:{_RUN_IN})[nxyz]?)+")  # nlogn, sinxcosx
_ARGUMENT = pattern(r" *(?:\^ *\{?\d\}? *)?(?:\(|[a-zα-ω]\b)")  # which makes "sec" no unit
_SHORT_WORDS = frozenset(
    ["no", "yes", "not", "odd", "all", "any", "the", "set", "has", "can", "dne", "nan", "zoo"]
)
_ATTACHED_UNITS = frozenset(["cm", "mm", "km", "kg", "ft", "kgs", "mph"])


def apply_function(name: str, args: tuple[Node, ...]) -> Node:
    """The tree for a named function or constructor of some operands."""
    if name in _PYTHON_CALLS:
        return _construct(name, args)
    if name == "ln" and len(args) == 2:
        name = "log"
    if not args or (name not in _ANY_ARITY and len(args) != _ARITY.get(name, 1)):
        raise UnreadableError(f"{name} has the wrong number of arguments")
    if name in ("sqrt", "cbrt"):
        return call("root", args[0], number(2 if name == "sqrt" else 3))
    if name in ("lg", "log2"):
        return call("log", args[0], number(10 if name == "lg" else 2))
    return call(name, *args)


def _construct(name: str, args: tuple[Node, ...]) -> Node:
    if name in _REGIONS:
        return Node("region", args, _REGIONS[name])
    if name in ("And", "Or"):
        return Node("list", args, name.lower())
    if name == "FiniteSet" or name in _POINTS:
        return Node("brackets", args, "⦃⦄" if name == "FiniteSet" else "⟨⟩")
    if len(args) == 2 and name in _INTERVALS:
        return Node("region", (Node("brackets", args, _INTERVALS[name]),), "∪")
    if len(args) == 2 and name in _RELATIONS:
        return Node("relation", args, _RELATIONS[name])
    if len(args) == 2 and name in _FRACTIONS:
        return Node("divide", args)
    if len(args) == 2 and name == "complex":
        return Node("add", (args[0], multiply(args[1], IMAGINARY_UNIT)))
    if len(args) == 1 and name in _MATRICES:
        rows = (row.args if row.op == "brackets" else (row,) for row in args[0].args)
        return Node("matrix", tuple(Node("list", row) for row in rows))
    if len(args) == 1 and name in (*_WRAPPERS, *_FRACTIONS):
        return args[0]
    raise UnreadableError(f"{name} has the wrong number of arguments")


class Token(NamedTuple):
    """A piece of an answer."""

    kind: Kind
    text: str


END = Token("end", "")


def tokenize(text: str) -> list[Token]:
    """The tokens of a text in the plain notation."""
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup or "other"
        piece = match[kind]
        if piece in ("sec", "tg") and _ARGUMENT.match(text, match.end()):
            tokens.append(Token("function", "tan" if piece == "tg" else piece))
        elif piece in ("GCD", "LCM") and text.startswith("(", match.end()):
            tokens.append(Token("function", piece.lower()))
        elif kind == "letters":
            tokens += _letters(piece, text[max(0, match.start() - 2) : match.start()], tokens)
        elif kind == "word":
            tokens.append(_word(piece))
        elif kind == "command":
            # Textbooks mean base ten by \log; programs mean base e by log.
            name = "lg" if piece == "log" else FUNCTIONS.get(piece)
            tokens.append(Token("function", name) if name else Token("sign", "\\" + piece))
        elif kind in ("number", "numeral"):
            tokens.append(Token("number" if kind == "number" else "numeral", piece))
        else:
            is_letter = (piece.isalpha() and piece not in "πℝℤℕℚℂ") or piece in "…∠△☉"
            tokens.append(Token("letter" if is_letter else "sign", piece.replace(" ", "")))
    return tokens


def _word(word: str) -> Token:
    lower = word.lower()
    if lower in OPERATORS:
        return Token("sign", OPERATORS[lower])
    if lower in QUALIFIERS:
        return Token("qualifier", lower)
    if word in FUNCTIONS and not is_unit_word(word) and word not in ("max", "floor", "root"):
        return Token("function", FUNCTIONS[word])
    return Token("word", word)


def _letters(run: str, before: str, previous: list[Token]) -> list[Token]:
    """Letters outside `\\text`: a function, a word, or variables side by side."""
    last = previous[-1] if previous else END
    after_value = last.kind in ("number", "word") or last.text in ("}", ")", "π")
    if after_value and _is_bare_unit(run, before, last):
        return [_word(run)]
    if run in FUNCTIONS or run in _PYTHON_CALLS:
        return [Token("function", FUNCTIONS.get(run, run))]
    if run in GREEK and run != "pi":
        return [Token("letter", GREEK[run])]
    if run in ("Theta", "Omega"):
        return [Token("letter", GREEK[run.lower()].upper())]
    in_prose = last.kind in ("word", "qualifier") and len(run) > 1
    is_formula = _RUN_TOGETHER.fullmatch(run) and run != "cosy"
    attached = before[-1:].isdigit()
    if run.isalpha() and not is_formula and (in_prose or _is_word(run, attached=attached)):
        return [_word(run)]
    return [_inner_token(piece) for piece in _INSIDE_LETTERS.findall(run)]


def _is_bare_unit(run: str, before: str, last: Token) -> bool:
    if len(run) == 1:
        return last.kind == "word" and is_unit_word(last.text) and unit_name(run) is not None
    spaced = before.endswith(" ") and (last.kind != "sign" or run != "hr")  # as in πhr²
    return run in _ATTACHED_UNITS or (spaced and is_unit_word(run))


def _is_word(run: str, *, attached: bool) -> bool:
    lower = run.lower()
    if lower in OPERATORS or lower in QUALIFIERS:
        return True
    if lower in _SHORT_WORDS or lower in NUMBER_WORDS or (run.istitle() and len(run) > 2):
        return not attached
    # Products are written in alphabetical order, as in abcd, and words seldom are.
    pronounceable = bool(re.search("[aeiou]", run)) and (list(run) != sorted(run) or run[-1] == "s")
    return len(run) > 3 and pronounceable and "sqrt" not in run and not attached


def _inner_token(piece: str) -> Token:
    if piece in FUNCTIONS:
        return Token("function", FUNCTIONS[piece])
    if piece == "pi":
        return Token("sign", "π")
    if piece.isdigit():
        return Token("number", piece)
    return Token("letter", piece if len(piece) == 1 else f"{piece[0]}_{piece[1:]}")
