"""State across blocks: accumulation, failure, branching, eviction and replay."""

import asyncio
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from mathchat.sandbox import Execution

DRAW = """
import random, numpy, sympy
[random.random(), random.Random().random(), numpy.random.rand(),
 numpy.random.default_rng().random(), sympy.randprime(1, 10**9)]
"""
# Differs each time that it is run, so it shows whether a block was replayed.
STAMP = "import os; stamp = os.urandom(8).hex(); stamp"


def test_state_accumulates_and_each_block_runs_once(warm_sandbox, run):
    session = warm_sandbox.session()
    stamp = run(session, STAMP)
    assert run(session, "print('only this')", "stamp") == stamp


def test_a_failed_block_leaves_only_its_imports(warm_sandbox, run):
    session = warm_sandbox.session()
    run(session, "import os; items = [1]; open('kept', 'w').close()")
    failing = (
        "import math, no_such_module\nitems.append(2); new = 1\nopen('lost', 'w').close()\n"
        "from fractions import Fraction as F\ndef f():\n    import decimal"
    )
    assert not run(session, failing).ok
    assert not run(session, failing.replace(", no_such_module", "") + "\n1 / 0").ok
    result = run(
        session, "items, os.listdir(), math.isqrt(9), F(1, 2), {'new', 'decimal'} & {*dir()}"
    )
    assert result.output == "([1], ['kept'], 3, Fraction(1, 2), set())"


def test_imports_survive_a_syntax_error(warm_sandbox, run):
    broken = "from math import (gcd,\n    lcm)\nimport cmath; x = = 1"
    assert run(warm_sandbox.session(), broken, "gcd(4, 6), lcm(4, 6), cmath.pi > 3").output == (
        "(2, 12, True)"
    )


def test_the_same_failure_reads_the_same_twice(warm_sandbox, run):
    session = warm_sandbox.session()
    assert run(session, "import math; 1 / 0") == run(session, "import math; 1 / 0")


def test_branches_are_independent_and_lazy(warm_sandbox, run):
    trunk = warm_sandbox.session()
    run(trunk, "path = ['trunk']; open('f', 'w').write('trunk')")
    live = warm_sandbox.live_workers
    left, right = trunk.branch(), trunk.branch()
    assert warm_sandbox.live_workers == live
    run(trunk, "path.append('on')")
    run(left, "path.append('left'); open('f', 'w').write('left')")
    assert [run(each, "path, open('f').read()").output for each in (trunk, left, right)] == [
        "(['trunk', 'on'], 'trunk')",
        "(['trunk', 'left'], 'left')",
        "(['trunk'], 'trunk')",
    ]


def test_random_state_follows_the_seed_and_survives_a_replay(warm_sandbox, run):
    steady, replayed = warm_sandbox.session(seed=7), warm_sandbox.session(seed=7)
    first = run(steady, DRAW)
    assert first == run(replayed, DRAW)
    run(replayed, DRAW + "1 / 0")
    second = run(steady, DRAW)
    assert second == run(replayed, DRAW)
    other = run(warm_sandbox.session(seed=-(2**70) - 1), DRAW)
    draws = [draw for result in (first, second, other) for draw in result.output.split()]
    assert len(set(draws)) == 15


def test_close_frees_the_worker_and_keeps_the_state(warm_sandbox, run):
    session = warm_sandbox.session()
    run(session, "x = 5")
    live = warm_sandbox.live_workers
    session.close()
    session.close()
    assert warm_sandbox.live_workers == live - 1
    assert run(session.branch(), "x").output == run(session, "x").output == "5"


def test_remembering_has_the_effect_of_running(warm_sandbox, run):
    blocks = [DRAW, "import math; lost = 1; 1 / 0", "def f(): return lost"]
    ran, told = warm_sandbox.session(seed=3), warm_sandbox.session(seed=3)
    for block in blocks:
        told.remember(block, run(ran, block).ok)
    for probe in (DRAW, "math.tau", "f()"):
        assert run(told, probe) == run(ran, probe)
    told.remember("late = 1", ok=True)
    assert run(told, "late").output == "1"


def test_a_block_that_cannot_be_repeated_is_reported_once(warm_sandbox, run):
    session = warm_sandbox.session()
    session.remember("a = 1", ok=True)
    session.remember("import math; raise ValueError('this time')", ok=True)
    result = run(session, "a")
    assert not result.ok
    assert "ValueError: this time" in result.output
    assert "this block was not run" in result.output
    assert run(session, "a + math.isqrt(4)") == Execution(True, "3")


def test_an_import_that_kills_the_worker_does_not_fail_the_next_block(warm_sandbox, run):
    session = warm_sandbox.session()
    run(
        session,
        "import os, sys; sys.path.append('.'); open('bad.py', 'w').write('import os; os.abort()')",
    )
    assert not run(session, "import bad").ok
    assert run(session, "1") == Execution(True, "1")


def test_blocks_sent_at_once_run_in_order(warm_sandbox):
    async def both(session):
        return await asyncio.gather(session.run("x = 1"), session.run("x + 1"))

    assert asyncio.run(both(warm_sandbox.session()))[1].output == "2"


@pytest.mark.parametrize("seed", range(2))
def test_any_mix_of_operations_matches_a_plain_list(warm_sandbox, run, seed):
    rng = random.Random(seed)
    pairs = [(warm_sandbox.session(), [])]
    run(pairs[0][0], "items = []")
    for step in range(60):
        session, expected = rng.choice(pairs)
        action = rng.choice(["run", "run", "fail", "branch", "close", "remember"])
        if action == "branch":
            pairs.append((session.branch(), expected.copy()))
        elif action == "close":
            session.close()
        elif action == "fail":
            assert not run(session, "items.clear(); 1 / 0").ok
        elif action == "remember":
            expected.append(step)
            session.remember(f"items.append({step})", ok=True)
        else:
            expected.append(step)
            assert run(session, f"items.append({step}); print(items)").output == str(expected)
        assert warm_sandbox.live_workers <= 4


def test_threads_with_their_own_loops_share_a_bounded_pool(warm_sandbox):
    async def converse(number):
        session = warm_sandbox.session()
        await session.run(f"n = {number}")
        result = await session.run("n * n")
        assert warm_sandbox.live_workers <= 4
        return int(result.output)

    async def shard(start):
        return await asyncio.gather(*map(converse, range(start, start + 8)))

    with ThreadPoolExecutor(3) as threads:
        shards = threads.map(lambda start: asyncio.run(shard(start)), (0, 8, 16))
        assert [square for part in shards for square in part] == [n * n for n in range(24)]
