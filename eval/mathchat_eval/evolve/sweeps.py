"""An evolution's searches and evaluations, each an ordinary stored sweep."""

from collections.abc import Sequence
from pathlib import Path

from mathchat.errors import InfrastructureError
from mathchat.journal import derive_seed
from mathchat.methods.mcts import Mcts
from mathchat.models import ModelSpec
from mathchat.search.ppm import PpmReward
from mathchat_eval.datasets import DatasetSpec
from mathchat_eval.evolve.gold import gold_guided
from mathchat_eval.evolve.recipe import Recipe
from mathchat_eval.evolve.results import ALONE, SEARCH, WITH_PPM
from mathchat_eval.store import is_run, open_run
from mathchat_eval.sweep import Outcome, Sweep, run_sweep
from mathchat_eval.sweep.config import Budget
from mathchat_eval.sweep.runner import Display

GOLD_GUIDED = "gold-guided search"


def search_of(recipe: Recipe, *, trained: bool) -> Mcts:
    """The recipe's search, which shows a trained policy no demonstrations."""
    return recipe.search.model_copy(update={"demonstrations": 0} if trained else {})


class Sweeps:
    """Runs sweeps under the one budget of the evolution in `root`."""

    def __init__(self, recipe: Recipe, root: Path, display: Display | None) -> None:
        self._recipe, self._root, self._display = recipe, root, display

    def search(
        self, folder: Path, data: DatasetSpec, model: ModelSpec, search: Mcts, ppm: PpmReward | None
    ) -> None:
        """Search on training problems, with the gold answers as the reward."""
        guided = search.model_copy(update={"label": GOLD_GUIDED, "reward": ppm or search.reward})
        seed = derive_seed(self._recipe.seed, folder.parent.name, folder.name)
        sweep = self._sweep(folder, data, model, [guided], seed)
        _require_complete(run_sweep(sweep, folder, solver=gold_guided, display=self._display))

    def evaluate(
        self, folder: Path, data: DatasetSpec, model: ModelSpec, search: Mcts, ppm: PpmReward | None
    ) -> None:
        """Try the held-out problems, with no gold answer in view."""
        sized = search.model_copy(update=self._recipe.evaluation.model_dump(exclude_none=True))
        greedy = {"rollouts": 1, "candidates": 1, "trees": 1, "widen": False, "temperature": 0.0}
        arms: dict[str, dict[str, object]] = {ALONE: {**greedy}, SEARCH: {}}
        if ppm:
            arms[WITH_PPM] = {"reward": ppm}
        methods = [sized.model_copy(update=own | {"label": arm}) for arm, own in arms.items()]
        sweep = self._sweep(folder, data, model, methods, self._recipe.seed)
        _require_complete(run_sweep(sweep, folder, display=self._display))

    def _sweep(
        self, folder: Path, data: DatasetSpec, model: ModelSpec, methods: Sequence[Mcts], seed: int
    ) -> Sweep:
        recipe = self._recipe
        return Sweep(
            name=f"{recipe.name[:60]} {folder.parent.name} {folder.name}",
            dataset=data,
            models=(model,),
            methods=tuple(methods),
            seed=seed,
            concurrency=recipe.concurrency,
            budget=self._budget_left_for(folder),
            sandbox=recipe.sandbox,
        )

    def _budget_left_for(self, folder: Path) -> Budget:
        usd, tokens = self._recipe.budget.usd, self._recipe.budget.tokens
        others = (path for path in self._root.glob("round-*/*") if path != folder and is_run(path))
        for other in others if usd or tokens else ():
            spent = open_run(other).spent
            usd = usd and max(0.0, usd - (spent.usd or 0))
            tokens = tokens and max(0, tokens - spent.tokens)
        return Budget(usd=usd, tokens=tokens)


def _require_complete(outcome: Outcome) -> None:
    if outcome.stop and outcome.stop.cause == "interrupt":
        raise KeyboardInterrupt
    if not outcome.complete:
        tally = outcome.tally
        reason = outcome.stop.message if outcome.stop else tally.last_error
        raise InfrastructureError(
            f"{reason} {tally.done} of this stage's {tally.planned} attempts are stored. "
            "Run the same command again to resume."
        )
