"""Solve maths problems with a language model."""
