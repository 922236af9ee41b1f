"""Find the final answer of a response or a solution."""

from mathchat.answers.boxes import find_boxes, strip_thinking


def extract_answer(response: str, problem: str = "") -> str | None:
    """The response's final answer, or None where it commits to none."""
    boxes = find_boxes(strip_thinking(response))
    return boxes[-1].content if boxes else None


def extract_gold(solution: str, problem: str = "") -> str | None:
    """The gold answer of a worked solution, or None where it states none."""
    return extract_answer(solution, problem)
