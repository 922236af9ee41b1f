"""Reads requests in words, such as "integrate x^2 from 0 to 1", into their parts."""

import re
from dataclasses import dataclass, replace
from typing import Any

_VERBS = {
    "simplify": "simplify|化简",
    "expand": "expand|展开",
    "factor": "factori[sz]e|factorint|factor|因式分解|分解因式",
    "solve": "solve|roots of|解方程组?|求解",
    "differentiate": "differentiate|derivative|diff|求导",
    "integrate": "integrate|integral|antiderivative|积分",
    "limit": r"limit|lim(?!\s*_\s*\{)",
    "sum": r"summation|sum(?!\s*_)",
    "numeric": r"numeric|approximate|evalf",
}
_POLITE = re.compile(r"(?:(?:what is|calculate|compute|evaluate|find|the)\s+|计算)+", re.IGNORECASE)
_NAME = r"\\?[^\W\d]\w*"
_NAMES = rf"{_NAME}(?:\s*(?:,|and)\s*{_NAME})*"
_CLAUSES = (
    rf"\s(?:(?:for|from)\s+)?(?P<variable>{_NAME})\s*=\s*(?P<lower>[^=]+?)\s*(?:\sto\s|\.\.)(?P<upper>.+)",
    r"\sfrom\s(?P<lower>.+?)\sto\s(?P<upper>.+)",
    rf"\s(?:as\s+)?(?P<variable>{_NAME})\s*(?:->|→|\\to|approaches|tends to)(?P<point>.+)",
    rf"\s(?:at|when|where)\s+(?P<variable>{_NAME})\s*=(?P<point>.+)",
    rf"\s(?:for|wrt|with respect to)\s+(?P<variable>{_NAMES})",
)
_ORDERS = {"first": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_HIGHER = re.compile(rf"({'|'.join(_ORDERS)})\s+(?=derivative)", re.IGNORECASE)
_LIMIT_FIRST = (
    rf"(?:as\s+|_?\(\s*)?(?P<variable>{_NAME})\s*(?:->|→|approaches|tends to)\s*"
    r"(?P<point>[^\s)]+)(?:\)\s*|\s+)(?:of\s)?(?P<expression>.+)"
)
_DIFFERENTIAL = r"[\s,]d(?P<variable>[^\W\d_])"
_AFTER_SOLVE = (
    rf"\((?P<expression>.+?),\s*[(\[]?(?P<variable>{_NAMES})[)\]]?\s*\)",
    rf"for\s+(?P<variable>{_NAMES})\s*(?::|\sin\s)(?P<expression>.+)",
)


@dataclass(frozen=True)
class Request:
    """What to do, and to what. The parts that weren't given are empty."""

    expression: str
    operation: str = "auto"
    variable: str = ""
    lower: str = ""
    upper: str = ""
    point: str = ""
    order: int = 1
    """How many times to differentiate."""

    def understood(self) -> "Request":
        """The request with the words in its expression moved to the other parts."""
        text = self.expression.strip().rstrip("?？= ")
        polite = _POLITE.match(text)
        request = replace(self, expression=text[polite.end() :] if polite else text)
        request = request._with_order()._with_verb()
        if request.operation == "limit":
            request = request._in_form(_LIMIT_FIRST)
        if not re.search(r"lim\s*_", request.expression):
            for clause in _CLAUSES:
                request = request._with_clause(clause)
        if request.operation == "integrate" and not re.search(r"\\int|∫", request.expression):
            request = request._with_clause(_DIFFERENTIAL)
        for form in _AFTER_SOLVE if request.operation == "solve" else ():
            request = request._in_form(form)
        return request

    def _in_form(self, form: str) -> "Request":
        found = re.fullmatch(form, self.expression, re.DOTALL)
        return self._with_parts(found.groupdict()) if found else self

    def _with_parts(self, parts: dict[str, Any]) -> "Request":
        return replace(self, **parts)

    def _with_order(self) -> "Request":
        if found := _HIGHER.match(self.expression):
            rest = self.expression[found.end() :]
            return replace(self, expression=rest, order=_ORDERS[found[1].lower()])
        return self

    def _with_verb(self) -> "Request":
        for operation, verbs in _VERBS.items():
            pattern = rf"(?:{verbs})(?![a-z])(?:\s+of\b)?\s*:?\s*"
            if verb := re.match(pattern, self.expression, re.IGNORECASE):
                rest = self.expression[verb.end() :]
                if operation != "solve" and _is_call(rest):
                    return self  # The reader knows diff(f, x, 2) and its like.
                return replace(self, expression=rest, operation=operation)
        return self

    def _with_clause(self, clause: str) -> "Request":
        if found := re.search(rf"{clause}\s*$", self.expression):
            rest = self.expression[: found.start()].rstrip(", ")
            return self._with_parts({"expression": rest, **found.groupdict()})
        return self


def _is_call(text: str) -> bool:
    """Whether the text opens with a bracket that holds several arguments."""
    depth = 0
    for character in text if text.startswith("(") else "":
        depth += (character in "([{") - (character in ")]}")
        if depth == 0 or (depth == 1 and character == ","):
            return depth == 1
    return False
