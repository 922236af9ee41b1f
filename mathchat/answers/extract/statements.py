"""Find an answer that is stated in words, as in "the answer is 7"."""

import itertools
import re
import unicodedata

from mathchat.answers.extract.thinking import strip_thinking
from mathchat.answers.parse.notation import GREEK, INVISIBLE
from mathchat.answers.parse.tokens import FUNCTIONS
from mathchat.answers.parse.vocabulary import NOT_UNITS, SCALES
from mathchat.answers.patterns import BOLD_MARK, pattern

_MAX_CLOSING = 1500  # characters, from the end
_MATH = pattern(
    r"\$\$(.+?)\$\$|\\\[(.+?)\\\]|\\\((.+?)\\\)|(\\begin\{(?:align|equation|gather)\*?\}.+?\\end\{\w+\*?\})"
    # "$5 and $7" is money, and no formula.
    r"|(?<!\\)\$(?!\d[\d,.]*(?: [a-z]{2}|[,;:)]? \$|\.\s))((?:[^$\\\n]|\\.)+)\$",
    re.DOTALL,
)
_SENTENCE_END = pattern(r"(?<![ap]\.m)(?<!\bsq)[.!?]\**\s+|\n\s*\n|\n(?=[A-Z])")
_COURTESY = pattern(
    r"\W*(?:(?:I )?hope (?:this|that|it)|(?:please )?let me know|feel free|if you (?:have|need)"
    r"|(?:TERMINATE|Q\.?E\.?D|Done)\W*$|$)",
    re.IGNORECASE,
)
_STATEMENT = pattern(
    r"\banswers?\b(?: to (?:the|this|your) (?:problem|question))?[*_]*"
    r"(?: (?P<verb>is|are|(?:must|will|would|should) be)\b[*_]*(?: *:)?|(?P<label>[}\"]? *[:=]))"
    r"(?: ?\}|[*_]*)(?:\\ )?|\banswers?[*_}]* *(?=\n)"
    r"|####(?= *\**[-+−]?(?:\\?\$)?-?[\d.,/]+%?\** *$"
    r"| *[-+*$\\\d]\S{0,30}(?<!\.)(?: [a-z]+)?\.?\**\s*\Z)",
    re.IGNORECASE | re.MULTILINE,
)
# What may stand before "Answer:" in its clause, and what makes "answer" a thing in the problem.
_PLAIN_LABEL = pattern(
    r"(?i)(?:^|[\n,.:;!{])[\W\d_]*(?:text\w*\W+)?"
    r"(?:(?:so|thus|hence|therefore|and|the|my|our|correct|short|exact|numeric\w*)\W+)*\Z|final\W+\Z"
)
_COUNTED = pattern(
    r"(?i)\b(?:each|every|per|an?|of|his|her|their|wrong|incorrect|blank) (?:correct |right )?\Z"
)
# A sentence, or working in several steps.
_GOES_ON = pattern(
    r"[\"*_]*(?:[A-Z][a-z']+\.?(?:,? \S+)?,? (?:[A-Z]?[a-z]{2}|\$?\d)|(?:[a-z]+ ){4})"
    r"|[\"(]*\$?\d[^=]*(?:=.*[.,;] .*|\w\) [-+*/].*)="
)
_MORE_WORKING = pattern(r"(?is)(?:[.;] |, (?=[a-z]{2})|\n).*(?:\d|\b(?:so|thus|therefore|hence)\b)")
_FILLER = pattern(r"^(?:[-=]>|[→⇒]|therefore|thus|then|simply|just|indeed|clearly|equal to),? +")
_MONEY = pattern(r"[\d,.]+(?:$|[\s*\"`]|/[a-z]{3})|\.?$")  # after a dollar sign
_LEADS_ON = pattern(r"[^\n]*(?::|\b(?:is|are|be|equals|to))[*_ ]*\n\s*")
_TAGGED = pattern(r"<answer>((?:(?!<answer>).)*)</answer>\s*\Z", re.DOTALL)
_CONCLUSION = pattern(
    r"(?:^|[.,:] |\b(?:[Ss]o|[Tt]hus|[Hh]ence|[Tt]herefore) )(?:\$([^$]+)\$|(-?[\d./]+))"
    r" is (?:the|our) (?:final |correct )?answer\.?\s*\Z",
    re.MULTILINE,
)
_MAX_STATEMENT = 600  # characters
_MAX_CUES = 200
_PIECE = pattern(
    r"\$\$.+?\$\$|\$(?:[^$\\\n]|\\.)+\$|\\\[.+?\\\]|\\\(.+?\\\)|[ap]\.m\.|\.\.\.|\\.|\d+|.",
    re.DOTALL,
)
_EXPLANATION = pattern(
    r"[,;]? +\(?(?:because|since|which|as|so|given|after|by|i hope)\b|;"
    r"| \((?!(?:sqrt|sin|cos|tan|log|exp|mod)(?![a-z]))(?=[a-z]{3}|in (?:total|all)|as |I )"
    r"|,? i\.e\.|, not (?=[-\d$\\])"
    r"|(?<![A-Za-z]), (?!and |or |maybe|perhaps|possibly|unless|at (?:least|most))"
    r"(?!(?:sqrt|sin|cos|tan|log|exp|inf(?:inity)?)(?![a-z]))[a-z]{3}",
    re.I,
)
_SUPPOSED = pattern(
    r"\b(?:if|whether|suppose|assume|assuming|maybe|perhaps|unless)\b[^.,\n]*$", re.I
)
_WITHDRAWN = pattern(
    r"\b(?:wait|actually|(?:that|this|which|it)(?: is|'s) (?:wrong|incorrect|not right))\b"
    r"|\bor (?:maybe|perhaps|possibly)\b|\bno[,:]",
    re.IGNORECASE,
)
_NOT_AN_ANSWER = pattern(
    r"(?:not|maybe|perhaps|possibly|(?:probably )?between|at|less|more|greater"
    r"|unknown|unclear|in|\w{3,}ed)\b"
    r"(?:$| )|(?:[a-z]{2,} ){4}|.*\\boxed"
)
# Thin spaces between digits group them, and are left for the reader of numbers.
_THIN_SPACE = pattern(r"[\u2009\u202f](?:(?<!\d.)|(?!\d))")
_SPACES = pattern("  +")
_PLAIN = {
    **dict.fromkeys(INVISIBLE + "\r", ""),
    **dict.fromkeys(
        [*"\t\v\f\xa0\u205f\u3000", *map(chr, range(0x2000, 0x2009)), "\u200a", "&nbsp;"], " "
    ),
    "\u2028": "\n",
    "\u2029": "\n",
    "：": ":",
    "。": ". ",
    "<|begin_of_box|>": "\\boxed{",
    "<|end_of_box|>": "}",  # GLM's
}
_END_MARK = pattern(r"(?:\s?(?:</s>|<[|｜][\w▁]{1,30}[|｜]>|<end_of_turn>|<eos>))\Z")
_SIGN_OFF = pattern(
    r"(?:\\(?:q?quad|hfill|blacksquare|square|Box|qed|checkmark)|\bQ\.?E\.?D|:-?\)|[*_ ,:#])\Z"
)
# A remark starts at a dash, a bracket or a comma, or at one of these words.
_REMARK = pattern(
    r"(?: ?[—–→] ?| --? |[,:] (?=an? [a-z]{3}))(?=[A-Za-z]{2}|I |an? [a-z]{3})"
    r"| [(\[](?=[^()\[\]]*(?<![\\A-Za-z])[a-z]{3}[^()\[\]]*[)\]]\Z)(?!mod|base|in base)"
    r"|(?:[,:] | (?=(?:in (?:total|all|the|this|that|fact|simplest|lowest|our)|to (?:the|this|that)"
    r"|for (?:the|this|that|sure)|and (?:we|I|that|this|it|so|the)|altogether|overall|exactly"
    r"|precisely|indeed|here|now|then|again|too|respectively|that|according|based|from|using|I"
    r"|when all|with no)\b)|(?<=[a-z]{3}s) (?=(?:to|of|in|for|on|at) \w+ \w+ \w))"
    r"(?=(?:[A-Za-z]{2,}|I)\b[A-Za-z ,'’!]*\Z)"
)
_IN_FORMULAS = (FUNCTIONS.keys() | GREEK.keys() | {"infinity", "inf", "oo"}) - {"root", "floor"}
_DOUBTS = pattern(r"\b(?:or|maybe|perhaps|possibly|unless|but|except|power|unsure|not sure)\b")
_CHANGES_VALUE = (NOT_UNITS | SCALES.keys() | {"at", "about", "roughly", "plus", "minus"}) - {
    "to", "above", "below", "by", "no"
}  # fmt: skip


def tidied(reply: str) -> str:
    """A reply with ordinary spaces and boxes only, without its thinking or an end-of-text mark."""
    text = strip_thinking(reply)
    for odd, usual in _PLAIN.items():  # On a long reply, this is far quicker than one pattern.
        text = text.replace(odd, usual) if odd[0] in text else text
    text = _THIN_SPACE.sub(" ", text) if "\u2009" in text or "\u202f" in text else text
    text = _SPACES.sub(" ", text)
    mark = _END_MARK.search(text.rstrip()[-50:])
    return text.rstrip().removesuffix(mark[0]) if mark else text


def last_statement(text: str) -> re.Match[str] | None:
    """The last "the answer is", "Answer:" or `####` that is about the reply's own answer."""
    places = {cue: text.rfind(cue) for cue in ("nswer", "NSWER", "####")}
    for _ in range(_MAX_CUES):
        cue = max(places, key=places.__getitem__)
        if (place := places[cue]) < 0:
            break
        places[cue] = text.rfind(cue, 0, place)
        found = _STATEMENT.match(text, place - (cue != "####"))
        if found and (cue == "####" or _is_own(text, found)):
            return found
    return None


def _is_own(text: str, found: re.Match[str]) -> bool:
    """False of "each answer is worth 5", and of a "Wrong answers:" that more working follows."""
    before = text[max(0, found.start() - 40) : found.start()]
    if found["verb"]:
        return not _COUNTED.search(before)
    is_plural = found[0][6:7].lower() == "s" and "final" not in before.lower()
    if _PLAIN_LABEL.search(before) and not is_plural:
        return True
    rest = text[found.end() : found.end() + _MAX_STATEMENT].strip()
    return bool(found["label"]) and not _MORE_WORKING.search(rest)


def stated_answer(text: str) -> str | None:
    """What follows the last "the answer is", unless it is supposed, withdrawn or cut off."""
    if tagged := _TAGGED.search(text[-_MAX_STATEMENT:]):
        text = "The answer is " + tagged[1].strip().removeprefix("The answer is")
    if not (found := last_statement(text)):
        concluded = "answer" in text[-20:] and _CONCLUSION.search(text[-_MAX_STATEMENT:])
        return (concluded[1] or concluded[2]) if concluded else None
    start, end = found.span()
    rest = text[end : end + _MAX_STATEMENT].lstrip()
    if _SUPPOSED.search(text[max(0, start - 60) : start]) or _WITHDRAWN.search(rest):
        return None
    if found[0].lower().startswith('answer"'):  # in a JSON object
        value = re.match(r'"((?:[^"\\]|\\.)*)"|\[.*\]|[^,}\n]*', rest)
        rest = (value[1] or value[0]).replace("\\\\", "\\").replace('"', "") if value else ""
    elif not found["verb"] or rest.startswith(("the following", "as follows", "that ")):
        return _whole_statement(rest) or stated_value(rest)
    return stated_value(rest)


def _whole_statement(text: str) -> str | None:
    """A sentence or some working after "Answer:", with its value if that is on the next line."""
    if lead := _LEADS_ON.match(text):
        value = stated_value(text[lead.end() :].removeprefix("- "))
        is_alone = not re.match(r"[-\d].*\n[-\d]", text[lead.end() :])  # and no item of a list
        return value and f"{lead[0].strip()} {value}" if is_alone else None
    lines = text.partition("\n\n")[0].split("\n")
    working = list(itertools.takewhile(lambda line: "=" in line, lines))
    if not (working[1:] or _GOES_ON.match(lines[0])) or re.search(r"\?|\\boxed|:$", lines[0]):
        return None
    return "; ".join(working or lines[:1]).strip(' ."')


def stated_value(text: str) -> str | None:
    """The value with which a text begins, without the words and signs that follow it."""
    clause = _FILLER.sub("", _first_clause(text) or "")
    answer = _without_remark(BOLD_MARK.sub("", clause).strip("*_ ,"))
    return answer if answer and not _NOT_AN_ANSWER.match(answer) else None


def _first_clause(text: str) -> str | None:
    """The text up to the end of its clause, without its mathematics delimiters."""
    kept: list[str] = []
    for piece in _PIECE.finditer(text):
        part, following = piece[0], text[piece.end() : piece.end() + 1]
        ends = part == "." and (following in " \n*<)" or _is_ornament(following))
        if ends or part == "\n" or _EXPLANATION.match(text, piece.start()):
            break
        if part in ("?", "\\(", "\\[") or (part == "$" and not _MONEY.match(text, piece.end())):
            return None
        if is_math := len(part) > 2 and part[0] in "$\\":
            width = 1 if part[0] == "$" and part[1] != "$" else 2
            part = part[width:-width].strip()
        kept.append(part)
        if is_math and (following == "!" or part.endswith(".")):
            break
    clause = "".join(kept).strip()
    clause = re.sub(r"(?<!\.m)\.$|(?<=\D)!$", "", clause)
    return clause if clause.count("{") == clause.count("}") else None


def _without_remark(clause: str) -> str:
    """`90` from `90, in total ✅`."""
    while clause and ((mark := _SIGN_OFF.search(clause[-20:])) or _is_ornament(clause[-1])):
        clause = clause.removesuffix(mark[0] if mark else clause[-1])
    remark = _REMARK.search(clause)
    words = clause[remark.end() :].lower() if remark else ""
    if remark is None or _DOUBTS.search(words) or words.partition(" ")[0] in _CHANGES_VALUE:
        return clause
    spelled = re.findall(r"[a-z]{2,}", words)
    if _IN_FORMULAS.intersection(spelled) or (" -" in remark[0] and len("".join(spelled)) < 4):
        return clause  # 2 - sqrt(3), or 1 - ab
    value = clause[: remark.start()]
    return value.rstrip("*_ ,") if re.search(r"[\d\\)]", value) else clause


def _is_ornament(character: str) -> bool:
    is_picture = unicodedata.category(character) == "So" and character not in "°℃℉"
    return is_picture or character in "∎◻◼"


def closing_sentence(text: str) -> str:
    """The last sentence that is more than a courtesy. Code is none."""
    if text.count("```") % 2:  # A lone fence at the end closes a file's, and opens no code.
        text = text.rstrip().removesuffix("```")
    if text.count("```") % 2:
        return ""
    text = text.rpartition("```")[2][-_MAX_CLOSING:]
    masked = _MATH.sub(lambda formula: "$" * len(formula[0]), text)
    ends = [0, *(end.end() for end in _SENTENCE_END.finditer(masked)), len(text)]
    sentences = (text[ends[n - 1] : ends[n]].strip() for n in range(len(ends) - 1, 0, -1))
    return next((x for x in sentences if not _COURTESY.match(x.replace("\\", "x"))), "")
