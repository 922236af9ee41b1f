"""Beam search over steps of Python."""

from pydantic import Field

from mathchat.methods.search.step_search import StepSearch
from mathchat.methods.search.tree import SearchTree


class Beam(StepSearch):
    """Keep the best few code-checked steps at each depth, and answer with the best terminal."""

    width: int = Field(default=4, gt=0, le=1024)

    @property
    def paths(self) -> int:
        return self.width

    async def grow(self, tree: SearchTree) -> None:
        beam = {tree.root: 1.0}
        # The root fills one place of the beam, so the other places' requests are to spare.
        spare = self.width - 1
        while beam and not tree.capped:
            expanded = await tree.expand(list(beam))
            if not any(expanded) and not tree.terminals and len(beam) <= spare:
                spare -= len(beam)
                beam = {node: share for node, share in beam.items() if tree.can_grow(node)}
                continue
            # Among equal scores the path that the model wrote most often leads, and then each
            # parent's first child, so that one parent doesn't fill the beam.
            merit = {
                child: (tree.promise(child), likelihood * child.copies / self.candidates, -place)
                for likelihood, children in zip(beam.values(), expanded, strict=True)
                for place, child in enumerate(children)
            }
            ranked = sorted(merit, key=merit.__getitem__, reverse=True)
            for node in filter(tree.can_grow, ranked[self.width :]):
                node.pruned = "beam"
            beam = {node: merit[node][1] for node in filter(tree.can_grow, ranked[: self.width])}
