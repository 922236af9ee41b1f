"""Asks the model for the steps that may follow a node, and checks them by running them."""

from typing import TYPE_CHECKING

from mathchat.answers import Answer
from mathchat.attempt import Question
from mathchat.context import Context
from mathchat.models.types import Message, Reply
from mathchat.runtime import together
from mathchat.search.nodes import Node
from mathchat.search.policy import is_stalled, must_finish, policy_messages
from mathchat.search.reading import essence, read_output, read_step
from mathchat.search.solutions import Step

if TYPE_CHECKING:
    from mathchat.search.step_search import StepSearch


async def propose(
    search: "StepSearch", question: Question, parent: Node, context: Context
) -> list[Node]:
    """A node for each of the model's candidates, in order, with those that fail marked pruned."""
    steps = parent.solution().steps
    messages = policy_messages(search, question, steps)
    replies = await context.ask(messages, n=search.candidates, stop=search.stop)
    already_run = {essence(node.code) for node in parent.lineage()}
    nodes = [_node_for(reply, question, parent, already_run) for reply in replies]
    await together(
        _run(node, context.child(str(index)), search.max_output_chars)
        for index, node in enumerate(nodes)
        if node.code and not node.pruned
    )
    for node in nodes:
        if node.code and not node.pruned and must_finish(search, steps):
            _settle(node, question)
        if node.pruned in (None, "error"):
            _show(node, context)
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


def _show(node: Node, context: Context) -> None:
    context.say(Message("assistant", node.step.text))
    if node.step.output:
        context.say(Message("user", node.step.output))
