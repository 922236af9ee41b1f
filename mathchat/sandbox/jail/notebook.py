"""Runs blocks in one namespace, the way a notebook runs cells, with short tracebacks."""

import ast
import builtins
import contextlib
import io
import os
import re
import site
import sys
import threading
import time
import traceback
import types
from collections.abc import Collection, Iterator
from itertools import groupby, islice
from typing import Any, NoReturn

from .protocol import Reply

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_IMPORT_LINE = re.compile(r"^(?:from [\w. ]+ )?import(?: *\([^()]*\)| [^;\n]*)", re.MULTILINE)

_FRAMES = 4
_LINE_CHARS = 100
_MESSAGE_CHARS = 400

_CLOSED_OUTPUT = Reply(ok=False, text="OSError: the code closed standard output. Leave it open.")
_POLL_SECONDS = 0.01
_DAEMON_SECONDS = 1.0
_POOLS = "concurrent.futures.thread"
_WIDTH = 79
_MAX_ITEMS = 1000
_BRACKETS: dict[type, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    set: ("{", "}"),
    dict: ("{", "}"),
    frozenset: ("frozenset({", "})"),
}


def _imports_in(code: str) -> list[str]:
    """One statement for each name that the block imports outside functions and classes."""
    with contextlib.suppress(*_UNPARSABLE):
        return list(_walk(ast.parse(code)))
    found: list[str] = []
    for line in _IMPORT_LINE.findall(code):
        with contextlib.suppress(*_UNPARSABLE):
            found += _walk(ast.parse(line))
    return found


def _walk(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (ast.unparse(ast.Import([name])) for name in node.names)
    elif isinstance(node, ast.ImportFrom):
        for name in node.names:
            yield ast.unparse(ast.ImportFrom(node.module, [name], node.level))
    elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _walk(child)


def _describe(error: BaseException, sources: dict[str, str], memory_mb: int) -> str:
    """The error as Python would print it, less the frames that are not in `sources`."""
    places = [
        (frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    if isinstance(error, SyntaxError) and error.filename in sources:
        places.append((error.filename, error.lineno or 0, "<module>"))
    own = [place for place, _ in groupby(places) if place[0] in sources]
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


class Notebook:
    """The `__main__` module of a worker, and the blocks that have run in it."""

    def __init__(self, memory_mb: int) -> None:
        self._memory_mb = memory_mb
        self._sources: dict[str, str] = {}
        module = types.ModuleType("__main__")
        sys.modules["__main__"] = module
        self._namespace = vars(module)
        self._pipe = os.fstat(1)
        sys.stdout = sys.stderr = self._stream = _open_output()

    @classmethod
    def rehearse(cls, code: str) -> Reply:
        """Run code that prints nothing in a notebook that is thrown away."""
        notebook = cls(memory_mb=0)
        reply = notebook.run(code)
        notebook._namespace.clear()  # Or each worker would touch every object to free it.
        return reply

    def run(self, code: str) -> Reply:
        """Run a block. The reply's text is its last bare expression, or its error."""
        name = f"<block {len(self._sources) + 1}>"
        self._sources[name] = code
        # A new one each time: code that wraps the stream's buffer closes it when it is done.
        sys.stdout = sys.stderr = self._stream = _open_output()
        earlier = {*threading.enumerate()}
        try:
            value = self._evaluate(code, name)
            _finish_threads(earlier)
            reply = Reply(ok=True, text="" if value is None else _show(value))
        except BaseException as error:
            if isinstance(error, MemoryError):
                self._namespace.clear()  # Describing the error needs memory too.
            reply = Reply(ok=False, text=_describe(error, self._sources, self._memory_mb))
        return reply if self._flush() else _CLOSED_OUTPUT

    def run_imports(self, code: str) -> Reply:
        """Run whichever of a block's imports work."""
        for statement in _imports_in(code):
            with contextlib.suppress(BaseException):
                exec(statement, self._namespace)
        return Reply(ok=True) if self._flush() else _CLOSED_OUTPUT

    def _evaluate(self, code: str, name: str) -> object:
        tree = ast.parse(code, name)
        last = tree.body[-1] if tree.body else None
        if not isinstance(last, ast.Expr):
            exec(compile(code, name, "exec"), self._namespace)
            return None
        tree.body.pop()
        statements = compile(tree, name, "exec")
        expression = compile(ast.Expression(last.value), name, "eval")
        exec(statements, self._namespace)
        return eval(expression, self._namespace)

    def _flush(self) -> bool:
        """Send what is still buffered. Returns whether the output is still ours."""
        try:
            for stream in (sys.stdout, sys.__stdout__, sys.__stderr__):
                # The code may have put its own wrapper, or anything else, in their place.
                if isinstance(stream, io.TextIOWrapper) and not stream.closed:
                    stream.flush()
            self._stream.flush()
            return os.path.samestat(os.fstat(1), self._pipe)
        except (OSError, ValueError):
            return False


def install_builtins() -> None:
    """Add the names that a notebook has, and an `input` that explains why it can't work."""
    vars(builtins).update(input=_input, exit=sys.exit, quit=sys.exit, display=_display)
    site.sethelper()


def _open_output() -> io.TextIOWrapper:
    """Line by line, so that what was printed before a crash or a timeout still arrives."""
    pipe = io.BufferedWriter(io.FileIO(1, "w", closefd=False))
    return io.TextIOWrapper(pipe, "utf-8", "backslashreplace", line_buffering=True)


def _input(prompt: object = "") -> NoReturn:
    raise EOFError("input() has nothing to read here. Put the values in the code.")


def _display(*values: object) -> None:
    for value in values:
        print(_show(value))


def _finish_threads(earlier: set[threading.Thread]) -> None:
    """Return when the work of other threads is done. The block's limits stop a longer wait.

    A daemon thread may be meant never to end, so one that the block started gets a second.
    """
    deadline = time.monotonic() + _DAEMON_SECONDS
    quiet_before = False
    while others := {*threading.enumerate()} - {threading.current_thread()}:
        patient = time.monotonic() < deadline
        awaited = (t for t in others if not t.daemon or (patient and t not in earlier))
        busy = next((thread for thread in awaited if not _is_idle_in_pool(thread)), None)
        # A pool's thread looks idle for a moment between two tasks, but not twice running.
        if busy is None and quiet_before:
            return
        quiet_before = busy is None
        time.sleep(_POLL_SECONDS if busy else _POLL_SECONDS / 10)


def _is_idle_in_pool(thread: threading.Thread) -> bool:
    """A pool that was not shut down keeps its threads for ever, waiting for tasks."""
    frame = sys._current_frames().get(thread.ident or 0)
    if frame is None or frame.f_globals.get("__name__") != _POOLS:
        return False
    names = frame.f_locals
    return "work_queue" in names and "work_item" not in names and names["work_queue"].empty()


def _show(value: object) -> str:
    """The text for a block's last bare expression."""
    try:
        return _layout(value, indent=0, taken=0)
    except RecursionError:  # It contains itself, which repr knows how to show.
        return repr(value)


def _layout(value: Any, indent: int, taken: int) -> str:
    """`taken` is how much of the line is used by the text before and after the value."""
    if type(value) not in _BRACKETS or not value:
        return repr(value).replace("\n", "\n" + " " * indent)
    opening, closing = _BRACKETS[type(value)]
    if type(value) is tuple and len(value) == 1:
        closing = ",)"
    indent += len(opening)
    items = [
        label + _layout(item, indent, indent + len(label) + 1) for label, item in _items(value)
    ]
    if len(value) > _MAX_ITEMS:
        items.append("...")
    line = opening + ", ".join(items) + closing
    if taken + len(line) <= _WIDTH and "\n" not in line:
        return line
    return opening + (",\n" + " " * indent).join(items) + closing


def _items(container: Collection[Any]) -> list[tuple[str, object]]:
    if isinstance(container, dict):
        return [(f"{key!r}: ", item) for key, item in islice(container.items(), _MAX_ITEMS)]
    if isinstance(container, set | frozenset):
        container = _sorted(container)
    return [("", item) for item in islice(container, _MAX_ITEMS)]


def _sorted(items: Collection[Any]) -> list[Any]:
    with contextlib.suppress(Exception):  # Symbols and complex numbers have no order.
        return sorted(items)
    return sorted(items, key=str)
