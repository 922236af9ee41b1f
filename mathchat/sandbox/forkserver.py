"""Starts the fork server as a subprocess, and sends it requests."""

import contextlib
import importlib.util
import itertools
import json
import os
import socket
import subprocess
import sys
import sysconfig
import tempfile
import threading
import weakref
from collections import deque
from collections.abc import Sequence
from pathlib import Path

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
_ACKNOWLEDGEMENTS = 4096  # read at once
_PROMISED = ("sympy", "mpmath", "numpy", "scipy")
_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/nix/store", "/gnu/store"),
    *("/etc/ld.so.cache", "/usr/share/zoneinfo", "/dev/urandom", "/dev/zero"),
)
# An installed copy of this project holds the sample problems with their answers.
_PROJECT = Path(__file__).resolve().parents[1]
_OWN_PACKAGES = (_PROJECT, _PROJECT.with_name("mathchat_eval"))


class ForkServer:
    """The warm process that workers are forked from. It never sees code or output.

    Requests queue up while it is warming, and none waits for a reply, so any thread may send one.
    It cleans up and exits when the socket closes, however this process ends.

    macOS may destroy a descriptor that its sender closes while it is in transit, which is why
    CPython's multiprocessing waits there for an acknowledgement. So a copy of each is kept open
    until the server has acknowledged it, on every system.
    """

    def __init__(self, hidden: Sequence[Path]) -> None:
        root = Path(tempfile.gettempdir()).resolve() / f"{scratch.PREFIX}{os.urandom(8).hex()}"
        self.settings = Settings(
            parent=os.getpid(),
            scratch_root=str(root),
            import_path=[str(path) for path in _import_path()],
            readable=[str(path) for path in _readable()],
            hidden=[str(path) for path in (*hidden, *_OWN_PACKAGES)],
            landlock=landlock.version(),
            seccomp=seccomp.available(),
        )
        self._numbers = itertools.count()
        self._lock = threading.RLock()
        self._listens = True
        self._in_transit: deque[list[int]] = deque()
        weakref.finalize(self, _release, self._in_transit, sys.maxsize)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the server)
        weakref.finalize(self, self._log.close)
        self._control, theirs = socket.socketpair()
        self._control.setblocking(True)
        loader = {name: os.environ[name] for name in LOADER_VARIABLES if name in os.environ}
        arguments = [str(Path(__file__).parent), json.dumps(self.settings)]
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
        self.release_received()
        return self._listens

    def release_received(self) -> None:
        """Close our copies of the descriptors that the server has, or will never have."""
        with self._lock:
            while self._listens:
                try:
                    received = self._control.recv(_ACKNOWLEDGEMENTS, socket.MSG_DONTWAIT)
                except BlockingIOError:
                    return
                except OSError:
                    received = b""
                self._listens = bool(received)
                _release(self._in_transit, len(received))
            _release(self._in_transit, len(self._in_transit))

    def last_words(self) -> str:
        """The last line that the server printed."""
        lines = os.pread(self._log.fileno(), 1 << 16, 0).decode(errors="replace").splitlines()
        return lines[-1] if lines else ""

    def stop(self) -> None:
        """Wait until the server, its workers and their files are gone."""
        self._finalizer()
        self.release_received()

    def _send(self, request: Request, number: int, descriptors: list[int]) -> None:
        message = REQUEST.pack(request, number)
        # If the server is dead, the caller finds out when the descriptors' other ends close.
        with self._lock:
            self.release_received()
            copies = [os.dup(descriptor) for descriptor in descriptors]
            try:
                if copies:
                    socket.send_fds(self._control, [message], copies)
                    self._in_transit.append(copies)
                else:
                    self._control.sendall(message)
            except OSError:
                _release(deque([copies]), 1)


def _release(in_transit: deque[list[int]], count: int) -> None:
    for _ in range(min(count, len(in_transit))):
        for descriptor in in_transit.popleft():
            os.close(descriptor)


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


def _import_path() -> list[Path]:
    """The standard library, the package folders, and wherever the promised packages are."""
    homes = [package.parent for package in _promised_packages()]
    return list(dict.fromkeys(_standard_library() + _package_folders() + homes))


def _readable() -> list[Path]:
    """What imports need. A checkout that is merely on sys.path is not among them."""
    native = [Path(sys.base_prefix, "lib"), Path(sys.base_prefix, sys.platlibdir)]
    bundled = [package.with_suffix(".libs") for package in _promised_packages()]
    paths = [*_standard_library(), *_package_folders(), *_promised_packages(), *bundled, *native]
    found = {path.resolve() for path in (*paths, *map(Path, _SYSTEM)) if os.access(path, os.F_OK)}
    return sorted(path for path in found if found.isdisjoint(path.parents))


def _standard_library() -> list[Path]:
    extensions = [Path(entry) for entry in sys.path if Path(entry).name == "lib-dynload"]
    return [Path(sysconfig.get_path("stdlib")), *extensions]


def _package_folders() -> list[Path]:
    entries = (Path(entry).absolute() for entry in sys.path)
    return [path for path in entries if path.name in ("site-packages", "dist-packages")]


def _promised_packages() -> list[Path]:
    specs = (importlib.util.find_spec(name) for name in _PROMISED)
    return [Path(spec.origin).parent for spec in specs if spec and spec.origin]
