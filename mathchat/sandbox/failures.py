"""The errors of blocks that were stopped from outside, worded like Python's own."""

import signal

from mathchat.sandbox.execution import Execution, Limits

# However much a failed block printed, its error has to fit in a short message.
_PRINTED_CHARS = 800
_ERROR_CHARS = 1_100

BROKE_CHANNEL = "OSError: the code closed or wrote to a file descriptor that it had not opened."
NOT_REPEATABLE = (
    "RuntimeError: this block was not run. An earlier block failed as shown when it was repeated "
    "to restore the variables, so what it defined is lost. Define that again."
)


def failed(printed: str, error: str) -> Execution:
    """The start of what a block printed, and then its error."""
    if len(printed) > _PRINTED_CHARS:
        printed = printed[:_PRINTED_CHARS] + "\n[more output left out]"
    lines = [printed.rstrip("\n"), error[-_ERROR_CHARS:]]
    return Execution(ok=False, output="\n".join(filter(None, lines)))


def too_long(limit: int) -> str:
    """The block's source is over the limit."""
    return f"ValueError: the code is longer than {limit:,} characters."


def out_of_time(limits: Limits) -> str:
    """The block used up its CPU time."""
    return f"TimeoutError: the code ran past its time limit of {limits.cpu_seconds:g} s."


def waited(seconds: float) -> str:
    """The block slept or was blocked until the wall-clock backstop."""
    return f"TimeoutError: the code was still waiting after {seconds:g} s."


def flooded(limits: Limits) -> str:
    """The block printed too much."""
    return f"OutputError: the output is too long, over {limits.output_chars:,} characters."


def filled_scratch(megabytes: int) -> str:
    """The block wrote too much."""
    return f"OSError: the code's files take more than {megabytes} MB."


def ended(status: int | None, limits: Limits) -> str:
    """Why a worker fell silent, from its exit status: negative for a signal, None if it lives."""
    if status is None:
        return BROKE_CHANNEL
    if status >= 0:
        return f"SystemExit: the code ended the interpreter with exit status {status}."
    if -status == signal.SIGPROF:
        return out_of_time(limits)
    # strsignal is worded differently on each system, and the result should be the same on all.
    known = {signal.SIGSEGV.value: "a segmentation fault", signal.SIGABRT.value: "an abort"}
    return f"SystemError: the interpreter crashed with {known.get(-status, f'signal {-status}')}."
