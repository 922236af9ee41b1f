"""The verdict on one answer's text against one gold's text."""

import functools
import itertools
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from mathchat.answers.compare.conclusions import conclusions
from mathchat.answers.compare.expressions import Equality
from mathchat.answers.compare.general_solutions import restatements, same_angles
from mathchat.answers.compare.quantities import is_unsimplified
from mathchat.answers.compare.sets import is_region, same_whole_numbers
from mathchat.answers.compare.structures import Comparison
from mathchat.answers.compare.wording import Asked, asked_by
from mathchat.answers.limits import MAX_CHARACTERS, LimitError, UndefinedError, UnreadableError
from mathchat.answers.parse.read import Style, read, tokens_of, try_read
from mathchat.answers.parse.values import Bracketed, Collection, Relation, Scalar, Value
from mathchat.answers.parse.vocabulary import SCALES
from mathchat.answers.patterns import pattern

GRADER_VERSION = "3"
"""Raised whenever a change to the grader can change a verdict."""

Verdict = Literal["correct", "wrong", "no_answer", "undecided"]

_LATEX_LOG = pattern(r"\\(?:operatorname\{)?log(?![a-z]| *_)")
_PRIME = pattern(r"['′″]|\\prime|\\d?dot(?!s)")
_INTEGER = pattern(r"0|-?[1-9]\d{0,99}")
_SCALE = pattern(rf"({'|'.join(SCALES)})s?\b")
_SPACED_UNIT = pattern(r"\d (?:[msghL]|[KMGT]B)\b")
_LETTER_UNIT = pattern(r"[\d}, ](?:[msghL]|[KMGT]B)\b")


@dataclass(frozen=True)
class Grade:
    """A verdict with its reason.

    `answer` is the text that was compared. `rounded` marks a wrong answer that is the gold
    rounded to fewer digits. `unboxed` marks a reply that commits to no answer, and whose closing
    sentence ends on the gold's value. `unsimplified` marks a right answer with work left in it.
    """

    verdict: Verdict
    reason: str
    answer: str | None
    rounded: bool = False
    grader_version: str = GRADER_VERSION
    unboxed: bool = False
    unsimplified: bool = False

    @property
    def correct(self) -> bool:
        """Whether the answer counts as right."""
        return self.verdict == "correct"

    @property
    def lenient(self) -> bool:
        """Whether the lenient reading finds the answer right. It is never the score."""
        return self.correct or self.rounded or self.unboxed


def read_gold(gold: str, problem: str, *, printed: bool = False) -> Value:
    """A gold's value, as far as the problem settles it. Raises UnreadableError or LimitError."""
    asked = asked_by(problem)
    style = Style(printed, asked.lists(gold))
    return try_read(gold, style) or read([gold, *conclusions(gold, asked, True)][-1], style)


@functools.lru_cache(maxsize=16384)
def compare_texts(
    gold: str,
    answer: str,
    problem: str = "",
    printed: bool = False,
    gold_printed: bool = False,
    tolerance: float = 0,
) -> Grade:
    """The verdict on an answer. In a vote, the gold is another answer and may be printed too."""
    if gold != answer and _INTEGER.fullmatch(gold) and _INTEGER.fullmatch(answer):
        return Grade("wrong", "it differs from the gold", answer)  # as most wrong answers do
    compare = functools.partial(
        _compare_whole, problem=problem, printed=(gold_printed, printed), tolerance=tolerance
    )
    asked = asked_by(problem)
    # To "how many dozen", 7 dozen is 7.
    scale = _SCALE.search(answer[-60:])
    if scale and scale[1] not in gold and asked.says(rf"\b(many|in|of) {scale[1]}"):
        return replace(compare(gold, _SCALE.sub("", answer)), answer=answer)
    if (result := compare(gold, answer)).correct:
        return result
    golds = () if gold_printed else conclusions(gold, asked, True)
    answers = () if printed else conclusions(answer, asked)
    if not (golds or answers) or _name_different_things(gold, answer):
        return result
    _, *pairs = itertools.product((gold, *golds), (answer, *answers))
    grades = [result, *itertools.starmap(compare, pairs)]
    best = max(grades, key=lambda x: (x.correct, x.rounded, x.verdict != "undecided"))
    return replace(best, answer=answer)


def _name_different_things(gold: str, answer: str) -> bool:
    """Between two texts that are just `name = value`, the names count."""
    values = map(try_read, (gold, answer))
    return len({x.sides[0] for x in values if isinstance(x, Relation) and not x.signs[1:]}) > 1


def _compare_whole(
    gold: str, answer: str, problem: str, printed: tuple[bool, bool], tolerance: float
) -> Grade:
    if gold.strip() == answer.strip():
        return Grade("correct", "it is written as the gold is", answer)
    asked, both = asked_by(problem), f"{gold} {answer if len(answer) <= MAX_CHARACTERS else ''}"
    # What one text leaves open, the other may settle.
    log = _logarithm(gold, answer, asked, any(printed)) if "og" in both else ""
    primes = bool(_PRIME.search(both))
    style = Style(printed[0], asked.lists(gold), False, log, primes)
    answer_style = Style(printed[1], False, False, log, primes)
    try:
        with suppress(LimitError):
            if () != tokens_of(gold, style) == tokens_of(answer, answer_style):
                return Grade("correct", "it equals the gold", answer)
        gold_value = read(gold, style)
    except (UnreadableError, LimitError) as error:
        return Grade("undecided", f"the gold can't be read: {error}", answer)
    if "," in answer and isinstance(gold_value, Collection | Bracketed):
        answer_style = answer_style._replace(commas_separate=True)
    elif isinstance(gold_value, Scalar) and _LETTER_UNIT.search(both, len(gold)):
        is_asked = asked.units and not gold_value.node.variables()
        answer_style = answer_style._replace(
            bare_unit=bool(gold_value.unit or is_asked or asked.sizes)
        )
    try:
        answer_value = read(answer, answer_style)
        if isinstance(answer_value, Scalar) and answer_value.unit and _SPACED_UNIT.search(gold):
            gold_value = read(gold, style._replace(bare_unit=True))
        result = _compare(gold_value, answer_value, answer, asked, tolerance)
        if not result.correct and same_whole_numbers(
            tokens_of(gold, style), tokens_of(answer, answer_style), asked
        ):
            return Grade("correct", "it describes the same whole numbers as the gold", answer)
        return result
    except UnreadableError as error:
        return Grade("wrong", f"it can't be read: {error}", answer)
    except LimitError as error:
        return Grade("undecided", f"a limit stopped the comparison: {error}", answer)


def agree(first: str, second: str, problem: str = "") -> bool:
    """Whether two boxed texts are the same answer."""
    return compare_texts(first, second, problem).correct


def _logarithm(gold: str, answer: str, asked: Asked, printed: bool) -> str:
    """What `log` with no base is. Empty where LaTeX's is to base ten, and a program's natural."""
    if any("ln" in text and _LATEX_LOG.search(text) for text in (gold, answer)):
        return ""
    if asked.has_natural_log or ("ln" in gold and asked.text and not asked.mentions("log")):
        return "ln"
    both = f"{gold} {answer}"
    return "log" if not printed and "ln" not in both and _LATEX_LOG.search(both) else ""


def _compare(gold: Value, answer: Value, text: str, asked: Asked, tolerance: float) -> Grade:
    equality = Equality(asked.domain)
    comparison = Comparison(asked, equality)
    if comparison.same(gold, answer) or same_angles(gold, answer, asked, equality):
        unsimplified = is_unsimplified(gold, answer, equality)
        return Grade("correct", "it equals the gold", text, unsimplified=unsimplified)
    restated = restatements(gold, answer, asked, equality)
    if any(Comparison(asked, equality).same(gold, other) for other in restated):
        return Grade("correct", "it equals the gold, with other names for its parameters", text)
    last = answer.sides[-1] if isinstance(answer, Relation) else answer
    offers_several = isinstance(last, Collection) and last.joiner in ("or", "alternatively")
    if offers_several and not (isinstance(gold, Collection) or is_region(gold) or is_region(last)):
        return Grade("no_answer", "it hedges between answers", text)
    with suppress(LimitError, UndefinedError):  # The answer is already known to differ.
        near = replace(equality, tolerance=Fraction(str(tolerance))) if tolerance else None
        if near and Comparison(asked, near).same(gold, answer):
            return Grade("correct", "it is within the tolerance of the gold", text)
        if "." in text and Comparison(asked, replace(equality, lenient=True)).same(gold, answer):
            return Grade("wrong", "it is a rounded form of the gold", text, rounded=True)
    return Grade("wrong", comparison.fault or "it differs from the gold", text)
