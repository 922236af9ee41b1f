"""Which of the sandbox's guards this machine offers."""

import sys
from dataclasses import dataclass
from typing import Literal

from mathchat.sandbox.jail import landlock, seccomp

_NO_LANDLOCK = "Landlock (code can read and write your files)"
_NO_SECCOMP = "seccomp (code can use the network, and start or signal processes)"
_NO_MEMORY_LIMIT = "a memory limit (code can fill the machine's memory)"


@dataclass(frozen=True)
class Confinement:
    """How well code is confined. `missing` names each absent guard and what that allows."""

    level: Literal["full", "partial", "limits_only"]
    missing: tuple[str, ...]


def confinement() -> Confinement:
    """Ask the kernel what it offers. This starts no process and changes nothing."""
    if sys.platform != "linux":
        return Confinement("limits_only", (_NO_LANDLOCK, _NO_SECCOMP, _NO_MEMORY_LIMIT))
    offered = {_NO_LANDLOCK: landlock.version() > 0, _NO_SECCOMP: seccomp.available()}
    missing = tuple(guard for guard, present in offered.items() if not present)
    if not missing:
        return Confinement("full", ())
    return Confinement("partial" if any(offered.values()) else "limits_only", missing)
