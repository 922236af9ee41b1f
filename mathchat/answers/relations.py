"""Equations and inequalities, and the names and conditions that stand beside a value."""

import re
from dataclasses import replace

from mathchat.answers.asked import Asked
from mathchat.answers.equality import Equality
from mathchat.answers.nodes import ZERO, Node, subtract
from mathchat.answers.regions import FLIPPED
from mathchat.answers.values import Bracketed, Collection, Relation, Scalar, Value, Words
from mathchat.answers.vocabulary import NOT_UNITS

_FIXED_SCALE = r"\bgcd\b|greatest common|relatively prime|as small as possible|no common factor"
_DOMAINS = {"ℝ": "real", "reals": "real", "ℤ": "integer", "integers": "integer", "ℂ": "complex"}
_DOMAINS |= {"ℕ": "natural", "ℚ": "rational"}
_IDLE_WORDS = frozenset(
    ["for", "where", "if", "when", "with", "all", "any", "some", "every", "each", "an", "in", "∈"]
) | {"=", "and", "arbitrary", "constant", "constants", "number", "numbers", "fixed"}


def is_name(value: Value, asked: Asked) -> bool:
    """Whether the left side of an equation only names the answer: `x`, `f(x)`, `AB`, `Area`."""
    if value in asked.subjects:
        return True
    if isinstance(value, Words):
        return not NOT_UNITS.intersection(value.text.lower().split()) - {"least", "most"}
    if isinstance(value, Bracketed):
        return all(is_name(item, asked) for item in value.items)
    if not isinstance(value, Scalar):
        return False
    node = value.node
    if node.op in ("symbol", "apply") or (node.op == "constant" and node.text in "ei"):
        return True
    if node.op == "multiply" and all(
        arg.text.isupper() or "∠" in arg.text for arg in node.args[1:]
    ):
        return all(arg.op == "symbol" for arg in node.args)
    return bool(node.variables()) and value in asked.formulas


def names_another_unknown(name: Value, asked: Asked) -> bool:
    """Whether `m = 17` answers for m where the problem asks for k."""
    wanted = [x for x in asked.subjects if isinstance(x, Scalar) and x.node.variables()]
    if not wanted or name in wanted or not isinstance(name, Scalar) or name.node.op != "symbol":
        return False
    return _in_problem(name.node.text, asked) and all(x.node.op == "symbol" for x in wanted)


def same_name(first: Value, second: Value) -> bool:
    """Whether two left sides name one thing, as `x_1` and `x` do, or `y` and `f(x)`."""
    if not (isinstance(first, Scalar) and isinstance(second, Scalar)):
        return first == second or isinstance(first, Words) or isinstance(second, Words)
    a, b = sorted((first.node, second.node))
    if (a.op, b.op) == ("apply", "symbol"):
        return b.text in ("y", a.text) and b not in a.args
    stems = {node.text.partition("_")[0] for node in (a, b)}
    return a == b or (a.op == b.op == "symbol" and stems in ({"x"}, {"z"}))


def without_names(value: Relation, asked: Asked) -> Relation:
    """An equation without the names on its left: `3/7 ≈ 0.43` from `x = 3/7 ≈ 0.43`."""
    sides, signs = value.sides, value.signs
    while signs:
        left, right = (x.node if isinstance(x, Scalar) else ZERO for x in sides[:2])
        worked_out = len(signs) > 1 and left.variables() and not right.variables()
        recurs = left.op == "symbol" and left.text in right.variables()
        if recurs or not (worked_out or is_name(sides[0], asked)):
            break
        sides, signs = sides[1:], signs[1:]
    return Relation(sides, signs)


def as_tuple(value: Collection, asked: Asked) -> Bracketed | None:
    """The values of `b = 3, a = 11` in the order of their names."""
    named = {
        item.sides[0]: item.sides[-1]
        for item in value.items
        if isinstance(item, Relation) and item.is_equation and is_name(item.sides[0], asked)
    }
    if len(named) != len(value.items) or len(named) < 2 or value.joiner == "or":
        return None
    names = list(named)
    letters: dict[Value, str] = {
        x: x.node.text for x in names if isinstance(x, Scalar) and x.node.text.isascii()
    }
    if set(names) == set(asked.coordinates):
        names = list(asked.coordinates)
    elif len(letters) == len(names):
        names = sorted(letters, key=letters.__getitem__)
    return Bracketed(tuple(named[name] for name in names), "⟨⟩")


def as_assignments(value: Value) -> Value:
    """`(x, y) = (1, 2)` as `x = 1, y = 2`; other values as they are."""
    match value:
        case Relation((Bracketed(names), Bracketed(items)), "=") if len(names) == len(items):
            return Collection(tuple(Relation(pair, "=") for pair in zip(names, items, strict=True)))
    return value


def same_relation(gold: Relation, answer: Relation, asked: Asked, equality: Equality) -> bool:
    """Whether two equations, or two chains of inequalities, agree up to scale."""
    first, second = _comparisons(gold), _comparisons(answer)
    if not first or [sign for sign, _ in first] != [sign for sign, _ in second]:
        return False
    if gold.is_equation and asked.says(_FIXED_SCALE):
        return equality.same(first[0][1], second[0][1])
    return all(
        equality.proportional(a, b, same_sign=sign in "<≤") and bool(a.variables())
        for (sign, a), (_, b) in zip(first, second, strict=True)
    )


def _comparisons(value: Relation) -> list[tuple[str, Node]]:
    """Each link of a chain as a sign and an expression to compare with zero."""
    sides = [side.node for side in value.sides if isinstance(side, Scalar) and not side.unit]
    if len(sides) != len(value.sides):
        return []
    signs = value.signs.replace("≈", "=")
    if signs[0] in ">≥":
        sides, signs = sides[::-1], signs[::-1].translate(FLIPPED)
    return [
        (sign, left if right == ZERO else subtract(left, right))
        for sign, left, right in zip(signs, sides, sides[1:], strict=False)
    ]


def with_gold_letters(gold: Relation, answer: Relation, asked: Asked) -> Relation:
    """Rename the argument and the free constant of `f(t) = t + a` to match `f(x) = x + c`."""
    match gold.sides, answer.sides:
        case (Scalar(head), Scalar(body)), (Scalar(other_head), Scalar(other_body)):
            heads = (head, other_head)
        case _:
            return answer
    if len(head.args) != len(other_head.args) or not all(
        node.op == "apply" and all(arg.op == "symbol" for arg in node.args) for node in heads
    ):
        return answer
    names = {b.text: a.text for a, b in zip(head.args, other_head.args, strict=True)}
    names |= _free_renaming(body, other_body.renamed(names), head.variables(), asked)
    letters = other_body.variables() | names.keys()
    if len({names.get(letter, letter) for letter in letters}) < len(letters):
        return answer  # f(t) = x must not become f(x) = x
    return Relation((Scalar(other_head.renamed(names)), Scalar(other_body.renamed(names))), "=")


def with_gold_parameters(gold: Bracketed, answer: Bracketed, asked: Asked) -> Bracketed:
    """Rename the parameter of a family of solutions, `(t, 2t)`, to match `(k, 2k)`."""
    first, second = ([x.node for x in v.items if isinstance(x, Scalar)] for v in (gold, answer))
    if len(second) != len(answer.items) or not asked.wants_list:
        return answer
    trees = Node("list", tuple(first)), Node("list", tuple(second))
    if not (names := _free_renaming(*trees, frozenset(), asked)):
        return answer
    return replace(answer, items=tuple(Scalar(node.renamed(names)) for node in second))


def _free_renaming(gold: Node, answer: Node, bound: frozenset[str], asked: Asked) -> dict[str, str]:
    """Pair off, as written, the letters that only one side uses, if the problem fixes none."""
    mine, theirs = (
        list(dict.fromkeys(x.text for x in a.walk() if x.op == "symbol" and x.text not in others))
        for a, others in ((gold, answer.variables() | bound), (answer, gold.variables() | bound))
    )
    if len(mine) != len(theirs) or any(_in_problem(name, asked) for name in mine + theirs):
        return {}
    return dict(zip(theirs, mine, strict=True))


def _in_problem(letter: str, asked: Asked) -> bool:
    pattern = rf"(?<![A-Za-z\\]){re.escape(letter)}(?![A-Za-z])"
    return bool(re.search(pattern + "(?! [a-z]{4})" * (letter == "a"), asked.text))


def same_condition(gold: str, answer: str, asked: Asked) -> bool:
    """Whether two conditions agree. One that only names a variable's domain may be left out."""
    first, second = _essence(gold), _essence(answer)
    if first == second:
        return True
    if first and second:
        return False
    given = first or second
    if given[0] == "mod":
        modulus = rf"(mod(ulo)?|divided by)\W*{re.escape(given[-1])}(?!\w)"
        return len(given) == 2 and asked.mentions(modulus)
    if re.match(r"for (all|every|any)\b", gold or answer):
        return set(given) <= {*_DOMAINS.values(), "positive", "nonnegative"}
    return given in (["real"], ["integer"], ["complex"])


def _essence(condition: str) -> list[str]:
    words = [_DOMAINS.get(word, word) for word in condition.replace("modulo", "mod").split()]
    has_formula = any(word[0].isdigit() or word in "<>≤≥≠+-" for word in words) or "mod" in words
    idle = _IDLE_WORDS - {"="} if has_formula else _IDLE_WORDS
    kept = [word for word in words if word not in idle]
    if has_formula or (words[:1] in (["if"], ["when"]) and all(len(word) == 1 for word in kept)):
        return kept
    return [word for word in kept if len(word) > 1]
