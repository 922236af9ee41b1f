"""Solves typed equations in the sandbox, step by step and with no model."""

from mathchat.apps.equations.working import Working, solve_equations

__all__ = ["Working", "solve_equations"]
