"""A library of formulas, searched by meaning or by keywords."""

from mathchat.tools.formulas.hints import FormulaHints

__all__ = ["FormulaHints"]
