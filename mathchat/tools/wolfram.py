"""Wolfram Alpha, and what its package lacks: retries, causes of failure, and every solution."""

import asyncio
import logging
import os
import re
import traceback
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from mathchat.config import Prompt
from mathchat.errors import FatalError, InfrastructureError, InputError
from mathchat.models.endpoint import LONGEST_DELAY, backoff
from mathchat.plurals import counted
from mathchat.runtime.context import Context
from mathchat.runtime.resources import Runtime
from mathchat.sandbox import Limits
from mathchat.tools.base import Action, Tool, ToolResult
from mathchat.tools.functions import action_from

if TYPE_CHECKING:
    import httpx

_TIMED_OUT = ("@timedout", "@timedoutpods", "@parsetimedout")
_OTHER_PODS = 3
# Each further request counts against the AppID's quota.
_MORE_REQUESTS = 4
_TOTAL_SECONDS = 20
_MORE_STATE = re.compile(r"(more|show all|all)\b(?!.*(digit|term|detail|form|step))", re.IGNORECASE)
_ANSWER_TITLE = re.compile(r"result|solution|root\b|roots\b|decimal (approx|form)", re.IGNORECASE)
_ABOUT_THE_KEY = re.compile(r"app ?id|^Error 40[13]\b", re.IGNORECASE)
_KEY_IN_URL = re.compile(r"appid=[^&\s\"']+")
_REFUSED_KEY = (401, 403)
_REFUSED_QUERY = (400, 414, 501)
MAX_QUERY_CHARS = 2000


@dataclass(frozen=True)
class Pod:
    """One titled part of an answer."""

    title: str
    lines: tuple[str, ...]
    more: str = ""
    """The `podstate` that shows more of it, if some of its solutions are left out."""


@dataclass(frozen=True)
class QueryResult:
    """What Wolfram Alpha made of a query."""

    understood: bool
    reading: str = ""
    results: tuple[Pod, ...] = ()
    suggestions: tuple[str, ...] = ()
    unfinished: bool = False
    """Whether a part timed out or failed, so that results may be missing."""

    @property
    def more(self) -> list[str]:
        """The states that would show further solutions."""
        return [pod.more for pod in self.results if pod.more]


class WolframPrompt(Prompt):
    """What the model is told of a query."""

    default = "wolfram"
    variables = frozenset({"answer", "limit"})

    result: str
    not_understood: str
    no_result: str
    bad_length: str
    unfinished: str
    more: str


class Wolfram(Tool):
    """Ask Wolfram Alpha."""

    operational = frozenset({"app_id_env", "url", "timeout", "retries"})

    app_id_env: str = "WOLFRAM_ALPHA_APPID"
    url: str = Field(default="https://api.wolframalpha.com/v2/query", pattern=r"^https?://")
    timeout: float = Field(default=30, gt=0)
    retries: int = Field(default=3, ge=0, le=10)
    prompt: WolframPrompt = Field(default_factory=WolframPrompt.standard)

    @property
    def app_id(self) -> str:
        """The AppID in the environment, or an empty string."""
        return os.environ.get(self.app_id_env, "").strip()

    async def check(self, runtime: Runtime) -> None:
        """Try the AppID with one query. An outage doesn't refuse the run, as it may pass."""

        @asynccontextmanager
        async def probe() -> AsyncIterator[None]:
            try:
                await self.model_copy(update={"retries": min(self.retries, 2)})._answer("1+1")
            except FatalError as error:
                raise InputError(str(error)) from None
            except InfrastructureError as error:
                logging.getLogger(__name__).warning("The AppID could not be checked. %s", error)
            yield

        await runtime.shared(("wolfram", self.url, self.app_id_env), probe)

    async def actions(self, context: Context, limits: Limits) -> Sequence[Action]:
        return [action_from(self.wolfram)]

    async def wolfram(
        self, query: Annotated[str, "One short question, such as: solve x^3 - 2x = 1"]
    ) -> ToolResult:
        """Ask Wolfram Alpha. It remembers nothing from one query to the next."""
        query = " ".join(query.split())
        if not 0 < len(query) <= MAX_QUERY_CHARS:
            return ToolResult(False, self.prompt.render("bad_length", limit=MAX_QUERY_CHARS))
        answer = await self._answer(query)
        key = "no_result" if answer.understood else "not_understood"
        keys = ["result" if answer.results else key]
        keys += ["unfinished"] if answer.unfinished else []
        keys += ["more"] if answer.more else []
        texts = (self.prompt.render(key, answer=answer) for key in keys)
        return ToolResult(bool(answer.results), "\n".join(texts))

    @property
    def _variable(self) -> str:
        """Its name is not shown unless it looks like one: it may be the AppID itself."""
        return self.app_id_env if self.app_id_env.isidentifier() else "named by 'app_id_env'"

    async def _answer(self, query: str) -> QueryResult:
        """The answer. Raises `FatalError` for a bad AppID, `InfrastructureError` for an outage."""
        if not self.app_id:
            raise FatalError(
                f"The wolfram tool needs an AppID. Set the environment variable {self._variable} "
                "to one from developer.wolframalpha.com, or remove the tool."
            )
        parameters: list[tuple[str, str]] = []
        answer = await self._request(query, parameters)
        if answer.unfinished:
            # By default a stage gets 3 to 8 s. The reply's `recalculate` address would add only
            # the scanners that timed out, and names a host that the user did not choose.
            seconds = f"{min(self.timeout * 2 / 3, _TOTAL_SECONDS):g}"
            stages = ("scan", "pod", "format", "parse", "total")
            parameters = [(f"{stage}timeout", seconds) for stage in stages]
            answer = _fuller(answer, await self._request(query, parameters))
        presses: Counter[str] = Counter()
        for _ in range(_MORE_REQUESTS):
            if not answer.more:
                break
            presses.update(answer.more)
            states = [("podstate", f"{n}@{s}" if n > 1 else s) for s, n in presses.items()]
            before, answer = (
                answer,
                _fuller(answer, await self._request(query, parameters + states)),
            )
            if answer == before:
                break
        return answer

    async def _request(self, query: str, parameters: list[tuple[str, str]]) -> QueryResult:
        import wolframalpha

        logging.getLogger("httpx").addFilter(_hide_app_id)
        client = wolframalpha.Client(self.app_id, url=self.url, timeout=self.timeout)
        for tries in range(1, self.retries + 2):
            try:
                return _read(await _query(client, query, parameters))
            except Exception as error:  # The package asserts, and lets its parser's errors out.
                response = _response_behind(error)
                self._refuse_bad_key(error, response)
                if response is not None and response.status_code in _REFUSED_QUERY:
                    return QueryResult(understood=False)
                cause = self._cause(error, response)
            if tries <= self.retries:
                await asyncio.sleep(_delay(tries, response))
        made = counted(tries, "try", "tries")
        raise InfrastructureError(f"Wolfram Alpha failed ({cause}). Gave up after {made}.")

    def _refuse_bad_key(self, error: Exception, response: "httpx.Response | None") -> None:
        refused = response is not None and response.status_code in _REFUSED_KEY
        if refused or (isinstance(error, ValueError) and _ABOUT_THE_KEY.search(str(error))):
            raise FatalError(
                f"Wolfram Alpha refused the AppID ({self._cause(error, response)}). "
                f"Check the environment variable {self._variable}, and the AppID's quota."
            ) from None

    def _cause(self, error: Exception, response: "httpx.Response | None") -> str:
        if response is not None and not response.is_success:
            return f"HTTP {response.status_code}"
        if isinstance(error, AssertionError):
            return "its reply is not XML"
        return (str(error) or type(error).__name__).replace(self.app_id, "***")[:200]


def _fuller(first: QueryResult, second: QueryResult) -> QueryResult:
    """The second answer, unless it has lost some of the first and is no more complete."""
    sizes = [sum(len(line) for pod in a.results for line in pod.lines) for a in (first, second)]
    mended = first.unfinished and not second.unfinished and second.results
    return second if mended or sizes[1] >= sizes[0] else first


async def _query(client: Any, query: str, parameters: list[tuple[str, str]]) -> Any:
    """The package asserts one spelling of the content type, which a proxy may well change."""
    import wolframalpha
    import xmltodict  # type: ignore[import-untyped]

    try:
        return await client.aquery(query, parameters, format="plaintext")
    except AssertionError as error:
        response = _response_behind(error)
        if response is None or not response.is_success or b"<queryresult" not in response.content:
            raise
    parsed = xmltodict.parse(response.content, postprocessor=wolframalpha.Document.make)
    return parsed["queryresult"]


def _response_behind(error: Exception) -> "httpx.Response | None":
    """The package ignores the HTTP status, so only its stack frame tells a 401 from a 503."""
    import httpx

    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    values = (v for f in frames if f.f_code.co_name == "aquery" for v in f.f_locals.values())
    return next((value for value in values if isinstance(value, httpx.Response)), None)


def _delay(tries: int, response: "httpx.Response | None") -> float:
    asked = response.headers.get("Retry-After", "") if response is not None else ""
    return min(LONGEST_DELAY, backoff(tries) + (float(asked) if asked.isdecimal() else 0))


def _hide_app_id(record: logging.LogRecord) -> bool:
    """httpx logs each URL, and the AppID is a part of it."""
    record.msg, record.args = _KEY_IN_URL.sub("appid=***", record.getMessage()), ()
    return True


def _read(result: Any) -> QueryResult:
    if result.get("@error") == "true":
        raise ValueError("it reports an error of its own")
    reading, answers, others = "", [], []
    for raw in _all(result, "pod"):
        texts = (subpod.get("plaintext") for subpod in _all(raw, "subpod"))
        pod = Pod(raw.get("@title", ""), tuple(text for text in texts if text), _more_state(raw))
        if not pod.lines:
            continue
        # For an integral or a sum the echo of the input is also the result, and is primary.
        if raw.get("@primary") or _ANSWER_TITLE.search(pod.title):
            answers.append(pod)
        elif pod.title.startswith("Input"):
            reading = " ".join(pod.lines)
        else:
            others.append(pod)
    guesses = _all(result.get("didyoumeans") or {}, "didyoumean")
    late = any(result.get(key) not in (None, "", "0", "false") for key in _TIMED_OUT)
    failed = any(pod.get("@error") == "true" for pod in _all(result, "pod"))
    return QueryResult(
        understood=bool(result.get("@success")) or late,
        unfinished=late or failed,
        reading=reading,
        results=tuple(answers or others[:_OTHER_PODS]),
        suggestions=tuple(g if isinstance(g, str) else g.get("#text", "") for g in guesses),
    )


def _more_state(pod: Any) -> str:
    """The state behind a button such as "More solutions". More digits add no solution."""
    groups = _all(pod, "states")
    groups += [menu for group in groups for menu in _all(group, "statelist")]
    states = (state for group in groups for state in _all(group, "state"))
    return next((s.get("@input", "") for s in states if _MORE_STATE.match(s.get("@name", ""))), "")


def _all(parent: Any, tag: str) -> list[Any]:
    """The XML parser gives a lone child bare, and several as a list."""
    children = parent.get(tag)
    return children if isinstance(children, list) else [children] if children else []
