import random

import pytest

from search.scripts import Notebook, box, noisy, solve


def judged(request):
    if "Score" in request.messages[-1].content:
        return f"Score: {request.seed % 11}"
    return noisy(request)


def guessing(request):
    if "Score" in request.messages[-1].content:
        return judged(request)
    return box(request.seed % 3)


SEARCH = {"kind": "mcts", "rollouts": 4, "candidates": 2}
CASES = [
    ({**SEARCH, "trees": 2}, judged),
    ({**SEARCH, "reward": "judge"}, judged),
    ({**SEARCH, "reward": "judge", "trees": 2, "token_cap": 300}, judged),
    ({"kind": "beam", "candidates": 3, "width": 2, "token_cap": 100}, judged),
    ({"kind": "vote", "method": SEARCH, "n": 3, "token_cap": 200}, judged),
    ({"kind": "vote", "n": 9, "stop_early": True}, guessing),
    ({"kind": "best_of_n", "n": 6, "token_cap": 100}, guessing),
]


@pytest.mark.parametrize(("method", "respond"), CASES)
def test_neither_the_order_of_replies_nor_a_resume_changes_an_attempt(method, respond):
    journal = Notebook()
    first, paid = solve(method, respond, jitter=1, journal=journal)
    assert first.answer is not None

    kept = random.Random(0).sample(list(journal.entries.items()), len(journal.entries) // 2)
    resumed, repaid = solve(method, respond, jitter=2, journal=Notebook(kept))
    assert resumed == first
    assert set(repaid) <= set(paid)
    assert len(repaid) == len(paid) - sum(slot.kind == "model" for slot, _ in kept)

    assert solve(method, respond, journal=journal) == (first, [])


def test_another_seed_gives_another_tree():
    assert solve(SEARCH, noisy, seed=1)[0].trees != solve(SEARCH, noisy, seed=2)[0].trees


class Watcher:
    def __init__(self):
        self.seen = []

    def see(self, message, branch):
        self.seen.append((message, branch))


@pytest.mark.parametrize("method", [SEARCH, {"kind": "vote", "method": SEARCH, "n": 2}])
def test_a_watcher_sees_the_branches_and_then_the_chosen_path(method):
    watcher = Watcher()
    result, _ = solve(method, noisy, watcher=watcher)
    assert watcher.seen[0][1]
    assert tuple(message for message, branch in watcher.seen if not branch) == result.messages
