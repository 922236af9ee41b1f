"""Parse arithmetic: sums, products, powers, fractions, roots and functions."""

import itertools
from abc import ABC, abstractmethod

from mathchat.answers.functions import TRIGONOMETRIC, apply_function
from mathchat.answers.limits import UnreadableError
from mathchat.answers.nodes import Node, call, multiply, negate, number
from mathchat.answers.tokens import Cursor, Token
from mathchat.answers.units import unit_name

_FENCES = {"⌊": ("⌋", "floor"), "⌈": ("⌉", "ceil"), "|": ("|", "abs")}
_CURRENCIES = ("¤", "€", "£")
_FACTOR_SIGNS = ("(", "{", "[", "π", "⌊", "⌈", "\\frac", "\\binom", "\\overline", "\\sum", "\\prod")
_MINUS_ONE = negate(number(1))


class ArithmeticParser(Cursor, ABC):
    """Recursive descent over the arithmetic between an answer's commas and relations."""

    _inside_bars = False

    @abstractmethod
    def structure(self) -> Node:
        """Parse an operand that can hold more than arithmetic, such as a bracket."""

    @abstractmethod
    def arguments(self) -> tuple[Node, ...]:
        """Parse a function's arguments with their parentheses."""

    def sum(self) -> Node:
        """Parse terms with signs between them."""
        terms = [self._signed_term()]
        while self.at("+", "-", "±", "∓"):
            terms.append(self._signed_term())
        return Node("add", tuple(terms)) if len(terms) > 1 else terms[0]

    def _signed_term(self) -> Node:
        if sign := self.accept("+", "-", "±", "∓", *_CURRENCIES):
            with self.nested():
                return _with_sign(sign, self._signed_term())
        factors = [self._mixed_number() or self._power()]
        while True:
            if self.accept("*"):
                factors.append(self._signed_power())
            elif self.at("/", "\\bmod"):
                return self._quotients(multiply(*factors))
            elif self._at_factor():
                factors.append(self._next_factor(factors[-1]))
            else:
                return multiply(*factors)

    def _quotients(self, first: Node) -> Node:
        """Parse the rest of a term from its first division sign, left to right."""
        above = [first]
        below: list[Node] = []
        while True:
            if self.accept("\\bmod"):
                with self.nested():
                    return call("mod", _quotient(above, below), self._signed_term())
            if self.accept("/"):
                below.append(self._signed_power())
            elif self.accept("*"):
                above.append(self._signed_power())
            elif self._at_factor():
                above.append(self._next_factor(below[-1]))
            else:
                return _quotient(above, below)

    def _at_factor(self) -> bool:
        token = self.peek()
        if token.kind == "word":
            return len(token.text) == 1 and not unit_name(token.text)
        if token.kind == "sign":
            opens_bars = token.text == "|" and not self._inside_bars
            return token.text in _FACTOR_SIGNS or opens_bars or token.text.startswith("\\begin")
        return token.kind in ("number", "letter", "function")

    def _next_factor(self, previous: Node) -> Node:
        if self.peek().kind == "number" and previous.op in ("number", "words"):
            raise UnreadableError("two numbers stand side by side")
        return self._power()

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
        if self.at(*_FENCES):
            return self._fenced(*_FENCES[self.take().text])
        return self.structure()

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
        body = self._signed_term().replaced(index, bound)
        return Node("series", (bound, first, last, body), operation)

    def _macro_argument(self) -> Node:
        with self.nested():
            if self.peek().kind == "number" and self.peek().text.isdigit():
                return number(self.take_digit())
            return self._operand()

    def _fenced(self, closer: str, function: str) -> Node:
        outer, self._inside_bars = self._inside_bars, closer == "|"
        inner = self.sum()
        self._inside_bars = outer
        self.expect(closer)
        return call(function, inner)

    def _variable(self) -> Node:
        name = self.take().text
        if name in "∠△":
            while self.peek().kind == "letter":
                name += self.take().text
        if self.accept("_"):
            if self._at_index_formula():
                return Node("apply", (self._macro_argument(),), name + "_")
            name += "_" + self._subscript()
        while self.accept("'"):
            name += "'"
        if self.at("(") and (self._is_function(name) or self._at_definition(name)):
            return Node("apply", self.arguments(), name)
        return Node("constant" if name in ("e", "i") else "symbol", text=name)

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

    def _at_index_formula(self) -> bool:
        """Whether a subscript like `{n+1}` comes next."""
        sign = self.peek(2).text in ("+", "-") and self.peek(3).kind in ("number", "letter")
        return self.at("{") and sign and self.peek(4).text == "}"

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
            return self._root()
        base = self._logarithm_base() if name in ("lg", "ln") and self.accept("_") else None
        exponent = self._exponent() if self.accept("^") else None
        if exponent == _MINUS_ONE and name in TRIGONOMETRIC:
            name, exponent = "arc" + name, None
        if name == "lg" and (self.peek().text, self.peek(1).text) == ("{", "("):
            name = "ln"  # SymPy's LaTeX for the natural logarithm
        args = self._function_arguments()
        node = apply_function("log", (*args, base)) if base else apply_function(name, args)
        return Node("power", (node, exponent)) if exponent else node

    def _logarithm_base(self) -> Node:
        after = self.peek(1)
        argument_follows = after.kind not in ("sign", "end") or after.text in _FACTOR_SIGNS
        return self._operand() if argument_follows else self._macro_argument()

    def _function_arguments(self) -> tuple[Node, ...]:
        if self.at("("):
            return self.arguments()
        if self.at("{") and self.peek(1) == Token("sign", "("):
            return (self._macro_argument(),)
        if self.at("⦃"):
            return self.structure().args
        factors = [self._signed_power()]
        while self._at_factor() and self.peek().kind != "function" and not self.at("("):
            factors.append(self._next_factor(factors[-1]))
        return (multiply(*factors),)

    def _root(self) -> Node:
        index = number(2)
        with self.nested():
            if self.accept("["):
                index = self.sum()
                self.expect("]")
            return call("root", self._operand(), index)


def _with_sign(sign: str, node: Node) -> Node:
    if sign in "+-":
        return negate(node) if sign == "-" else node
    return Node("sign" if sign in "±∓" else "mark", (node,), sign)


def _quotient(above: list[Node], below: list[Node]) -> Node:
    return Node("divide", (multiply(*above), multiply(*below))) if below else multiply(*above)


def _overlined(node: Node) -> Node:
    """A segment such as CD, or else a conjugate or a mean, which stays unevaluated."""
    is_segment = node.op == "multiply" and all(arg.text.isupper() for arg in node.args)
    return node.sorted() if is_segment else Node("apply", (node,), "overline")
