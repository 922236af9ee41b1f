"""The syntax tree that every notation is parsed into, and the kinds of answer made of it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple, TypeAlias, TypeGuard

from mathchat.answers.parse.vocabulary import Unit

Op = Literal[
    # Arithmetic
    "number",  # text: digits, with a repeating block in parentheses or an exponent
    "symbol",  # text: the name
    "constant",  # text: π, e, i or ∞
    "add",
    "negate",
    "sign",  # text: ± or ∓
    "multiply",
    "divide",
    "power",
    "call",  # text: a known function
    "apply",  # text: the name of an unknown function, as in f(x)
    "series",  # an index, its first and last values and a term; text: add or multiply
    "index",
    "mark",  # text: °, % or a currency sign
    "numeral",  # text: digits, "_" and the base
    # Structure
    "words",
    "unit",  # text: the words after a value
    "ratio",
    "relation",  # text: the signs between the sides, one character each
    "list",  # text: what joins the items: ",", "and", "or" or "alternatively"
    "brackets",  # text: the opening and the closing bracket
    "matrix",  # one list a row
    "region",  # text: ∪, ∩, ∖ or ℝ
    "qualified",  # text: the condition that follows a value
]


class Node(NamedTuple):
    """An operation with its operands."""

    op: Op
    args: tuple["Node", ...] = ()
    text: str = ""

    def walk(self) -> Iterator["Node"]:
        """This node and all below it."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(node.args)

    def variables(self) -> frozenset[str]:
        """The names of the symbols in the tree."""
        return frozenset(node.text for node in self.walk() if node.op == "symbol")

    def has(self, *ops: Op) -> bool:
        """Whether one of these operations is anywhere in the tree."""
        return any(node.op in ops for node in self.walk())

    def calls(self, *functions: str) -> bool:
        """Whether this node applies one of these known functions."""
        return self.op == "call" and self.text in functions

    def with_args(self, *args: "Node") -> "Node":
        """The same operation on other operands."""
        return Node(self.op, args, self.text)

    def renamed(self, names: Mapping[str, str]) -> "Node":
        """The tree with some symbols renamed."""
        if self.op == "symbol":
            return Node("symbol", text=names.get(self.text, self.text))
        return self.with_args(*(arg.renamed(names) for arg in self.args))

    def replaced(self, old: "Node", new: "Node") -> "Node":
        """The tree with one subtree in the place of another."""
        return new if self == old else self.with_args(*(x.replaced(old, new) for x in self.args))

    def sorted(self) -> "Node":
        """The tree with its sums and products in a fixed order."""
        args = [arg.sorted() for arg in self.args]
        return self.with_args(*(sorted(args) if self.op in ("add", "multiply") else args))

    @property
    def is_whole(self) -> bool:
        """Whether this is a run of digits."""
        return self.op == "number" and self.text.isdigit()

    @property
    def unsigned(self) -> "Node":
        """The tree without a minus sign before it."""
        return self.args[0] if self.op == "negate" else self


def number(digits: str | int) -> Node:
    """A number as written."""
    return Node("number", text=str(digits))


def call(name: str, *args: Node) -> Node:
    """A known function of some operands."""
    return Node("call", args, name)


def negate(node: Node) -> Node:
    return Node("negate", (node,))


def multiply(*factors: Node) -> Node:
    """A product, or its only factor."""
    return Node("multiply", factors) if len(factors) > 1 else factors[0]


def subtract(left: Node, right: Node) -> Node:
    return Node("add", (left, negate(right)))


ZERO, ONE = number(0), number(1)
PI = Node("constant", text="π")
IMAGINARY_UNIT = Node("constant", text="i")
INFINITY = Node("constant", text="∞")


class Scalar(NamedTuple):
    """A number or an expression, with its unit if it has one."""

    node: Node
    unit: Unit | None = None


class Numeral(NamedTuple):
    """Signed digits in a base."""

    digits: str
    base: str


class Words(NamedTuple):
    """A word, a phrase, a date or a choice letter."""

    text: str


class Choice(NamedTuple):
    """A choice letter with the option's content, as in `(C) 12`."""

    letter: str
    content: "Value"


class Clock(NamedTuple):
    """A time of day; `half` is `am`, `pm` or empty."""

    hour: int
    minute: int = 0
    second: int = 0
    half: str = ""


class Ratio(NamedTuple):
    """Terms between colons."""

    terms: tuple[Node, ...]


class Bracketed(NamedTuple):
    """Items in order: a tuple, a vector or, with two items, perhaps an interval.

    `printed` marks a Python list or tuple, which may also be just a way to hold several answers.
    """

    items: tuple["Value", ...]
    brackets: str
    printed: bool = False


class Collection(NamedTuple):
    """A list or a set. A gold's items joined by `alternatively` are each right on their own."""

    items: tuple["Value", ...]
    joiner: str = ","
    braced: bool = False


class Matrix(NamedTuple):
    """Rows of entries."""

    rows: tuple[tuple["Value", ...], ...]


class Relation(NamedTuple):
    """An equation, an inequality or a chain of them, with one sign between each two sides."""

    sides: tuple["Value", ...]
    signs: str

    @property
    def is_equation(self) -> bool:
        """Whether all the signs are `=` or `≈`."""
        return not self.signs.strip("=≈")


class Figures(NamedTuple):
    """Lines, angles or polygons that are perpendicular, parallel, congruent or similar."""

    sign: str
    names: tuple[str, ...]


class Interval(NamedTuple):
    """The real numbers between two ends."""

    low: Node
    high: Node
    has_low: bool = False
    has_high: bool = False


class Region(NamedTuple):
    """A union, an intersection or a difference of sets of real numbers."""

    operation: str  # ∪, ∩ or ∖
    parts: tuple["Value", ...]


class Qualified(NamedTuple):
    """A value with a condition, such as `where k is an integer` or `mod 7`."""

    value: "Value"
    condition: str


Value: TypeAlias = (
    Scalar
    | Numeral
    | Words
    | Choice
    | Clock
    | Ratio
    | Bracketed
    | Collection
    | Matrix
    | Relation
    | Figures
    | Interval
    | Region
    | Qualified
)


def is_symbol(value: Value) -> TypeGuard[Scalar]:
    """Whether a value is one variable."""
    return isinstance(value, Scalar) and value.node.op == "symbol"


def qualified(value: Value) -> Qualified:
    """A value with its condition, which may be empty."""
    return value if isinstance(value, Qualified) else Qualified(value, "")


def left_sides(values: Iterable[Value]) -> list[Value]:
    """The first side of each relation among some values."""
    return [value.sides[0] for value in values if isinstance(value, Relation)]


def parts_of(value: Value) -> tuple[Value, ...]:
    """The values directly inside a value."""
    match value:
        case Bracketed(parts) | Collection(parts) | Relation(parts) | Region(_, parts):
            return parts
        case Qualified(inner) | Choice(_, inner):
            return (inner,)
        case Matrix(rows):
            return tuple(entry for row in rows for entry in row)
    return ()


def within(value: Value) -> Iterator[Value]:
    """A value and all the values inside it, at any depth."""
    yield value
    for part in parts_of(value):
        yield from within(part)


def formulas_in(*values: Value) -> list[Node]:
    """The trees of the numbers and expressions inside some values."""
    return [part.node for value in values for part in within(value) if isinstance(part, Scalar)]


def letters_in(*values: Value) -> frozenset[str]:
    """The names of the symbols inside some values."""
    return Node("list", tuple(formulas_in(*values))).variables()


def with_formulas(value: Value, change: Callable[[Node], Node]) -> Value:
    """A value with each formula in its lists, tuples and relations changed."""

    def changed(parts: tuple[Value, ...]) -> tuple[Value, ...]:
        return tuple(with_formulas(part, change) for part in parts)

    match value:
        case Scalar(node):
            return value._replace(node=change(node))
        case Bracketed(items) | Collection(items):
            return value._replace(items=changed(items))
        case Relation(sides):
            return value._replace(sides=changed(sides))
        case Matrix(rows):
            return Matrix(tuple(map(changed, rows)))
        case Qualified(inner):
            return value._replace(value=with_formulas(inner, change))
    return value
