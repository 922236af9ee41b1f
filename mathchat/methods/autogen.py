"""Any AutoGen agent or team, which a function of the user's makes anew for each attempt."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, get_args

from pydantic import Field, ModelWrapValidatorHandler, create_model, model_validator

from mathchat.agents.rules import TeamPrompt
from mathchat.answers import MAX_QUERIES, has_box
from mathchat.config.places import error_at
from mathchat.config.registry import import_reference
from mathchat.errors import InputError, MathChatError
from mathchat.methods.base import Calls, RunsCode, conclude, hints_of, option_for, texts_for
from mathchat.models import AnyModel, Reply
from mathchat.runtime.attempt import Attempt, Question
from mathchat.runtime.bugs import crashed
from mathchat.runtime.context import Context
from mathchat.runtime.resources import Runtime
from mathchat.tools import NoModel

if TYPE_CHECKING:
    from mathchat.agents.team import TeamRun

_Given = Literal["client", "role", "executor", "question", "option"]
_BY_NAME: dict[str, _Given] = {
    "model_client": "client",
    "client": "client",
    "code_executor": "executor",
    "executor": "executor",
    "question": "question",
}
_BY_TYPE: dict[str, _Given] = {
    "ChatCompletionClient": "role",
    "CodeExecutor": "executor",
    "Question": "question",
}
_EXAMPLE = "def make_team(model_client, code_executor)"


class AutoGen(RunsCode):
    """Run the AutoGen agent or team that your function returns."""

    parameters: ClassVar[dict[str, _Given]] = {}
    """What each parameter of the function is given. Each function has a subclass of its own."""

    team: str
    """The function, as module:name. Its further parameters are options too."""
    prompt: TeamPrompt = Field(default_factory=TeamPrompt.standard)
    max_turns: int = Field(default=30, gt=0)
    """The most model calls in an attempt, a selector's included."""
    answer_from: str | None = None
    """The agent whose answer counts. By default, the last to box one."""
    max_queries: int = Field(default=MAX_QUERIES, gt=0)
    """How many blocks of one message are run."""
    max_output_chars: int = Field(default=4000, gt=0)

    @model_validator(mode="wrap")
    @classmethod
    def _with_options_of_team(cls, data: Any, handler: ModelWrapValidatorHandler[Self]) -> Any:
        if cls is AutoGen and isinstance(data, dict) and isinstance(data.get("team"), str):
            return _class_for(_function(data["team"])).model_validate(data)
        return handler(data)

    async def check(self, runtime: Runtime) -> None:
        from mathchat.agents.team import TeamRun

        if "executor" in self.parameters.values():
            runtime.sandbox.check()
        if "question" in self.parameters.values():
            return
        context = Context(runtime, NoModel())
        run = TeamRun(context, self.max_turns)
        run.close()
        try:
            if not inspect.iscoroutinefunction(_function(self.team)):
                await self._make_team(run, Question(""))
        except MathChatError:
            raise
        except Exception as error:
            raise InputError(crashed(error, self).error) from None
        finally:
            context.close()

    def expected_calls(self, *, most: bool) -> list[Calls]:
        return [Calls.with_tools(4, self.max_turns, self.max_output_chars, most)]

    async def __call__(self, question: Question, context: Context) -> Attempt:
        from mathchat.agents.team import TeamRun

        run = TeamRun(context, self.max_turns)
        task = texts_for(self.prompt, question)("opening")
        limit = await run.run(await self._make_team(run, question), task)
        said = run.transcript.statements
        attempt = _verdict(
            [reply for name, reply in said if self.answer_from in (None, name)], question
        )
        return replace(attempt, status=limit) if limit else attempt

    async def _make_team(self, run: "TeamRun", question: Question) -> Any:
        from mathchat.agents.team import names_in
        from mathchat.agents.team_client import SandboxExecutor, TeamClient

        text = texts_for(self.prompt, question)
        limits = replace(self.limits, output_chars=self.max_output_chars)
        makers: dict[_Given, Callable[[str], object]] = {
            "client": lambda key: TeamClient(run, text, key, None),
            "role": lambda key: TeamClient(run, text, key, getattr(self, key)),
            "executor": lambda key: SandboxExecutor(run, key, limits, self.max_queries),
            "question": lambda _: question,
            "option": lambda key: getattr(self, key),
        }
        arguments = {key: makers[given](key) for key, given in self.parameters.items()}
        team = _function(self.team)(**arguments)
        team = await team if inspect.isawaitable(team) else team
        if not hasattr(team, "run_stream"):
            raise InputError(
                f"'{self.team}' must return an AutoGen agent or team, not {team!r:.60}."
            )
        if self.answer_from and (names := names_in(team)) and self.answer_from not in names:
            raise InputError(
                f"'answer_from' names '{self.answer_from}', who is not in the team. "
                f"Choose from: {', '.join(names)}."
            )
        return team


def _verdict(replies: list[Reply], question: Question) -> Attempt:
    """By the last box, since "APPROVE" or "TERMINATE" often follows, or else the last answer."""
    boxed = [reply for reply in replies if has_box(reply.text)]
    attempts = (conclude(reply, question) for reply in reversed(boxed or replies))
    last = next(attempts, Attempt("no_answer"))
    return last if last.answer else next((earlier for earlier in attempts if earlier.answer), last)


def _function(reference: str) -> Callable[..., Any]:
    found = import_reference(reference) if ":" in reference else None
    if not callable(found):
        raise error_at(reference, f"'team' takes a function as module:name. Write: {_EXAMPLE}.")
    return found


@cache
def _class_for(function: Callable[..., Any]) -> type[AutoGen]:
    name, hints = getattr(function, "__name__", "team"), hints_of(function)
    parameters: dict[str, _Given] = {}
    options: dict[str, Any] = {}
    for key, parameter in inspect.signature(function).parameters.items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        given = parameters[key] = _BY_NAME.get(key) or _given_for(hints.get(key))
        if given == "role" and key not in AutoGen.model_fields:
            options[key] = (AnyModel | None, None)
        elif given == "role":
            raise InputError(f"'{name}' can't call a client '{key}'. Rename that parameter.")
        elif given == "option" and key not in AutoGen.model_fields:
            options[key] = option_for(hints.get(key, Any), parameter)
    if not {"client", "role"} & set(parameters.values()):
        raise InputError(
            f"'{name}' takes no model client. Write: {_EXAMPLE}, and annotate the parameter for "
            "each further model as ChatCompletionClient."
        )
    method = create_model(name, __base__=AutoGen, __doc__=function.__doc__, **options)
    method.parameters = parameters
    return method


def _given_for(hint: object) -> _Given:
    # By name, because only the agents may import AutoGen.
    names = (getattr(part, "__name__", "") for part in (hint, *get_args(hint)))
    return next((_BY_TYPE[name] for name in names if name in _BY_TYPE), "option")
