"""Search over steps that are checked by running them, and the rewards that guide it."""

from mathchat.methods.search.policy import Policy, policy_messages
from mathchat.methods.search.rewards import REWARDS, Reward, Scores
from mathchat.methods.search.solutions import Solution, Step, steps_to

__all__ = [
    "REWARDS",
    "Policy",
    "Reward",
    "Scores",
    "Solution",
    "Step",
    "policy_messages",
    "steps_to",
]
