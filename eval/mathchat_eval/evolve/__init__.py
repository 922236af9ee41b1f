"""Self-evolution: search on training problems, learn from the trees, and search better."""

from mathchat_eval.evolve.loop import evolve
from mathchat_eval.evolve.recipe import Recipe, load_recipe
from mathchat_eval.evolve.selection import Selection
from mathchat_eval.evolve.training_data import write_training_data

__all__ = ["Recipe", "Selection", "evolve", "load_recipe", "write_training_data"]
