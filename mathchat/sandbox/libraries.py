"""Where the interpreter's libraries are: the only places that a worker imports from or reads."""

import importlib.util
import os
import sys
import sysconfig
from pathlib import Path

_PROMISED = ("sympy", "mpmath", "numpy", "scipy")
_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/nix/store", "/gnu/store"),
    *("/etc/ld.so.cache", "/usr/share/zoneinfo", "/dev/urandom", "/dev/zero"),
)
_PROJECT = Path(__file__).resolve().parents[1]


def import_path() -> list[Path]:
    """The standard library, the package folders, and wherever the promised packages are."""
    homes = [package.parent for package in _promised_packages()]
    return list(dict.fromkeys(_standard_library() + _package_folders() + homes))


def readable() -> list[Path]:
    """What imports need. A checkout that is merely on sys.path is not among them."""
    native = [Path(sys.base_prefix, "lib"), Path(sys.base_prefix, sys.platlibdir)]
    bundled = [package.with_suffix(".libs") for package in _promised_packages()]
    paths = [*_standard_library(), *_package_folders(), *_promised_packages(), *bundled, *native]
    found = {path.resolve() for path in (*paths, *map(Path, _SYSTEM)) if os.access(path, os.F_OK)}
    return sorted(path for path in found if found.isdisjoint(path.parents))


def own_packages() -> list[Path]:
    """This project's packages. An installed copy holds the sample problems with their answers."""
    return [_PROJECT, _PROJECT.with_name("mathchat_eval")]


def _standard_library() -> list[Path]:
    extensions = [Path(entry) for entry in sys.path if Path(entry).name == "lib-dynload"]
    return [Path(sysconfig.get_path("stdlib")), *extensions]


def _package_folders() -> list[Path]:
    entries = (Path(entry).absolute() for entry in sys.path)
    return [path for path in entries if path.name in ("site-packages", "dist-packages")]


def _promised_packages() -> list[Path]:
    specs = (importlib.util.find_spec(name) for name in _PROMISED)
    return [Path(spec.origin).parent for spec in specs if spec and spec.origin]
