"""The rounds of an evolution: search, select, train the policy, train the PPM, evaluate."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from mathchat.config import Options
from mathchat.errors import InfrastructureError, InputError
from mathchat.extras import require
from mathchat.methods import Method
from mathchat.methods.search.mcts import Mcts
from mathchat.methods.search.policy import StepPrompt
from mathchat.methods.search.ppm import PpmReward, ScorerSpec
from mathchat.models import ModelSpec
from mathchat.models.local import LocalSpec
from mathchat.models.local.weights import Weights
from mathchat.plurals import counted
from mathchat.runtime.resources import Runtime
from mathchat.serial import derive_seed
from mathchat.version import __version__
from mathchat_eval import api
from mathchat_eval.datasets import DatasetSpec
from mathchat_eval.evolve.recipe import OnStep, Recipe, load_problems
from mathchat_eval.evolve.report import write_report
from mathchat_eval.evolve.results import (
    SEARCH,
    DataSummary,
    Evolution,
    PairScores,
    Round,
    Trained,
    score_pairs,
)
from mathchat_eval.evolve.selection import gold_guided, select_lessons
from mathchat_eval.evolve.stages import Done, Stages
from mathchat_eval.evolve.training_data import PAIRS_FILE, STEPS_FILE, write_rows
from mathchat_eval.progress import Display
from mathchat_eval.store import is_run, open_run
from mathchat_eval.store.lock import locked
from mathchat_eval.store.migrate import with_stored_defaults
from mathchat_eval.sweep import Sweep
from mathchat_eval.sweep.plan import GoldGuide

_GOLD_GUIDED = "gold-guided search"


def evolve(
    recipe: Recipe, folder: Path, display: Display | None = None, *, data_only: bool = False
) -> Evolution:
    """Run the stages that `folder` doesn't hold yet, and write its report.

    With `data_only`, stop once the first round's training data is written.
    """
    if is_run(folder):
        raise InputError(f"{folder} holds a sweep. Choose another folder with --out.")
    if not data_only or (recipe.pretraining and not recipe.teacher):
        require("train", "mathchat evolve")
    with locked(folder):
        loop = _Loop(recipe, folder.resolve(), display or Display())
        try:
            loop.gather_first() if data_only else loop.run()
        finally:
            loop.report()
    return loop.results


class _Loop:
    """Holds the latest policy and PPM, and all the searches so far."""

    def __init__(self, recipe: Recipe, root: Path, display: Display) -> None:
        recipe, self._untrained_search = _resumed(recipe, root)
        self._trained_search = self._untrained_search.model_copy(update={"demonstrations": 0})
        problems = load_problems(recipe, root / "problems")
        self._recipe, self._problems, self._root, self._display = recipe, problems, root, display
        self._stages = Stages(root, display)
        self._searches: list[Done[None]] = []
        self._pretrained: Done[Trained] | None = None
        self._policy: Done[Trained] | None = None
        self._ppm: Done[Trained] | None = None
        self.results = Evolution(
            recipe.name,
            recipe.policy.title,
            recipe.teacher.title if recipe.teacher else None,
            recipe.rounds,
            len(problems.train_ids),
            problems.test_count,
            problems.dropped,
            problems.notes,
            token_cap=recipe.evaluation.token_cap,
        )
        display.say(
            f"{recipe.name}: {counted(recipe.rounds, 'round')}, "
            f"{counted(len(problems.train_ids), 'training problem')} and "
            f"{problems.test_count:,} held out."
        )
        for note in problems.notes:
            display.say(note)

    def run(self) -> None:
        # The teacher is checked when its sweep starts, which is before anything is paid for.
        self._pretrain()
        asyncio.run(_check(self._base()))
        self.results.rounds.append(Round(0))
        baseline = self._evaluate(self.results.rounds[0])
        for number in range(1, self._recipe.rounds + 1):
            this, data = self.gather(number)
            self._train(this, data)
            evaluation = self._evaluate(this)
            self._test_ppm(this, baseline, evaluation)
            self.report()
        self.results.complete = True

    def gather_first(self) -> None:
        if not self._recipe.teacher:
            self._pretrain()
        self.gather(1)

    def _pretrain(self) -> None:
        recipe, pretraining = self._recipe, self._recipe.pretraining
        if pretraining is None:
            return

        def work(folder: Path) -> Trained:
            search, device = self._trained_search, recipe.policy.device
            with self._updates() as on_step:
                return pretraining.train(search, device, folder, recipe.seed, on_step)

        prompt = self._trained_search.prompt.identity(), recipe.search.max_depth
        settings = {"pretraining": pretraining.identity(), "search": prompt, "seed": recipe.seed}
        self._pretrained = self._stages.run("round-0/policy", Trained, work, settings=settings)

    def report(self) -> None:
        self.results.seconds = sum(stage.seconds for stage in self._stages.records)
        self.results.cpu_seconds = sum(stage.cpu_seconds for stage in self._stages.records)
        # A command that was refused, or only passed over stored stages, keeps the fuller report.
        is_news = self._stages.any_ran or self.results.complete
        if is_news and any(this.correct or this.data for this in self.results.rounds):
            write_report(self.results, self._root / "report")

    def gather(self, number: int) -> tuple[Round, Done[DataSummary]]:
        """Search, with more rollouts for what stays unsolved, and select from all rounds' trees."""
        recipe, this = self._recipe, Round(number)
        self.results.rounds.append(this)
        unsolved, runs = self._problems.train_ids, []
        for index, rollouts in enumerate((recipe.search.rollouts, *recipe.more_rollouts), 1):
            self._searches.append(
                self._search(f"round-{number}/search-{index}", unsolved, rollouts)
            )
            runs.append(open_run(self._searches[-1].folder))
            found = select_lessons(runs, recipe.selection)
            solved = set(found.solved)
            unsolved = tuple(problem for problem in unsolved if problem not in solved)
            if not unsolved:
                break
        this.solved, this.no_pairs = len(solved), found.why_no_pairs()
        data = self._stages.run(
            f"round-{number}/data",
            DataSummary,
            self._select,
            settings=recipe.settings("selection"),
            after=self._searches,
            derived=True,
        )
        this.data = data.result
        found_for = counted(len(solved), "training problem")
        self._display.say(f"Solved {found_for}. The data so far: {this.data}.")
        if this.no_pairs:
            self._display.warn(f"Round {number} found no pairs. {this.no_pairs}")
        return this, data

    def _search(self, name: str, ids: tuple[str, ...], rollouts: int) -> Done[None]:
        recipe = self._recipe
        teacher = None if self._policy else recipe.teacher
        search = self._current_search()
        reward = self._reward() or search.reward
        own = {"label": _GOLD_GUIDED, "rollouts": rollouts, "reward": reward}
        work = partial(
            self._sweep,
            data=self._problems.only(ids),
            model=teacher or self._model(),
            methods=[search.model_copy(update=own)],
            seed=derive_seed(recipe.seed, *name.split("/")),
            guide=gold_guided,
        )
        settings = recipe.settings("teacher" if teacher else "policy", "search", "seed")
        settings |= {"train": (self._problems.train_fingerprint, ids), "more_rollouts": rollouts}
        after = None if teacher else self._pretrained, self._policy, self._ppm
        return self._stages.run(name, type(None), work, settings=settings, after=after)

    def _select(self, folder: Path) -> DataSummary:
        # Of pairs that are equally good, the latest policy's come first.
        runs = [open_run(search.folder) for search in reversed(self._searches)]
        found = select_lessons(runs, self._recipe.selection)
        return write_rows(found, self._trained_search, folder, self._recipe.selection.values)

    def _train(self, this: Round, data: Done[DataSummary]) -> None:
        if not data.result.steps:
            raise InputError(f"Round {this.number} solved no training problem. {this.no_pairs}")
        self._policy = self._fit(this, "policy", self._base(), data, [data, self._pretrained])
        this.policy_loss = self._policy.result.summary()
        if data.result.pairs:
            self._ppm = self._fit(this, "ppm", self._model(), data, [data, self._policy])
            this.ppm_loss = self._ppm.result.summary()

    def _fit(
        self,
        this: Round,
        what: str,
        start: LocalSpec,
        data: Done[Any],
        after: list[Done[Any] | None],
    ) -> Done[Trained]:
        recipe, key = self._recipe, f"{what}_training"

        def work(folder: Path) -> Trained:
            from mathchat_eval.evolve.training import train_policy, train_ppm

            train, file = (train_ppm, PAIRS_FILE) if what == "ppm" else (train_policy, STEPS_FILE)
            settings = getattr(recipe, key)
            with self._updates() as on_step:
                return train(start, data.folder / file, folder, settings, recipe.seed, on_step)

        name, settings = f"round-{this.number}/{what}", recipe.settings("policy", key, "seed")
        return self._stages.run(name, Trained, work, settings=settings, after=after)

    @contextmanager
    def _updates(self) -> Iterator[OnStep]:
        with self._display.count("Updates") as tell:
            yield lambda done, total, loss: tell(done, total, f"loss {loss:.3f}")

    def _evaluate(self, this: Round) -> Done[None]:
        recipe = self._recipe
        work = partial(
            self._sweep,
            data=self._problems.test,
            model=self._model(),
            methods=recipe.evaluation.methods(self._current_search(), self._reward()),
            seed=recipe.seed,
        )
        settings = recipe.settings("policy", "search", "evaluation", "seed")
        settings["test"] = self._problems.test_fingerprint
        name = f"round-{this.number}/evaluation"
        after = self._pretrained, self._policy, self._ppm
        done = self._stages.run(name, type(None), work, settings=settings, after=after)
        this.read_evaluation(done.folder)
        return done

    def _sweep(
        self,
        folder: Path,
        data: DatasetSpec,
        model: ModelSpec,
        methods: Sequence[Method],
        seed: int,
        guide: GoldGuide | None = None,
    ) -> None:
        recipe = self._recipe
        sweep = Sweep(
            name=f"{recipe.name[:60]} {folder.parent.name} {folder.name}",
            dataset=data,
            models=(model,),
            methods=tuple(methods),
            seed=seed,
            concurrency=recipe.concurrency,
            budget=recipe.budget,
            sandbox=recipe.sandbox,
        )
        others = [stage for stage in self._root.glob("round-*/*") if stage != folder]
        outcome = api.run_stage(sweep, folder, others, self._display, guide)
        if outcome.interrupted:
            raise KeyboardInterrupt
        if not outcome.complete:
            raise InfrastructureError(" ".join(outcome.what_is_left()))

    def _test_ppm(self, this: Round, *evaluations: Done[None]) -> None:
        if ppm := self._reward():
            folders = [evaluation.folder for evaluation in evaluations]
            scores = self._stages.run(
                f"round-{this.number}/ppm-test",
                list[PairScores],
                lambda _: score_pairs(ppm, folders, self._recipe.selection),
                settings=self._recipe.settings("selection"),
                after=(self._ppm, *evaluations),
                derived=True,
            ).result
            this.first_pairs, this.own_pairs, *distant = (each.share() for each in scores)
            this.distant_pairs = next(iter(distant), None)

    def _current_search(self) -> Mcts:
        """A trained policy is shown no demonstrations."""
        return self._trained_search if self._policy else self._untrained_search

    def _base(self) -> LocalSpec:
        """The policy that every round's fine-tuning starts from."""
        named, made = self._recipe.policy, self._pretrained
        return named.model_copy(update=_saved_in(made.folder)) if made else named

    def _model(self) -> LocalSpec:
        base = self._base()
        return base.model_copy(update=_saved_in(self._policy.folder)) if self._policy else base

    def _reward(self) -> PpmReward | None:
        if self._ppm is None:
            return None
        loading = self._recipe.policy.model_dump(include=set(Weights.model_fields))
        return PpmReward(model=ScorerSpec.model_validate(loading | _saved_in(self._ppm.folder)))


def _resumed(recipe: Recipe, root: Path) -> tuple[Recipe, Mcts]:
    """The recipe and its search. As in any run, an upgrade leaves them as they were stored."""
    stages = (root / name for name in ("round-1/search-1", "round-0/evaluation"))
    first = next((open_run(stage).manifest for stage in stages if is_run(stage)), None)
    if first is None or first.data.read_by == __version__:
        return recipe, recipe.search
    data, stored = first.config["dataset"], first.methods.get(_GOLD_GUIDED) or first.methods[SEARCH]
    train, test = (with_stored_defaults(source, data) for source in (recipe.train, recipe.test))
    search = with_stored_defaults(recipe.search, stored)
    recipe = recipe.model_copy(update={"train": train, "test": test, "search": search})
    if search.prompt == StepPrompt.standard():
        search = search.model_copy(update={"prompt": StepPrompt.model_validate(stored["prompt"])})
    return recipe, search


def _saved_in(folder: Path) -> dict[str, str | None]:
    return {"name": str(folder), "label": f"{folder.parent.name} {folder.name}", "revision": None}


async def _check(options: Options) -> None:
    async with Runtime() as runtime:
        await runtime.check(options)
