"""The syntax tree that LaTeX, plain text and printed Python values are all parsed into."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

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


def number(digits: str | int) -> Node:
    """A number as written."""
    return Node("number", text=str(digits))


def call(name: str, *args: Node) -> Node:
    """A known function of some operands."""
    return Node("call", args, name)


def negate(node: Node) -> Node:
    """The negative of a tree."""
    return Node("negate", (node,))


def multiply(*factors: Node) -> Node:
    """A product, or its only factor."""
    return Node("multiply", factors) if len(factors) > 1 else factors[0]


def subtract(left: Node, right: Node) -> Node:
    """A difference."""
    return Node("add", (left, negate(right)))


ZERO = number(0)
PI = Node("constant", text="π")
IMAGINARY_UNIT = Node("constant", text="i")
INFINITY = Node("constant", text="∞")
