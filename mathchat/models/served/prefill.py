"""Has a server go on with a thought, and makes sure that it does.

A server may start a new turn instead, and a chat template may drop the thought. Neither is an
error to the server, and either would give a plausible reply that is not the one asked for.
"""

import asyncio
from dataclasses import replace

from mathchat.answers import marks_thinking
from mathchat.errors import FatalError
from mathchat.models.progress import current_try
from mathchat.models.served.errors import ErrorResponse
from mathchat.models.served.sender import Sender
from mathchat.models.served.server_info import ServerInfo
from mathchat.models.served.truncation import TruncationCheck
from mathchat.models.text.template import TEST_ROUND, shows_readable_call
from mathchat.models.text.thoughts import ThinkingMarks, after_prompt, after_thought, with_last_turn
from mathchat.models.types import Completion, Message, Request

_COUNTING, _NEXT = "Counting on: 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,", "11"
_TEST_TOKENS = 12


class ThoughtPrefill:
    """Sends one model's requests that hold a thought. `as_text` takes a prompt as written."""

    def __init__(
        self, sender: Sender, as_text: Sender | None, info: ServerInfo, truncation: TruncationCheck
    ) -> None:
        self.marks = ThinkingMarks(self._first_tokens)
        self._spec = sender.wire.spec
        self._sender = sender
        self._wire = sender.wire
        self._as_text = as_text
        self._info = info
        self._truncation = truncation
        self._calls_are_readable: bool | None = None
        self._field_is_dropped = False
        self._seen_to_read: set[tuple[bool, bool]] = set()
        """The thoughts that are known to reach the model: whether open, and in their own field."""
        self._goes_on: dict[bool, bool] = {}
        """Whether the server goes on with a turn, by whether the thought is in its own field."""
        self._testing = asyncio.Lock()

    async def go_on(self, request: Request) -> Completion:
        """What follows the thought. Raises `FatalError` if the server won't go on with it."""
        if "prompt" in self._wire.essential:  # One text has no turns to get wrong.
            completion = await self._sender.ask(await self.marks.written_in(request))
        else:
            completion = await self._around_template(request) or await self._in_chat(request)
        return after_thought(completion, request)

    async def _around_template(self, request: Request) -> Completion | None:
        """On vLLM, a completion of the server's own prompt, or None if that can't be had.

        Its chat writes an unfinished turn as a past one, so a template may drop the thought or, as
        Qwen3's does, put an empty one before it.
        """
        if not self._as_text or await self._info.program() != "vllm":
            return None
        if request.tools and not await self._reads_calls():
            return None
        if (prompt := await self._prompt(request.without_unfinished_turn())) is None:
            return None
        text = after_prompt(prompt, (await self.marks.written_in(request)).messages[-1].content)
        # With no limit, a completion ends after 16 tokens.
        if not (limit := request.max_tokens or await self._info.room_after(text)):
            return None
        try:
            sent = replace(request, messages=(Message("assistant", text),), max_tokens=limit)
            return await self._as_text.ask(sent)
        except ErrorResponse as error:
            if error.status in (404, 405):  # A gateway may pass on only the chat.
                return None
            raise

    async def _reads_calls(self) -> bool:
        """Only vLLM's chat finds tool calls. Whether the model's form of them is known here."""
        if self._calls_are_readable is None:
            before, whole = [await self._prompt(Request(TEST_ROUND[:end])) for end in (1, None)]
            self._calls_are_readable = shows_readable_call(whole or "", before or "")
        return self._calls_are_readable

    async def _prompt(self, request: Request) -> str | None:
        return await self._info.prompt(self._wire.body(request))

    async def _in_chat(self, request: Request) -> Completion:
        try:
            while True:
                sent = await self._as_sent(request)
                in_field = sent.thought is not None
                completion = await self._sender.ask(sent)
                lost = current_try().lost
                lost.append(completion)  # Unless it passes the checks.
                if await self._was_read(request, completion, in_field):
                    await self._check_turn(request, completion, in_field)
                    lost.remove(completion)
                    return completion
                if not in_field:
                    raise self._failure("doesn't show the model a thought that is sent back.")
                self._field_is_dropped = True
        except ErrorResponse as error:
            if not error.is_unexplained:
                raise
            raise self._failure(error.said) from None

    async def _as_sent(self, request: Request) -> Request:
        """llama.cpp puts marks around the field itself, and closes them if the turn has text."""
        in_field = self._wire.takes_thought_apart
        if in_field is None:
            in_field = await self._info.program() == "llamacpp"
        if not in_field or self._field_is_dropped:
            return await self._in_text(request)
        thought = request.thought or ""
        said = "" if request.in_thought else request.messages[-1].content or "\n\n"
        # Its parser took off the line break that follows the opening mark.
        return with_last_turn(request, said, thought if thought[:1].isspace() else f"\n{thought}")

    async def _in_text(self, request: Request) -> Request:
        """SGLang puts the turn after the prompt for a new one, which may have opened a thought."""
        begun = (await self.marks.written_in(request)).messages[-1].content
        if await self._info.program() == "sglang":
            prompt = await self._prompt(request.without_unfinished_turn()) or ""
            begun = after_prompt(prompt, begun).removeprefix(prompt)
        return with_last_turn(request, begun)

    async def _was_read(self, request: Request, completion: Completion, in_field: bool) -> bool:
        """Calls that went in the field may still come back after others have moved to the text."""
        if (way := (request.in_thought, in_field)) in self._seen_to_read:
            return True
        was_read = await self._truncation.holds_thought(request, completion)
        if was_read is None:
            return not (in_field and self._field_is_dropped)
        if was_read:
            self._seen_to_read.add(way)
        return was_read

    async def _check_turn(self, request: Request, completion: Completion, in_field: bool) -> None:
        """A new turn of a model that thinks has a thought of its own, which shows after ours.

        A stop string may end it before it does.
        """
        if not (request.in_thought or request.stop) and _is_answer_alone(completion):
            self._goes_on.setdefault(in_field, True)
        async with self._testing:
            if in_field not in self._goes_on:
                # A sampled model may stray once.
                again = replace(request, seed=request.seed // 2)
                goes_on = await self._counts_on(request) or await self._counts_on(again)
                self._goes_on[in_field] = goes_on
        if not self._goes_on[in_field]:
            raise self._failure("starts a new turn where it should go on with a thought.")

    async def _counts_on(self, request: Request) -> bool:
        test = replace(request, in_thought=False, n=1, stop=(), max_tokens=_TEST_TOKENS)
        sent = await self._as_sent(with_last_turn(test, _COUNTING, request.thought))
        completion = await self._sender.probe(sent)
        written = completion.replies[0].reasoning or completion.replies[0].text
        return _is_answer_alone(completion) or written.lstrip().startswith(_NEXT)

    async def _first_tokens(self, text: str, count: int) -> str | None:
        known = await self._info.program() in ("vllm", "sglang", "llamacpp")
        return await self._info.first_tokens(text, count) if known else None

    def _failure(self, what: str) -> FatalError:
        return FatalError(
            f"{self._spec.url} {what} So '{self._spec.title}' can't go on with a thought, as "
            "'thinking_budget' and 'tir' need. That reply is not scored. Set 'api: completions', "
            "and the model's hub id or folder as 'chat_template'. If the server has no such API, "
            "serve the model with vLLM, SGLang or llama.cpp, or do without those."
        )


def _is_answer_alone(completion: Completion) -> bool:
    """Whether the replies ended with no thinking, be it shown or only counted."""
    for reply in completion.replies:
        thought = reply.reasoning.strip() if reply.reasoning else completion.reasoning_tokens
        has_two_parts = thought and (reply.text.strip() or reply.tool_calls)
        if reply.cut or has_two_parts or marks_thinking(reply.text):
            return False
    return True
