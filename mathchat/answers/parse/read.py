"""Read the text of an answer into a typed value, by way of its syntax tree."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from mathchat.answers.limits import MAX_CHARACTERS, LimitError, UnreadableError
from mathchat.answers.parse.grammar import FIGURE_SIGNS, parse
from mathchat.answers.parse.notation import from_python, is_arithmetic, plain, with_plain_numbers
from mathchat.answers.parse.phrases import without_idioms, without_phrases
from mathchat.answers.parse.tokens import Token, tokenize
from mathchat.answers.parse.values import (
    INFINITY,
    ZERO,
    Bracketed,
    Choice,
    Clock,
    Collection,
    Figures,
    Interval,
    Matrix,
    Node,
    Numeral,
    Qualified,
    Ratio,
    Region,
    Relation,
    Scalar,
    Value,
    Words,
    negate,
    number,
)
from mathchat.answers.parse.vocabulary import NUMBER_WORDS, read_unit
from mathchat.answers.patterns import pattern

REALS = Interval(negate(INFINITY), INFINITY)
_MAX_SIGNS = 4
_MAX_PERMUTED = 5
_PERMUTATIONS = pattern(r"(cyclic )?permutations")
_STRUCTURES = ("unit", "ratio", "relation", "list", "brackets", "matrix", "region", "qualified")
_MINUS_SET = ["negate", "brackets"]
_TRANSPOSE = (Node("symbol", text="T"), Node("words", text="T"))

_MAX_IDIOM = 1000  # characters; searching longer texts for idioms could be slow
_CHOICE = pattern(r"\{? *(?:\( *§?([A-H]) *\)|§?([A-H]) *\)|§([A-H]) *:) *\}? *:? *(.*)")
_NOT_CONTENT = pattern(r"[,;+*/^=]|§?(?:and|or)\b|.*\( *§?[A-H] *\)|§?[A-H]$")
_BARE_LOG = pattern(r"[§\\]?[Ll]og(?![a-mo-w]|(?:10|2)\()")
_DERIVATIVE = pattern(
    r"(?:\\frac *\{ *)?§?d *(?:\^ *\{?([2-4])\}? *)?([A-Za-zα-ω]) *(?:\} *\{|/) *§?d *[tx]"
    r"(?: *\^ *(?:\{[2-4]\}|[2-4]))?(?: *\})?"
)
_BARE_UNIT = pattern(r"(?<=[\d}π]) *([msghL]|[KMGT]B)(?= *(?:\^ *\{?[23]\}?)?(?: */ *[a-z]+\S*)?$)")

_POINT = pattern(r"[A-Z](?:_\w)?'*")


class Style(NamedTuple):
    """How to settle what a text leaves open.

    `commas_separate` reads `70,110` as two numbers, and `bare_unit` reads `5 m` as metres.
    `log` is what stands for each logarithm with no base, and `primes` reads `dy/dx` as `y'`.
    """

    printed: bool = False
    commas_separate: bool = False
    bare_unit: bool = False
    log: str = ""
    primes: bool = False


@functools.lru_cache(maxsize=4096)
def tokens_of(text: str, style: Style) -> tuple[Token, ...]:
    """The tokens of a text, free of styling."""
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"it is longer than {MAX_CHARACTERS:,} characters")
    text = plain(from_python(text, printed=style.printed))
    text = with_plain_numbers(text, commas_separate=style.commas_separate)
    if style.log:
        text = _BARE_LOG.sub(rf" \\{style.log} ", text)
    if style.primes:
        text = _DERIVATIVE.sub(lambda found: f" {found[2]}" + "'" * int(found[1] or 1), text)
    if len(text) <= _MAX_IDIOM and not is_arithmetic(text):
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


def try_read(text: str, style: Style | None = None) -> Value | None:
    """The typed value of a text, or None if it can't be read."""
    try:
        return read(text, style or Style())
    except (UnreadableError, LimitError):
        return None


def _read_tokens(tokens: list[Token], style: Style) -> Value:
    try:
        return _Interpreter(style.printed).listed(parse(tokens))
    except UnreadableError:
        # Prose such as "all n not divisible by 3" can still be compared word for word.
        texts = [token.text for token in tokens]
        has_word = any(token.kind == "word" and len(token.text) > 1 for token in tokens)
        if not has_word or texts.count("{") != texts.count("}"):
            raise
        return Words(" ".join(texts))


class _Interpreter:
    """Turns a syntax tree into the kind of value that it stands for."""

    def __init__(self, printed: bool) -> None:
        self._printed = printed

    def listed(self, node: Node) -> Value:
        """A value at a place where `±` makes a list."""
        if node.op == "list":
            return _with_shared_condition(Collection(self._items(node.args), node.text))
        if node.op == "brackets" and node.text == "⦃⦄":
            return Collection(self._items(node.args), braced=True)
        if node.op == "qualified":
            return Qualified(self.listed(node.args[0]), node.text)
        options = tuple(map(self._value, _resolve_signs(node)))
        return Collection(options) if len(options) > 1 else options[0]

    def _items(self, nodes: tuple[Node, ...]) -> tuple[Value, ...]:
        items: list[Value] = []
        for node in nodes:
            if node.op == "words" and _PERMUTATIONS.fullmatch(node.text):
                cyclic = node.text.startswith("cyclic")
                items = list(dict.fromkeys(x for item in items for x in _orders(item, cyclic)))
                continue
            value = self.listed(node)
            # "1, 2 or 3" is one list, while "x=1, y=2 or x=2, y=1" is two solutions.
            if isinstance(value, Collection) and not value.braced and not _is_system(value):
                items += value.items
            else:
                items.append(value)
        return tuple(items)

    def _value(self, node: Node) -> Value:
        if node.op in ("list", "qualified") or (node.op, node.text) == ("brackets", "⦃⦄"):
            return self.listed(node)
        if matrix := _matrix_node(node):
            if len({len(row.args) for row in matrix.args}) != 1:
                raise UnreadableError("a matrix is empty or has rows of different lengths")
            return Matrix(tuple(tuple(map(self._value, row.args)) for row in matrix.args))
        match node.op:
            case "brackets":
                return Bracketed(tuple(map(self._value, node.args)), node.text, self._printed)
            case "negate" | "multiply" if _is_scaled_tuple(node):
                *factors, last = node.args
                scaled = (node.with_args(*factors, item) for item in last.args)
                return self._value(last.with_args(*scaled))
            case "relation":
                sides = (self._value(_segment(side) or side) for side in node.args)
                return _read_figures(node) or Relation(tuple(sides), node.text)
            case "region":
                return Region(node.text, tuple(map(self._value, node.args))) if node.args else REALS
            case "add" if [arg.op for arg in (*node.args[1:], *node.args[1].args)] == _MINUS_SET:
                return Region("∖", tuple(map(self._value, (node.args[0], *node.args[1].args))))
            case "unit":
                return self._with_unit(node.args[0], node.text)
        return _simple(node)

    def _with_unit(self, node: Node, words: str) -> Value:
        if words in ("am", "pm"):
            return _clock(node, words)
        bare, marks = _without_marks(node)
        value = self._value(bare)
        if isinstance(value, Bracketed | Matrix):
            return value
        if not isinstance(value, Scalar):
            raise UnreadableError(f'"{words}" follows something that takes no unit')
        unit = read_unit(words)
        repeats_mark = bool(unit.powers) and unit.powers[0][1] > 0  # $5 dollars, not $5 per hour
        return Scalar(value.node, unit if repeats_mark else read_unit(f"{marks} {words}"))


def _orders(value: Value, cyclic: bool) -> Iterator[Value]:
    if isinstance(value, Relation) and value.signs in ("=", "∈"):
        value = value.sides[1]
    if isinstance(value, Collection):
        return (order for item in value.items for order in _orders(item, cyclic))
    if not isinstance(value, Bracketed) or len(value.items) > _MAX_PERMUTED:
        raise UnreadableError("only short tuples can be permuted")
    items = value.items
    shifts = (items[start:] + items[:start] for start in range(len(items)))
    orders = shifts if cyclic else itertools.permutations(items)
    return (Bracketed(order, value.brackets, value.printed) for order in orders)


def _simple(node: Node) -> Value:
    if node.op == "words":
        return _words(node.text)
    if node.op == "ratio":
        return Ratio(tuple(map(_formula, node.args)))
    if node.unsigned.op == "numeral":
        digits, _, base = node.unsigned.text.partition("_")
        return Numeral("-" + digits if node.op == "negate" else digits, base)
    bare, marks = _without_marks(node)
    return Scalar(_formula(bare), read_unit(marks) if marks else None)


def _formula(node: Node) -> Node:
    """Check that a tree is arithmetic throughout; a letter in `\\text` is then a variable."""
    if node.op == "words" and len(node.text) == 1:
        return Node("constant" if node.text in "ei" else "symbol", text=node.text)
    if node.op == "apply":
        return node
    if segment := _segment(node):
        return segment
    if node.op in _STRUCTURES or node.op == "words":
        raise UnreadableError("it mixes arithmetic with words, lists or sets")
    return node.with_args(*map(_formula, node.args))


def _segment(node: Node) -> Node | None:
    """`\\text{AB}` as AB."""
    if node.op == "words" and len(node.text) == 2 and node.text.isalpha() and node.text.isupper():
        return Node("multiply", tuple(Node("symbol", text=point) for point in node.text))
    return None


def _words(text: str) -> Value:
    lower = text.lower()
    if lower in NUMBER_WORDS:
        return Scalar(number(NUMBER_WORDS[lower]))
    if lower in ("noon", "midnight"):
        return Clock(12, half="pm" if lower == "noon" else "am")
    if re.fullmatch(r"none|no (real )?(solutions?|roots?)( exists?)?|(the )?empty( set)?", lower):
        return Collection(())
    if re.fullmatch(r"(all|any|every) real( numbers?| values?)?", lower):
        return REALS
    return Words(text)


def _clock(node: Node, half: str) -> Clock:
    parts = node.args if node.op == "ratio" else (node,)
    if len(parts) > 3 or not all(part.is_whole and len(part.text) < 3 for part in parts):
        raise UnreadableError("it is not a time of day")
    hour, minute, second = (int(part.text) for part in (*parts, ZERO, ZERO)[:3])
    return Clock(hour, minute, second, half)


def _without_marks(node: Node) -> tuple[Node, str]:
    """Lift `°`, `%` or a currency sign out of a value, unless it is inside a function."""
    if node.op == "mark":
        return node.args[0], node.text
    if node.op not in ("negate", "add", "multiply", "divide"):
        return node, ""
    bare, marks = zip(*map(_without_marks, node.args), strict=True)
    used = [mark for mark in marks if mark]
    whole_sum = node.op == "add" and len(set(marks)) == 1
    one_factor = node.op != "add" and len(used) == 1 and (node.op != "divide" or marks[0])
    # In 33 1/3% and (180 - x)° the mark already wraps the sum; in 1 + 5% it must stay.
    if used and (whole_sum or one_factor or (node.op == "add" and set(used) == {"°"})):
        return node.with_args(*bare), used[0]
    return node, ""


def _resolve_signs(node: Node) -> list[Node]:
    """Each reading of a tree's `±`. They are independent, unless a `∓` ties them together."""
    signs = _signs_outside_sets(node)
    if not signs:
        return [node]
    if len(signs) > _MAX_SIGNS:
        raise LimitError(f"it has more than {_MAX_SIGNS} ± signs")
    if "∓" in signs:
        return [_choose_signs(node, itertools.repeat(plus)) for plus in (True, False)]
    choices = itertools.product((True, False), repeat=len(signs))
    return [_choose_signs(node, iter(choice)) for choice in choices]


def _signs_outside_sets(node: Node) -> list[str]:
    if node.text == "⦃⦄" or not node.args:
        return []
    inner = [sign for arg in node.args for sign in _signs_outside_sets(arg)]
    return [node.text, *inner] if node.op == "sign" else inner


def _choose_signs(node: Node, pluses: Iterator[bool]) -> Node:
    if node.text == "⦃⦄":
        return node
    args = [_choose_signs(arg, pluses) for arg in node.args]
    if node.op != "sign":
        return node.with_args(*args)
    return args[0] if next(pluses) == (node.text == "±") else negate(args[0])


def _matrix_node(node: Node) -> Node | None:
    """The matrix that a tree stands for, with any factor or transposition carried out."""
    if node.op == "matrix":
        return node
    if node.op == "power" and node.args[1] in _TRANSPOSE:
        base = node.args[0]
        rows = (base,) if base.op == "brackets" else base.args if base.op == "matrix" else ()
        columns = zip(*(row.args for row in rows), strict=False)
        return Node("matrix", tuple(Node("list", cells) for cells in columns)) if rows else None
    if node.op in ("negate", "multiply", "divide"):
        place = 0 if node.op == "divide" else len(node.args) - 1
        if matrix := _matrix_node(node.args[place]):
            before, after = node.args[:place], node.args[place + 1 :]
            scaled = (
                row.with_args(*(node.with_args(*before, x, *after) for x in row.args))
                for row in matrix.args
            )
            return matrix.with_args(*scaled)
    return None


def _is_scaled_tuple(node: Node) -> bool:
    *factors, last = node.args
    is_tuple = last.op == "brackets" and last.text in ("()", "⟨⟩")
    return is_tuple and not any(x.variables() or x.op == "brackets" for x in factors)


def _with_shared_condition(value: Collection) -> Value:
    """In `x = t, y = 2t for any t` the condition is the whole system's."""
    last = value.items[-1] if len(value.items) > 1 else None
    if not isinstance(last, Qualified) or value.joiner == "or":
        return value
    system = Collection((*value.items[:-1], last.value), value.joiner)
    assigns = all(isinstance(item, Relation) and item.is_equation for item in system.items)
    return Qualified(system, last.condition) if assigns and _is_system(system) else value


def _is_system(value: Collection) -> bool:
    """Whether a list is conditions that hold together, not values."""
    relations = [item for item in value.items if isinstance(item, Relation)]
    repeats = len({relation.sides[0] for relation in relations}) < len(relations)
    lists_values = repeats and all(relation.is_equation for relation in relations)
    return len(relations) == len(value.items) and not lists_values


def _read_figures(node: Node) -> Figures | None:
    """A relation such as `AB ⊥ CD`, spelled the same whichever way round its figures are named."""
    is_similarity = node.text == "≈" and all(side.text.startswith("△") for side in node.args)
    if not is_similarity and set(FIGURE_SIGNS).isdisjoint(node.text):
        return None
    signs = set(node.text.replace("≈", "∽"))
    if len(signs) > 1 or (len(node.args) > 2 and signs & {"⊥", "∦"}):
        raise UnreadableError("it chains different relations between figures")
    (sign,) = signs
    names = [_name(side) for side in node.args]
    corners = [_POINT.findall(name) for name in names]
    is_polygon = {len(points) for points in corners} in ({3}, {4}) and "∠" not in names[0]
    if sign in "≅∽" and is_polygon:
        # The order of the corners says which correspond, so all figures are reordered alike.
        orders = itertools.permutations(range(len(corners[0])))
        spellings = [sorted("".join(c[i] for i in order) for c in corners) for order in orders]
        return Figures(sign, tuple(min(spellings)))
    # BA is the line AB, and CAB the plane ABC.
    pairs = zip(corners, names, strict=True)
    names = ["".join(sorted(points)) if "".join(points) == name else name for points, name in pairs]
    return Figures(sign, tuple(sorted(names)))


def _name(node: Node) -> str:
    if node.op == "multiply":
        return "".join(map(_name, node.args))
    if node.op not in ("symbol", "constant", "words"):
        raise UnreadableError("a figure has no name")
    return node.text.replace(" ", "")
