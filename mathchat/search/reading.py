"""Turns whatever a chat model replied into one step."""

import ast
import re
import textwrap
import warnings
from collections.abc import Collection
from dataclasses import dataclass

from mathchat.answers import strip_thinking
from mathchat.answers.boxes import find_boxes
from mathchat.attempt import Question
from mathchat.methods.base import conclude
from mathchat.models.types import Reply

_FENCED = re.compile(r"```+[ \t]*(\w*)[^\n`]*\n(.*?)(```+|\Z)", re.DOTALL)
_PYTHON = ("python", "py", "python3", "py3")
_OPENS_CODE = re.compile(r"^(?:#|import |from \S+ import |def |for |print\(|[\w, ]{1,80}= )", re.M)
_SURELY_CODE = re.compile(r"^\s*(?:import \w|from \S+ import |print\()", re.MULTILINE)
_NOT_CODE = re.compile(r"\s*(?:#.*|[$\\[( ]*\\boxed.*)?")
_TRIES_AT_UNFENCED = 8


@dataclass(frozen=True)
class Proposal:
    """A step to try. It has code to run, or an answer, or else is only talk."""

    text: str
    code: str = ""
    answer: str | None = None


def read_step(reply: Reply, question: Question, already_run: Collection[str]) -> Proposal:
    """The step in a reply. `already_run` holds the `essence` of the code on the path so far.

    An answer beside new code is a guess at what it will print, so only the code is kept, with
    the reasoning before it as comments.
    """
    text = strip_thinking(reply.text).replace("\r\n", "\n").strip()
    pieces = _fenced(text, reply.cut) or ([] if reply.cut else _unfenced(text))
    code = "\n".join(_as_comments(prose) + block for prose, block in pieces)
    # Past a block that was cut off, a box is as much a guess as beside a whole one.
    in_block = reply.cut and text.count("```") % 2
    answer = None if in_block else conclude(Reply(text, reply.cut), question).answer
    if code and not (answer and essence(code) in already_run):
        return Proposal(f"```python\n{code}\n```", code)
    return Proposal(text, answer=answer)


def essence(code: str) -> str:
    """Code without its comment lines and blank lines."""
    return "\n".join(line.rstrip() for line in code.split("\n") if not _NOT_CODE.fullmatch(line))


def _fenced(text: str, cut: bool) -> list[tuple[str, str]]:
    """Each block of Python with the prose before it, up to the first made-up output."""
    pieces: list[tuple[str, str]] = []
    position = 0
    for fence in _FENCED.finditer(text):
        language, block = fence[1].lower(), textwrap.dedent(fence[2]).strip("\n").rstrip()
        is_python = language in _PYTHON or (not language and _is_program(block))
        if (cut and not fence[3]) or (pieces and not is_python):
            break
        if is_python and essence(block):
            pieces.append((text[position : fence.start()], block))
        position = fence.end()
    return pieces


def _unfenced(text: str) -> list[tuple[str, str]]:
    """The program in a reply that has no fences, with the prose before it."""
    if _is_program(text):
        return [("", text)]
    if not (start := _OPENS_CODE.search(text)):
        return []
    lines = text[start.start() :].split("\n")
    for _ in range(_TRIES_AT_UNFENCED):
        code = "\n".join(lines).rstrip()
        parsed = _parse(code)
        if isinstance(parsed, ast.Module):
            # Prose has lines such as "x = 5" too, so among prose it takes more to be code.
            return [(text[: start.start()], code)] if _SURELY_CODE.search(code) else []
        lines = lines[: parsed - 1]
    return []


def _is_program(text: str) -> bool:
    """Whether `text` is Python that does something. "Answer: 42" and "6 * 7" merely parse."""
    parsed = _parse(text)
    return isinstance(parsed, ast.Module) and any(
        isinstance(statement.value, ast.Call)
        if isinstance(statement, ast.Expr)
        else not isinstance(statement, ast.AnnAssign)
        for statement in parsed.body
    )


def _parse(code: str) -> ast.Module | int:
    """The syntax tree, or the number of the first line that is not Python. Nothing is run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except SyntaxError as error:
        return error.lineno or 1
    except (ValueError, RecursionError, MemoryError):
        return 1


def _as_comments(prose: str) -> str:
    """Prose as comment lines, without the lines that guess the answer."""
    lines = (line.strip().lstrip("# ") for line in prose.splitlines())
    return "".join(f"# {line}\n" for line in lines if line and not find_boxes(line))
