"""An exact calculator for typed maths and LaTeX, which runs in the sandbox."""

from mathchat.tools.calculator.shipping import PACKAGE, loader_code
from mathchat.tools.calculator.tool import Calculator

__all__ = ["PACKAGE", "Calculator", "loader_code"]
