"""Runs blocks in one namespace, the way a notebook runs cells."""

import ast
import builtins
import contextlib
import io
import os
import sys
import types
from typing import NoReturn

from . import display, imports, tracebacks

_CLOSED_OUTPUT = "OSError: the code closed standard output, so nothing more can be printed."


class Notebook:
    """The `__main__` module of a worker, and the blocks that have run in it."""

    def __init__(self, memory_mb: int) -> None:
        self._memory_mb = memory_mb
        self._sources: dict[str, str] = {}
        module = types.ModuleType("__main__")
        sys.modules["__main__"] = module
        self._namespace = vars(module)
        self._pipe = os.fstat(1)
        self._stream = _open_output()

    @staticmethod
    def rehearse(code: str) -> str | None:
        """Set up the built-ins and run code once, unseen. Returns its error, if any."""
        vars(builtins).update(input=_input, exit=sys.exit, quit=sys.exit, display=_display)
        notebook = Notebook(memory_mb=0)
        notebook._stream = io.TextIOWrapper(io.BytesIO())
        try:
            return notebook.run(code)
        finally:
            sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__

    def run(self, code: str) -> str | None:
        """Run a block and print its last bare expression. Returns its error, if any."""
        name = f"<block {len(self._sources) + 1}>"
        self._sources[name] = code
        sys.stdout = sys.stderr = self._stream
        failure = None
        try:
            self._execute(code, name)
        except BaseException as error:
            if isinstance(error, MemoryError):
                self._namespace.clear()  # Describing the error needs memory too.
            failure = tracebacks.describe(error, self._sources, self._memory_mb)
        return failure if self._flush() else _CLOSED_OUTPUT

    def run_imports(self, code: str) -> str | None:
        """Run whichever of a block's imports work. Returns an error only if output was closed."""
        for statement in imports.statements(code):
            with contextlib.suppress(BaseException):
                exec(statement, self._namespace)
        return None if self._flush() else _CLOSED_OUTPUT

    def _execute(self, code: str, name: str) -> None:
        tree = ast.parse(code, name)
        last = tree.body[-1] if tree.body else None
        if not isinstance(last, ast.Expr):
            exec(compile(code, name, "exec"), self._namespace)
            return
        tree.body.pop()
        statements = compile(tree, name, "exec")
        expression = compile(ast.Expression(last.value), name, "eval")
        exec(statements, self._namespace)
        value = eval(expression, self._namespace)
        if value is not None:
            print(display.show(value), file=self._stream)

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


def _open_output() -> io.TextIOWrapper:
    """Line by line, so that what was printed before a crash or a timeout still arrives."""
    pipe = io.BufferedWriter(io.FileIO(1, "w", closefd=False))
    return io.TextIOWrapper(pipe, "utf-8", "backslashreplace", line_buffering=True)


def _input(prompt: object = "") -> NoReturn:
    raise EOFError("input() has nothing to read here. Put the values in the code.")


def _display(*values: object) -> None:
    for value in values:
        print(display.show(value))
