"""The English words that mean something to the grader."""


def _words(text: str) -> list[str]:
    return text.split()


_SMALL = _words(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
    " fifteen sixteen seventeen eighteen nineteen"
)
_TENS = _words("twenty thirty forty fifty sixty seventy eighty ninety")
NUMBER_WORDS = {
    **{word: value for value, word in enumerate(_SMALL)},
    **{word: 20 + 10 * index for index, word in enumerate(_TENS)},
    **{
        f"{tens} {_SMALL[ones]}": 20 + 10 * index + ones
        for index, tens in enumerate(_TENS)
        for ones in range(1, 10)
    },
}
_ORDINALS = _words("first second third fourth fifth sixth seventh eighth ninth tenth")
ORDINALS = {word: value for value, word in enumerate(_ORDINALS, 1)}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
SCALES["trillion"] = 10**12

OPERATORS = {
    **dict.fromkeys(["is", "are", "equals"], "="),
    **dict.fromkeys(["approximately", "approx", "about"], "≈"),
    **dict.fromkeys(["infinity", "inf", "infty", "oo"], "∞"),
    "and": "and",
    "or": "or",
    "alternatively": "alternatively",
    "minus": "-",
    "plus": "+",
    "pi": "π",
    "percent": "%",
    "reals": "ℝ",
    "emptyset": "∅",
}
"""Words that stand for a sign."""

QUALIFIERS = frozenset(_words("for where if when with otherwise mod modulo except"))
"""Words that start a condition on the value before them."""

NOT_UNITS = frozenset(
    _words(
        "not no non never than least most more less fewer greater higher lower above below over"
        " under up to onward onwards maybe perhaps possibly probably wrong incorrect false"
        " negative factorial squared cubed root sqrt power choose divided multiplied by half halve"
        " halves third thirds fourth fourths fifth fifths sixths sevenths eighths ninths tenth"
        " tenths hundredths thousandths hundreds thousands millions billions dozens repeating"
        " recurring etc but unless"
    )
)
"""Words after a number that change or withdraw its value."""

_MONTHS = _words(
    "january february march april may june july august september october november december"
)
_DAYS = _words("monday tuesday wednesday thursday friday saturday sunday")
MONTHS = frozenset(_MONTHS)
ABBREVIATIONS = {word[:3]: word for word in _MONTHS + _DAYS} | {"sept": "september"}
SYNONYMS = {"true": "yes", "false": "no", "grey": "gray", "does not exist": "dne"}
