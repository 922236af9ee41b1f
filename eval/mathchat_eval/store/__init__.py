"""A run's folder: one SQLite store that holds its plan, its calls and its attempts."""

from mathchat_eval.store.reader import Run, is_run, open_run
from mathchat_eval.store.writer import Store

__all__ = ["Run", "Store", "is_run", "open_run"]
