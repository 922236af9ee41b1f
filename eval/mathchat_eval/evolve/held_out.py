"""Reading an evaluation's verdicts, and testing a PPM on pairs from its trees."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from mathchat.context import Context
from mathchat.runtime import Runtime, together
from mathchat.search import Solution
from mathchat.search.ppm import PpmReward
from mathchat_eval.evolve.harvest import Lesson, harvest
from mathchat_eval.evolve.results import SEARCH, PairScores
from mathchat_eval.evolve.selection import Selection
from mathchat_eval.store import open_run


def verdicts(evaluation: Path) -> dict[str, dict[str, bool]]:
    """Whether each answer is correct, by arm and then by problem."""
    found: dict[str, dict[str, bool]] = {}
    for record in open_run(evaluation).records():
        if record.grade:
            found.setdefault(record.key.method, {})[record.key.problem_id] = record.grade.correct
    return found


def score_pairs(
    ppm: PpmReward, evaluations: Sequence[Path], selection: Selection
) -> list[PairScores]:
    """How the PPM ranks the sibling steps of each evaluation's search without a PPM.

    No model was trained on these problems, and the PPM had no say in which steps were tried.
    """
    siblings = selection.model_copy(update={"whole_solutions": False})
    sets = [harvest([open_run(folder)], siblings, SEARCH).lessons for folder in evaluations]

    async def score_all() -> list[PairScores]:
        async with Runtime() as runtime:
            return [await _score(ppm, lessons, runtime) for lessons in sets]

    return asyncio.run(score_all())


async def _score(ppm: PpmReward, lessons: Sequence[Lesson], runtime: Runtime) -> PairScores:
    paired = [lesson for lesson in lessons if lesson.pairs]
    right = await together(_ranked_rightly(ppm, lesson, runtime) for lesson in paired)
    return PairScores(tuple(right), tuple(len(lesson.pairs) for lesson in paired))


async def _ranked_rightly(ppm: PpmReward, lesson: Lesson, runtime: Runtime) -> int:
    """A tie is not a right ranking."""
    paths = list(dict.fromkeys(x for pair in lesson.pairs for x in (pair.chosen, pair.rejected)))
    solutions = [Solution(path) for path in paths]
    scores = await ppm.score_steps(lesson.question, solutions, Context(runtime, ppm.model))
    score = dict(zip(paths, map(ppm.or_neutral, scores), strict=True))
    return sum(score[pair.chosen] > score[pair.rejected] for pair in lesson.pairs)
