"""Find an answer that is stated in words, where there is no box."""

import re

_STATEMENT = re.compile(
    r"\banswers?\b(?: to (?:the|this) (?:problem|question))?[*_]*"
    r"(?: (?:is|are|(?:must|will|would|should) be)\b[*_]*(?: *:)?|\}? *[:=])(?: ?\}|[*_]*)(?:\\ )?"
    r"|\bfinal answer[*_]* *\n|^####(?= *-?\$?[\d.,]+ *$)",
    re.IGNORECASE | re.MULTILINE,
)
_TAGGED = re.compile(r"<answer>((?:(?!<answer>).)*)</answer>\s*\Z", re.DOTALL)
_CONCLUSION = re.compile(
    r"(?:^|[.,] |\b(?:[Ss]o|[Tt]hus|[Hh]ence|[Tt]herefore) )(?:\$([^$]+)\$|(-?[\d./]+))"
    r" is (?:the|our) (?:final |correct )?answer\.?\s*\Z",
    re.MULTILINE,
)
_MAX_STATEMENT = 600  # characters
_PIECE = re.compile(
    r"\$\$.+?\$\$|\$(?:[^$\\\n]|\\.)+\$|\\\[.+?\\\]|\\\(.+?\\\)|[ap]\.m\.|\.\.\.|\\.|.", re.DOTALL
)
_EXPLANATION = re.compile(
    r"[,;]? +\(?(?:because|since|which|as|so|given|after|by|i hope)\b|;| \((?=[a-z]{3})"
    r"|(?<![A-Za-z]), (?!and |or |maybe|perhaps|possibly)[a-z]{3}",
    re.I,
)
_SUPPOSED = re.compile(
    r"\b(?:if|whether|suppose|assume|assuming|maybe|perhaps|unless)\b[^.,\n]*$", re.I
)
_WITHDRAWN = re.compile(
    r"\b(?:wait|actually|(?:that|this|which|it)(?: is|'s) (?:wrong|incorrect|not right))\b"
    r"|\bor (?:maybe|perhaps|possibly)\b|\bno[,:]",
    re.IGNORECASE,
)
_NOT_AN_ANSWER = re.compile(
    r"(?:not|maybe|perhaps|possibly|(?:probably )?between|at|less|more|greater"
    r"|unknown|unclear|in|\w{3,}ed)\b"
    r"(?:$| )|(?:[a-z]{2,} ){4}|.*\\boxed"
)


def stated_answer(text: str) -> str | None:
    """What follows the last "the answer is", unless it is supposed, withdrawn or cut off."""
    if tagged := _TAGGED.search(text[-_MAX_STATEMENT:]):
        text = "The answer is " + tagged[1].strip().removeprefix("The answer is")
    statements = list(_STATEMENT.finditer(text))
    if not statements:
        concluded = _CONCLUSION.search(text[-_MAX_STATEMENT:])
        return (concluded[1] or concluded[2]) if concluded else None
    start, end = statements[-1].span()
    rest = text[end : end + _MAX_STATEMENT].lstrip()
    if _SUPPOSED.search(text[max(0, start - 60) : start]) or _WITHDRAWN.search(rest):
        return None
    answer = _first_clause(rest)
    if answer is None:
        return None
    answer = re.sub(r"^(?:therefore|thus|then|simply|just|indeed|clearly|equal to),? +", "", answer)
    answer = re.sub(r"\*\*(?= |$)(?! *[\d(])", "", answer).strip("*_ ,")
    return answer if answer and not _NOT_AN_ANSWER.match(answer) else None


def _first_clause(text: str) -> str | None:
    """The text up to the end of its clause, without its mathematics delimiters."""
    kept: list[str] = []
    for piece in _PIECE.finditer(text):
        part, following = piece[0], text[piece.end() : piece.end() + 1]
        ends = part == "." and following in ("", " ", "\n", "*")
        if ends or part == "\n" or _EXPLANATION.match(text, piece.start()):
            break
        is_money = part == "$" and re.match(r"[\d,.]+(?:$|[\s*])", text[piece.end() :])
        if part in ("?", "\\(", "\\[") or (part == "$" and not is_money):
            return None
        if is_math := len(part) > 2 and part[0] in "$\\":
            width = 1 if part[0] == "$" and part[1] != "$" else 2
            part = part[width:-width].strip()
        kept.append(part)
        if is_math and part.endswith("."):
            break
    clause = "".join(kept).strip()
    clause = re.sub(r"(?<!\.m)\.$|(?<=\D)!$", "", clause)
    return clause if clause.count("{") == clause.count("}") else None
