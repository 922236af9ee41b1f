"""Code and its output as HTML."""

import builtins
import keyword
import re
from html import escape

_PYTHON = frozenset({"", "python", "python3", "py"})
# One pass of one pattern: a full lexer would take as long as all the rest of a large report.
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
    |(?P<string>\"\"\"[\s\S]*?(?:\"\"\"|\Z)|'''[\s\S]*?(?:'''|\Z)
        |"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)
    |(?P<number>\d[\d_]*(?:\.\d*)?(?:[eE][-+]?\d+)?j?)
    |(?P<name>[^\W\d]\w*)
    |[<>&]""",
    re.VERBOSE,
)
_NAMES = {name: "builtin" for name in dir(builtins) if name[0] != "_"} | dict.fromkeys(
    keyword.kwlist, "keyword"
)


def render_code(code: str, language: str = "python") -> str:
    """A block of code, highlighted if it is Python."""
    code = code.strip("\n")
    body = _TOKEN.sub(_mark, code) if language.lower() in _PYTHON else escape(code)
    return f'<pre class="mc-code"><code>{body}</code></pre>'


def render_output(text: str) -> str:
    """What a program printed, exactly as it printed it."""
    return f'<pre class="mc-output">{escape(text.strip(chr(10)))}</pre>'


def _mark(token: re.Match[str]) -> str:
    kind = token.lastgroup
    if kind == "name":
        kind = _NAMES.get(token[0])
        if kind is None:
            return token[0]
    text = escape(token[0], quote=False)
    return f'<span class="mc-{kind}">{text}</span>' if kind else text
