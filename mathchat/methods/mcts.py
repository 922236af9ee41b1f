"""Monte Carlo tree search over steps of Python, in the style of rStar-Math."""

from pydantic import Field

from mathchat.search.step_search import StepSearch
from mathchat.search.tree import SearchTree
from mathchat.search.uct import Rollouts


class Mcts(StepSearch):
    """Search a tree of code-checked steps by UCT, and answer with its best terminal."""

    rollouts: int = Field(default=8, gt=0, le=100_000)
    parallel: int = Field(default=4, gt=0, le=1024)
    exploration: float = Field(default=2.0, ge=0)
    unvisited: float | None = None
    """The UCT score of a node with no value yet. With None, such nodes are visited first."""
    widen: bool = True
    """Whether a node is asked for more candidates when it is busy or the tree is used up."""

    async def grow(self, tree: SearchTree) -> None:
        await Rollouts(self, tree).run()
