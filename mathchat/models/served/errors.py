"""What a server's error means: wait, stop the run, send something else, or blame the model.

Wordings differ and change, so a rule asks for what any such message must say: its subject, and
what befell that. A rule that can lead to a score also lists what rules it out. Whatever no rule
knows is tried again, and is never a score.
"""

import json
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any

from mathchat.errors import FatalError, MathChatError
from mathchat.models.served.settings import ServerSettings
from mathchat.models.types import Crowded, Filtered, Rejected, TransientError, Unavailable

_INSIDE_REPLY = 200
"""The status of an error that came inside a reply, and named no status of its own."""

_WAIT = re.compile(
    r"(?:retry|again|wait|resets?)(?: in| after| for|.?delay\W+)? ?((?:[\d.]+ ?[a-z]+ ?){1,3})"
)
_SPAN = re.compile(r"(\d+(?:\.\d+)?) ?(ms|milli|s|m|h)")
_SECONDS_IN = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600}
_SHOWN_CHARS = 400
_READ_CHARS = 10_000
# Where servers quote the request or the model, whose words must not pass for the server's.
_ECHOES = ("input", "failed_generation", "flagged_input", "body")


class Rule:
    """Holds of lower-case words that match one of `forms`: a pattern, or all of several."""

    def __init__(self, *forms: str | tuple[str, ...], unless: str | None = None) -> None:
        self._forms = [(form,) if isinstance(form, str) else form for form in forms]
        self._unless = unless

    def holds(self, words: str) -> bool:
        """Whether the words say this."""
        if self._unless and re.search(self._unless, words):
            return False
        return any(all(re.search(part, words) for part in form) for form in self._forms)


_RATE = (
    r"rate.?limit|per.?min|\b[tr]pm\b|too many (concurrent )?requests|resource.?exhausted|throttl"
)
_ACCOUNT = rf"{_RATE}|quota|daily|per.?day|monthly|account|billing|api.?key"
_FULL = (
    r"\bkv[ _-]?(cache|block)|cache is full|out of memory|\bslots?\b|memory pool"
    r"|shared (context|cache)|context size has been exceeded"
)
_TOO_MUCH = (
    r"exceed|too (long|large|many)|(longer|larger|greater|more|less|fewer) than|must be <"
    r"|at most|\babove\b|\bover\b|beyond|not fit|n't fit|overflow"
)
_LIMIT = r"max_\w*tokens|max(imum)? (output |completion )?tokens|(output|token) (limit|budget)"
_CALL = r"(tool|function).?(call|use)"

RATE = Rule(_RATE)
FULL = Rule(_FULL)
CONTEXT = Rule(
    r"context[ _-]?(length|size|window|limit)|exceed_context|model token limit",
    r"max(imum)?[ _](model|seq\w*|prompt|input)[ _]len|range of input length",
    r"(prompt|input|conversation|sequence)( is)? too (long|large)",
    r"reduce the length of|max_tokens must be at least 1, got -",
    (r"\bcontext\b", _TOO_MUCH),
    (r"prompt|input|messages|sequence|total|window", r"\btokens?\b", _TOO_MUCH),
    unless=rf"{_ACCOUNT}|deadline",
)
OF_THIS_PROMPT = Rule(
    r"exceed_context|request exceeds|(prompt|input) is too long",
    (r"prompt|input|messages|requested", r"\d{3}[^.]* tokens"),
)
"""In a server's own failure, the sign that one request is too large by itself."""
OUT_OF_TOKENS = Rule(
    (_LIMIT, r"\b(reached|hit|exhausted|used up|ran out|incomplete)\b|(not|n't) finish"),
    r"ran out of (output )?tokens",
    unless=rf"{_ACCOUNT}|must be|context|input",
)
FILTER = Rule(
    r"content[ _-]?(filter|polic|management|exists risk|block|safety)|(usage|safety|ai).?polic",
    r"moderation|flagged|inappropriate|data.?inspection|prohibited.content|guardrail|high risk",
    r"(sensitive|unsafe|harmful) (content|word|information)|safety.(filter|reason|system|check)",
    r"(prompt|input|content) (was |is )?block",
    (r"violat|blocked|refused|rejected", r"polic(y|ies)|guideline|safety|terms of"),
    unless=r"account|api.?key|region|country|organi[sz]ation|unknown (param|field)",
)
BAD_TOOL_CALL = Rule(
    rf"tool_use_failed|failed to call a function|malformed.{_CALL}|{_CALL} validation failed",
    rf"(error parsing|failed to parse) (the |a )?{_CALL}",
    (r"model|generated", _CALL, r"malformed|unparsable|not be parsed|failed to parse|invalid json"),
    rf"model (produced|generated|emitted|made) an? invalid {_CALL}",
    # These speak of the calls in the request.
    unless=r"messages\W{1,2}\d|arguments as json",
)
UNSUPPORTED = Rule(
    r"unsupported|(not|n't) (support|take|accept)|unrecogni[sz]ed|unknown|unexpected|deprecated",
    r"not (permitted|allowed|available|compatible)|extra (inputs|fields)|incompatible|no longer",
    r"only .*(supported|allowed|available)|must be (at most )?1\b|must be (omitted|removed|unset)",
    r"(cannot|can't|may not) be (used|set|combined|specified)|not a valid (param|arg|field|opt)",
    r"invalid (parameter|field):? \W?\w+\W?\.?( |$)(?!must|should|is|has|value)",
)
"""It is a parameter itself that is refused, and not a value out of its range."""
NO_QUOTA = Rule(r"insufficient[ _](quota|balance|credit)|billing_|credit balance|out of credit")
QUOTA_OR_RATE = Rule(r"exceeded your current quota")
BAD_KEY = Rule(r"(invalid|incorrect)[ _-](x-)?api[ _-]key|api key not valid")
NO_MODEL = Rule(
    r"model_not_found|model not exist|(invalid|unknown) model|model .{0,99}(not found|not exist)"
)
N_IN_OTHER_WORDS = Rule(r"completion choice|n_cmpl|multiple (choices|candidates)")
WITH_TOOLS = Rule(r"\btools?\b|function.call|/responses|responses api")
STREAM = Rule(r"\b(non)?stream")


class ErrorResponse(Exception):
    """What the server of `spec` sent in place of a reply. `text` is its body, without the key."""

    def __init__(
        self, spec: ServerSettings, status: int, text: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(status)
        self.status = status
        self.text = spec.redact(text)
        self._spec = spec
        self._headers = headers or {}

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The error's fields, however it is wrapped."""
        with suppress(ValueError, AttributeError, RecursionError, IndexError):
            data = json.loads(self.text)
            data = data[0] if isinstance(data, list) else data
            error = data.get("error", data)
            return error if isinstance(error, dict) else data | {"message": error}
        return {}

    @cached_property
    def words(self) -> str:
        """All that the server says, in lower case."""
        with suppress(RecursionError):
            if self.fields:
                return " ".join(_own_words(self.fields))[:_READ_CHARS].lower()
        return self.text[:_READ_CHARS].lower()

    def says(self, rule: Rule) -> bool:
        """Whether `rule` holds of the server's words."""
        return rule.holds(self.words)

    @property
    def message(self) -> str:
        """The server's own words, shortened."""
        words = str(self.fields.get("message") or self.text)
        if words.lstrip().startswith("<"):
            words = re.sub(r"<[^>]*>", " ", words[:_READ_CHARS])
        return " ".join(words.split())[:_SHOWN_CHARS].encode(errors="replace").decode()

    @property
    def blames_request(self) -> bool:
        """Whether the status says that the request was at fault."""
        return self.status in (400, 413, 422)

    @property
    def is_overflow(self) -> bool:
        """Whether this request, by itself, may not fit the model's context.

        A server's own failure must speak of the prompt, or else a shared cache may be meant.
        """
        its_own = self.status in (500, _INSIDE_REPLY) and self.says(OF_THIS_PROMPT)
        too_long = self.says(CONTEXT) and not self.says(FULL)
        return too_long and (self.blames_request or its_own)

    @property
    def ran_out_of_tokens(self) -> bool:
        """Whether the model hit its limit, which OpenAI may report as a bad request."""
        return self.status == 400 and self.says(OUT_OF_TOKENS)

    @property
    def is_bad_tool_call(self) -> bool:
        """Whether the server couldn't read a tool call that the model wrote."""
        blames_reply = self.blames_request or self.status in (500, _INSIDE_REPLY)
        return blames_reply and self.says(BAD_TOOL_CALL)

    def named(self, sent: Iterable[str]) -> list[str]:
        """Which of the parameters `sent` the server objects to, the likeliest first."""
        # Older llama.cpp servers refuse `n` with a 500.
        if not (self.status in (400, 422, 501) or self.says(N_IN_OTHER_WORDS)):
            return []
        param = str(self.fields.get("param")).partition(".")[0]
        places = {name: -1 if name == param else self._place_of(name) for name in sent}
        return sorted(
            (name for name in places if places[name] < _READ_CHARS), key=places.__getitem__
        )

    @property
    def said(self) -> str:
        """The error as a sentence, to follow the server's address."""
        how = "sent an error" if self.status == _INSIDE_REPLY else f"answered HTTP {self.status}"
        if self.text.lstrip().startswith("<") and self.status >= 500:
            how += " through a proxy"
        return f"{how} for '{self._spec.name}': {self.message}".rstrip(".: ") + "."

    def as_failure(self) -> MathChatError:
        """The failure to raise when sending something else won't help."""
        said = f"{self._spec.url} {self.said}"
        if self.says(FILTER) and (self.blames_request or self.status in (403, 451, _INSIDE_REPLY)):
            return Filtered(said)
        if advice := self._lasting_cause():
            return FatalError(f"{said} {advice}")
        wait = self._wait()
        if self.status == 429 or (self.status != 413 and self.says(RATE)):
            return TransientError(said, retry_after=wait, rate_limited=True)
        if self.says(FULL) or self.says(CONTEXT):
            advice = "If its calls share one cache, give it more context or lower 'concurrency'."
            return Crowded(f"{said} {advice}", retry_after=wait)
        if self.status in (502, 503, 521, 529):
            return Unavailable(said, retry_after=wait)
        if self.status in (_INSIDE_REPLY, 408, 409, 425) or self.status >= 500:
            return TransientError(said, retry_after=wait)
        return Rejected(said)

    @property
    def is_unexplained(self) -> bool:
        """Whether the request is refused for no reason that is known here."""
        return not self.is_overflow and isinstance(self.as_failure(), Rejected)

    def _lasting_cause(self) -> str | None:
        if 300 <= self.status < 400:
            # Its query may hold a secret, and following it would take the key along.
            target = self._headers.get("location", "").partition("?")[0][:200] or "elsewhere"
            return (
                f"That is a redirect to {target}, and those are not followed. If the server is "
                "there, correct base_url. If that is a sign-in page, a proxy is in the way."
            )
        is_page = self.text.lstrip().startswith("<")
        if self.status == 407 or (is_page and self.status in (401, 403)):
            sender = f" ({name[:40]})" if (name := self._headers.get("server")) else ""
            return f"A proxy{sender} answered in the server's place, and wants its own sign-in."
        passes = self._wait() is not None or self.says(RATE)
        if self.status == 402 or self.says(NO_QUOTA) or (self.says(QUOTA_OR_RATE) and not passes):
            return "The account's quota or balance is spent. Top it up."
        if self.status == 401 or (self.status == 403 and not passes) or self.says(BAD_KEY):
            return _key_advice(self._spec)
        if self.status in (404, 405) or (400 <= self.status < 429 and self.says(NO_MODEL)):
            return "Check the model's name, and base_url (usually ends in /v1)."
        return None

    def _place_of(self, parameter: str) -> int:
        if parameter == "n" and self.says(N_IN_OTHER_WORDS):
            return 0
        found = re.search(rf"(?<![\w\\]){re.escape(parameter)}\b(?!/a)", self.words)
        return found.start() if found else _READ_CHARS

    def _wait(self) -> float | None:
        with suppress(KeyError, ValueError):
            return max(0, float(self._headers["retry-after-ms"]) / 1000)
        value = self._headers.get("retry-after", "")
        with suppress(ValueError):
            return max(0, float(value))
        with suppress(ValueError):
            return max(0, parsedate_to_datetime(value).timestamp() - time.time())
        for phrase in _WAIT.findall(self.words):
            if spans := _SPAN.findall(phrase):
                return sum(float(amount) * _SECONDS_IN[unit] for amount, unit in spans)
        return None


def raise_error_in(data: dict[str, Any], spec: ServerSettings) -> None:
    """Raise any error that a gateway passes on in an HTTP 200, with the status that it names."""
    if data.get("error"):
        data = {"error": data["error"]}
    elif "error" not in (data.get("object"), data.get("type")):
        return
    error = ErrorResponse(spec, _INSIDE_REPLY, json.dumps(data))
    codes = (str(error.fields.get(key)) for key in ("code", "status", "status_code"))
    named = (int(code) for code in codes if re.fullmatch(r"[45]\d\d", code))
    error.status = next(named, _INSIDE_REPLY)
    raise error


def _own_words(data: object) -> Iterable[str]:
    if isinstance(data, dict):
        for key, value in data.items():
            # A key with no value, as `"content_filter": null`, says nothing.
            if value and key not in _ECHOES:
                yield key
                yield from _own_words(value)
    elif isinstance(data, list):
        for item in data:
            yield from _own_words(item)
    else:
        yield str(data)


def _key_advice(spec: ServerSettings) -> str:
    if spec.key_variable is None:
        return (
            f"No API key was sent, as {spec.vendor}_API_KEY goes only to its vendor. Name the "
            "variable that holds this server's key with --api-key-env, or 'api_key_env'."
        )
    if not spec.api_key():
        return f"No API key was sent, because {spec.key_variable} is not set."
    return f"Check the API key in {spec.key_variable}, and that it may use this model."
