"""A tree of steps that are checked by running them. It grows in rounds, valued by a reward."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pydantic import Field

from mathchat.answers import Answer
from mathchat.errors import ContextLimitError, TokenCapError
from mathchat.methods.base import RunsCode
from mathchat.methods.search.policy import (
    Policy,
    essence,
    is_stalled,
    must_finish,
    policy_messages,
    read_output,
    read_step,
)
from mathchat.methods.search.rewards import AnyReward, Consensus, score_with
from mathchat.methods.search.solutions import Solution, Step, support_for
from mathchat.models.types import Message, Reply
from mathchat.runtime.attempt import Pruned, Question, Status, Tree, TreeNode
from mathchat.runtime.context import Context, RecordedSession, side_by_side
from mathchat.runtime.resources import together

# Comparing all answers again after every round would make a search's cost quadratic.
_GROWTH_BEFORE_RECOUNT = 1.125


class SearchOptions(RunsCode, Policy):
    """The options that all searches over steps share."""

    candidates: int = Field(default=4, gt=0, le=128)
    reward: AnyReward = Field(default_factory=Consensus)
    trees: int = Field(default=1, gt=0, le=1024)
    voters: int = Field(default=5, gt=0)
    weighted: bool = True
    """Whether terminals vote, by their scores and how often they were written, or the best wins."""
    max_output_chars: int = Field(default=2000, ge=2)


@dataclass(eq=False, repr=False)
class Node:
    """A step, the state that it leaves, and what the search has learnt of it."""

    parent: "Node | None"
    step: Step
    session: RecordedSession
    code: str = ""
    answer: Answer | None = None
    pruned: Pruned | None = None
    cut: bool = False
    index: int = 0
    copies: int = 1
    """How many times the model wrote this step here."""
    asked: int = 0
    """How many times the model was asked for the steps that follow this one."""
    tried: dict[str, "Node"] = field(default_factory=dict)
    """Each different step that was proposed after this one, by its text."""
    children: list["Node"] = field(default_factory=list)
    """Those of them that survived."""
    score: float | None = None
    visits: int = 0
    total: float = 0.0

    def __post_init__(self) -> None:
        self.depth: int = self.parent.depth + 1 if self.parent else 0

    @property
    def is_talk(self) -> bool:
        """Whether this is a step with neither code nor an answer."""
        return self.parent is not None and not self.code and not self.answer

    def lineage(self) -> Iterator["Node"]:
        """This node and each one above it, the root last."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def solution(self) -> Solution:
        """The path from the root to here."""
        steps = [node.step for node in self.lineage() if node.parent]
        return Solution(tuple(reversed(steps)), self.answer)

    def back_up(self, reward: float, visits: int = 1) -> None:
        """Add a reward here and all the way up. With no visits, it corrects an earlier one."""
        for node in self.lineage():
            node.total += reward
            node.visits += visits

    def evidence(self) -> tuple[float, int]:
        """The sum and the number of this node's rewards. A step's own score is the first."""
        if self.score is None or self.answer:
            return self.total, self.visits
        return self.total + self.score, self.visits + 1

    def show(self, context: Context) -> None:
        """Put the step and its output in a transcript."""
        context.say(Message("assistant", self.step.text))
        if self.step.output:
            context.say(Message("user", self.step.output))

    def frozen(self, chosen: bool) -> TreeNode:
        """The node as it is stored."""
        total, count = self.evidence()
        return TreeNode(
            parent=self.parent.index if self.parent else None,
            step=self.step.text,
            output=self.step.output,
            visits=self.visits,
            # Corrections leave rounding errors, which would order nodes that are equal.
            value=round(total / count, 10) + 0.0 if count else 0.0,
            score=self.score,
            answer=self.answer.text if self.answer else None,
            pruned=self.pruned,
            chosen=chosen,
        )


async def propose(
    search: SearchOptions, question: Question, parent: Node, context: Context
) -> list[Node]:
    """A node for each of the model's candidates, in order, with those that fail marked pruned."""
    steps = parent.solution().steps
    messages = policy_messages(search, question, steps)
    replies = await context.ask(messages, n=search.candidates, stop=search.stop)
    already_run = {essence(node.code) for node in parent.lineage()}
    nodes = [_node_for(reply, question, parent, already_run) for reply in replies]
    await together(
        _run(node, context.aside(str(index)), search.max_output_chars)
        for index, node in enumerate(nodes)
        if node.code and not node.pruned
    )
    for node in nodes:
        if node.code and not node.pruned and must_finish(search, steps):
            _settle(node, question)
        if node.pruned in (None, "error"):
            node.show(context)
    return nodes


def _node_for(reply: Reply, question: Question, parent: Node, already_run: set[str]) -> Node:
    proposal = read_step(reply, question, already_run)
    answer = Answer(proposal.answer) if proposal.answer else None
    node = Node(parent, Step(proposal.text), parent.session, proposal.code, answer, cut=reply.cut)
    key = "\n".join(line.rstrip() for line in proposal.text.split("\n") if line.strip())
    first = parent.tried.setdefault(key, node)
    if first is not node:
        first.copies += 1
        node.pruned, node.answer = "duplicate", None
    elif node.is_talk:
        # Talk may plan the next step, but nothing checks it, so it can't follow more talk.
        node.pruned = "empty" if reply.cut or parent.is_talk or not key else None
    return node


async def _run(node: Node, context: Context, output_chars: int) -> None:
    node.session = node.session.branch(context)
    try:
        execution = await node.session.run(node.code)
    finally:
        # Its children each replay the path on a worker of their own, so this one is done.
        node.session.close()
    node.step = Step(node.step.text, _clip(execution.output.strip(), output_chars))
    if not execution.ok:
        node.pruned = "error"


def _settle(node: Node, question: Question) -> None:
    """Judge code that came when an answer was asked for. It may print one, or go in a circle."""
    steps = node.solution().steps
    if answer := read_output(node.step.output, question):
        node.answer = Answer(answer)
    elif is_stalled(steps) and is_stalled(steps[:-1]):
        node.pruned = "duplicate"


def _clip(output: str, limit: int) -> str:
    """Both ends are kept, as a result or an error comes last."""
    if len(output) <= limit:
        return output
    return f"{output[: limit // 2]}\n…\n{output[-(limit // 2) :]}"


class SearchTree:
    """Nodes are numbered and valued only between rounds, so the order of replies can't matter."""

    def __init__(self, search: SearchOptions, question: Question, context: Context) -> None:
        self.search, self.question, self.context = search, question, context
        self.root = Node(None, Step(""), context.session(search.limits))
        self.nodes = [self.root]
        self.terminals: list[Node] = []
        self.capped = False
        self.too_long: set[Node] = set()
        self.dead_ends: Counter[Status] = Counter()
        self._scored = 0
        self._reward_calls = 0

    def can_grow(self, node: Node) -> bool:
        """Whether steps may follow a surviving node."""
        return not node.answer and node.depth < self.search.max_depth and node not in self.too_long

    def promise(self, node: Node) -> tuple[float, bool]:
        """What ranks nodes before any is explored: their own scores, and then code before talk."""
        reward = self.search.reward
        if not node.answer and not self.can_grow(node):
            return reward.lowest, False
        score = None if reward.by_vote and node.answer else node.score
        return reward.or_neutral(score), not node.is_talk

    async def expand(self, parents: Sequence[Node]) -> list[list[Node]]:
        """Ask for steps after each of `parents`, and return the new ones that survive, scored."""
        proposed = await side_by_side(self.context, (self._propose(node) for node in parents))
        expanded = [self._attach(*family) for family in zip(parents, proposed, strict=True)]
        steps = [node for children in expanded for node in children if self.can_grow(node)]
        for node, score in zip(steps, await self._scores(steps), strict=True):
            node.score = score
        recount_due = len(self.terminals) >= self._scored * _GROWTH_BEFORE_RECOUNT
        if recount_due or not self.search.reward.by_vote:
            await self._value_terminals()
        return expanded

    async def best_terminal(self) -> Node | None:
        """The best-scored terminal, of those that win the vote if the search is `weighted`.

        Among equals, it is the one whose answer has the most support.
        """
        await self._value_terminals()
        weights, terminals = self._weights(), self.terminals
        support = await self._support([weights[node] for node in terminals])
        votes = [0.0] * len(terminals)
        if self.search.weighted and not self.search.reward.by_vote:
            votes = await self._support([weights[node] * self._trust(node) for node in terminals])
        merit = {
            node: (vote, self.promise(node), backing, weights[node])
            for node, vote, backing in zip(terminals, votes, support, strict=True)
        }
        return max(merit, key=merit.__getitem__, default=None)

    def frozen(self, chosen: Node | None) -> Tree:
        """The tree as it is stored, with the path to `chosen` marked if it is in this tree."""
        path = set(chosen.lineage()) if chosen else set()
        return Tree(tuple(node.frozen(node in path) for node in self.nodes))

    async def _propose(self, parent: Node) -> list[Node]:
        parent.asked += 1
        context = self.context.aside(f"{parent.index}.{parent.asked}")
        try:
            return await propose(self.search, self.question, parent, context)
        except ContextLimitError:
            self.too_long.add(parent)
        except TokenCapError:
            self.capped = True
        return []

    def _attach(self, parent: Node, proposed: list[Node]) -> list[Node]:
        for node in proposed:
            node.index = len(self.nodes)
            self.nodes.append(node)
        children = [node for node in proposed if not node.pruned]
        parent.children += children
        for node in children:
            if node.answer:
                self.terminals.append(node)
                node.back_up(self.search.reward.or_neutral(None))
            elif not self.can_grow(node):
                self._end_at(node, "max_turns")
        if not parent.children and parent in self.too_long:
            self._end_at(parent, "context_limit")
        elif not parent.children and proposed:
            self._end_at(parent, _why_none_survived(parent))
        return children

    def _end_at(self, node: Node, why: Status) -> None:
        self.dead_ends[why] += 1
        node.back_up(self.search.reward.lowest)

    async def _value_terminals(self) -> None:
        reward = self.search.reward
        if self._scored == len(self.terminals):
            return
        due = self.terminals if reward.by_vote else self.terminals[self._scored :]
        for node, score in zip(due, await self._scores(due), strict=True):
            node.back_up(reward.or_neutral(score) - reward.or_neutral(node.score), visits=0)
            node.score = score
        self._scored = len(self.terminals)

    async def _scores(self, nodes: Sequence[Node]) -> list[float | None]:
        self._reward_calls += 1
        context = self.context.aside(f"reward{self._reward_calls}")
        solutions = [node.solution() for node in nodes]
        return await score_with(self.search.reward, self.question, solutions, context)

    async def _support(self, weights: Sequence[float]) -> list[float]:
        answers = [node.answer for node in self.terminals]
        return [round(total, 9) for total in await support_for(answers, self.question, weights)]

    def _trust(self, terminal: Node) -> float:
        """The worst score on the way to an answer, from 0 to 1.

        A terminal's own score may only say that it copies the last output faithfully.
        """
        reward = self.search.reward
        scores = [node.score for node in terminal.lineage() if node.score is not None]
        worst = reward.or_neutral(min(scores, default=None))
        return max(0.0, worst - reward.lowest) / (1 - reward.lowest)

    def _weights(self) -> dict[Node, float]:
        """How many votes each node stands for: 1 each, unless the model repeated itself.

        A step that was written three times is explored only once, so what lies under it counts
        for three times as much as what lies under a sibling that was written once.
        """
        weights = {self.root: 1.0}
        for parent in self.nodes:
            steps = [child.copies for child in parent.children if not child.answer]
            usual = sum(steps) / len(steps) if steps else 1
            for child in parent.children:
                weights[child] = weights[parent] * child.copies / (1 if child.answer else usual)
        return weights


def _why_none_survived(parent: Node) -> Status:
    if any(node.pruned == "error" for node in parent.tried.values()):
        return "code_error"
    return "truncated" if any(node.cut for node in parent.tried.values()) else "no_answer"
