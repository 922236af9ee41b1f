"""Runs the real `mathchat` command on small data sets."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import yaml

MATHCHAT = str(Path(sys.executable).with_name("mathchat"))
SUBJECTS = ("Algebra", "Number Theory", "Prealgebra")


def mathchat(*arguments, cwd=None, env=None, stdin=None, status=0, **options):
    """The finished process, which must have ended with `status` and no traceback."""
    done = subprocess.run(
        [MATHCHAT, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        input=stdin or "",
        capture_output=True,
        text=True,
        timeout=300,
        **options,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return done


def start(*arguments):
    """The command, running in the background."""
    pipe = subprocess.PIPE
    return subprocess.Popen([MATHCHAT, *map(str, arguments)], stdout=pipe, stderr=pipe, text=True)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def write_problems(path, count, gold=lambda n: 2 * n):
    """Problems p0, p1, ... that each ask to double their number."""
    rows = (
        {
            "id": f"p{n}",
            "problem": f"Double the number {n}.",
            "answer": str(gold(n)),
            "subject": SUBJECTS[n % len(SUBJECTS)],
            "level": 5,
        }
        for n in range(count)
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_config(folder, server, problems=3, **settings):
    """A config in `folder` for `server`, with its data beside it."""
    write_problems(folder / "problems.jsonl", problems)
    config = {"dataset": "problems.jsonl", "models": [server.model()], "methods": ["vanilla"]}
    path = folder / "sweep.yaml"
    path.write_text(yaml.safe_dump(config | settings))
    return path


def number_in(request):
    opening = next(m["content"] for m in request["messages"] if m["role"] == "user")
    return int(re.findall(r"Double the number (\d+)", opening)[-1])


def doubler(request):
    """Answers each method in its own form, and is wrong on every fourth problem."""
    n = number_in(request)
    factor = 3 if n % 4 == 3 else 2
    text = "\n".join(message["content"] for message in request["messages"])
    turn = sum(message["role"] == "assistant" for message in request["messages"])
    if "def solver" in text:
        return f"    return {n} * {factor}"
    if "Python" not in text:
        return rf"\boxed{{{n * factor}}}"
    if turn == 0:
        return f"```python\nx = {n}\nprint(x * {factor})\n```"
    if turn == 1 and "together" in text:
        return f"```python\nprint('twice:', x * {factor})\n```"
    result = re.findall(r"\d+", request["messages"][-1]["content"])[-1]
    return rf"\boxed{{{result}}}"
