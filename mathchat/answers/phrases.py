"""Rewrite the English around an answer: labels, remarks, numbers in words, set phrases."""

import re
from fractions import Fraction

from mathchat.answers.notation import rewrite
from mathchat.answers.units import read_unit
from mathchat.answers.vocabulary import NUMBER_WORDS, ORDINALS, SCALES

_HAS_WORD = re.compile(r"§|(?<![\\A-Za-z])[A-Za-z]{3}")
_TUPLES = r"((?:[^§]*= *)?[⦃(].*[)⦄])"
_PERMUTATION = (
    r"(?:(?:all|any|its|their|the|every)~)*(?:(cyclic)~)?(?:permutation|shift|rotation)s?"
)
_DOUBT = "but|or|maybe|perhaps|possibly|unless|if|wait|actually|sure|unsure"
_EXTREMES = {"maximum": "max|maximum|largest|greatest", "minimum": "min|minimum|smallest|least"}


def _in_prose(rules: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Let each `~` in a pattern stand for the gap before a word, in `\\text` or not."""
    return [("(?i)" + pattern.replace("~", " *§?"), new) for pattern, new in rules]


_PHRASES = _in_prose(
    [
        (r"^~(?:therefore|thus|hence|so)\b,? *", ""),
        # Where an extreme value is reached is a remark on the answer.
        (
            r"(?<=\S)[ ,(]*§?(?:which~is~)?(?:attained|achieved|reached|occurring)"
            rf"~(?:at|when|for|by)\b(?!.*\b(?:{_DOUBT})\b).*",
            "",
        ),
        (r"^([^§,]+?) *\(~(?:at|when)\b[^§]*=[^§]*\)$", r"\1"),
        (rf"^~yes *[,.:;](?!.*\b(?:{_DOUBT}|no|not|impossible)\b)(?=~[a-z]{{2}}).*", "§yes"),
        (
            rf"^~no *[,.:;](?!.*\b(?:{_DOUBT}|yes)\b)"
            r"(?=.*\b(?:no|not|none|cannot|never|impossible)\b).*",
            "§no",
        ),
        (
            r"^~(?:the~)?(\w+(?:~player)?|player~\w+)"
            r"~(?:wins|has~(?:a|the)~winning~strategy)$",
            r"§\1",
        ),
        (
            r"^~(?:there~(?:is|are|exists?)~)?no"
            r"~(?:such~[a-z]+|(?:real~|integer~)?solutions?)(?:~exists?)?$",
            "∅",
        ),
        (r"^~(?:the~)?zero~(?:function|polynomial)$", "0"),
        (r"^~quadrant~(I{1,3}|IV|[1-4])$", r"§\1"),
        (r"^~(?:the~)?identity(?:~(?:function|map))?$", "f(x) = x"),
        (
            r"^~(?:f(?:\(x\))?~is~(?:a~)?constant(?:~function)?"
            r"|(?:all~|any~)?constant~functions?)$",
            "f(x) = c",
        ),
        (r"^~(?:all~)?positive~real(?:s|~numbers)$", "(0,∞)"),
        (r"^~(?:all~)?non-?~negative~real(?:s|~numbers)$", "[0,∞)"),
        (rf"^~{_PERMUTATION}~of *{_TUPLES}$", r"\2 §and §\1 §permutations"),
        (
            rf"[ ,(]+§?(?:and|or|with|up~to)~{_PERMUTATION}"
            r"(?:~(?:thereof|of~(?:these|it|them)))? *\)?$",
            r" §and §\1 §permutations",
        ),
        (r"[ ,(]+§?in~(?:any|some)~order *\)?$", " §and §permutations"),
        (r"§ ", ""),
        (r"\(~(?:a~)?(?:constant|identity|zero)(?:~function)? *\)", ""),
        (r"~(?:is|are)~the~(?:only|unique)~(?:solution|answer)s?$", ""),
        (r"^~infinite(?:ly~many)?(?:~(?:solutions|values))?$", "∞"),
        (r"(?<=\d) +§?more(?!~than)(?=~[a-z]{3})", " "),
        (r"\b([a-z]) +(?:§?is +)?§?at~least\b", r"\1 ≥"),
        (r"\b([a-z]) +(?:§?is +)?§?at~most\b", r"\1 ≤"),
        *(
            (
                rf"(^|[,;]|\band)~(?:the~)?(?:{words})(?:~value)?"
                r"(?: *[=:]|~is\b| +(?=[-\d\\]))",
                rf"\1 §{name} = ",
            )
            for name, words in _EXTREMES.items()
        ),
    ]
)
_TWO_UNITS = re.compile(r"(\d{1,9}) *§?([a-z]+),?(?: +§?and)? +(\d{1,9}) *§?([a-z]+)")
_PARTS = {"half": 2, "halve": 2, "quarter": 4} | {w: n for w, n in ORDINALS.items() if n > 2}


def without_phrases(text: str) -> str:
    """The text with each set phrase in symbols, and without remarks."""
    if not _HAS_WORD.search(text):
        return text
    return _spelled_number(text) or _in_smaller_unit(text) or rewrite(text, _PHRASES)


def _in_smaller_unit(text: str) -> str | None:
    """`5 ft 3 in` as `63 in`."""
    if not (found := _TWO_UNITS.fullmatch(text)):
        return None
    size = read_unit(found[2]).size_in(read_unit(found[4]))
    if size is None or size.denominator != 1 or size == 1:
        return None
    return f"{int(found[1]) * size + int(found[3])} §{found[4]}"


def _spelled_number(text: str) -> str | None:
    """`two hundred five`, `third` or `two thirds` in digits."""
    words = re.sub("[§-]", " ", text.lower()).split()
    if len(words) == 1 and words[0] in ORDINALS:
        return str(ORDINALS[words[0]])
    if len(words) == 2 and words[0] in NUMBER_WORDS and words[1].removesuffix("s") in _PARTS:
        top = NUMBER_WORDS[words[0]]
        value = Fraction(top, _PARTS[words[1].removesuffix("s")])
        return str(value) if top < 20 else None  # "twenty third" is an ordinal
    return _spelled_whole(" ".join(words)) if SCALES.keys() & words and len(words) < 20 else None


def _spelled_whole(phrase: str) -> str | None:
    if phrase in NUMBER_WORDS:
        return str(NUMBER_WORDS[phrase])
    for word in sorted(SCALES, key=SCALES.__getitem__, reverse=True):
        before, found, after = (part.strip() for part in phrase.partition(word))
        if found:
            count = _spelled_whole(before)
            rest = _spelled_whole(after.removeprefix("and ") or "zero")
            return str(int(count) * SCALES[word] + int(rest)) if count and rest else None
    return None
