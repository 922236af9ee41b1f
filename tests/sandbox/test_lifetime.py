"""Processes and files: when they start, and that none is left however a run ends."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from mathchat.errors import InfrastructureError
from mathchat.sandbox import Execution, Sandbox

pytestmark = pytest.mark.usefixtures("full_confinement")

PIDS = "import os; print(os.getppid(), os.getpid())"
ORDER = """
import sympy
print({'a', 'b', 'c', 'd'}, hash('x'), hash(sympy.Dummy()), sympy.randprime(1, 10**9))
"""
HARNESS = f"""
import asyncio, json, os, time
from mathchat.sandbox import Sandbox

async def main():
    sandbox = Sandbox()
    idle, busy = sandbox.session(), sandbox.session()
    await idle.run("import os\\nfor _ in range(1100): os.mkdir('d', 0o700); os.chdir('d')")
    pids = [(await each.run({PIDS!r})).output for each in (idle, busy)]
    order = await sandbox.session().run({ORDER!r})
    task = asyncio.create_task(busy.run("import time; open('file', 'w'); time.sleep(600)"))
    await asyncio.sleep(0.1)
    print(json.dumps([" ".join(pids), order.output]), flush=True)
    await task

asyncio.run(main())
"""


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def pids_of(session):
    return [int(pid) for pid in asyncio.run(session.run(PIDS)).output.split()]


def start_harness(folder):
    """A run in a process of its own, with an idle worker and a busy one."""
    harness = subprocess.Popen(
        [sys.executable, "-c", HARNESS],
        env=os.environ | {"TMPDIR": str(folder)},
        stdout=subprocess.PIPE,
        start_new_session=True,
    )
    with harness.stdout:
        pids, order = json.loads(harness.stdout.readline())
    assert list(folder.iterdir())
    return harness, [int(pid) for pid in pids.split()], order


@pytest.fixture
def own_tmp(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def test_nothing_starts_before_the_first_block(own_tmp):
    async def unused():
        before = psutil.Process().children()
        async with Sandbox() as sandbox:
            session = sandbox.session()
            session.remember("x = 1", ok=True)
            session.branch().close()
            assert set(psutil.Process().children()) <= set(before)
        with pytest.raises(InfrastructureError, match="closed"):
            await session.run("x")

    asyncio.run(unused())
    assert not list(own_tmp.iterdir())


def test_cancelling_ends_the_block_and_keeps_the_state(warm_sandbox, run):
    session = warm_sandbox.session()
    run(session, "x = 1")
    _, worker = pids_of(session)

    async def cancel_many():
        sessions = [session, *(warm_sandbox.session() for _ in range(8))]
        blocks = [each.run("import time; x = 2; time.sleep(600)") for each in sessions]
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*blocks), 0.3)

    asyncio.run(cancel_many())
    assert warm_sandbox.live_workers == 0
    assert eventually(lambda: not is_running(worker))
    assert run(session, "x").output == "1"


def test_a_kill_from_outside_is_never_the_models_error(warm_sandbox, run):
    session = warm_sandbox.session()
    run(session, "x = 1")
    server, idle = pids_of(session)
    os.kill(idle, signal.SIGKILL)
    assert run(session, "x") == Execution(True, "1")

    async def kill_each_worker():
        task = asyncio.create_task(session.run("import time; open('busy', 'w'); time.sleep(600)"))
        while not task.done():
            for worker in psutil.Process(server).children():
                if Path(f"/proc/{worker.pid}/cwd/busy").exists():
                    worker.kill()
            await asyncio.sleep(0.05)
        return await task

    with pytest.raises(InfrastructureError, match="killed"):
        asyncio.run(kill_each_worker())


def test_a_dead_server_is_replaced_and_close_leaves_nothing(own_tmp, run):
    sandbox = Sandbox()
    session = sandbox.session()
    run(session, "x = 1; open('file', 'w').close()")
    first = pids_of(session)

    async def kill_the_server_midway():
        asyncio.get_running_loop().call_later(0.05, os.kill, first[0], signal.SIGKILL)
        return await session.run("import time; time.sleep(0.5); x")

    assert asyncio.run(kill_the_server_midway()) == Execution(True, "1")
    second = pids_of(session)
    asyncio.run(sandbox.close())
    assert first[0] != second[0]
    assert not any(map(is_running, first + second))
    assert not list(own_tmp.iterdir())


def test_a_server_that_cannot_start_says_why(own_tmp, monkeypatch, run):
    monkeypatch.setattr(sys, "executable", str(own_tmp / "python"))
    sandbox = Sandbox()
    with pytest.raises(InfrastructureError, match="No such file"):
        run(sandbox.session(), "1")
    Path(sys.executable).write_text("#!/bin/sh\necho 'No module named sympy' >&2\n")
    Path(sys.executable).chmod(0o700)
    with pytest.raises(InfrastructureError, match="No module named sympy"):
        run(sandbox.session(), "1")
    assert sandbox.live_workers == 0


def test_nothing_outlives_kill_9(tmp_path, warm_sandbox, run):
    # With its server killed too, a run can only leave files, which the next one removes.
    harness, pids, order = start_harness(tmp_path)
    os.kill(harness.pid, signal.SIGSTOP)
    os.kill(pids[0], signal.SIGKILL)
    harness.kill()
    harness.wait()
    assert eventually(lambda: not any(map(is_running, pids)))

    harness, pids, next_order = start_harness(tmp_path)
    os.killpg(harness.pid, signal.SIGKILL)
    harness.wait()
    assert eventually(lambda: not any(map(is_running, pids)))
    assert not list(tmp_path.iterdir())
    assert order == next_order == run(warm_sandbox.session(), ORDER).output
