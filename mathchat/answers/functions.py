"""The functions that an answer may name, and the SymPy and NumPy constructors."""

from mathchat.answers.limits import UnreadableError
from mathchat.answers.nodes import IMAGINARY_UNIT, Node, call, multiply, number

TRIGONOMETRIC = ("sin", "cos", "tan", "cot", "sec", "csc")
FUNCTIONS = {
    **{name: name for name in (*TRIGONOMETRIC, "sinh", "cosh", "tanh", "exp", "ln", "lg")},
    **{name: name for name in ("sqrt", "cbrt", "root", "log2", "factorial", "gcd", "lcm")},
    **{prefix + name: "arc" + name for name in TRIGONOMETRIC for prefix in ("a", "arc")},
    **{spelling: name for name in ("abs", "max", "min") for spelling in (name, name.title())},
    "log": "ln",
    "log10": "lg",
    "floor": "floor",
    "ceil": "ceil",
    "ceiling": "ceil",
    "binomial": "binom",
    "comb": "binom",
    "Mod": "mod",
    "cis": "cis",
}
"""Each spelling of a function, with its one name."""

_ARITY = {"binom": 2, "mod": 2, "root": 2, "log": 2}
_ANY_ARITY = ("max", "min", "gcd", "lcm")

_INTERVALS = {"Interval": "[]", "Intervalopen": "()", "IntervalLopen": "(]", "IntervalRopen": "[)"}
_REGIONS = {"Union": "∪", "Intersection": "∩", "Complement": "∖"}
_RELATIONS = {"Eq": "=", "Ne": "≠", "Lt": "<", "Le": "≤", "Gt": ">", "Ge": "≥"}
_WRAPPERS = ("array", "Integer", "Float", "Decimal", "float", "int", "mpf", "complex")
_MATRICES = ("Matrix", "matrix", "ImmutableMatrix")
PYTHON_CALLS = frozenset(
    [
        *(*_INTERVALS, *_REGIONS, *_RELATIONS, *_WRAPPERS, *_MATRICES),
        *("Rational", "Fraction", "FiniteSet", "frozenset", "And", "Or"),
        *("Point", "Point2D", "Point3D"),
    ]
)


def apply_function(name: str, args: tuple[Node, ...]) -> Node:
    """The tree for a named function or constructor of some operands."""
    if name in PYTHON_CALLS:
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
    if name == "FiniteSet" or name.startswith("Point"):
        return Node("brackets", args, "⦃⦄" if name == "FiniteSet" else "⟨⟩")
    if len(args) == 2:
        return _construct_pair(name, *args)
    if len(args) == 1 and name in _MATRICES:
        rows = (row.args if row.op == "brackets" else (row,) for row in args[0].args)
        return Node("matrix", tuple(Node("list", row) for row in rows))
    if len(args) == 1 and name in (*_WRAPPERS, "Rational", "Fraction", "frozenset"):
        return args[0]
    raise UnreadableError(f"{name} has the wrong number of arguments")


def _construct_pair(name: str, first: Node, second: Node) -> Node:
    if name in _INTERVALS:
        return Node("region", (Node("brackets", (first, second), _INTERVALS[name]),), "∪")
    if name in _RELATIONS:
        return Node("relation", (first, second), _RELATIONS[name])
    if name in ("Rational", "Fraction"):
        return Node("divide", (first, second))
    if name == "complex":
        return Node("add", (first, multiply(second, IMAGINARY_UNIT)))
    raise UnreadableError(f"{name} has the wrong number of arguments")
