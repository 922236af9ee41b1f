"""Loading the training and test sets, and refusing what would spoil the test."""

import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mathchat import extras
from mathchat.errors import InputError
from mathchat.methods import Method
from mathchat_eval.datasets import essence, overlap
from mathchat_eval.optimize.config import Optimization, ReflectorPrompt
from mathchat_eval.optimize.wording import PROMPT_FILE, SIGNATURE
from mathchat_eval.records import Problem
from mathchat_eval.report import words
from mathchat_eval.report.sections.prompt_search import OLD, SEARCH_FOLDER
from mathchat_eval.store import is_run
from mathchat_eval.store.database import NotStartedError
from mathchat_eval.store.reader import reading
from mathchat_eval.store.tables import Tables
from mathchat_eval.sweep.manifest import refuse_changes
from mathchat_eval.sweep.plan import Plan, make_plan
from mathchat_eval.sweep.settings import Kept, compare_settings

VALIDATION_SIZE = "validation size"
"""In the search's store, so that more or fewer attempts go on with the same search."""
_FEWEST_TO_SPLIT = 10
_MOST_LISTED = 20


@dataclass(frozen=True)
class Split:
    """The training problems: those that the reflector learns from, and those that rank prompts."""

    lessons: list[Problem]
    validation: list[Problem]
    batch: int

    @property
    def step(self) -> int:
        """The most attempts that one proposal takes: two batches and a validation."""
        return 2 * self.batch + len(self.validation)


@dataclass(frozen=True)
class Prepared:
    """An optimisation whose data is loaded and checked. Both plans have the old prompt."""

    config: Optimization
    folder: Path
    train: Plan
    test: Plan
    split: Split


def prepare(config: Optimization, folder: Path) -> Prepared:
    """Load both sets, and refuse anything that would spoil the test. No model is called."""
    extras.require("optimize", "'mathchat optimize'")
    _refuse_anothers(folder)
    search = folder / SEARCH_FOLDER
    kept: Kept = {}
    earlier_size = 0
    if is_run(search):
        with suppress(NotStartedError), reading(search) as tables:
            config, kept = _resumed(config, tables)
            earlier_size = int(tables.meta(VALIDATION_SIZE) or 0)
    old = config.method_with(config.find_prompt()[1], OLD)
    test = make_plan(config.sweep_of(old), folder=folder)
    train = replace(_training_plan(config, old, test, search), kept=kept)
    _refuse_overlap(train.problems, test.problems)
    _refuse_examples(train, test.problems)
    if test.stored:
        with reading(folder) as tables:
            refuse_changes(tables, test, folder)
    return Prepared(config, folder, train, test, _split(config, train.problems, earlier_size))


def _resumed(config: Optimization, search: Tables) -> tuple[Optimization, Kept]:
    """As in any run, what the config doesn't state is as stored, which finds the stored calls."""
    old = config.method.model_copy(update={"label": OLD})
    sweep, kept, _ = compare_settings(config.sweep_of(old), search)
    manifest, options = search.manifest(), config.optimize
    if manifest and not options.is_stated("reflector_prompt"):
        stored = ReflectorPrompt.model_validate(manifest.config["optimize"]["reflector_prompt"])
        options = options.model_copy(update={"reflector_prompt": stored})
    method = sweep.methods[0].model_copy(update={"label": config.method.label})
    settled = {"models": sweep.models, "methods": (method,), "optimize": options}
    return config.model_copy(update=settled), kept


def _refuse_anothers(folder: Path) -> None:
    """Raise `InputError` if the folder holds what an optimisation would mix with or replace."""
    prompt, search = folder / PROMPT_FILE, folder / SEARCH_FOLDER
    if is_run(folder) and not is_run(search):
        raise InputError(f"{folder} holds another run. Choose a new folder with --out.")
    for path, is_anothers in (
        (prompt, prompt.is_file() and not prompt.read_bytes().startswith(SIGNATURE.encode())),
        (search, not is_run(search) and any(search.glob("[!.]*"))),
    ):
        if is_anothers:
            raise InputError(
                f"{path} was not written by 'mathchat optimize', which needs that name. Move it, "
                "or choose another folder with --out."
            )


def _training_plan(config: Optimization, old: Method, test: Plan, folder: Path) -> Plan:
    data = {"dataset": config.optimize.train, "datasets": (), "samples": 1}
    # Loaded with no method, as the worked examples must be those that the test will show.
    loaded = make_plan(config.model_copy(update=data | {"methods": ()}), folder=folder)
    (benchmark,), (pools,) = loaded.benchmarks, test.pools.values()
    return replace(
        loaded,
        sweep=config.model_copy(update=data | {"methods": (old,)}),
        benchmarks=[replace(benchmark, paths=(*benchmark.paths, *test.gold_paths))],
        pools={(benchmark.label, OLD): pools},
    )


def _split(config: Optimization, problems: list[Problem], earlier_size: int) -> Split:
    options = config.optimize
    mixed = random.Random(config.seed).sample(problems, len(problems))
    if options.validation and options.validation >= len(mixed):
        raise InputError(
            f"optimize.validation is {options.validation}, which leaves none of the {len(mixed)} "
            "training problems to learn from. Lower it, or give optimize.train more."
        )
    shared = len(mixed) < _FEWEST_TO_SPLIT and not options.validation
    affordable = max(options.max_attempts // 10, min(_FEWEST_TO_SPLIT, options.max_attempts // 4))
    most = len(mixed) if shared else len(mixed) // 2
    size = options.validation or min(earlier_size or affordable, most)
    lessons = mixed if shared else mixed[size:]
    split = Split(lessons, mixed[:size], min(options.batch, len(lessons)))
    if (needed := size + split.step) > options.max_attempts:
        raise InputError(
            f"optimize.max_attempts is {options.max_attempts}, but trying one new prompt takes "
            f"{needed}. Raise it, or lower optimize.validation or optimize.batch."
        )
    return split


def _refuse_overlap(train: Sequence[Problem], test: Sequence[Problem]) -> None:
    """Raise `InputError` if a training problem is also a test problem, whatever their ids."""
    shared = overlap(train, test)
    if not shared:
        return
    ours, theirs = shared[0]
    ids = ", ".join(problem.id for problem, _ in shared)
    remedy = f", or add 'exclude_ids: [{ids}]' to it" if len(shared) <= _MOST_LISTED else ""
    raise InputError(
        f"The training and test sets overlap in {words.count(len(shared), 'problem')}, so the "
        f"test would prove nothing. Training problem '{ours.id}' is test problem '{theirs.id}'. "
        f"Give optimize.train other problems{remedy}. Nothing was run."
    )


def _refuse_examples(train: Plan, test: Sequence[Problem]) -> None:
    """Raise `InputError` if a worked example that the search would show is a test problem."""
    (method,) = train.sweep.methods
    sets = (some for problem in train.problems for some in train.examples(method, problem).values())
    seen = set(map(essence, {example.problem for some in sets for example in some}))
    if leaked := next((problem for problem in test if essence(problem.text) in seen), None):
        raise InputError(
            f"The method's worked examples overlap with the test set, in problem '{leaked.id}'. "
            "Give its 'examples' another source. Nothing was run."
        )
