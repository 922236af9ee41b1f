"""Tells a bug in a user's own code from other failures, and finds its line."""

import linecache
import re
import sys
import sysconfig
import traceback
from pathlib import Path

from mathchat.config.options import Options
from mathchat.runtime.attempt import Attempt

_FRAME = re.compile(r'^[ |]*File "(.+)", line (\d+)', re.MULTILINE)
_OURS = {"mathchat", "mathchat_eval"}
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_MOST_CHARS = 500


class Relayed(Exception):
    """An exception in a team, of which AutoGen passes on only the text and the traceback's."""

    def __init__(self, summary: str, trace: str) -> None:
        super().__init__(summary)
        self.frames = [(file, int(line)) for file, line in _FRAME.findall(trace)]
        self.add_note(f"Inside the team:\n{trace}")


def crashed(error: BaseException, method: Options) -> Attempt:
    """The attempt that ends in `error`, told at the last line of the user's that was running."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, Relayed):
        summary, frames = str(error), error.frames
    else:
        summary = f"{type(error).__name__}: {error}"
        stack = traceback.extract_tb(error.__traceback__)
        frames = [(frame.filename, frame.lineno or 0) for frame in stack]
    summary = " ".join(summary.split())[:_MOST_CHARS]
    named = _named_by(method)
    own = [frame for frame in frames if _is_users(frame[0], named)]
    # As in a tool, these two mean that something else is down.
    if own and not isinstance(error, ConnectionError | TimeoutError):
        file, line = own[-1]
        code = linecache.getline(file, line).strip()
        place = f"{Path(file).name}:{line}" + (f", in `{code}`" if code else "")
        return Attempt("error", error=f"A bug in your code at {place}. {summary}", bug=True)
    place = f" ({Path(frames[-1][0]).name}:{frames[-1][1]})" if frames else ""
    in_team = bool(named) and isinstance(error, Relayed)
    blame = "A bug in how your team is put together. " if in_team else ""
    return Attempt("error", error=f"{blame}{summary}{place}", bug=in_team)


def _named_by(method: Options) -> list[str]:
    """The packages that a config names as module:attribute, which may be installed ones."""
    references = [
        vars(part).get(key)
        for part in method.parts(Options)
        for key in ("kind", "team", "provider")
    ]
    names = {re.split("[.:]", name)[0] for name in map(str, references) if ":" in name}
    return _places(names - _OURS)


def _places(packages: set[str]) -> list[str]:
    files = [getattr(sys.modules.get(name), "__file__", None) for name in packages]
    return [file.removesuffix("__init__.py") for file in files if file]


def _is_users(file: str, named: list[str]) -> bool:
    others = (*_LIBRARIES, *_places(_OURS), "<frozen", "<string>")
    return file.startswith(tuple(named)) or not file.startswith(others)
