"""Parse tokens into a tree: first arithmetic, then lists, relations, matrices and units."""

import itertools

from mathchat.answers.limits import MAX_DEPTH, MAX_ITEMS, LimitError, UnreadableError
from mathchat.answers.parse.tokens import END, TRIGONOMETRIC, Token, apply_function
from mathchat.answers.parse.values import Node, call, multiply, negate, number
from mathchat.answers.parse.vocabulary import FOREIGN_CHANGE, NOT_UNITS, SCALES, unit_name

FIGURE_SIGNS = ("⊥", "∥", "∦", "≅", "∽")
_FENCES = {"⌊": ("⌋", "floor"), "⌈": ("⌉", "ceil"), "|": ("|", "abs")}
_CURRENCIES = ("¤", "€", "£")
_FACTOR_SIGNS = ("(", "{", "[", "π", "⌊", "⌈", "\\frac", "\\binom", "\\overline", "\\sum", "\\prod")

_RELATIONS = ("=", "≈", "<", ">", "≤", "≥", "≠", "∈", "∉", *FIGURE_SIGNS)
_CLOSERS = {"(": (")", "]"), "[": ("]", ")"), "{": ("}",), "⦃": ("⦄",), "⟨": ("⟩",)}
_ALL_CLOSERS = (")", "]", "}", "⦄", "⟩")
_MATRICES = ("matrix", "pmatrix", "bmatrix", "smallmatrix", "array")
_ROWS = ("cases", "aligned", "align", "align*", "gathered")
_CASES = ("for", "if", "when", "otherwise")
_MAX_CASE_TOKENS = 40
_MAX_UNIT_WORDS = 6


def parse(tokens: list[Token]) -> Node:
    """The tree of a whole answer."""
    parser = _Parser(tokens)
    node = parser.alternatives()
    if parser.peek() != END:
        raise UnreadableError(f"it has an unexpected {parser.peek().text}")
    return node


class _Parser:
    """Recursive descent, from `alternatives` down to `_operand`."""

    def __init__(self, tokens: list[Token]) -> None:
        self._rest = tokens[::-1]
        self._depth = 0
        self._inside_bars = False

    def peek(self, ahead: int = 0) -> Token:
        """A coming token, without taking it."""
        return self._rest[-1 - ahead] if ahead < len(self._rest) else END

    def take(self) -> Token:
        if not self._rest:
            raise UnreadableError("it ends too early")
        return self._rest.pop()

    def at(self, *signs: str) -> bool:
        """Whether one of these signs comes next."""
        rest = self._rest  # not by `peek`, as this is most of what the parser does
        return bool(rest) and rest[-1].text in signs and rest[-1].kind == "sign"

    def accept(self, *signs: str) -> str:
        """Take and return the next token if it is one of these signs; otherwise return ""."""
        is_next = (rest := self._rest) and rest[-1].text in signs and rest[-1].kind == "sign"
        return rest.pop().text if is_next else ""

    def expect(self, *signs: str) -> str:
        """Take the next token, which must be one of these signs."""
        if not self.at(*signs):
            raise UnreadableError(f"a {signs[0]} is missing")
        return self.take().text

    def nested(self) -> "_Parser":
        """Count one level of nesting, for the length of a `with` block."""
        return self

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise LimitError(f"it is nested more than {MAX_DEPTH} deep")

    def __exit__(self, *_: object) -> None:
        self._depth -= 1

    def _sum(self) -> Node:
        terms = [self._signed_term()]
        while self.at("+", "-", "±", "∓"):
            terms.append(self._signed_term())
        return Node("add", tuple(terms)) if len(terms) > 1 else terms[0]

    def _signed_term(self) -> Node:
        if sign := self.accept("+", "-", "±", "∓", *_CURRENCIES):
            with self.nested():
                return _with_sign(sign, self._signed_term())
        above = [self._mixed_number() or self._power()]
        below: list[Node] = []
        while (sign := self.accept("*", "/")) or self._at_factor((below or above)[-1]):
            (below if sign == "/" else above).append(self._signed_power())
        term = Node("divide", (multiply(*above), multiply(*below))) if below else multiply(*above)
        if not self.accept("\\bmod"):
            return term
        with self.nested():
            return call("mod", term, self._signed_term())

    def _at_factor(self, previous: Node) -> bool:
        token = self.peek()
        if token.kind == "number" and previous.op in ("number", "words"):
            raise UnreadableError("two numbers stand side by side")
        if token.kind == "word":
            return len(token.text) == 1 and not unit_name(token.text)
        if token.kind == "sign":
            opens_bars = token.text == "|" and not self._inside_bars
            return token.text in _FACTOR_SIGNS or opens_bars or token.text.startswith("\\begin")
        return token.kind in ("number", "letter", "function")

    def _mixed_number(self) -> Node | None:
        if not (self.peek().text.isdigit() and self.peek(1).text == "\\frac"):
            return None
        with self.nested():
            whole, part = number(self.take().text), self._operand()
            if part.op == "divide" and all(arg.is_whole for arg in part.args):
                return self._suffixes(Node("add", (whole, part)))
            return multiply(whole, self._suffixes(part))

    def _signed_power(self) -> Node:
        if sign := self.accept("+", "-", "±", *_CURRENCIES):
            with self.nested():
                return _with_sign(sign, self._signed_power())
        return self._power()

    def _power(self) -> Node:
        with self.nested():
            return self._suffixes(self._operand())

    def _suffixes(self, node: Node) -> Node:
        sign = self.accept("^", "!", "°", "%", *_CURRENCIES)
        if not sign:
            return node
        if sign == "^":
            node = Node("power", (node, self._exponent()))
        elif sign == "!":
            node = call("double_factorial" if self.accept("!") else "factorial", node)
        else:
            node = Node("mark", (node,), sign)
        with self.nested():
            return self._suffixes(node)

    def _exponent(self) -> Node:
        with self.nested():
            if sign := self.accept("-", "+"):
                return _with_sign(sign, self._exponent())
            exponent = self._operand()
            return Node("power", (exponent, self._exponent())) if self.accept("^") else exponent

    def _operand(self) -> Node:
        token = self.peek()
        if token.kind in ("number", "numeral"):
            return Node("number" if token.kind == "number" else "numeral", text=self.take().text)
        if token.kind == "letter":
            return self._variable()
        if token.kind == "function":
            return self._function(self.take().text)
        if self.at("π", "∞"):
            return Node("constant", text=self.take().text)
        if command := self.accept("\\frac", "\\binom"):
            parts = (self._macro_argument(), self._macro_argument())
            return Node("divide", parts) if command == "\\frac" else call("binom", *parts)
        if self.accept("\\overline"):
            return _overlined(self._macro_argument())
        if command := self.accept("\\sum", "\\prod"):
            return self._series("add" if command == "\\sum" else "multiply")
        return self._structure()

    def _series(self, operation: str) -> Node:
        self.expect("_")
        start = self._macro_argument()
        if (start.op, start.text) != ("relation", "=") or start.args[0].args:
            raise UnreadableError("a sum or product has no index")
        self.expect("^")
        index, first = start.args
        last = self._macro_argument()
        # Numbering the index by depth keeps it apart from other variables and other indices.
        bound = Node("index", text=str(self._depth))
        body = _indexed_by(self._signed_term(), index).replaced(index, bound)
        return Node("series", (bound, first, last, body), operation)

    def _macro_argument(self) -> Node:
        with self.nested():
            if self.peek().kind == "number" and self.peek().text.isdigit():
                digits = self.take().text  # \frac12 takes them one by one.
                self._rest += [Token("number", digits[1:])] if digits[1:] else []
                return number(digits[0])
            return self._operand()

    def _variable(self) -> Node:
        name = self.take().text
        if name in "∠△":
            name += self._corners(name)
        if self.accept("_"):
            shifts = self.peek(2).text in ("+", "-") and self.peek(3).kind in ("number", "letter")
            if self.at("{") and shifts and self.peek(4).text == "}":  # as in a_{n+1}
                return Node("apply", (self._macro_argument(),), name + "_")
            name += "_" + self._subscript()
        while self.accept("'"):
            name += "'"
        if name.endswith("'") and self.accept("_"):  # x'_1 is x_1'
            name = name.replace("'", f"_{self._subscript()}'", 1)
        if self.at("(") and (self._is_function(name) or self._at_definition(name)):
            return Node("apply", self._arguments(), name)
        return Node("constant" if name in ("e", "i") else "symbol", text=name)

    def _corners(self, figure: str) -> str:
        """The points that name an angle or a triangle. ∠CBA is ∠ABC."""
        points = ""
        while (token := self.peek()).kind == "letter" or (
            token.kind == "word" and token.text.isupper()
        ):
            points += self.take().text
            if self.at("'") and self.peek(1).kind == "letter":
                points += self.take().text
        is_bare = points.isalpha() and not self.at("_", "'")
        return min(points, points[::-1]) if figure == "∠" and is_bare else points

    def _is_function(self, name: str) -> bool:
        """Whether a letter before a parenthesis is a function: f(x + 1), d(2n), not g(g + 1)."""
        coming = (self.peek(ahead).text for ahead in range(1, 20))
        inside = list(itertools.takewhile(lambda text: text != ")", coming))
        if name[0] in "fgφ":
            return name not in inside or inside[inside.index(name) + 1 :][:1] == ["("]
        if name in "dμστω":
            return {name, "+", "-", "\\frac", "/"}.isdisjoint(inside)
        return name in "hpqFGPQ" and len(inside) == 1

    def _at_definition(self, name: str) -> bool:
        """Whether `(x) =` follows, so that p(x) is a function and not a product."""
        for ahead in range(1, 8):
            token = self.peek(ahead)
            if token.text == ")":
                return self.peek(ahead + 1).text in ("=", "≈")
            is_operator = token.kind == "sign" and (token.text, ahead) != ("-", 1)
            if token.text == name or (is_operator and token.text != ","):
                return False
        return False

    def _subscript(self) -> str:
        if not self.accept("{"):
            return self.take().text
        pieces, depth = [], 1
        while depth := depth + {"{": 1, "}": -1}.get(self.peek().text, 0):
            pieces.append(self.take().text)
        self.take()
        return "".join(pieces)

    def _function(self, name: str) -> Node:
        if name == "sqrt":
            index = self._bracket() if self.at("[") else number(2)
            with self.nested():
                return call("root", self._operand(), index)
        base = None
        if name in ("lg", "ln") and self.accept("_"):
            after = self.peek(1)
            is_whole = after.kind not in ("sign", "end") or after.text in _FACTOR_SIGNS
            base = self._operand() if is_whole else self._macro_argument()  # \log_28 is log_2 8.
        exponent = self._exponent() if self.accept("^") else None
        if exponent == negate(number(1)) and name in TRIGONOMETRIC:
            name, exponent = "arc" + name, None
        if name == "lg" and (self.peek().text, self.peek(1).text) == ("{", "("):
            name = "ln"  # SymPy's LaTeX for the natural logarithm
        args = self._function_arguments()
        node = apply_function("log", (*args, base)) if base else apply_function(name, args)
        return Node("power", (node, exponent)) if exponent else node

    def _function_arguments(self) -> tuple[Node, ...]:
        if self.at("("):
            return self._arguments()
        if self.at("{") and self.peek(1) == Token("sign", "("):
            return (self._macro_argument(),)
        if self.at("⦃"):
            return self._structure().args
        factors = [self._signed_power()]
        while self._at_factor(factors[-1]) and self.peek().kind != "function" and not self.at("("):
            factors.append(self._power())
        return (multiply(*factors),)

    def alternatives(self) -> Node:
        """Parse lists joined by `or`, semicolons or row ends, which bind less than commas."""
        if self.peek().kind == "number" and self.peek(1).text in ("", "}"):
            return number(self.take().text)  # as most are, which saves a dozen calls
        items, joiner = [self._listing()], ","
        while sign := self.accept("or", ";", "⏎"):
            if self.peek().text.startswith("\\end"):
                break
            sign = self.accept("alternatively", "or", "and") or sign
            joiner = sign if sign in ("or", "alternatively") else joiner
            items.append(self._listing())
        return _joined(items, joiner)

    def _listing(self) -> Node:
        items, joiner = [self._item()], ","
        while sign := self.accept(",", "and"):
            if self.at("or", "⏎") or self.peek().text.startswith("\\end"):
                break
            joiner = self.accept("and") or (sign if sign == "and" else joiner)
            items.append(self._item())
        return _joined(items, joiner)

    def _item(self) -> Node:
        node = self._relation()
        is_domain = self.peek(2).text == "∈" and self.peek(3).text in tuple("ℝℤℕℚℂ")  # , k ∈ ℤ
        if self.at(",") and (self.peek(1).kind == "qualifier" or is_domain):
            self.take()
        elif self.peek().kind != "qualifier":
            return node
        return Node("qualified", (node,), self._condition())

    def _condition(self) -> str:
        words, depth = [], 0
        while (token := self.peek()) != END and not token.text.startswith("\\end"):
            new_formula = token.text in (",", "and") and self._formula_follows()
            if not depth and (self.at("or", ";", "⏎", *_ALL_CLOSERS) or new_formula):
                break
            depth += (token.text in _CLOSERS) - (token.text in _ALL_CLOSERS)
            words.append(self.take().text)
        return " ".join(word for word in words if word not in "{},.")

    def _formula_follows(self) -> bool:
        """Whether the comma or "and" that comes next ends a condition."""
        if "(" in (self.peek(1).text, self.peek(2).text):
            return True
        coming = (self.peek(ahead) for ahead in range(2, _MAX_CASE_TOKENS))
        return self.peek(1).kind != "qualifier" and any(token.text in _CASES for token in coming)

    def _relation(self) -> Node:
        self.accept("=", "≈")
        sides, signs = [self._sets()], ""
        while sign := self.accept(*_RELATIONS):
            signs += self.accept("≈") or sign
            sides.append(self._sets())
        return Node("relation", tuple(sides), signs) if signs else sides[0]

    def _sets(self, first: Node | None = None) -> Node:
        operands = [first or self._quantity()]
        sign = self.peek().text
        while sign in ("∪", "∩", "∖") and self.accept(sign):
            operands.append(self._quantity())
        if not operands[1:]:
            return operands[0]
        with self.nested():
            return self._sets(Node("region", tuple(operands), sign))

    def _quantity(self) -> Node:
        parts = [self._sum()]
        while self.accept(":"):
            parts.append(self._sum())
        if len(parts) == 2 and parts[0].op == "words":
            return Node("relation", tuple(parts), "=")
        node = Node("ratio", tuple(parts)) if len(parts) > 1 else parts[0]
        if self.peek().kind == "word" and self.peek().text.lower() in SCALES:
            node = multiply(node, number(SCALES[self.take().text.lower()]))
        return Node("unit", (node,), self._unit()) if self.peek().kind == "word" else node

    def _unit(self) -> str:
        words: list[str] = []
        while self.peek().kind == "word" or self.at("/", "^"):
            if self.accept("^"):
                braced = self.accept("{")
                words.append("^" + self.accept("-") + self.take().text)
                if braced:
                    self.expect("}")
            elif self.accept("/"):
                words += ["/", self.take().text.lower()]
            else:
                words.append(self.take().text.lower())
        doubtful = {*NOT_UNITS, *SCALES}.intersection(words)
        if unit_name(words[0]):
            doubtful -= {"squared", "cubed"}
        doubtful |= set(filter(FOREIGN_CHANGE.search, words))
        if doubtful or len(words) > _MAX_UNIT_WORDS or any(word[0].isdigit() for word in words):
            raise UnreadableError("the words after the value are not a unit")
        return " ".join(words)

    def _structure(self) -> Node:
        token = self.peek()
        if token.kind == "word":
            return self._words()
        if self.at(*_CLOSERS):
            return self._bracket()
        if self.at(*_FENCES):
            closer, function = _FENCES[self.take().text]
            outer, self._inside_bars = self._inside_bars, closer == "|"
            inner, self._inside_bars = self._sum(), outer
            self.expect(closer)
            return call(function, inner)
        if sign := self.accept("ℝ", "∅", "ℤ", "ℕ", "ℚ", "ℂ"):
            special = {"ℝ": Node("region", text="ℝ"), "∅": Node("brackets", text="⦃⦄")}
            return special.get(sign, Node("words", text=sign))
        if token.text.startswith("\\begin"):
            return self._environment(self.take().text.removeprefix("\\begin")[1:-1])
        raise UnreadableError(f"it has an unexpected {self.take().text}")

    def _words(self) -> Node:
        words = [self.take().text]
        if len(words[0]) > 1 or self.peek().kind == "word":
            while self.peek().kind in ("word", "number"):
                words.append(self.take().text)
        return Node("words", text=" ".join(words))

    def _arguments(self) -> tuple[Node, ...]:
        self.expect("(")
        items = [self._relation()]
        while self.accept(","):
            items.append(self._relation())
        self.expect(")")
        return tuple(items)

    def _bracket(self) -> Node:
        opener = self.take().text
        outer, self._inside_bars = self._inside_bars, False
        inner = Node("list", text=",") if self.at(*_CLOSERS[opener]) else self.alternatives()
        if opener == "{" and (infix := self.accept("\\over", "\\choose")):
            parts = (inner, self._sum())
            inner = Node("divide", parts) if infix == "\\over" else call("binom", *parts)
        self._inside_bars = outer
        brackets = opener + self.expect(*_CLOSERS[opener])
        if inner.op == "list" and inner.text == ",":
            return Node("brackets", inner.args, "⦃⦄" if opener == "{" else brackets)
        if brackets in ("(]", "[)"):
            raise UnreadableError("an interval has only one end")
        return Node("brackets", (inner,), brackets) if opener == "⦃" else inner

    def _environment(self, name: str) -> Node:
        if name in _MATRICES:
            node = self._matrix()
        elif name in _ROWS:
            self._drop_alignment(name)
            node = self.alternatives()
        else:
            raise UnreadableError(f"it has an unknown environment, {name}")
        self.expect(f"\\end{{{name}}}")
        return node

    def _drop_alignment(self, name: str) -> None:
        """Remove each `&`; in `cases` it starts a condition."""
        kept: list[Token] = []
        while not self.peek().text.startswith("\\end"):
            token = self.take()
            if token.text == "," and self.at("&"):
                continue
            if token.text != "&":
                kept.append(token)
            elif name == "cases" and self.peek().kind != "qualifier" and not self.at("="):
                kept.append(Token("qualifier", "if"))
        self._rest += kept[::-1]

    def _matrix(self) -> Node:
        rows = []
        while not self.peek().text.startswith("\\end"):
            cells = [self._sum()]
            while self.accept("&"):
                cells.append(self._sum())
            rows.append(Node("list", tuple(cells)))
            if not self.accept("⏎"):
                break
        return Node("matrix", tuple(rows))


def _joined(items: list[Node], joiner: str) -> Node:
    if len(items) > MAX_ITEMS:
        raise LimitError(f"it lists more than {MAX_ITEMS} items")
    return Node("list", tuple(items), joiner) if len(items) > 1 else items[0]


def _with_sign(sign: str, node: Node) -> Node:
    if sign in "+-":
        return negate(node) if sign == "-" else node
    return Node("sign" if sign in "±∓" else "mark", (node,), sign)


def _indexed_by(node: Node, index: Node) -> Node:
    """A series' term, with each `a_k` in it as a function of the index k."""
    stem, _, subscript = node.text.partition("_")
    if node.op == "symbol" and subscript == index.text:
        return Node("apply", (index,), stem + "_")
    return node.with_args(*(_indexed_by(arg, index) for arg in node.args))


def _overlined(node: Node) -> Node:
    """A segment such as CD, or else a conjugate or a mean, which stays unevaluated."""
    if node.op == "words" and node.text.isupper():
        return node
    is_segment = node.op == "multiply" and all(arg.text.isupper() for arg in node.args)
    return node.sorted() if is_segment else Node("apply", (node,), "overline")
