"""Search over steps that are checked by running them, and the rewards that guide it."""

from mathchat.search.policy import Policy, policy_messages
from mathchat.search.rewards import REWARDS, AnyReward, Reward, Scores
from mathchat.search.solutions import Solution, Step, steps_to

__all__ = [
    "REWARDS",
    "AnyReward",
    "Policy",
    "Reward",
    "Scores",
    "Solution",
    "Step",
    "policy_messages",
    "steps_to",
]
