"""The search for a prompt. gepa chooses what to try and what to keep; this runs and grades it."""

from collections.abc import Mapping, Sequence
from typing import Any

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch
from gepa.strategies.instruction_proposal import InstructionProposalSignature

from mathchat.config import Prompt
from mathchat.errors import ContextLimitError, InputError, RefusedError
from mathchat.models import Usage
from mathchat.runtime.context import Context
from mathchat.serial import digest
from mathchat.untrusted import one_line
from mathchat_eval.optimize.preparing import Prepared
from mathchat_eval.optimize.trials import Stopped, Trials
from mathchat_eval.optimize.wording import MOST_CHARS, Wording
from mathchat_eval.progress import Display
from mathchat_eval.records import Problem, Record
from mathchat_eval.report.sections.prompt_search import OLD, PromptSearch
from mathchat_eval.scoring.inquiries import shortened, transcript_of
from mathchat_eval.store import is_run
from mathchat_eval.store.budget import Budget, Meter
from mathchat_eval.sweep.ledger import Stop

_PREVIEW_CHARS = 300
_LONGEST_PART = 4000
_ENDINGS = {
    "max_turns": "it used all its turns",
    "truncated": "its reply was cut off at the token limit",
    "context_limit": "the conversation outgrew its context",
    "code_error": "its program failed",
    "refused": "the provider refused the request",
}

Candidate = dict[str, str]
"""The plain wording of each text that is being improved."""
Trace = tuple[Problem, Record]
Failure = Mapping[str, Any]


class Search:
    """gepa's adapter, its callback and its stopper. The scores are on the validation problems."""

    def __init__(self, prepared: Prepared, trials: Trials, display: Display) -> None:
        self._prepared, self._trials, self._display = prepared, trials, display
        self._config, self._split = prepared.config, prepared.split
        self.best = self._old = self._config.find_prompt()[1]
        self._wordings = {
            name: Wording.of(getattr(self._old, name)) for name in self._config.texts_of(self._old)
        }
        self._old_score: float | None = None
        self._best_score = 0.0
        self._attempts = 0
        """As `max_attempts` counts them: one whose result is used again counts again."""
        self._proposals = self._unusable = 0

    def run(self) -> PromptSearch:
        """Improve `best` until the attempts are used up, or no prompt could score higher."""
        with self._display.watch(self._trials.ledger, self._progress):
            optimize(
                {name: wording.plain for name, wording in self._wordings.items()},
                trainset=self._split.lessons,
                valset=self._split.validation,
                adapter=self,  # type: ignore[arg-type]
                reflection_minibatch_size=self._split.batch,
                stop_callbacks=self._is_over,
                callbacks=[self],  # type: ignore[list-item]
                logger=self,
                seed=self._config.seed,
                track_best_outputs=False,
            )
        return self._account()

    def evaluate(
        self, batch: list[Problem], candidate: Candidate, capture_traces: bool = False
    ) -> EvaluationBatch[Trace, None]:
        """Grade the candidate on each problem."""
        prompt = self._prompt(candidate)
        label = OLD if prompt == self._old else f"prompt {digest(prompt.model_dump())[:12]}"
        method = self._config.method_with(prompt, label)
        records = self._trials.attempt(method, batch, self._keep_enough_for_test)
        self._attempts += len(batch)
        return EvaluationBatch(
            outputs=[None] * len(batch),
            scores=[float(_is_right(record)) for record in records],
            trajectories=list(zip(batch, records, strict=True)),
        )

    def make_reflective_dataset(
        self,
        candidate: Candidate,
        eval_batch: EvaluationBatch[Trace, None],
        components_to_update: list[str],
    ) -> Mapping[str, Sequence[Failure]]:
        """The failed attempts of a batch."""
        traces = eval_batch.trajectories or []
        failures = [_described(*trace) for trace in traces if not _is_right(trace[1])]
        return dict.fromkeys(components_to_update, failures)

    def propose_new_texts(
        self,
        candidate: Candidate,
        reflective_dataset: Mapping[str, Sequence[Failure]],
        components_to_update: list[str],
    ) -> Candidate:
        """The reflector's texts, as far as they are new and usable."""
        proposed = {}
        for name in components_to_update:
            text = self._proposal(name, candidate[name], reflective_dataset[name])
            self._proposals += 1
            if text and text != candidate[name] and self._works(candidate | {name: text}):
                proposed[name] = text
            else:
                self._unusable += 1
        return proposed

    def on_valset_evaluated(self, event: Mapping[str, Any]) -> None:
        """Keep the best prompt. On a tie that is the earlier one."""
        score = event["average_score"]
        if self._old_score is None:
            self._old_score = self._best_score = score
        elif score > self._best_score:
            self.best, self._best_score = self._prompt(event["candidate"]), score
            self._display.say(self._progress())
            for name, text in event["candidate"].items():
                self._display.say(f"  {name}: {one_line(text)[:_PREVIEW_CHARS]}", "dim")

    def log(self, message: str) -> None:
        """gepa's own log would bury the progress."""

    def _progress(self) -> str:
        made = f"{self._attempts}/{self._config.optimize.max_attempts} attempts"
        if self._old_score is None:
            return made
        return f"{made}, best so far {self._best_score:.1%} (old prompt {self._old_score:.1%})"

    def _is_over(self, gepa_state: object) -> bool:
        room = self._config.optimize.max_attempts - self._attempts
        return room < self._split.step or self._best_score == 1

    def _keep_enough_for_test(self, attempts: int) -> None:
        """Stop while the budget can still pay for the test, without which nothing is proved."""
        budget, usages = self._config.budget, self._trials.attempted.values()
        if not usages or budget == Budget() or is_run(self._prepared.folder):
            return
        meter = Meter.of(self._trials.ledger.store, budget)
        if meter.reached():
            return
        scale = (attempts + 2 * self._prepared.test.size) / len(usages)
        tokens, usd = sum(each.tokens for each in usages), sum(each.usd or 0 for each in usages)
        meter.add(Usage(round(tokens * scale), usd=usd * scale))
        if meter.reached():
            message = f"The rest of the budget is needed for the test. {meter.how_to_raise()}"
            if self._best_score != self._old_score:
                end = f"--set optimize.max_attempts={self._attempts}"
                message += f" Or test the best prompt so far, with {end}."
            raise Stopped(Stop("budget", message))

    def _proposal(self, name: str, text: str, failures: Sequence[Failure]) -> str:
        wording = self._wordings[name]
        values = {"name": name, "text": text, "slots": wording.slots, "tried": self._split.batch}
        reply = self._trials.consult(
            self._config.reflector, lambda context: self._reflect(context, failures, values)
        )
        proposal = InstructionProposalSignature.output_extractor(reply)["new_instruction"]
        return wording.completed(proposal) if len(proposal) <= MOST_CHARS else ""

    async def _reflect(
        self, context: Context, failures: Sequence[Failure], values: Mapping[str, object]
    ) -> str:
        """The reflector's whole reply, if any. It is shown fewer failures if they don't all fit."""
        prompt = self._config.optimize.reflector_prompt
        while failures:
            try:
                (reply,) = await context.ask(prompt.messages(failures=failures, **values))
            except ContextLimitError:
                failures = failures[: len(failures) // 2]
            except RefusedError:
                break
            else:
                # A reply may run on after a text that it has finished.
                return "" if reply.cut and reply.text.count("```") != 2 else reply.text
        return ""

    def _prompt(self, candidate: Candidate) -> Prompt:
        texts = {name: self._wordings[name].template_for(text) for name, text in candidate.items()}
        return type(self._old).model_validate(self._old.model_dump() | texts)

    def _works(self, candidate: Candidate) -> bool:
        try:
            self._prompt(candidate)
        except InputError:
            return False
        return True

    def _account(self) -> PromptSearch:
        trials, earlier = self._trials, PromptSearch.load(self._prepared.folder)
        found = "" if self.best == self._old else digest(self.best.model_dump())
        return PromptSearch(
            found=found,
            tested=list(dict.fromkeys([*(earlier.tested if earlier else ()), found])),
            texts={
                name: (old.plain, Wording.of(getattr(self.best, name)).plain)
                for name, old in self._wordings.items()
            },
            training_problems=len(self._prepared.train.problems),
            validation_problems=len(self._split.validation),
            old_score=self._old_score or 0,
            new_score=self._best_score,
            proposals=self._proposals,
            unusable=self._unusable,
            attempts=len(trials.attempted),
            solver=sum(trials.attempted.values(), Usage()),
            reflector=trials.reflections,
            reflector_model=self._config.reflector.title,
            paid=trials.ledger.store.spent(),
        )


def _described(problem: Problem, record: Record) -> Failure:
    """A failed attempt at a training problem, with the grader's reason."""
    attempt, grade = record.attempt, record.grade
    steps = [node.step for tree in attempt.trees for node in tree.nodes if node.chosen]
    return {
        "problem": shortened(problem.text, _LONGEST_PART),
        "transcript": transcript_of(attempt.messages, _LONGEST_PART)
        or shortened("\n".join(steps), _LONGEST_PART),
        "ending": _ENDINGS.get(attempt.status, ""),
        "answer": shortened(attempt.answer or "", _LONGEST_PART),
        "gold": problem.gold,
        "reason": grade.reason if grade else "",
        "solution": shortened(problem.solution, _LONGEST_PART),
    }


def _is_right(record: Record) -> bool:
    return bool(record.grade and record.grade.correct)
