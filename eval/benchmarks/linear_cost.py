"""The CPU that 10× the blocks in a reply costs, and 10× the answers in a vote.

python eval/benchmarks/linear_cost.py
"""

import asyncio
import itertools
import resource
import statistics
import time

from mathchat.answers import Answer, group_equivalent
from mathchat.methods.mathchat import MathChat
from mathchat.models.spec import build_model
from mathchat.runtime.attempt import Question
from mathchat.runtime.context import Context
from mathchat.runtime.resources import Runtime

_REPEATS = 5
_PAIR = "```python\nx = {0}\nprint(x)\n```\n```python\nprint(x / 0)\n```\n"
_FORMS = {
    "radicals": r"\sqrt{#} + 1",
    "fractions": r"\frac{#}{7}",
    "pairs": "(1, #)",
    "intervals": r"[#, \infty)",
    "polynomials": "x^2 + #x",
    "one value, spelled apart": r"\frac{#\sqrt{2}}{#}",
}
_fresh = itertools.count(2)  # No answer comes twice, so no cache helps.


def vote_seconds(form: str, size: int) -> float:
    """The CPU time to group so many distinct answers."""
    answers = [Answer(form.replace("#", str(next(_fresh)))) for _ in range(size)]
    start = time.process_time()
    group_equivalent(answers)
    return time.process_time() - start


def _all_cpu() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


async def reply_seconds(blocks: int, replies: int) -> float:
    """The CPU time of a sandbox, its start included, in which so many replies are answered."""
    method, question = MathChat(), Question("What is x?")
    reply = "".join(map(_PAIR.format, range(blocks // 2)))
    start = _all_cpu()
    async with Runtime() as runtime:
        for text in [_PAIR.format(0), *[reply] * replies]:
            context = Context(runtime, build_model({"name": "unused"}), 0)
            rules = await method.proxy_rules(method.prompt, question, context)
            await rules.answer(text, cut=False)
    return _all_cpu() - start


def main() -> None:
    """Print the cost at each size, and its ratio to the size before."""
    for name, form in _FORMS.items():
        small, large = (
            statistics.median(vote_seconds(form, size) for _ in range(_REPEATS))
            for size in (128, 1280)
        )
        print(f"{name}: 128 take {small:.3f} s, 1,280 take {large:.2f} s: {large / small:.1f}×")
    asyncio.run(reply_seconds(0, 0))  # so that no measurement pays for imports
    idle = min(asyncio.run(reply_seconds(0, 0)) for _ in range(2))
    sizes = {2: 200, 20: 20, 200: 20, 2000: 20}
    costs = {n: (asyncio.run(reply_seconds(n, times)) - idle) / times for n, times in sizes.items()}
    for few, many in itertools.pairwise(costs):
        ratio = costs[many] / costs[few]
        print(
            f"{few} blocks take {costs[few]:.3f} s, {many} take {costs[many]:.3f} s: {ratio:.1f}×"
        )


if __name__ == "__main__":
    main()
