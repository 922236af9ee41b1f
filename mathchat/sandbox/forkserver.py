"""Starts the fork server as a subprocess, and sends it requests."""

import contextlib
import itertools
import os
import socket
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Sequence
from pathlib import Path

from mathchat.sandbox import libraries
from mathchat.sandbox.jail import landlock, scratch, seccomp
from mathchat.sandbox.jail.protocol import LOADER_VARIABLES, REQUEST, Request, Settings

_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",  # Otherwise each thread reserves 64 MB of the memory limit.
    "MPLBACKEND": "Agg",
    "TZ": "UTC",
}
# `jail` is imported as a top-level package, so that nothing else of the project is loaded.
_BOOT = "import sys; sys.path.append(sys.argv[1]); from jail.server import main; main(sys.argv[2])"
_STOP_SECONDS = 30


class ForkServer:
    """The warm process that workers are forked from. It never sees code or output.

    Requests queue up while it is warming, and none has a reply on this socket, so any thread
    may send one. It cleans up and exits when the socket closes, however this process ends.
    """

    def __init__(self, hidden: Sequence[Path]) -> None:
        root = Path(tempfile.gettempdir()).resolve() / f"{scratch.PREFIX}{os.urandom(8).hex()}"
        self.settings = _settings(root, hidden)
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the server)
        weakref.finalize(self, self._log.close)
        self._control, theirs = socket.socketpair()
        self._control.setblocking(True)
        loader = {name: os.environ[name] for name in LOADER_VARIABLES if name in os.environ}
        arguments = [str(Path(__file__).parent), self.settings.to_json()]
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-P", "-c", _BOOT, *arguments],
                stdin=theirs.fileno(),
                stdout=self._log,
                stderr=self._log,
                cwd="/",
                env=_ENVIRONMENT | loader,
                # A signal to our process group must leave the server alive to clean up.
                start_new_session=True,
            )
        self._finalizer = weakref.finalize(self, _stop, self._process, self._control, self.settings)

    def spawn(self, channel: int, output: int) -> int:
        """Ask for a worker on these two file descriptors. Returns its number."""
        number = next(self._numbers)
        self._send(Request.SPAWN, number, [channel, output])
        return number

    def end(self, number: int, report: int | None = None) -> None:
        """Kill a worker and remove its files. Its exit status is written to `report`, if given."""
        self._send(Request.END, number, [] if report is None else [report])

    def is_alive(self) -> bool:
        """Whether it still listens. Its socket closes a moment before it can be waited for."""
        try:
            return bool(self._control.recv(1, socket.MSG_DONTWAIT))
        except OSError as error:
            return isinstance(error, BlockingIOError)

    def last_words(self) -> str:
        """The last line that the server printed."""
        lines = os.pread(self._log.fileno(), 1 << 16, 0).decode(errors="replace").splitlines()
        return lines[-1] if lines else ""

    def stop(self) -> None:
        """Wait until the server, its workers and their files are gone."""
        self._finalizer()

    def _send(self, request: Request, number: int, descriptors: list[int]) -> None:
        message = REQUEST.pack(request, number)
        # If the server is dead, the caller finds out when the descriptors' other ends close.
        with self._lock, contextlib.suppress(OSError):
            if descriptors:
                socket.send_fds(self._control, [message], descriptors)
            else:
                self._control.sendall(message)


def _settings(root: Path, hidden: Sequence[Path]) -> Settings:
    return Settings(
        parent=os.getpid(),
        scratch_root=str(root),
        import_path=[str(path) for path in libraries.import_path()],
        readable=[str(path) for path in libraries.readable()],
        hidden=[str(path) for path in (*hidden, *libraries.own_packages())],
        landlock=landlock.version(),
        seccomp=seccomp.available(),
    )


def _stop(process: subprocess.Popen[bytes], control: socket.socket, settings: Settings) -> None:
    if os.getpid() != settings.parent:
        return  # This is a fork of the harness, and the server is not its to stop.
    with contextlib.suppress(OSError):
        control.shutdown(socket.SHUT_RDWR)  # A fork of this process may hold the socket too.
    try:
        process.wait(_STOP_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
    control.close()
    scratch.remove(Path(settings.scratch_root))
