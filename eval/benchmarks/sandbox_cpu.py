"""CPU for a recorded conversation: the whole `mathchat run`, against two usual ways to run code.

    python eval/benchmarks/sandbox_cpu.py CONVERSATIONS REPLAY_SERVER [--inspect-python PYTHON]

PYTHON belongs to a separate environment with `inspect-ai` and `sympy`. MathChat runs every
conversation, and pays for its start, HTTP, grading, storage and report. The peers run a stratified
sample and pay for no HTTP, grading or report. They keep no state, so each block is sent after the
conversation's earlier ones. The cold interpreter is measured twice: importing SymPy for every
block, as a harness with a fixed prelude does, and importing only what the blocks ask for.
MathChat and Inspect AI first run one conversation unmeasured, so that neither pays for compiling.
"""

import argparse
import ast
import os
import re
import shlex
import sys
import tempfile
from pathlib import Path

from measuring import Row, measure, measure_sweep, read_rows, replay_server, write_rows

_INSPECT_TASK = Path(__file__).with_name("sandbox_inspect.py")
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def _blocks(row: Row) -> list[str]:
    replies = "\n".join(turn["reply"] for turn in row["turns"])
    return re.findall(r"```python\n(.*?)```", replies, re.DOTALL)


def _scripts(row: Row) -> list[str]:
    """For each block, a script that repeats the earlier ones and prints its last expression."""
    blocks = _blocks(row)
    scripts = []
    for end in range(1, len(blocks) + 1):
        tree = ast.parse("\n".join(blocks[:end]))
        if isinstance(last := tree.body[-1], ast.Expr):
            last.value = ast.Call(ast.Name("print"), [last.value], [])
        scripts.append(ast.unparse(tree))
    return scripts


def _sample(rows: list[Row], size: int) -> list[Row]:
    """Evenly spaced among the rows, in the order of what decides a peer's cost."""

    def weight(row: Row) -> tuple[int, int]:
        scripts = _scripts(row)
        return sum("sympy" in script for script in scripts), len(scripts)

    ordered, size = sorted(rows, key=weight), min(size, len(rows))
    return [ordered[int((index + 0.5) * len(rows) / size)] for index in range(size)]


def _cold_seconds(rows: list[Row], prelude: str = "") -> float:
    scripts = [prelude + script for row in rows for script in _scripts(row)]
    costs = [measure([sys.executable, "-c", script], env=_ONE_THREAD) for script in scripts]
    return sum(cost.cpu_seconds for cost in costs) / len(rows)


def _inspect_seconds(python: Path, rows: list[Row], total: int) -> float:
    """Its start, measured on a conversation with no code, is spread over all `total` of them."""
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        # Its tool runs `python3` from a login shell, which has to find this one and do no more.
        (home / ".bash_profile").write_text(f"PATH={shlex.quote(str(python.parent))}:$PATH\n")
        env = {"HOME": name, "PATH": os.defpath, **_ONE_THREAD}

        def seconds(conversations: list[list[str]]) -> float:
            path = write_rows(home / "scripts.jsonl", ({"scripts": c} for c in conversations))
            return measure([python, _INSPECT_TASK, path, home / "logs"], env=env).cpu_seconds

        seconds([_scripts(rows[-1])])
        start = seconds([[]])
        return (seconds([_scripts(row) for row in rows]) - start) / len(rows) + start / total


def main() -> None:
    """Print each way's CPU, and its ratio to MathChat's."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conversations", type=Path)
    parser.add_argument("replay_server", type=Path)
    parser.add_argument("--inspect-python", type=Path)
    parser.add_argument("--sample", type=int, default=20, help="conversations for each peer")
    options = parser.parse_args()
    rows = read_rows(options.conversations)
    sample = _sample(rows, options.sample)
    with replay_server(options.replay_server) as url:
        measure_sweep(sample[-1:], url)
        ours = measure_sweep(rows, url).cpu_seconds / len(rows)

    def show(name: str, count: int, seconds: float) -> None:
        print(f"| {name} | {count} | {seconds * 1000:.1f} | {seconds / ours:.1f}× |", flush=True)

    print("| | conversations | CPU each, ms | ratio |\n|---|---|---|---|")
    show("mathchat run", len(rows), ours)
    show("cold interpreter, SymPy always", len(sample), _cold_seconds(sample, "import sympy\n"))
    show("cold interpreter, own imports", len(sample), _cold_seconds(sample))
    if options.inspect_python:
        seconds = _inspect_seconds(options.inspect_python.absolute(), sample, len(rows))
        show("Inspect AI, local sandbox", len(sample), seconds)


if __name__ == "__main__":
    main()
