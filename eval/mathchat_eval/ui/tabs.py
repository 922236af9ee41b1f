"""The Solve and Equations tabs, and what a browser's tab keeps when its page is loaded again."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from html import escape
from typing import Any

import gradio as gr
from gradio.blocks import Block
from gradio.components import Component

from mathchat.apps.dialogue import checked
from mathchat.apps.status import encodable
from mathchat.errors import InputError, MathChatError
from mathchat.sandbox import Sandbox
from mathchat_eval.ui.equations import Working, solve_equations, working_html
from mathchat_eval.ui.menu import Menu, Order
from mathchat_eval.ui.views import WORKING, notice, pane_html
from mathchat_eval.ui.visits import Pane, Proposal, Visit, Visits

Updates = dict[Block, Any]
_SECONDS_BETWEEN_DRAWS = 0.2
_FORGOTTEN = (
    "This tab's conversation is gone: the server was restarted, or the tab was away for an hour. "
    "Press Solve to start again."
)
_QUIET: dict[str, Any] = {"show_progress": "hidden"}
# Paused conversations hold places in the queue, and these events are what ends a pause.
_AT_ONCE: dict[str, Any] = _QUIET | {"queue": False}


class _Controls:
    """The choice of a model, a method, a prompt and tools."""

    def __init__(self, menu: Menu, method: str, *, second: bool) -> None:
        self._menu = menu
        prefix = "Second " if second else ""
        about, prompts, tools = self._options(method)
        with gr.Column(
            visible=not second, min_width=300, elem_classes="mc-controls"
        ) as self.column:
            with gr.Row():
                self.model = _dropdown(f"{prefix}model", choices=list(menu.models))
                self.method = _dropdown(f"{prefix}method", choices=list(menu.methods), value=method)
                self.prompt = _dropdown(f"{prefix}prompt", **prompts)
                self.tools = _dropdown(
                    f"{prefix}tools", choices=list(menu.tools), multiselect=True, **tools
                )
            self.about = gr.HTML(**about, apply_default_css=False, elem_classes="mc-about")
        self.method.input(self._fit, self.method, [self.about, self.prompt, self.tools], **_AT_ONCE)
        self.inputs = [self.model, self.method, self.prompt, self.tools]

    def order(self, values: Updates) -> Order:
        model, method, prompt, tools = (values[control] for control in self.inputs)
        return Order(model, method, prompt, tools or ())

    def restored(self, model: Any, method: Any, prompt: Any, tools: Any) -> Updates:
        """The choices that a tab had made, as far as they are still on offer."""
        if model not in list(self._menu.models) or method not in list(self._menu.methods):
            return {}
        about, prompts, toolset = self._options(method)
        if prompt in prompts["choices"]:
            prompts["value"] = prompt
        if isinstance(tools, list):
            toolset["value"] = [tool for tool in tools if tool in list(self._menu.tools)]
        options = {self.about: about, self.prompt: prompts, self.tools: toolset}
        return {self.model: model, self.method: method} | {
            part: gr.update(**given) for part, given in options.items()
        }

    async def _fit(self, method: str) -> list[dict[str, Any]]:
        return [gr.update(**options) for options in self._options(method)]

    def _options(self, method: str) -> list[dict[str, Any]]:
        tools, prompts = self._menu.own_tools(method), list(self._menu.prompts[method])
        about = (inspect.getdoc(type(self._menu.methods[method])) or "").partition("\n\n")[0]
        return [
            {"value": escape(about)},
            {"choices": prompts, "value": next(iter(prompts), None), "visible": bool(prompts)},
            {"value": tools or [], "visible": tools is not None},
        ]


class _Display:
    """A pane's transcript, and the box for a proxy message that waits."""

    def __init__(self, number: int, tab: gr.Textbox, visits: Visits) -> None:
        self._number, self._visits = number, visits
        with gr.Column(visible=not number, min_width=300, elem_id=f"pane-{number}") as self.column:
            self.transcript = gr.HTML(apply_default_css=False)
            self.key = gr.Textbox(visible=False)
            with gr.Column(visible=False, elem_classes="mc-review") as self.review:
                self.message = gr.Textbox(
                    label="Proxy message",
                    info="Send it as it is, or edit or replace it first.",
                    lines=3,
                    interactive=True,
                )
                with gr.Row(elem_classes="mc-buttons"):
                    send = gr.Button("Send", variant="primary")
                    send.click(self._send, [tab, self.message], **_AT_ONCE)
                    gr.Button("End here").click(self._end, tab, **_AT_ONCE)
        self.edit = [self.key, self.message]
        self.outputs: list[Block] = [self.column, self.transcript, self.review, *self.edit]

    async def _send(self, tab: str, text: str | None) -> None:
        if pane := self._pane(tab):
            pane.decide(text or "")

    async def _end(self, tab: str) -> None:
        if pane := self._pane(tab):
            pane.stop()

    def _pane(self, tab: str) -> Pane | None:
        visit = self._visits.known(tab)
        return visit.panes[self._number] if visit and self._number < len(visit.panes) else None

    def show(self, pane: Pane | None) -> Updates:
        return {
            self.column: gr.update(visible=pane is not None),
            self.transcript: pane_html(pane) if pane else "",
            self.review: gr.update(visible=bool(pane and pane.proposal)),
        }


class SolveTab:
    """Making one adds the tab's contents to the page that is being built."""

    def __init__(self, page: gr.Blocks, menu: Menu, visits: Visits) -> None:
        self._menu, self._visits = menu, visits
        self._lay_out()
        self._connect()
        self._connect_reloading(page)

    def _lay_out(self) -> None:
        methods, subjects = list(self._menu.methods), self._menu.subjects
        self._tab, self._kept = gr.Textbox(visible=False), gr.JSON(visible=False)
        self._problem = gr.Textbox(
            label="Problem",
            placeholder="What is the remainder when $7^{100}$ is divided by 13?",
            lines=2,
        )
        with gr.Row():
            self._controls = [
                _Controls(self._menu, methods[0], second=False),
                _Controls(self._menu, methods[min(1, len(methods) - 1)], second=True),
            ]
        self._subject = _dropdown(
            "subject", choices=[("any other", ""), *subjects], visible=bool(subjects)
        )
        with gr.Row(elem_classes="mc-switches"):
            self._pause = _switch("Pause before each proxy message")
            self._compare = _switch("Compare two side by side")
            self._language = _switch("Reply in my language")
        with gr.Row(elem_classes="mc-buttons"):
            self._solve = gr.Button("Solve", variant="primary")
            self._stop = gr.Button("Stop", interactive=False)
        with gr.Row():
            self._displays = [_Display(number, self._tab, self._visits) for number in (0, 1)]
        with gr.Column(visible=False) as self._more:
            self._question = gr.Textbox(
                label="Follow-up question", placeholder="Why does that work?"
            )
            with gr.Row(elem_classes="mc-buttons"):
                self._ask = gr.Button("Ask", variant="primary")
        panes = [part for display in self._displays for part in display.outputs]
        self._shown = [*panes, self._solve, self._stop, self._more, self._question]
        self._choices = [*self._controls[0].inputs, *self._controls[1].inputs, self._subject]

    def _connect(self) -> None:
        tab, switches = self._tab, {self._pause, self._compare, self._language}
        starts = [self._solve.click, self._problem.submit]
        fields = {tab, self._problem, *self._choices, *switches}
        gr.on(starts, self._begin, fields, self._shown, **_QUIET)
        gr.on(starts, None, js="() => void mathchat.keep('asked', true)")
        asks = [self._ask.click, self._question.submit]
        gr.on(asks, self._follow_up, [tab, self._question, self._pause], self._shown, **_QUIET)
        self._stop.click(self._halt, tab, **_AT_ONCE)
        self._pause.input(self._set_pausing, [tab, self._pause], **_AT_ONCE)
        self._compare.change(_shown_if, self._compare, self._controls[1].column, **_AT_ONCE)

    def _connect_reloading(self, page: gr.Blocks) -> None:
        """A page that is loaded again gets back its text, its choices and its conversations."""
        typed = [self._problem, self._question, self._pause, self._compare, self._language]
        _keep_and_restore(page, "solve", typed)
        _keep("choices", self._choices)
        _keep("edits", [part for display in self._displays for part in display.edit])
        page.load(None, None, self._tab, js="() => mathchat.id")
        outputs = [*self._shown, *self._choices, *(controls.about for controls in self._controls)]
        kept = "() => [mathchat.id, ['choices', 'edits', 'asked'].map(mathchat.kept)]"
        page.load(self._resume, [self._tab, self._kept], outputs, js=kept, **_QUIET)

    async def _resume(self, tab: str, kept: list[Any]) -> AsyncIterator[Updates]:
        choices, edits, had_asked = kept
        restored: Updates = {self._more: gr.skip()}
        if isinstance(choices, list) and len(choices) == len(self._choices):
            restored |= self._controls[0].restored(*choices[:4])
            restored |= self._controls[1].restored(*choices[4:8])
            if choices[8] in [value for _, value in self._subject.choices]:
                restored[self._subject] = choices[8]
        visit = self._visits.known(tab)
        if had_asked and not visit:
            restored[self._displays[0].transcript] = notice(_FORGOTTEN)
        yield restored
        if visit:
            async for updates in self._watch(visit, edits or ()):
                yield updates

    async def _begin(self, values: Updates) -> AsyncIterator[Updates]:
        with _explained():
            visit = self._visits.of(values[self._tab])
            used = self._controls if values[self._compare] else self._controls[:1]
            solvers = [self._menu.solver(controls.order(values)) for controls in used]
            text, subject = checked(values[self._problem]), values[self._subject] or ""
            visit.begin(text, solvers, subject, own_language=bool(values[self._language]))
            visit.pausing = bool(values[self._pause])
        async for updates in self._watch(visit):
            yield updates

    async def _follow_up(self, tab: str, text: str, pause: bool) -> AsyncIterator[Updates]:
        with _explained():
            visit = self._visits.of(tab)
            visit.follow_up(checked(text))
            visit.pausing = pause
        async for updates in self._watch(visit):
            yield updates

    async def _watch(self, visit: Visit, edits: Sequence[str] = ()) -> AsyncIterator[Updates]:
        """Updates until the work ends. A message box is filled once, so that edits are kept.

        `edits` are the key and the text of each box, as the page had them before it was reloaded.
        """
        edited = dict(zip(edits[::2], edits[1::2], strict=False))
        filled: dict[_Display, Proposal] = {}
        last: Updates = {}
        while True:
            visit.changed.clear()
            busy, state = visit.busy, self._state(visit)
            # Copies, because Gradio empties the updates that it is given.
            updates = {part: copy(now) for part, now in state.items() if last.get(part) != now}
            for display, pane in zip(self._displays, visit.panes, strict=False):
                if pane.proposal and pane.proposal is not filled.get(display):
                    filled[display] = pane.proposal
                    text = edited.get(pane.proposal.key, pane.proposal.text)
                    updates[display.key] = pane.proposal.key
                    updates[display.message] = encodable(text)
            if last and not busy and not any(pane.exchanges[-1].failed for pane in visit.panes):
                updates[self._question] = ""
            last = state
            if updates:
                yield updates
            if not busy:
                return
            await asyncio.sleep(_SECONDS_BETWEEN_DRAWS)
            # A wait shows its seconds, so the page changes even while nothing happens.
            with suppress(TimeoutError):
                await asyncio.wait_for(visit.changed.wait(), 1)

    def _state(self, visit: Visit) -> Updates:
        can_go_on = not visit.busy and any(pane.dialogue.messages for pane in visit.panes)
        state: Updates = {
            self._solve: gr.update(interactive=not visit.busy),
            self._stop: gr.update(interactive=visit.busy),
            self._more: gr.update(visible=can_go_on),
        }
        for display, pane in zip(self._displays, [*visit.panes, None], strict=False):
            state |= display.show(pane)
        return state

    async def _set_pausing(self, tab: str, pause: bool) -> None:
        if visit := self._visits.known(tab):
            visit.pausing = pause

    async def _halt(self, tab: str) -> None:
        if visit := self._visits.known(tab):
            visit.stop()


def _dropdown(label: str, **options: Any) -> gr.Dropdown:
    return gr.Dropdown(label=label.capitalize(), min_width=220, interactive=True, **options)


def _switch(label: str) -> gr.Checkbox:
    return gr.Checkbox(label=label, container=False, min_width=0)


async def _shown_if(wanted: bool) -> dict[str, Any]:
    return gr.update(visible=wanted)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise gr.Error(escape(str(error)), title="Not started", print_exception=False) from None


def build_equations_tab(page: gr.Blocks, sandbox: Sandbox) -> None:
    """Add the tab's contents to the page that is being built."""
    running: dict[str, asyncio.Task[Working]] = {}

    async def solve(text: str | None, names: str | None, tab: str) -> AsyncIterator[object]:
        """A tab's new equations, or its reload, end the work on its last, which shows no more."""
        if text is None:
            yield gr.skip()
            return
        if tab in running:
            running[tab].cancel()
        task = running[tab] = asyncio.create_task(solve_equations(sandbox, text, names or ""))
        try:
            yield WORKING
            await asyncio.wait([task])
            yield working_html(task.result()) if running.get(tab) is task else gr.skip()
        except MathChatError as error:
            yield notice(str(error))
        finally:  # Gradio also closes this when the page has gone.
            task.cancel()
            if running.get(tab) is task:
                del running[tab]

    with gr.Row(equal_height=True):
        equations = gr.Textbox(
            label="Equations",
            info="One a line, or with commas. A bare x + y - 3 means = 0. No model is used.",
            placeholder="x + y = 3, x - y = 1",
            lines=2,
            scale=3,
            min_width=280,
        )
        unknowns = gr.Textbox(
            label="Unknowns", info="Optional. Other letters are constants.", placeholder="x, y"
        )
    with gr.Row(elem_classes="mc-buttons"):
        button = gr.Button("Solve equations", variant="primary")
    result = gr.HTML(apply_default_css=False, elem_id="working")
    fields, asks = [equations, unknowns], [button.click, equations.submit, unknowns.submit]
    _keep_and_restore(page, "equations", fields)
    # What was last solved is solved again after a reload, even one in the middle of the work.
    inputs = [*fields, gr.Textbox(visible=False)]
    ask = "(text, names) => [...mathchat.keep('solved', [text ?? '', names]), mathchat.id]"
    gr.on(asks, solve, inputs, result, js=ask, trigger_mode="multiple", **_QUIET)
    again = "() => [...(mathchat.kept('solved') ?? [null, null]), mathchat.id]"
    page.load(solve, inputs, result, js=again, **_QUIET)


def _keep(name: str, fields: Sequence[Component]) -> None:
    """Save the fields' values in the browser's tab whenever one changes. See page.js."""
    changes = [getattr(field, "change") for field in fields]  # noqa: B009
    gr.on(changes, None, list(fields), js=f"(...values) => void mathchat.keep('{name}', values)")


def _keep_and_restore(page: gr.Blocks, name: str, fields: Sequence[Component]) -> None:
    """Also put the values back when the page loads."""
    _keep(name, fields)
    restore = f"(...values) => mathchat.kept('{name}') ?? values"
    page.load(None, list(fields), list(fields), js=restore)
