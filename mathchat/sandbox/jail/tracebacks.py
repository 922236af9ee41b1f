"""Short tracebacks that show the model's own lines and no library's."""

import itertools
import re
import traceback

_FRAMES = 4
_LINE_CHARS = 100
_MESSAGE_CHARS = 400


def describe(error: BaseException, sources: dict[str, str], memory_mb: int) -> str:
    """The error as Python would print it, less the frames that are not in `sources`."""
    places = [
        (frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    if isinstance(error, SyntaxError) and error.filename in sources:
        places.append((error.filename, error.lineno or 0, "<module>"))
    own = [place for place, _ in itertools.groupby(places) if place[0] in sources]
    frames = [_frame(sources[name], name, line, function) for name, line, function in own]
    if len(frames) > _FRAMES:
        frames[1 : 1 - _FRAMES] = ["  ..."]
    header = ["Traceback (most recent call last):"] if frames else []
    return "\n".join([*header, *frames, _clip(_summary(error, memory_mb), _MESSAGE_CHARS)])


def _frame(source: str, name: str, line: int | None, function: str) -> str:
    lines = re.split(r"\r\n?|\n", source)
    text = lines[line - 1].strip() if line and line <= len(lines) else ""
    place = f'  File "{name}", line {line}' + ("" if function == "<module>" else f", in {function}")
    return f"{place}\n    {_clip(text, _LINE_CHARS)}".rstrip()


def _summary(error: BaseException, memory_mb: int) -> str:
    if isinstance(error, MemoryError):
        return f"MemoryError: the code needs more than its memory limit of {memory_mb} MB."
    if isinstance(error, SystemExit):
        argument = "" if error.code is None else repr(error.code)
        return f"SystemExit: the code called exit({argument}). Let it run to its end instead."
    try:
        message = str(error.msg if isinstance(error, SyntaxError) else error).strip()
    except Exception:
        message = ""
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def _clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}..."
