"""Compare equations and inequalities, and the names and conditions beside a value."""

import itertools
import re
from collections.abc import Iterator
from string import ascii_letters

from mathchat.answers.compare.expressions import Equality
from mathchat.answers.compare.sets import FLIPPED
from mathchat.answers.compare.wording import Asked
from mathchat.answers.parse.notation import plain
from mathchat.answers.parse.tokens import TRIGONOMETRIC
from mathchat.answers.parse.values import (
    PI,
    ZERO,
    Bracketed,
    Collection,
    Matrix,
    Node,
    Relation,
    Scalar,
    Value,
    Words,
    formulas_in,
    is_symbol,
    number,
    parts_of,
    subtract,
)
from mathchat.answers.parse.vocabulary import NOT_UNITS
from mathchat.answers.patterns import pattern, rewrite

_MAX_FREE_LETTERS = 4
_Y = Node("symbol", text="y")
_AS_FUNCTION = (
    r"(?:\b([A-Za-z]) )?(?:as a function of|in terms of)|\b(?:function|expression|formula)\b"
)
_FIXED_SCALE = r"\bgcd\b|greatest common|relatively prime|as small as possible|no common factor"

_SYNONYMS = [
    (r"\( 0 ∞ \)", "positive real"),
    (r"ℝ|reals", "real"),
    (r"ℕ|natural", "positive integer"),
    (r"ℤ|integers", "integer"),
    (r"ℂ", "complex"),
    (r"ℚ", "rational"),
    (r"modulo", "mod"),
    (r"non (?:- )?negative", "nonnegative"),
]
_SOME = pattern(r"for (some|any)|where")
_DOMAINS = frozenset(["real", "integer", "complex", "rational", "positive", "nonnegative"])
_IDLE_WORDS = frozenset(
    ["for", "where", "if", "when", "with", "all", "any", "some", "every", "each", "an", "in", "∈"]
) | {"=", "and", "arbitrary", "constant", "constants", "number", "numbers", "fixed"}


def is_name(value: Value, asked: Asked) -> bool:
    """Whether the left side of an equation only names the answer: `x`, `f(x)`, `AB`, `Area`."""
    if value in asked.subjects:
        return True
    if isinstance(value, Words):
        return not NOT_UNITS.intersection(value.text.lower().split()) - {"least", "most"}
    if isinstance(value, Bracketed | Matrix):
        return all(is_name(part, asked) for part in parts_of(value))
    if not isinstance(value, Scalar):
        return False
    node = value.node
    if node.op in ("symbol", "apply") or (node.op == "constant" and node.text in "ei"):
        return True
    is_figure = all(arg.text.isupper() or "∠" in arg.text for arg in node.args[1:])
    if node.op == "multiply" and is_figure:
        return all(arg.op == "symbol" for arg in node.args)
    if not node.variables():
        return False
    return value in asked.formulas or (
        _is_measure(node) and not asked.subjects and not asked.says("equation (of|for)")
    )


def _is_measure(node: Node) -> bool:
    """Whether an expression is what problems ask for: `sin θ`, `|v|`, `AB/CD`, `M^9`."""
    if node.calls(*TRIGONOMETRIC):
        return not node.has("add")
    leaves = [part for part in node.walk() if not part.args]
    if node.calls("abs"):
        return all(leaf.op == "symbol" and leaf.text not in "xy" for leaf in leaves)
    if node.op == "power":
        return node.args[0].text.isupper() and node.args[0].op == "symbol"
    return node.op == "divide" and all(leaf.text.isupper() for leaf in leaves)


def names_another_unknown(name: Value, asked: Asked) -> bool:
    """Whether `m = 17` answers for m where the problem asks for k."""
    wanted = [x for x in asked.subjects if isinstance(x, Scalar) and x.node.variables()]
    if not wanted or name in wanted or not is_symbol(name):
        return False
    return asked.uses(name.node.text) and all(map(is_symbol, wanted))


def same_name(first: Value, second: Value) -> bool:
    """Whether two left sides name one thing, as `x_1` and `x` do, or `y` and `f(x)`."""
    if isinstance(first, Words) and isinstance(second, Words):
        mine, theirs = (set(x.text.lower().split()) - {"the", "of"} for x in (first, second))
        return mine <= theirs or theirs <= mine
    if not (isinstance(first, Scalar) and isinstance(second, Scalar)):
        return first == second or isinstance(first, Words) or isinstance(second, Words)
    a, b = sorted((first.node, second.node))
    if (a.op, b.op) == ("apply", "symbol"):
        return b.text in ("y", a.text) and b not in a.args
    stems = {node.text.partition("_")[0] for node in (a, b)}
    if a.op == b.op == "apply":
        return a.args == b.args and (a.text == b.text or stems == {"f"})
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


def named_values(value: Collection, asked: Asked) -> dict[Value, Value]:
    """The values of `b = 3, a = 11` by their names. Empty for a list that is no such system."""
    items = list(unchained(*value.items))
    named = {
        item.sides[0]: item.sides[-1]
        for item in items
        if isinstance(item, Relation) and item.is_equation and is_name(item.sides[0], asked)
    }
    return named if len(named) == len(items) > 1 and value.joiner != "or" else {}


def in_order(named: dict[Value, Value], asked: Asked, *, by_custom: bool = True) -> list[Value]:
    """Named values in the order that the problem gives their names, or else as they are written.

    `by_custom` puts names such as x, y, z or a_1, a_2 in their usual order.
    """
    letters = {name: name.node.text for name in named if isinstance(name, Scalar)}
    initials = "".join(sorted({text[:1] for text in letters.values()}))
    is_run = len(letters) == len(named) and all(letters.values()) and initials in ascii_letters
    is_usual = by_custom and is_run and not asked.wants_parts
    order = sorted(letters, key=letters.__getitem__) if is_usual else named
    return [named[name] for name in asked.order_of(list(named)) or order]


def unchained(*values: Value) -> Iterator[Value]:
    """Some values, with each `a = b = 1` among them as `a = 1` and `b = 1`."""
    for value in values:
        sides = value.sides if isinstance(value, Relation) and set(value.signs) == {"="} else ()
        if sides and all(map(is_symbol, sides[:-1])) and not is_symbol(sides[-1]):
            yield from (Relation((name, sides[-1]), "=") for name in sides[:-1])
        else:
            yield value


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
    if all(
        equality.proportional(a, b, same_sign=sign in "<≤") and bool(a.variables())
        for (sign, a), (_, b) in zip(first, second, strict=True)
    ):
        return True
    if gold.signs != "=" or asked.says(r"\bform\b"):
        return False
    pairs = [(gold, answer)] + [(answer, gold)] * (not asked.says(_AS_FUNCTION))
    return any(_is_solved_as(curve, function, equality) for curve, function in pairs)


def is_function_of(curve: Relation, formula: Value, asked: Asked, equality: Equality) -> bool:
    """Whether `10/x` gives the curve `xy = 10`, where the problem asks for y."""
    asks = re.search(_AS_FUNCTION, re.sub(r"\$|\\[()]", "", asked.question))
    named = [Scalar(Node("symbol", text=asks[1]))] if asks and asks[1] else asked.subjects
    names = named or [Scalar(_Y)] * bool(asks or asked.says(r"relation|var(y|ies)|proportional"))
    return any(_is_solved_as(curve, Relation((name, formula), "="), equality) for name in names)


def _is_solved_as(curve: Relation, function: Relation, equality: Equality) -> bool:
    """Whether an equation has just one solution for a letter, and it is the one given."""
    match function.sides, _comparisons(curve):
        case (Scalar(letter), Scalar(formula, None)), [("=", zero)] if formula.variables():
            letter = _Y if letter.op == "apply" else letter
        case _:
            return False
    others = zero.variables() - {letter.text}
    if letter.op != "symbol" or others == zero.variables() or formula.variables() != others:
        return False
    if not equality.line(zero, letter) or not equality.same(zero.replaced(letter, formula), ZERO):
        return False
    # xy = x² is y = x together with the line x = 0.
    lines = (
        zero.replaced(Node("symbol", text=x), number(n)) for x in others for n in range(-9, 10)
    )
    return not any(equality.same(line, ZERO) for line in lines)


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


def with_gold_letters(gold: Relation, answer: Relation, asked: Asked) -> Iterator[Relation]:
    """The answer, then each way to rename `f(t) = t + a` to match `f(x) = x + c`."""
    yield answer
    match gold.sides, answer.sides:
        case (Scalar(head), Scalar(body)), (Scalar(other_head), Scalar(other_body)):
            heads = (head, other_head)
        case _:
            return
    if len(head.args) != len(other_head.args) or not all(
        node.op == "apply" and all(arg.op == "symbol" for arg in node.args) for node in heads
    ):
        return
    arguments = {b.text: a.text for a, b in zip(head.args, other_head.args, strict=True)}
    letters = other_body.variables() | arguments.keys()
    mine, theirs = body.variables(), other_body.renamed(arguments).variables()
    # Unless all such functions are asked for, nothing shows that a letter on both sides is free.
    bound = head.variables() | (set() if asked.wants_list else mine & theirs)
    free = [sorted(x for x in side - bound if not asked.uses(x)) for side in (mine, theirs)]
    count = len(free[0]) if len(free[0]) == len(free[1]) <= _MAX_FREE_LETTERS else 0
    for order in itertools.permutations(free[0], count):
        names = dict(zip(free[1], order, strict=False)) | arguments
        # f(t) = x must not become f(x) = x.
        if len({names.get(letter, letter) for letter in letters}) == len(letters):
            yield Relation(tuple(Scalar(x.renamed(names)) for x in (other_head, other_body)), "=")


def same_condition(gold: str, answer: str, asked: Asked) -> bool:
    """Whether two conditions agree.

    One may be left out if it only names a variable's domain, or repeats the problem.
    """
    first, second = _essence(gold), _essence(answer)
    if first == second:
        return True
    if first and second:
        # The value's free constant may have been renamed, as in "for some c > 0".
        letters = [x[0] for x in (first, second) if len(x[0]) == 1 and x[0].isalpha()]
        is_free = len(letters) == 2 and not any(asked.uses(x) for x in letters)
        return is_free and first[1:] == second[1:] and bool(_SOME.match(gold))
    given = first or second
    if given[0] == "mod":
        modulus = rf"(mod(ulo)?|divided by)\W*{re.escape(given[-1])}(?!\w)"
        return len(given) == 2 and asked.mentions(modulus)
    if given == ["real"] and not gold and asked.says(r"\b(in|all) (\w+ )?integers?\b"):
        return asked.mentions(r"real|\{R\}")
    if not _DOMAINS.issuperset(given):
        return _is_given("".join(word for word in given if word not in _DOMAINS), asked)
    if re.match(r"for (all|every|any)\b", gold or answer):
        return True
    if {"positive", "nonnegative"}.isdisjoint(given):
        return given != ["rational"] or asked.mentions(r"rational|\{Q\}")
    return asked.positive or ("integer" in given and not asked.mentions("integer|real"))


def changes_meaning(value: Value, gold: str, answer: str) -> bool:
    """Whether a condition that is harmless after most formulas is not so after this one.

    `kπ` is a family for all integers k, and `f(x) = 3x` must hold for all x.
    """
    if _essence(gold) == _essence(answer) and ("some" in gold) == ("some" in answer):
        return False
    nodes = formulas_in(value)
    arguments = {name for node in nodes if node.op == "apply" for name in node.variables()}
    some = re.match(r"for some((?:(?! for ).)*)", answer)
    if some and arguments.intersection(some[1].split()):
        return True
    bound = set(f"{gold} {answer}".split()) & set("klmn")
    is_angle = any(PI in node.walk() and node.variables() & bound for node in nodes)
    is_linear = not any(node.has("call", "power") for node in nodes)
    said = {*_essence(gold), *_essence(answer)}
    return is_angle and is_linear and ("positive" in said or "real" in said)


def _is_given(bound: str, asked: Asked) -> bool:
    """Whether the problem already sets a bound such as `n ≥ 2`."""
    if re.fullmatch(r"x≠-?\d+", bound):
        return True  # as after a fraction is simplified
    if bound == "prime":
        return asked.mentions("prime")
    if not re.fullmatch(r"[a-z][>≥]\d+", bound):
        return False
    if bound in ("x>0", "n≥1") and not asked.text:
        return True
    if re.fullmatch(r".>0|[kmnt]≥1", bound) and asked.positive:
        return True
    return bool(re.search(rf"{bound}(?!\d)", plain(asked.text).replace(" ", "")))


def _essence(condition: str) -> list[str]:
    words = rewrite(condition, _SYNONYMS).split()
    has_formula = any(word[0].isdigit() or word in "<>≤≥≠+-" for word in words) or "mod" in words
    idle = _IDLE_WORDS - {"="} if has_formula else _IDLE_WORDS
    kept = [word for word in words if word not in idle]
    if has_formula or (words[:1] in (["if"], ["when"]) and all(len(word) == 1 for word in kept)):
        return kept
    return [word for word in kept if len(word) > 1]
