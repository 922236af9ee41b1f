"""A worker's life after the fork: confine itself, then run the blocks that it is sent."""

import os
import resource
import signal
import sys

from . import protocol, randomness
from .guards import Guards
from .notebook import Notebook
from .protocol import Reply

_CHANNEL = 3
_RSS_UNITS_IN_MB = 1 << (20 if sys.platform == "darwin" else 10)


def serve(channel: int, output: int, scratch: str, guards: Guards) -> None:
    """Answer on the channel until the harness closes it."""
    try:
        seed, memory_mb = protocol.receive(channel)
        os.setpgid(0, 0)
        _move_into(scratch)
        guards.apply(scratch, memory_mb)
        randomness.seed(seed)
        _keep_only(channel, output)
    except Exception as error:
        os.write(channel, Reply(ok=False, text=str(error)).encode())
        return
    notebook = Notebook(memory_mb)
    baseline = _peak_mb()
    os.write(_CHANNEL, Reply(ok=True, text=str(os.getpid())).encode())
    while True:
        code, imports_only, cpu_seconds = protocol.receive(_CHANNEL)
        # SIGPROF's default action ends the process even inside C code. The timer stays armed
        # after the block, to bound any thread that the block has left running.
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        failure = notebook.run_imports(code) if imports_only else notebook.run(code)
        signal.alarm(0)
        os.write(_CHANNEL, Reply(failure is None, failure or "", _peak_mb() - baseline).encode())


def _move_into(scratch: str) -> None:
    os.mkdir(scratch, 0o700)  # noqa: PTH102 (each page that a worker touches has to be copied)
    os.chdir(scratch)
    os.environ["HOME"] = os.environ["TMPDIR"] = scratch


def _keep_only(channel: int, output: int) -> None:
    """Close everything inherited from the server, its control socket above all."""
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.dup2(channel, _CHANNEL)
    os.closerange(_CHANNEL + 1, 64)


def _peak_mb() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // _RSS_UNITS_IN_MB
