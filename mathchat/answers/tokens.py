"""Split the plain notation into tokens, and step through them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from mathchat.answers.functions import FUNCTIONS, PYTHON_CALLS
from mathchat.answers.limits import MAX_DEPTH, LimitError, UnreadableError
from mathchat.answers.notation import GREEK
from mathchat.answers.units import is_unit_word, unit_name
from mathchat.answers.vocabulary import NUMBER_WORDS, OPERATORS, QUALIFIERS

Kind = Literal[
    "number", "numeral", "letter", "word", "function", "qualifier", "choice", "sign", "end"
]

_TOKEN = re.compile(
    r"(?P<number>\d*\.\d*\(\d+\)|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
    r"|‹(?P<numeral>[^›]+)›"
    r"|(?P<environment>\\(?:begin|end)\s*\{\s*[A-Za-z]+\*?\s*\})"
    r"|\\(?P<command>[A-Za-z]+)"
    r"|§(?P<word>[^\W\d_π]+)"
    r"|(?P<letters>Point[23]D|log(?:10|2)(?=\()|[A-Za-z]+(?:\d+(?![\d.]))?)"
    r"|(?P<other>\S)",
)
_INSIDE_LETTERS = re.compile(r"sqrt|(?:arc)?(?:sin|cos|tan)|pi|[A-Za-z]\d*")
_SHORT_WORDS = frozenset(
    ["no", "yes", "not", "odd", "all", "any", "the", "set", "has", "can", "dne", "nan", "zoo"]
)
_ATTACHED_UNITS = frozenset(["cm", "mm", "km", "kg", "ft", "mph"])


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
        if kind == "letters":
            tokens += _letters(piece, text[max(0, match.start() - 2) : match.start()], tokens)
        elif kind == "word":
            tokens.append(_word(piece))
        elif kind == "command":
            tokens.append(_command(piece))
        elif kind in ("number", "numeral"):
            tokens.append(Token("number" if kind == "number" else "numeral", piece))
        else:
            is_letter = (piece.isalpha() and piece not in "πℝℤℕℚℂ") or piece in "…∠△"
            tokens.append(Token("letter" if is_letter else "sign", piece.replace(" ", "")))
    return tokens


def _command(name: str) -> Token:
    if name in FUNCTIONS:
        # Textbooks mean base ten by \log; programs mean base e by log.
        return Token("function", "lg" if name == "log" else FUNCTIONS[name])
    return Token("sign", "\\" + name)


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
    if run in FUNCTIONS or run in PYTHON_CALLS:
        return [Token("function", FUNCTIONS.get(run, run))]
    if run in GREEK and run != "pi":
        return [Token("letter", GREEK[run])]
    in_prose = last.kind in ("word", "qualifier") and len(run) > 1
    if run.isalpha() and (in_prose or _is_word(run, attached=before[-1:].isdigit())):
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
    pronounceable = bool(re.search("[aeiou]", run)) and list(run) != sorted(run)
    return len(run) > 3 and pronounceable and "sqrt" not in run and not attached


def _inner_token(piece: str) -> Token:
    if piece in FUNCTIONS:
        return Token("function", FUNCTIONS[piece])
    if piece == "pi":
        return Token("sign", "π")
    return Token("letter", piece if len(piece) == 1 else f"{piece[0]}_{piece[1:]}")


class Cursor:
    """A position in a list of tokens."""

    def __init__(self, tokens: list[Token]) -> None:
        self._rest = tokens[::-1]
        self._depth = 0

    def peek(self, ahead: int = 0) -> Token:
        """A coming token, without taking it."""
        return self._rest[-1 - ahead] if ahead < len(self._rest) else END

    def take(self) -> Token:
        """Take the next token."""
        if not self._rest:
            raise UnreadableError("it ends too early")
        return self._rest.pop()

    def take_digit(self) -> str:
        """Take only the first digit of the next token, as `\\frac12` needs."""
        digits = self.take().text
        if digits[1:]:
            self._rest.append(Token("number", digits[1:]))
        return digits[0]

    def at(self, *signs: str) -> bool:
        """Whether one of these signs comes next."""
        token = self.peek()
        return token.kind == "sign" and token.text in signs

    def accept(self, *signs: str) -> str:
        """Take and return the next token if it is one of these signs; otherwise return ""."""
        return self.take().text if self.at(*signs) else ""

    def expect(self, *signs: str) -> str:
        """Take the next token, which must be one of these signs."""
        if not self.at(*signs):
            raise UnreadableError(f"a {signs[0]} is missing")
        return self.take().text

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Count one level of nesting."""
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise LimitError(f"it is nested more than {MAX_DEPTH} deep")
        yield
        self._depth -= 1
