"""Find the final answer of a response or of a worked solution: boxed, or stated in words."""

import itertools
import re
from typing import NamedTuple

from mathchat.answers.compare.verdict import agree, compare_texts
from mathchat.answers.compare.wording import Asked, asked_by
from mathchat.answers.extract.statements import last_statement, stated_answer, tidied
from mathchat.answers.extract.withdrawals import last_word, restates
from mathchat.answers.parse.vocabulary import is_unit_word
from mathchat.answers.patterns import pattern

_BOX_START = pattern(r"\\(?:boxed|fbox|framebox)(?![A-Za-z])\s*")
_BRACE = pattern(r"\\.|[{}]", re.DOTALL)
_BARE_CONTENT = pattern(
    r"-?(?:\d+(?:\.\d+)?(?:/\d+)?|\\[A-Za-z]+(?:\{[^{}]*\})*|[A-Za-z](?=\s*(?:\$|\\[)\]])))"
)
_FILLER = pattern(
    r"\\[hv]?phantom\s*\{[^{}]*\}|\\(?:text\w*|math\w*|q?quad|[lc]?dots)|\\[ ,;:!]|[\s{}~$.?…]"
)
_PLACEHOLDER = pattern(r"[<\[]?(?:your|the|my)?(?:final)?_?answer(?:here)?[>\]]?|", re.IGNORECASE)
_SPOKEN_OF = pattern(
    r"(?:\b(?:by|in|inside|into|within|with|using|used?|uses|via|an?|the|per|for|of|command|macro"
    r"|form|format|like|as|or|see|said|says|requires?|wants?)\b:?|[.}`\"'])[\s$]*\Z",
    re.IGNORECASE,
)

_ANNOUNCES = pattern(r"(?i)(?:\b(?:is|are|get|so|thus|hence|answer)|=|\n)(?:[\s:,*$]|\\[(\[])*\Z")
_DENIED = pattern(r"(?i)(?:\bnot|n['’]t|\brather than|\binstead of)(?: be)? (?:\$|\\\()?\Z")

_MAX_GAP = 80  # characters between boxes that stand together
_MAX_PARTS = 50
_MARKUP = pattern(r"\\(?:text\w*|mbox|q?quad|left|right)|\\\\|\\[ ,;!()\[\]]|[${}*&~]")
_NAME_AT_END = pattern(r"(?<![\w\\])(\\[a-z]+|[A-Za-z])(_\{?\w+\}?)? *&?= *\$? *$")
_OPERATOR_AT_END = pattern(r"[\w)}] *[-+*/^] *$")
_DOUBT = r"maybe|perhaps|possibly|probably|might|could|it|be|is|else|even"
_GAP = pattern(rf"(?:[\s,;]|\b(?:and|or|also|{_DOUBT})\b|\n *(?:-|\d\.)|[(](?= *or))*", re.I)
_HEDGED_GAP = pattern(r"\b(?:maybe|perhaps|possibly|might|could)\b", re.IGNORECASE)
_RIVAL_AFTER = pattern(
    r"(?:[\s$,(]|\\[)\]])*or,? (?:(?:maybe|perhaps|possibly|it (?:could|might) be) [$\\(]*-?[\d\\]"
    r"|(?:\$|\\\()?(-?\d+(?:[./]\d+)?)(?:\$|\\\))?\)?\.?\s*$)"
)
_NEXT_PART = pattern(r"\b(?:the )?(?:other|another|second|third|fourth|last)(?: \w+)? is\b")
# "or" at either end of the words between two boxes, within one sentence, or "could also be"
_RIVAL_GAP = pattern(
    r"[\s,(]*or\b(?! rather)[^.]*|[^.]*\bor[\s,]*|.*\b(?:could|might|may) also be\s*", re.DOTALL
)
_MAX_LABELS = 120  # characters between boxes that hold the parts of one answer
_PHRASE_END = pattern(r"[,;.\n]|\b(?:and|while|whereas|with)\b")
_DERIVES = pattern(
    r"\b(?:so|thus|hence|therefore|then|not|no|but|or|which|wait|actually|oops|instead|rather"
    r"|maybe|perhaps|if|wrong|fails?|only|answer|final|mistake|check|approx\w*|about)\b",
    re.IGNORECASE,
)
_APPROXIMATELY = pattern(r"approx|≈|\babout\b|\bdecimal")
_OR = " \\text{ or } "
_ALTERNATIVELY = " \\text{ or alternatively } "
_ALSO_ACCEPTED = pattern(r"[$.,\s]*(?:is|was) also (?:an )?accept")
_MARKED_GOLD = pattern(r"####(?<!#####)([^\n#]*)\Z")  # as in GSM8K
_ANY_ONE = r"\bone of the\b.*\bnot both|\b(enter|give) (only|any|just) one\b"


class Box(NamedTuple):
    """A box's place in the text and its content, which is None where it is never closed."""

    start: int
    end: int
    content: str | None


def has_box(text: str) -> bool:
    """Whether the text has a complete, non-empty box outside its thinking."""
    return any(box.content for box in find_boxes(tidied(text)))


def find_boxes(text: str) -> list[Box]:
    """The outermost boxes in order, without the empty ones, in one pass over the text."""
    closers: dict[int, int] = {}
    boxes: list[Box] = []
    position = 0
    while opening := _BOX_START.search(text, position):
        box = _read_box(text, opening, closers)
        position = box.end
        if box.content is None:
            # It was cut off before its answer, unless it is only spoken of.
            is_spoken_of = box.end == len(text) and _SPOKEN_OF.search(_before(text, box))
            boxes += [] if is_spoken_of or text.startswith("{`", box.end) else [box]
        elif not _PLACEHOLDER.fullmatch(_FILLER.sub("", _BOX_START.sub("", box.content[:200]))):
            boxes.append(box)
        elif boxes and box.end > opening.end() and _stands_for_answer(text, box):
            boxes.append(box._replace(content=None))  # The reply is left with no answer.
    return boxes


def _stands_for_answer(text: str, empty: Box) -> bool:
    before = _before(text, empty).replace(". ", "; ")
    is_last = not text[empty.end : empty.end + 20].strip("$\\)] .*\n")
    return bool(_ANNOUNCES.search(before) or (is_last and not _SPOKEN_OF.search(before)))


def _before(text: str, box: Box) -> str:
    return text[max(0, box.start - 30) : box.start]


def _read_box(text: str, opening: re.Match[str], closers: dict[int, int]) -> Box:
    """`closers` maps each `{` seen so far to its `}`, or to 0, so that no text is read twice."""
    start, after = opening.span()
    if text[after : after + 1] not in ("{", ""):
        bare = _BARE_CONTENT.match(text, after)
        return Box(start, bare.end(), bare[0]) if bare else Box(start, after, "")
    opened: list[int] = []
    for brace in () if after in closers else _BRACE.finditer(text, after):
        if brace[0] == "{":
            opened.append(brace.start())
            closers[brace.start()] = 0
        elif brace[0] == "}":
            closers[opened.pop()] = brace.start()
            if not opened:
                break
    end = closers.get(after)
    return Box(start, end + 1, text[after + 1 : end].strip()) if end else Box(start, after, None)


def extract_answer(response: str, problem: str = "", *, in_parts: bool = False) -> str | None:
    """The response's final answer, or None where it commits to none.

    That is its last box, with the boxes just before it that list other parts of the answer, or
    else what follows "the answer is". A box that the text goes on to take back does not count.
    `in_parts` says that the answer has several parts, where the problem's wording may not.
    """
    text = tidied(response)
    boxes = [box for box in find_boxes(text) if not _DENIED.search(_before(text, box))]
    if not boxes:
        if (stated := stated_answer(text)) and (found := last_statement(text)):
            stated = last_word(stated, text[found.end() :], problem)
        return _unless_hedged(stated, problem)
    _, end, answer = boxes[-1]
    if answer is None or _has_rival(answer, text[end : end + _MAX_GAP], problem):
        return None
    if (later := last_word(answer, text[end:], problem)) != answer:
        return _unless_hedged(later, problem)
    if len(boxes) == 1:
        return answer
    return _labelled_parts(text, boxes, problem, in_parts) or _last_run(text, boxes, problem)


def after_boxes(response: str) -> str:
    """What a response says after its last box. Nothing, if it was cut off in one."""
    text = tidied(response)
    last = [Box(0, 0, ""), *find_boxes(text)][-1]
    return "" if last.content is None else text[last.end :]


def _unless_hedged(stated: str | None, problem: str) -> str | None:
    options = re.split(r",? or ", re.sub(r"^either ", "", stated or ""))
    return None if len(options) > 1 and _is_hedge(options, asked_by(problem)) else stated


def extract_gold(solution: str, problem: str = "") -> str | None:
    """The gold answer of a worked solution, or None where it states none.

    A solution makes no false starts, so where the problem asks for a list all its boxes count.
    """
    boxes = [box for box in find_boxes(solution) if box.content]
    if not boxes and (marked := _MARKED_GOLD.search(solution.rstrip())):
        return marked[1].strip() or None
    contents = [box.content for box in boxes[-_MAX_PARTS:] if box.content]
    if len(set(contents)) < 2:
        return contents[0] if contents else extract_answer(solution, problem)
    distinct: list[str] = []
    for content in contents:
        if not any(agree(other, content, problem) for other in distinct):
            distinct.append(content)
    asked = asked_by(problem)
    if asked.mentions(_ANY_ONE) or _ALSO_ACCEPTED.match(solution, boxes[-1].end):
        return _ALTERNATIVELY.join(distinct)
    last_is_list = re.search(r",(?!\\!)", re.sub(r"\([^()]*\)", "", contents[-1]))
    if asked.wants_list and not last_is_list:
        return ", ".join(distinct)
    return _last_run(solution, boxes, problem) or _ALTERNATIVELY.join(distinct)


def _has_rival(answer: str, after: str, problem: str) -> bool:
    """Whether another answer follows the last box, as in "or maybe 6"."""
    rival = _RIVAL_AFTER.match(after)
    if rival is None or rival[1] is None:
        return rival is not None
    return not (restates(answer, rival[1]) or asked_by(problem).wants_list)


def _last_run(text: str, boxes: list[Box], problem: str) -> str | None:
    """Join the last box with those that stand next to it; None if they hedge."""
    asked = asked_by(problem)
    first = len(boxes) - 1
    exact, last = (box.content or "" for box in boxes[-2:])
    approximates = _APPROXIMATELY.search(text[boxes[-2].end : boxes[-1].start][-_MAX_GAP:])
    if approximates and compare_texts(exact, last).rounded:
        return f"{exact} \\approx {last}"
    gaps: list[str] = []
    while first > 0 and len(gaps) < _MAX_PARTS:
        gap = _joining_gap(text, boxes[first - 1], boxes[first], asked)
        if gap is None:
            break
        gaps.append(gap)
        first -= 1
    contents = [box.content or "" for box in boxes[first:]]
    names = [_name_before(text, box) for box in boxes[first:]]
    named = all(names) and len(set(names)) > 1
    if not named and _all_agree(contents, problem):
        return contents[-1]
    between = " ".join(gaps)
    parts = [f"{n} = {c}" for n, c in zip(names, contents, strict=True)] if named else contents
    if _HEDGED_GAP.search(between):
        return None
    if re.search(r"\bor\b", between, re.IGNORECASE):
        return None if _is_hedge(parts, asked) else _OR.join(parts)
    return ", ".join(parts)


def _labelled_parts(text: str, boxes: list[Box], problem: str, in_parts: bool) -> str | None:
    """The last boxes as parts of one answer, where words between them say what each one is."""
    asked = asked_by(problem)
    in_parts = in_parts or asked.wants_parts
    run = [boxes[-1]]
    gaps: list[str] = []
    for box in boxes[-2:-_MAX_PARTS:-1]:
        gap = _MARKUP.sub(" ", text[box.end : run[0].start][: 2 * _MAX_LABELS])
        # The words between two boxes must name two parts, and not derive one from the other.
        labels = len(gap) <= _MAX_LABELS and _PHRASE_END.search(gap) and not _DERIVES.search(gap)
        is_listed = asked.wants_list or (not asked.text and " and " in gap)
        in_one_sentence = is_listed and not re.search(r"[.\n]\s|\btotal|\bsum\b", gap)
        if box.content is None or not (labels and (in_parts or in_one_sentence)):
            break
        run.insert(0, box)
        gaps.insert(0, gap)
    contents = [box.content or "" for box in run]
    if all(map(_GAP.fullmatch, gaps)) or "," in re.sub(r"\(.*\)|,\S", "", contents[-1]):
        return None
    names = [_name_before(text, box) for box in run]
    if all(names) and len(set(names)) == len(names):
        return ", ".join(f"{name} = {part}" for name, part in zip(names, contents, strict=True))
    if not in_parts:
        return None if _all_agree(contents, problem) else ", ".join(contents)
    edges = [text[max(0, run[0].start - _MAX_LABELS) : run[0].start], *gaps, text[run[-1].end :]]
    phrases = [_PHRASE_END.split(edge[:_MAX_LABELS]) for edge in edges]
    around = [(before[-1], after[0]) for before, after in itertools.pairwise(phrases)]
    return ", ".join(contents[place] for place in asked.in_order_asked(around))


def _all_agree(contents: list[str], problem: str) -> bool:
    return all(agree(contents[-1], other, problem) for other in contents[:-1])


def _joining_gap(text: str, before: Box, after: Box, asked: Asked) -> str | None:
    """The words between two boxes, if they do no more than join them."""
    gap = text[before.end : after.start]
    if before.content is None or len(gap) > _MAX_GAP:
        return None
    if _name_before(text, after):
        gap = _NAME_AT_END.sub("", gap)
    gap = _MARKUP.sub(" ", gap)
    gap = re.sub(r"[A-Za-z]{2,}", lambda word: "" if is_unit_word(word[0]) else word[0], gap)
    gap = re.sub(r"\.\s+(?=Or\b)", " ", gap)
    is_part = asked.wants_list and "," not in (after.content or "")
    gap = _NEXT_PART.sub(",", gap) if is_part else gap
    if not _GAP.fullmatch(gap):
        return gap + " or" if _RIVAL_GAP.fullmatch(gap) else None
    # A box on a line of its own replaces the one before it, unless a list is wanted.
    return gap if gap.strip() or "\n" not in gap or is_part else None


def _name_before(text: str, box: Box) -> str:
    """The `x` of `x = \\boxed{3}`, but not the `y` of `x + y = \\boxed{3}`."""
    before = _before(text, box)
    name = _NAME_AT_END.search(before)
    if name is None or _OPERATOR_AT_END.search(before[: name.start()]):
        return ""
    return name[1] + (name[2] or "")


def _is_hedge(options: list[str], asked: Asked) -> bool:
    """Whether values joined by "or" are rival answers to a question that has only one."""
    if asked.allows_list or any(re.search(r"[<>≤≥]|\\[lg]eq?\b", option) for option in options):
        return False
    return not all(agree(options[0], option) for option in options[1:])
