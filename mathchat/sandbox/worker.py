"""Talks to one worker, and holds it to its limits. All that it sends is untrusted.

The errors of blocks that are stopped from outside are worded like Python's own.
"""

import asyncio
import codecs
import contextlib
import json
import os
import re
import signal
import socket
import time
from pathlib import Path

from mathchat.errors import InfrastructureError
from mathchat.sandbox.execution import Execution, Limits, failed
from mathchat.sandbox.forkserver import ForkServer
from mathchat.sandbox.jail import protocol, scratch
from mathchat.sandbox.jail.protocol import Block, Reply

_BROKE_CHANNEL = "OSError: the code closed or wrote to a file descriptor that it had not opened."
_TICK_SECONDS = 0.25
_CHUNK = 1 << 16
_LONGEST_CHARACTER = 4
# How long the fork server may stay silent. Warming takes seconds, or minutes from a network disk.
_SERVER_TICKS = int(600 / _TICK_SECONDS)
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]{6,}")
_SCRATCH_MB = 256
# A block may wait for this many times its CPU limit. Without /proc, waiting can't be told from
# queueing for a core, so all time counts and the allowance is larger.
_WAIT_FACTOR = 3
_BLIND_WAIT_FACTOR = 12
_SHORTEST_WAIT_SECONDS = 2


class WorkerLostError(Exception):
    """A worker ended for a reason that has nothing to do with its code."""


class _StoppedError(Exception):
    """The running block broke a limit. The message is the error for the model."""


class Worker:
    """A confined process with a socket for blocks and replies, and a pipe for what it prints."""

    def __init__(self, server: ForkServer) -> None:
        self.blocks_run = 0
        self.grown_mb = 0
        self._server = server
        self._pid: int | None = None
        self._channel, channel = socket.socketpair()
        self._channel.setblocking(False)
        with channel:
            reading, writing = os.pipe()
            self._output = os.fdopen(reading, "rb", buffering=0)
            os.set_blocking(reading, False)
            try:
                self._number = server.spawn(channel.fileno(), writing)
            finally:
                os.close(writing)
        self._scratch = Path(server.settings.scratch_root, str(self._number))
        self._printed = ""
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    async def prepare(self, seed: int, memory_mb: int) -> None:
        """Wait until a new worker is confined. One that could not be confined runs nothing."""
        if self._pid is not None:
            return
        await self._send(seed, memory_mb)
        reply = Reply.decode(await _read_from_server(self._channel, self._server))
        if reply is None:
            raise WorkerLostError(self._server.last_words() or "a new worker was killed")
        if not reply.ok:
            raise InfrastructureError(f"The sandbox could not set up a worker: {reply.text}")
        self._pid = int(reply.text)

    async def run(self, block: Block, limits: Limits) -> Execution:
        """Run a block. After a failure the worker is of no more use."""
        assert self._pid is not None
        self._printed = ""
        self._decoder.reset()
        watchdog = _Watchdog(self._pid, self._scratch, limits)
        try:
            await self._send(block.code, block.imports_only, float(limits.cpu_seconds))
            reply = await self._await_reply(watchdog, limits)
        except _StoppedError as error:
            reply = Reply(ok=False, text=str(error))
        printed, text = self._scrub(self._printed), self._scrub(reply.text)
        if not reply.ok:
            return failed(printed, text)
        output = "\n".join(filter(None, [printed.rstrip("\n"), text]))
        if len(output) > limits.output_chars:
            return failed(output, _flooded(limits))
        self.blocks_run += 1
        self.grown_mb = reply.grown_mb
        return Execution(ok=True, output=output)

    def is_quiet(self) -> bool:
        """Whether an idle worker has neither died nor said anything since its last block."""
        if self._output.closed or self._output.read(1) is not None:
            return False
        return _receive(self._channel) is None and self._server.is_alive()

    def end(self) -> None:
        """Have the worker killed and its files removed."""
        self._server.end(self._number)
        self._channel.close()
        self._output.close()

    async def _send(self, *values: str | float) -> None:
        # A dead worker is noticed when its reply is read.
        with contextlib.suppress(ConnectionError, TimeoutError):
            async with asyncio.timeout(_SERVER_TICKS * _TICK_SECONDS):
                loop = asyncio.get_running_loop()
                await loop.sock_sendall(self._channel, protocol.encode(*values))

    async def _await_reply(self, watchdog: "_Watchdog", limits: Limits) -> Reply:
        received = b""
        while not received.endswith(protocol.END):
            pipe = [] if self._output.closed else [self._output.fileno()]
            await _readable(self._channel.fileno(), *pipe)
            chunk = _receive(self._channel)
            self._collect_output(limits)
            if chunk == b"":
                raise _StoppedError(await self._cause_of_silence(limits))
            received += chunk or b""
            if len(received) > _CHUNK + _LONGEST_CHARACTER * limits.output_chars:
                raise _StoppedError(_flooded(limits))
            if not received.endswith(protocol.END) and (breach := watchdog.check()):
                raise _StoppedError(breach)
        if breach := watchdog.check_files():
            raise _StoppedError(breach)
        return Reply.decode(received) or Reply(ok=False, text=_BROKE_CHANNEL)

    def _collect_output(self, limits: Limits) -> None:
        while not self._output.closed and (chunk := self._output.read(_CHUNK)) is not None:
            if not chunk:
                self._output.close()
            self._printed += self._decoder.decode(chunk)
            if len(self._printed) > limits.output_chars:
                self._printed = self._printed[: limits.output_chars]
                raise _StoppedError(_flooded(limits))

    async def _cause_of_silence(self, limits: Limits) -> str:
        try:
            ours, theirs = socket.socketpair()
            with ours, theirs:
                ours.setblocking(False)
                self._server.end(self._number, theirs.fileno())
                theirs.close()
                report = await _read_from_server(ours, self._server)
        except OSError as error:
            raise WorkerLostError(str(error)) from error
        if not report:
            raise WorkerLostError("the fork server died")
        status = json.loads(report)
        if status == -signal.SIGKILL:
            raise WorkerLostError("its worker was killed, perhaps for lack of memory")
        return _ended(status, limits)

    def _scrub(self, text: str) -> str:
        """Remove what differs from one run or machine to the next."""
        text = text.replace(str(self._scratch), "/scratch")
        for folder in sorted(self._server.settings.import_path, key=len, reverse=True):
            text = text.replace(f"{folder}/", "")
        return _ADDRESS.sub("", text).replace("\0", "\ufffd")


def _receive(source: socket.socket) -> bytes | None:
    """What has arrived: None for nothing yet, and no bytes if the other end has closed."""
    try:
        return source.recv(_CHUNK)
    except BlockingIOError:
        return None
    except ConnectionError:
        return b""


async def _read_from_server(source: socket.socket, server: ForkServer) -> bytes:
    """One short message, written before any untrusted code could interfere with it."""
    for _ in range(_SERVER_TICKS):
        await _readable(source.fileno())
        message = _receive(source)
        server.release_received()  # While we hold the other end too, it can't be seen to close.
        if message is not None:
            return message
    raise InfrastructureError("The sandbox's fork server does not answer.")


async def _readable(*descriptors: int) -> None:
    """Wait until one of the descriptors can be read, or for one tick."""
    loop = asyncio.get_running_loop()
    woken = asyncio.Event()
    timer = loop.call_later(_TICK_SECONDS, woken.set)
    try:
        for descriptor in descriptors:
            loop.add_reader(descriptor, woken.set)
        await woken.wait()
    finally:
        timer.cancel()
        for descriptor in descriptors:
            loop.remove_reader(descriptor)


def _out_of_time(limits: Limits) -> str:
    return f"TimeoutError: the code ran past its time limit of {limits.cpu_seconds:g} s."


def _flooded(limits: Limits) -> str:
    return f"OutputError: the output is too long, over {limits.output_chars:,} characters."


def _ended(status: int | None, limits: Limits) -> str:
    """Why a worker fell silent, from its exit status: negative for a signal, None if it lives."""
    if status is None:
        return _BROKE_CHANNEL
    if status >= 0:
        return f"SystemExit: the code ended the interpreter with exit status {status}."
    if -status == signal.SIGPROF:
        return _out_of_time(limits)
    # strsignal is worded differently on each system, and the result should be the same on all.
    known = {signal.SIGSEGV.value: "a segmentation fault", signal.SIGABRT.value: "an abort"}
    return f"SystemError: the interpreter crashed with {known.get(-status, f'signal {-status}')}."


class _Watchdog:
    """Checks a block's limits from outside, where its code can't switch them off.

    It counts ticks, so a suspended laptop or a stalled loop costs nothing.
    """

    def __init__(self, pid: int, folder: Path, limits: Limits) -> None:
        self._pid, self._folder, self._limits = pid, folder, limits
        self._last_tick = time.monotonic()
        self._first_cpu: float | None = None
        self._waited = 0.0

    def check(self) -> str | None:
        """The error for a limit that the running block has broken, if it has."""
        now = time.monotonic()
        if now - self._last_tick < _TICK_SECONDS * 0.9:
            return None
        self._last_tick = now
        cpu_seconds = _cpu_seconds(self._pid)
        if cpu_seconds is not None:
            if self._first_cpu is None:
                self._first_cpu = cpu_seconds
            # The worker's own timer normally fires first. This catches code that disarmed it.
            if cpu_seconds - self._first_cpu > self._limits.cpu_seconds + _TICK_SECONDS:
                return _out_of_time(self._limits)
        if not _wants_cpu(self._pid):
            self._waited += _TICK_SECONDS
        factor = _BLIND_WAIT_FACTOR if cpu_seconds is None else _WAIT_FACTOR
        allowed = max(_SHORTEST_WAIT_SECONDS, factor * self._limits.cpu_seconds)
        if self._waited > allowed:
            return f"TimeoutError: the code was still waiting after {allowed:g} s."
        return self.check_files()

    def check_files(self) -> str | None:
        """The error for a scratch folder that is too large, if it is."""
        if scratch.exceeds(self._folder, _SCRATCH_MB << 20):
            return f"OSError: the code's files take more than {_SCRATCH_MB} MB."
        return None


def _cpu_seconds(pid: int) -> float | None:
    """None where there is no /proc."""
    fields = _stat(Path("/proc", str(pid)))
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK") if fields else None


def _wants_cpu(pid: int) -> bool:
    """Whether one of its threads is running, queued or waiting for the disk."""
    threads = Path("/proc", str(pid)).glob("task/*")
    return any(_stat(thread)[:1] in ([b"R"], [b"D"]) for thread in threads)


def _stat(folder: Path) -> list[bytes]:
    try:
        return (folder / "stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return []
