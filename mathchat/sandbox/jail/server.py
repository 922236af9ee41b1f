"""The fork server: warms up once, forks workers on request, and cleans up after them."""

import contextlib
import json
import os
import select
import signal
import socket
import sys
import time
from pathlib import Path

from . import libc, protocol, scratch, warmup, worker
from .guards import Guards
from .protocol import REQUEST, Reply, Request, Settings

_ADDR_NO_RANDOMIZE, _ASK_PERSONALITY = 0x40000, 0xFFFFFFFF
# How long a worker whose socket has closed may take to finish dying.
_DYING_POLLS, _POLL_SECONDS = 1000, 0.002


def main(argument: str) -> None:
    """Serve the socket on standard input until the harness closes it or dies."""
    _fix_addresses()
    settings = Settings(*json.loads(argument))
    sys.path[:] = settings.import_path
    sys.argv[:] = [""]
    for name in protocol.LOADER_VARIABLES:
        os.environ.pop(name, None)
    _reset_signals()
    root = Path(settings.scratch_root)
    scratch.remove_abandoned(root.parent)
    server = _Server(settings)
    try:
        scratch.claim(root)
        server.serve(Guards(settings))
    finally:
        server.end_all()
        scratch.remove(root)
    os._exit(0)  # Taking SymPy apart in an orderly way is a tenth of a second's work.


class _Server:
    def __init__(self, settings: Settings) -> None:
        self._parent = settings.parent
        self._root = settings.scratch_root
        self._control = socket.socket(fileno=0)
        self._workers: dict[int, int] = {}

    def serve(self, guards: Guards) -> None:
        warmup.warm_up()
        # The socket stays open if the harness dies while a fork of it lives on.
        while os.getppid() == self._parent:
            if not select.select([self._control], [], [], 0.5)[0]:
                continue
            try:
                message, descriptors, _, _ = socket.recv_fds(self._control, REQUEST.size, 2)
            except ConnectionError:  # The harness died with acknowledgements unread.
                return
            if not message:
                return
            if descriptors:
                _tell(self._control.fileno(), protocol.RECEIVED)
            request, number = REQUEST.unpack(message)
            if request == Request.SPAWN:
                self._spawn(number, guards, *descriptors)
            else:
                self._end(number, *descriptors)
            for descriptor in descriptors:
                os.close(descriptor)

    def end_all(self) -> None:
        for number in list(self._workers):
            self._end(number)

    def _spawn(self, number: int, guards: Guards, channel: int, output: int) -> None:
        try:
            pid = os.fork()
        except OSError as error:
            _tell(channel, Reply(ok=False, text=str(error)).encode())
            return
        if pid == 0:
            try:
                worker.serve(channel, output, f"{self._root}/{number}", guards)
            finally:
                os._exit(1)
        self._workers[number] = pid

    def _end(self, number: int, report: int | None = None) -> None:
        pid = self._workers.pop(number, None)
        if pid is None:
            return
        status = None if report is None else _exit_status(pid)
        if status is None:
            os.kill(pid, signal.SIGKILL)
        # Where there is no seccomp, it may have started processes of its own.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
        if status is None:
            os.waitpid(pid, 0)
        folder = f"{self._root}/{number}"
        try:
            os.rmdir(folder)  # noqa: PTH106 (each page that the server touches costs a fault)
        except OSError:
            scratch.remove(Path(folder))
        if report is not None:
            _tell(report, json.dumps(status).encode())


def _exit_status(pid: int) -> int | None:
    """Negative for a signal, and None if it has not ended by itself."""
    for _ in range(_DYING_POLLS):
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            return os.waitstatus_to_exitcode(status)
        time.sleep(_POLL_SECONDS)
    return None


def _tell(descriptor: int, message: bytes) -> None:
    with contextlib.suppress(ConnectionError):  # Whoever asked has been cancelled.
        os.write(descriptor, message)


def _reset_signals() -> None:
    """Undo what the harness's own settings have passed down, since the limits rest on signals."""
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for number in (signal.SIGCHLD, signal.SIGPROF, signal.SIGALRM, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)


def _fix_addresses() -> None:
    """Start again without address randomisation, where the system allows that.

    None and classes hash by their address, so it decides the order of sets as a hash seed does.
    """
    if sys.platform != "linux" or sys.argv[-1] == "fixed":
        return
    with contextlib.suppress(OSError):
        libc.call("personality", libc.call("personality", _ASK_PERSONALITY) | _ADDR_NO_RANDOMIZE)
        os.execv(sys.executable, [*sys.orig_argv, "fixed"])
