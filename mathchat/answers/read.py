"""Read the text of an answer into a typed value."""

import functools
import re
from dataclasses import dataclass

from mathchat.answers.idioms import without_idioms
from mathchat.answers.interpret import interpret
from mathchat.answers.limits import MAX_CHARACTERS, LimitError, UnreadableError
from mathchat.answers.literals import from_python, looks_like_python, with_plain_numbers
from mathchat.answers.notation import plain
from mathchat.answers.parse import parse
from mathchat.answers.phrases import without_phrases
from mathchat.answers.tokens import Token, tokenize
from mathchat.answers.values import Choice, Value, Words

_MAX_IDIOM = 1000  # characters; searching longer texts for idioms could be slow
_CHOICE = re.compile(r"\{? *(?:\( *§?([A-H]) *\)|§?([A-H]) *\)|§([A-H]) *:) *\}? *:? *(.*)")
_NOT_CONTENT = re.compile(r"[,;+*/^=]|§?(?:and|or)\b|.*\( *§?[A-H] *\)|§?[A-H]$")
_BARE_UNIT = re.compile(r"(?<=[\d}π]) *([msghL])(?= *(?:\^ *\{?[23]\}?)?(?: */ *[a-z]+\S*)?$)")


@dataclass(frozen=True)
class Style:
    """How to settle what a text leaves open.

    `commas_separate` reads `70,110` as two numbers, and `bare_unit` reads `5 m` as metres.
    """

    printed: bool = False
    commas_separate: bool = False
    bare_unit: bool = False


@functools.lru_cache(maxsize=4096)
def tokens_of(text: str, style: Style) -> tuple[Token, ...]:
    """The tokens of a text, free of styling."""
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"it is longer than {MAX_CHARACTERS:,} characters")
    if (style.printed and "\\" not in text) or looks_like_python(text):
        text = from_python(text)
    text = with_plain_numbers(plain(text), commas_separate=style.commas_separate)
    if len(text) <= _MAX_IDIOM:
        text = without_idioms(without_phrases(text))
    if style.bare_unit:
        text = _BARE_UNIT.sub(r" §\1", text)
    if (choice := _CHOICE.fullmatch(text)) and not _NOT_CONTENT.match(choice[4]):
        letter = choice[1] or choice[2] or choice[3]
        return (Token("choice", letter), *tokenize(choice[4]))
    return tuple(tokenize(text))


@functools.lru_cache(maxsize=4096)
def read(text: str, style: Style) -> Value:
    """The typed value of a text. Raises UnreadableError or LimitError."""
    tokens = list(tokens_of(text, style))
    if not tokens:
        raise UnreadableError("it is empty")
    if tokens[0].kind != "choice":
        return _read_tokens(tokens, style)
    letter = tokens[0].text
    return Choice(letter, _read_tokens(tokens[1:], style)) if tokens[1:] else Words(letter)


def _read_tokens(tokens: list[Token], style: Style) -> Value:
    try:
        return interpret(parse(tokens), printed=style.printed)
    except UnreadableError:
        # Prose such as "all n not divisible by 3" can still be compared word for word.
        texts = [token.text for token in tokens]
        has_word = any(token.kind == "word" and len(token.text) > 1 for token in tokens)
        if not has_word or texts.count("{") != texts.count("}"):
            raise
        return Words(" ".join(texts))
