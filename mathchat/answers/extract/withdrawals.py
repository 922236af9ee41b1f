"""Tell whether a reply takes an answer back, or only remarks on it."""

import re

from mathchat.answers.compare.conclusions import conclusions
from mathchat.answers.compare.verdict import compare_texts
from mathchat.answers.compare.wording import asked_by
from mathchat.answers.extract.statements import last_statement, stated_answer, stated_value
from mathchat.answers.parse.read import try_read
from mathchat.answers.parse.values import Scalar, Words, within
from mathchat.answers.patterns import pattern

_MAX_TAIL = 6000  # characters after an answer, from the end, in which it can be taken back
_MAX_CUES = 20
_MAX_CLOSING = 200  # characters


def _prose(source: str) -> re.Pattern[str]:
    return pattern(source.replace("'", "['’]"), re.IGNORECASE)


_IT = (
    r"(?:that|this|which|it|the above|(?:my|our|that|this|the)"
    r"(?: (?:previous|earlier|first|boxed|above|last|original|initial))?"
    r" (?:answer|result|value|count|box|calculation|solution|reasoning)(?: above)?)"
)
_WRONG = (
    r"(?:wrong|incorrect|mistaken|false|invalid|flawed|a mistake|an error|an? (?:over|under)count"
    r"|too (?:big|small|large|high|low|many|few)|off by|off(?=[.,!]))"
)
_RIGHT = r"(?:quite )?(?:right|correct|the (?:\w+ )?answer|it\b(?=[.,!]))"
_ADVERB = r"(?: (?:actually|clearly|obviously|simply|just|also|all|in fact|definitely))?"
_ADMITS = _prose(
    rf"\b(?:(?P<pronoun>{_IT}(?:(?: is| was|'s| must be| seems| looks| turns out to be){_ADVERB}"
    rf" (?:{_WRONG}|not {_RIGHT})|(?: is| was| can| could)(?:n'|no|')t(?: be)? {_RIGHT}"
    r"|(?: does(?:n't| not) (?:work|hold|check out)| double.counts| overcounts)))"
    r"|(?:I|we)(?:'ve| have)?(?: just)? (?:made|found|see|spotted) (?:an?|my|the)(?: \w+)?"
    r" (?:mistake|error|slip)"
    r"|I(?:'ve| have)? (?:was wrong|erred|mis(?:counted|read|calculated|understood|computed)"
    r"|forgot|left out|missed|neglected|omitted|skipped"
    r"|overlooked|overcounted|double.counted|(?:retract|withdraw)|take (?:\w+ )?back)"
    r"|(?:scratch|ignore|disregard|forget|strike) (?:that|this|(?:the|my) (?:above|box|previous"
    r"|answer|earlier))|my (?:mistake|bad)|never ?mind"
    r"|(?:wait|hmm+|actually|oh)[,.!… —-]+no(?=[,.!:;—-])|no[,.]? wait|oops|whoops)\b"
    r"|(?:^|(?<=[\n.*] )|(?<=[\n*(]))correction\b"
)
_NAMES_VALUE = _prose(
    rf"(?<![\w./^-])(?P<wrong>[\d./]{{1,20}})\W{{0,2}} (?:is|was) (?:{_WRONG}|not {_RIGHT})"
    r"|answer (?:is not|isn't|can(?:no|')t be) \W{0,2}(?P<denied>\d{1,20}(?:[./]\d+)?)"
)
_HESITATES = _prose(
    r"\b(?:wait|actually|hold on|hmm+|sorry|however|on second thoughts?|on reflection|I mean"
    r"|instead|rather|re-?(?:check|comput|calculat|count|read|consider|examin|do)\w*|correct\w+"
    r"|edit|but)\b|\bno[,:]"
)
# Words that make what follows a supposition, another problem, or somebody else's answer.
_ASIDE = _prose(
    r"\b(?:if|whether|unless|without|suppos\w+|assum\w+|otherwise|had (?:we|the|it)|in case"
    r"|(?:one|you|some\w*|many|students?|people)(?: \w+)? (?:might|may|could|often|get|say|think)"
    r"|tempting|common (?:mistake|error)|naive\w*|for (?:example|instance|comparison)|in general"
    r"|similar\w*|variant|version|related|ignoring|allowing|(?:small|simpl|special)\w* (?:case|ex))"
    r"\w*|\b(?:take|try|test|for|with) \W{0,2}[a-z] ?= ?\d"
)
_OTHER_CASE = _prose(
    r"\b(?:for|with|in|on|when|modulo|mod|under|as an?)\b(?! (?:fact|conclusion|summary|short|total"
    r"|the end|that|this|second thought|reflection|closer|truth|reality)\b)"
)
_FINAL = _prose(r"\b(?:final|correct|corrected|right|revised|true|real|actual) answer|####")
_PAST = _prose(
    r"\b(?:earlier|at first|initially|previously|originally|first (?:try|attempt|answer|guess))\b"
)
_AFFIRMS = _prose(
    r"\b(?:(?:it|that|this|answer|result|\d+)(?: is| was|'s)(?: \w+ly| indeed| still)?"
    r" (?:right|correct|fine)\b(?! to)|(?:answer|result|it) (?:stands|still holds|is unchanged)"
    r"|after all|checks out|does(?:n't| not) (?:change|affect) (?:the|our|my) (?:answer|result))"
)
_MENDS = _prose(
    r"\b(?:wait|actually|but)\b[^.]{0,80}\b(?:I|we) (?:should|must|need to|have to)"
    r" (?:divide|halve|double|subtract|add|multiply|exclude|include|remove)"
)
_CORRECTED = _prose(
    r"\b(?:(?:it|that|this)(?: should| must| has to) be|make (?:that|it)|I meant?"
    r"|(?:change|revise|update|correct) (?:my|the) answer to|it(?:'s| is) (?:really|actually)"
    r"|the (?:correct|right|actual|true) \w+ (?:is|should be):?"
    r"|(?:actually|wait|no|sorry|oops|rather)[,.!:—-]+ ?(?:it's|it is|there are|we get)"
    r"(?: actually| really| only)?|correction\W{1,4}(?=[-\d$\\]))(?: |(?<=\W))(?=[-\d$\\*(])"
)
_SECOND_THOUGHT = _prose(r"\b(?:wait|hold on|hmm+|oops|sorry|on second thoughts?)\b")
_CLOSES_ANEW = _prose(
    r"\b(?:(?:is|are|get|gives) (?:actually|really|in fact)|(?:should|must) (?:actually|really) be"
    r"|(?:is|are|get|gives|be)(?= \S+ instead))(?: only)? (?P<value>[-\d$\\]\S*)"
    r"(?: [a-z]+)?(?:,? not \S+)?[.!]?\s*\Z"
)
_NEXT_PROBLEM = pattern(r"\n\W*(?:Problem|Question|Q|Exercise|Example|Human|User)\b[ \d*]*[:.]")
_SENTENCE_START = pattern(r".*(?:[.!?]\s|\n)", re.DOTALL)


def last_word(answer: str, after: str, problem: str) -> str | None:
    """The answer, what the text after it gives in its place, or None if that only takes it back."""
    if len(after) < 8:
        return answer
    after = _NEXT_PROBLEM.split(after, 1)[0][-_MAX_TAIL:]
    admitted = _last_admission(answer, after)
    later = (
        _later_statement(after, admitted) or _correction(after, admitted) or _closing_anew(after)
    )
    if later is not None and restates(answer, later, problem):
        return answer
    if later is not None and (admitted is not None or _is_rival(answer, later, after)):
        return later
    return answer if admitted is None or _AFFIRMS.search(after, admitted) else None


def _last_admission(answer: str, after: str) -> int | None:
    """Where the reply last says that it went wrong."""
    cues = list(_ADMITS.finditer(after))[-_MAX_CUES:]
    cues += [cue for cue in _NAMES_VALUE.finditer(after) if answer in cue.groups()]
    for cue in sorted(cues, key=re.Match.end, reverse=True)[:_MAX_CUES]:
        lead = _lead(after, cue.start())
        sentence = lead + re.split(r"[.\n]", after[cue.start() :], maxsplit=1)[0]
        if cue.lastgroup == "pronoun":
            is_about_it = not _ASIDE.search(lead) and _refers_to(answer, after, cue.start())
        else:
            is_about_it = not (_ASIDE.search(lead) or _PAST.search(sentence))
        if is_about_it:
            return cue.end()
    return None


def _refers_to(answer: str, after: str, place: int) -> bool:
    """Whether "that is wrong" is said of the answer, and not of the 20 in "one might say 20"."""
    lead, before = _lead(after, place), after[max(0, place - 200) : place]
    if re.fullmatch(r"\W*(?:wait|actually|hmm+|no|so|sorry|but wait|hold on)\W*", lead, re.I):
        return True
    numbers = re.findall(r"-?\d+(?:\.\d+)?", before)
    is_elsewhere = _ASIDE.search(before) or _PAST.search(before)
    return not is_elsewhere and (not numbers or answer in numbers)


def _later_statement(after: str, admitted: int | None) -> str | None:
    """The last answer that the text states outright, and not of some other case."""
    found = last_statement(after)
    if not found or "<answer>" in after:
        stated = stated_answer(after)
        return stated if _is_value(stated, after) and not _ASIDE.search(after) else None
    start, end = found.span()
    lead, rest = _lead(after, start), re.split(r"[.\n]", after[end:], maxsplit=1)[0]
    if (admitted or 0) > end or "would" in found[0] or _ASIDE.search(f"{lead} {rest}"):
        return None
    is_marked = admitted is not None or _FINAL.search(lead + found[0]) or _MENDS.search(after)
    if not is_marked and (_ASIDE.search(after[:start]) or _OTHER_CASE.search(lead)):
        return None
    stated = stated_answer(after[start - len(lead) :])
    return stated if _is_value(stated, after) else None


def _correction(after: str, admitted: int | None) -> str | None:
    """The value in "sorry, it should be 15"."""
    cues = list(_CORRECTED.finditer(after))
    if not cues or _ASIDE.search(after[: cues[-1].start()][-200:]):
        return None
    lead = after[: cues[-1].end()]
    is_meant = admitted is not None or "answer to" in cues[-1][0]
    if is_meant or (_HESITATES.search(lead) and not re.search(r"\d", lead)):
        return stated_value(after[cues[-1].end() :])
    return None


def _closing_anew(after: str) -> str | None:
    """The value in a closing "wait, ... so the angle is actually 60°"."""
    found = _CLOSES_ANEW.search(after[-_MAX_CLOSING:])
    doubted = _SECOND_THOUGHT.search(after)
    if not (found and doubted) or _ASIDE.search(after) or _AFFIRMS.search(after):
        return None
    return stated_value(found["value"].rstrip(","))


def _lead(text: str, place: int) -> str:
    """The words of a sentence up to a place in it."""
    return _SENTENCE_START.sub("", text[max(0, place - 200) : place])


def _is_value(stated: str | None, after: str) -> bool:
    """Whether a statement gives an answer, and is not like "the answer is reasonable"."""
    if stated and conclusions(stated, asked_by("")):
        return True
    if (value := try_read(stated or "")) is None:
        return False
    if not isinstance(value, Words) or value.text.lower() in ("yes", "no", "odd", "even"):
        return True
    is_name = len(value.text) == 1 or value.text.istitle()
    return is_name or bool(re.search(r"(?:final|correct) answer is\W+\w+\W*\Z", after))


def restates(answer: str, later: str, problem: str = "") -> bool:
    """Whether a later value is the answer again, perhaps rounded."""
    pairs = ((answer, later, problem), (answer, later, ""), (later, answer, ""))
    return any(compare_texts(*pair).lenient for pair in pairs)


def _is_rival(answer: str, later: str, after: str) -> bool:
    """Whether a later statement is another answer, and not the same one in other terms."""
    first, second = (
        try_read([text, *conclusions(text, asked_by(""))][-1]) for text in (answer, later)
    )
    if first is None or second is None:
        return False
    if _is_choice(answer) or _is_choice(later):
        return _is_choice(answer) and _is_choice(later)
    if isinstance(first, Words) != isinstance(second, Words):
        return False
    scalars = [part for part in within(second) if isinstance(part, Scalar)]
    converted = any(part.unit and part.unit.powers for part in scalars)
    approximate = re.search(r"approx|≈|about|roughly|nearest", after)
    return bool(_HESITATES.search(after)) or not (converted or approximate)


def _is_choice(text: str) -> bool:
    return bool(re.search(r"^\W*(?:text\w*\W*)?[A-E]\b(?! *[-+=^_])", text))
