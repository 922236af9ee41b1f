"""Runs blocks in one namespace, the way a notebook runs cells."""

import ast
import builtins
import contextlib
import io
import os
import site
import sys
import types
from typing import NoReturn

from . import display, imports, tracebacks
from .protocol import Reply

_CLOSED_OUTPUT = Reply(ok=False, text="OSError: the code closed standard output. Leave it open.")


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
        try:
            value = self._evaluate(code, name)
            reply = Reply(ok=True, text="" if value is None else display.show(value))
        except BaseException as error:
            if isinstance(error, MemoryError):
                self._namespace.clear()  # Describing the error needs memory too.
            reply = Reply(ok=False, text=tracebacks.describe(error, self._sources, self._memory_mb))
        return reply if self._flush() else _CLOSED_OUTPUT

    def run_imports(self, code: str) -> Reply:
        """Run whichever of a block's imports work."""
        for statement in imports.statements(code):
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
        print(display.show(value))
