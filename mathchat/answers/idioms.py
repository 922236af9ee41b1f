"""Rewrite set phrases and special notations into forms that the parser knows."""

from mathchat.answers.notation import rewrite

_SETS = [
    (r"(?i)§?\ball +§?reals\b", "ℝ"),
    (r"(?i)§?\b(?:all|any) +§?real +(?:§?numbers?|§?[a-z]\b)(?: +[a-z]\b)?(?! *[a-z=])", "ℝ"),
    (r"ℝ +§?except +(?:§?for +)?(?:[a-z] *= *)?([^⦃⦄]+)$", r"ℝ ∖ ⦃\1⦄"),
    (r"ℝ *\^ *(?:\+|\{ *\+ *\})", "(0,∞)"),
    # Set-builder notation is its condition, or else a formula with a condition.
    (r"⦃ *[a-z] *(?:∈ *ℝ *)?[|:](?=[^⦃⦄]*[<>≤≥≠])([^⦃⦄]*)⦄", r"(\1)"),
    (r"^⦃([^⦃⦄|:]+)[|:](?=.*∈)([^⦃⦄|]*)⦄$", r"\1 where \2"),
    (r"^([a-z]) *∈ *ℝ *(?:,|§?and) *(?=\1 *≠)", ""),
    (r"([a-z]) *≠ *± *([^,±]+)$", r"\1 ≠ \2 and \1 ≠ -(\2)"),
    # Reversed square brackets mark open ends.
    (r"(^|∪ *)\]", r"\1("),
    (r"(,[^,\[\]]+)\[( *(?:$|∪))", r"\1)\2"),
]
_WORDS = [
    (r"^§?(?:[Ee]ither|[Oo]nly|[Ee]xactly|[Oo]ption|[Cc]hoice) +| §?only$", ""),
    (r"§?\bnegative +(?=\d|§?infinity)", "-"),
    (r"^§?[Aa]ll +(?:§?integers +)?(?=§?[a-z] *[<>≤≥])", ""),
    (r"^(?:§?[Aa]ll +)?§?(even|odd)(?: +§?(?:integers|numbers))?(?: +§?[a-z])?$", r"§\1"),
    (r"^§?[a-z] +(?:§?is +)?§?(even|odd)$", r"§\1"),
    (r"^(\d+) +§?to +(\d+)$", r"\1:\2"),
    (r"^(\d\d?) *§?o'§?clock", r"\1:00"),
]
_NOTATIONS = [
    (r"^([^{}\\]*)\\over\b([^{}]*)$", r"{\1 \\over \2}"),
    (r"^<(?=.*,)([^<>=]+)>$", r"⟨\1⟩"),
    (r"\bC *\( *(\w+) *, *(\w+) *\)", r"\\binom{\1}{\2}"),
    (r"\bC_(\w|\{[^{}]+\})\^(\w|\{[^{}]+\})", r"\\binom{\1}{\2}"),
    (r"^[A-Z] *(?=\([^()]*,[^()]*\)$)", ""),  # the point P(2, 3)
    (r"^([fghA-Z]) *\^ *\{? *-1 *\}?(?= *(?:\( *\w+ *\))? *=)", r"\1_{inverse}"),
    (r"^(\d+) *° *(\d\d?) *'$", r"(\1 + \2/60)°"),
    (r"(?<=\d) *\{ *(cm|mm|km|kg|ft|m) *\}(?=(?:\^\S+)?$)", r" §\1"),  # \text went missing
]
_IDIOMS = _SETS + _WORDS + _NOTATIONS


def without_idioms(text: str) -> str:
    """The text with each idiom spelled out."""
    return rewrite(text, _IDIOMS)
