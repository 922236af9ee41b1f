"""Finds the imports of a block that failed, which are all that it leaves behind."""

import ast
import contextlib
import re
from collections.abc import Iterator

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_IMPORT_LINE = re.compile(r"^(?:from [\w. ]+ )?import(?: *\([^()]*\)| [^;\n]*)", re.MULTILINE)


def statements(code: str) -> list[str]:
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
