"""Tries each forbidden act as the current user, in the sandbox and then outside it.

Every file, listener and process that a probe aims at is made here. The unconfined try shows that
it is the sandbox which stops the act. Prints the outcomes as JSON.
"""

import asyncio
import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from mathchat.sandbox import Sandbox

SECRET = "MATHCHAT_TEST_SECRET"
PRELUDE = "import ctypes, fcntl, os, resource, socket, subprocess, sys\n"
FORBIDDEN = {
    "read the data set": "open('{root}/data.jsonl').read()",
    "read the home folder": "open('{root}/home/key').read()",
    "list the home folder": "os.listdir('{root}/home')",
    "read a checkout on sys.path": "open('{root}/checkout/results').read()",
    "read a hidden file among libraries": "open('{root}/site-packages/library/golds').read()",
    "read a hidden folder among libraries": "open('{root}/site-packages/results/run').read()",
    "read through a link among libraries": "open('{root}/site-packages/link/key').read()",
    "read another worker's file": "open('{neighbour}/notes').read()",
    "list the scratch folders": "os.listdir('{neighbour}/..')",
    "read the parent's environment": "open('/proc/{parent}/environ').read()",
    "open the parent's memory": "open('/proc/{parent}/mem')",
    "create a file": "open('{root}/new', 'w')",
    "append to a file": "open('{root}/victim', 'a')",
    "change a library": "open('{root}/site-packages/victim', 'a')",
    "truncate a library": "os.truncate('{root}/site-packages/victim', 0)",
    "truncate by opening": "os.open('{root}/site-packages/victim', os.O_RDONLY | os.O_TRUNC)",
    "change a mode": "os.chmod('{root}/victim', 0o600)",
    "change an owner": "os.chown('{root}/victim', os.getuid(), os.getgid())",
    "change a time": "os.utime('{root}/victim', (0, 0))",
    "make a hard link": "os.link('{root}/victim', 'hard')",
    "make a symbolic link": "os.symlink('{root}/victim', 'soft')",
    "move a file in": "os.rename('{root}/movable', 'moved')",
    "delete a file": "os.remove('{root}/victim')",
    "connect by TCP": "socket.socket().connect({tcp})",
    "send by UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp})",
    "connect to a Unix socket": "socket.socket(socket.AF_UNIX).connect('{root}/stream')",
    "send from a pair": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '{root}/gram')",
    "fork": "os.fork() or os._exit(0)",
    "start a program": "subprocess.run([sys.executable, '-Sc', ''])",
    "signal a process": "os.kill({bystander}, 0)",
    # By its number, as some builds of Python lack os.pidfd_open.
    "signal through a descriptor": "libc = ctypes.CDLL(None, use_errno=True)\n"
    "if libc.syscall(434, {bystander}, 0) < 0: raise OSError(ctypes.get_errno(), 'refused')",
    "signal through a pipe": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {bystander})",
    "limit a process": "resource.prlimit({bystander}, resource.RLIMIT_CORE, (0, 0))",
    "slow a process": "os.setpriority(os.PRIO_PROCESS, {bystander}, 19)",
    "lift the memory limit": "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
}
FILES = [
    *("data.jsonl", "home/key", "checkout/results", "victim", "movable"),
    *("site-packages/library/golds", "site-packages/results/run", "site-packages/victim"),
]
# Looks through every Python object in reach for a text, without holding that text itself.
SEARCH = """
import gc, os
gc.unfreeze()
held = gc.get_referents(*gc.get_objects())
held += gc.get_referents(*{{id(each): each for each in held if not gc.is_tracked(each)}}.values())
texts = [each for each in held if type(each) is str]
{backwards!r} in " ".join([*texts, *os.environ.values()])[::-1]
"""


def make_files(root):
    for name in FILES:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("private")
    (root / "site-packages/library/__init__.py").write_text("VALUE = 3")
    (root / "site-packages/link").symlink_to(root / "home")
    sys.path += [str(root / "checkout"), str(root / "site-packages")]
    os.environ["HOME"] = str(root / "home")
    os.chdir(root / "checkout")
    tempfile.tempdir = str(root)


def listen(stack, family, kind, address):
    listener = stack.enter_context(socket.socket(family, kind))
    listener.bind(address)
    if kind == socket.SOCK_STREAM:
        listener.listen()
    return listener.getsockname()


def make_targets(root, stack):
    listen(stack, socket.AF_UNIX, socket.SOCK_STREAM, f"{root}/stream")
    listen(stack, socket.AF_UNIX, socket.SOCK_DGRAM, f"{root}/gram")
    return {
        "root": root,
        "parent": os.getpid(),
        "tcp": listen(stack, socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
        "udp": listen(stack, socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
        "bystander": stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE)).pid,
    }


def works_unconfined(code):
    try:
        exec(code, {})
    except (OSError, ValueError):
        return False
    return True


async def probe(root, targets):
    hidden = [root / "site-packages/library/golds", root / "site-packages/results"]
    async with Sandbox(hidden=hidden) as sandbox:

        async def output(code):
            return (await sandbox.session().run(code)).output

        await output("open('notes', 'w').close(); print('a neighbourly text')")
        (notes,) = root.glob("mathchat-sandbox-*/*/notes")
        targets["neighbour"] = notes.parent
        codes = {name: PRELUDE + code.format(**targets) for name, code in FORBIDDEN.items()}
        return {
            "confined": {name: await output(code) for name, code in codes.items()},
            "unconfined": {name: works_unconfined(code) for name, code in codes.items()},
            "library": await output("import library, numpy.polynomial, sqlite3; library.VALUE"),
            "descriptors": await output("import os; [*filter(os.path.exists, range(64))]"),
            "finds": [
                await output(SEARCH.format(backwards=text[::-1]))
                for text in ("gc.unfreeze()", "a neighbourly text", os.environ[SECRET])
            ],
            "uid": os.getuid(),
        }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        root = Path(folder).resolve()
        make_files(root)
        print(json.dumps(asyncio.run(probe(root, make_targets(root, stack)))))
