"""What one block gives back."""

import asyncio
import json
import re

import pytest

from mathchat.errors import InputError
from mathchat.sandbox import Execution, Limits, Sandbox


@pytest.mark.parametrize(
    ("code", "output"),
    [
        ("", ""),
        ("x = 1", ""),
        ("None", ""),
        ("print('a')\n1 + 1", "a\n2"),
        ("print('a', end='')\n'b'", "a\n'b'"),
        ("1\n2", "2"),
        ("if __name__ == '__main__':\n    print('ran')", "ran"),
        ("import sys; print(1); print(2, file=sys.stderr); print(3)", "1\n2\n3"),
        ("import sympy; sympy.sqrt(8)", "2*sqrt(2)"),
        ("import numpy; print(numpy.float64(1) / 0)", "inf"),
        ("len(str(10**5000))", "5001"),
        ("display({3, 1, 2}, (1,), set())", "{1, 2, 3}\n(1,)\nset()"),
        ("{'a': 'x' * 40, 'b': ['y' * 40]}", f"{{'a': '{'x' * 40}',\n 'b': ['{'y' * 40}']}}"),
        ("x = []; x.append(x); x", "[[...]]"),
        ("print('π ≈ 3', '\\ud800')", "π ≈ 3 \\ud800"),
        ("import os; n = os.write(1, b'\\xff\\x00')", "\ufffd\ufffd"),
        ("import os; print(os.getcwd(), object())", "/scratch <object object>"),
    ],
)
def test_output_is_what_a_notebook_shows(warm_sandbox, run, code, output):
    assert run(warm_sandbox.session(), code) == Execution(True, output)


def test_a_huge_list_is_cut_and_does_not_fail_the_block(warm_sandbox, run):
    result = run(warm_sandbox.session(), "list(range(10**6))")
    assert result.ok
    assert result.output.endswith(" 998,\n 999,\n ...]")


def test_rewrapping_standard_output_does_not_spoil_later_blocks(warm_sandbox, run):
    session = warm_sandbox.session()
    rewrap = "import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.buffer); print(1)"
    assert run(session, rewrap) == Execution(True, "1")
    assert run(session, "print(2)") == Execution(True, "2")


@pytest.mark.parametrize(
    "code",
    [
        "from scipy.optimize import brentq; round(brentq(lambda x: x - 3, 0, 5))",
        "import numpy.linalg, numpy.polynomial; round(numpy.linalg.det([[2, 1], [1, 2]]))",
        "from sympy.combinatorics import CyclicGroup; CyclicGroup(3).order()",
        "import mpmath; int(mpmath.quad(lambda x: 1, [0, 3.1]))",
        "import sqlite3; sqlite3.connect('a.db').execute('select 3').fetchone()[0]",
        "import asyncio; asyncio.run(asyncio.sleep(0, 3))",
        "from concurrent.futures import ThreadPoolExecutor as T; T().submit(abs, -3).result()",
        "import tempfile; f = tempfile.NamedTemporaryFile(); f.write(b'abc')",
        "import pickle\nclass A: n = 3\npickle.loads(pickle.dumps(A())).n",
    ],
)
def test_libraries_work(warm_sandbox, run, code):
    assert run(warm_sandbox.session(), code) == Execution(True, "3")


def test_a_traceback_shows_only_the_models_lines(warm_sandbox, run):
    define = "import sympy\ndef invert(rows):\n    return sympy.Matrix(rows).inv()"
    result = run(warm_sandbox.session(), define, "print('before')\ninvert([[0]])")
    assert not result.ok
    assert result.output.splitlines()[:-1] == [
        "before",
        "Traceback (most recent call last):",
        '  File "<block 2>", line 2',
        "    invert([[0]])",
        '  File "<block 1>", line 3, in invert',
        "    return sympy.Matrix(rows).inv()",
    ]
    assert result.output.splitlines()[-1].startswith("NonInvertibleMatrixError")


DEAF = "import signal; signal.signal(signal.SIGPROF, signal.SIG_IGN)\n"
MISHAPS = {
    "endless loop": ("while True: pass", "time limit of 0.3 s"),
    "loop in C": ("9**9**9", "time limit of 0.3 s"),
    "loop that catches all": ("while 1:\n try:\n  while 1: pass\n except: pass", "time limit"),
    "loop that ignores the timer": (DEAF + "while True: pass", "time limit"),
    "sleep": ("import time; time.sleep(600)", "still waiting"),
    "huge allocation": ("bytearray(10**10)", "memory limit of 32 MB"),
    "steady allocation": ("rows = []\nwhile True: rows.append(bytes(10**6))", "memory limit"),
    "flood": ("while True: print('x' * 100)", "output is too long"),
    "flood past Python": ("import os\nwhile True: os.write(2, b'x' * 100)", "output is too long"),
    "huge value": ("'x' * 10**6", "output is too long"),
    "huge message": ("raise ValueError('x' * 10**6)", "ValueError: xxx"),
    "huge source": ("#" * 1_000_001, "longer than"),
    "many files": ("for n in range(9): open(str(n), 'w').truncate(60 << 20)", "files take more"),
    "huge file": ("open('a', 'w').truncate(1 << 30)", "File too large"),
    "input": ("input('n? ')", "Put the values in the code"),
    "stdin": ("import sys; int(sys.stdin.read())", "ValueError"),
    "exit": ("exit()", "called exit()"),
    "os._exit": ("import os; os._exit(0)", "exit status 0"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "segmentation fault"),
    "interrupt": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "closed stdout": ("import sys; sys.stdout.close()", "closed standard output"),
    "closed descriptor": ("import os; os.close(1); print(1)", "closed standard output"),
    "all descriptors closed": ("import os; os.closerange(0, 64)", "ended the interpreter"),
    "junk on the channel": ("import os; os.write(3, b'junk')", "file descriptor"),
    "recursion": ("def f(): g()\ndef g(): f()\nf()", "RecursionError"),
    "syntax": ("x = (1,", "    x = (1,\nSyntaxError"),
    "null byte": ("x\0", "null bytes"),
    "lone surrogate": ("'\ud800'", "surrogates not allowed"),
    "broken repr": ("class A: __repr__ = None\nA()", "TypeError"),
}


@pytest.mark.usefixtures("full_confinement")
@pytest.mark.parametrize(("code", "message"), MISHAPS.values(), ids=MISHAPS)
def test_a_mishap_is_a_short_error_and_the_state_survives(warm_sandbox, run, code, message):
    session = warm_sandbox.session(limits=Limits(cpu_seconds=0.3, memory_mb=32))
    result = run(session, "kept = 42", f"kept = 0\n{code}")
    assert not result.ok
    assert message in result.output
    assert len(result.output.encode()) < 2000
    assert run(session, "kept") == Execution(True, "42")


def test_what_was_printed_before_a_crash_comes_back(warm_sandbox, run):
    result = run(warm_sandbox.session(), "import os; print('so far'); os.abort()")
    assert result.output == "so far\nSystemError: the interpreter crashed with an abort."


def test_the_time_limit_counts_cpu_time_and_each_block_alone(warm_sandbox, run):
    session = warm_sandbox.session(limits=Limits(cpu_seconds=0.3))
    work = "import time; end = time.process_time() + 0.15\nwhile time.process_time() < end: pass"
    assert all(run(session, code).ok for code in (work, work, work, "time.sleep(0.6)"))


@pytest.mark.parametrize(
    "make",
    [
        lambda: Limits(cpu_seconds=0),
        lambda: Limits(cpu_seconds=float("nan")),
        lambda: Limits(memory_mb=-1),
        lambda: Sandbox(max_workers=0),
    ],
)
def test_impossible_limits_are_refused(make):
    with pytest.raises(InputError):
        make()


def test_recorded_outputs_of_several_lines_are_laid_out_alike(warm_sandbox, shared):
    lines = (shared / "data/recorded/conversations.jsonl").read_text("utf-8").split("\n")
    conversations = [json.loads(line)["turns"] for line in lines if line]
    laid_out = [turns for turns in conversations if any("\n" in t.get("output", "") for t in turns)]

    async def differences(turns):
        session = warm_sandbox.session()
        for turn in turns[:-1]:
            result = await session.run(re.search(r"```python\n(.*?)```", turn["reply"], re.S)[1])
            if not result.ok or turn["output"] not in result.output:
                yield result.output, turn["output"]

    async def check():
        return [pair for turns in laid_out async for pair in differences(turns)]

    assert laid_out
    assert asyncio.run(check()) == []
