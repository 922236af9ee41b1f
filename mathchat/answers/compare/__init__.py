"""Deciding whether an answer says what the gold says, given the problem's `wording`.

`verdict` compares two texts, and then their `conclusions`. `structures` takes their values apart
into `sets`, `relations`, `general_solutions` and `quantities`. All end in `expressions`, which
are compared by `evaluation` at sample points.
"""
