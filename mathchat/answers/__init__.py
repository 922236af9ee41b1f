"""Find the final answer in a model's text and decide whether it equals a gold answer.

Start at `grading`: `extract/` finds the answer, `parse/` reads it and `compare/` judges it.
"""

from mathchat.answers.choices import LETTERS, Choices, choices_in, split_choices, with_choices
from mathchat.answers.compare.verdict import GRADER_VERSION, Grade, Verdict
from mathchat.answers.extract.fences import (
    MAX_QUERIES,
    Block,
    find_blocks,
    find_queries,
    looks_like_python,
    parse_python,
)
from mathchat.answers.extract.final_answer import after_boxes, extract_answer, extract_gold, has_box
from mathchat.answers.extract.thinking import (
    OPENING,
    THINKING_MARKS,
    began_in_thought,
    end_of_thinking,
    is_mark,
    marks_thinking,
    open_mark,
    split_thinking,
    strip_thinking,
)
from mathchat.answers.grading import (
    Answer,
    gold_fault,
    grade,
    grade_answer,
    grade_text,
    needs_second_opinion,
)
from mathchat.answers.inputs import (
    ANSWER_COLUMNS,
    SOLUTION_COLUMNS,
    gold_text,
    problem_text,
    read_turn,
    response_text,
)
from mathchat.answers.votes import group_equivalent

__all__ = [
    "ANSWER_COLUMNS",
    "GRADER_VERSION",
    "LETTERS",
    "MAX_QUERIES",
    "OPENING",
    "SOLUTION_COLUMNS",
    "THINKING_MARKS",
    "Answer",
    "Block",
    "Choices",
    "Grade",
    "Verdict",
    "after_boxes",
    "began_in_thought",
    "choices_in",
    "end_of_thinking",
    "extract_answer",
    "extract_gold",
    "find_blocks",
    "find_queries",
    "gold_fault",
    "gold_text",
    "grade",
    "grade_answer",
    "grade_text",
    "group_equivalent",
    "has_box",
    "is_mark",
    "looks_like_python",
    "marks_thinking",
    "needs_second_opinion",
    "open_mark",
    "parse_python",
    "problem_text",
    "read_turn",
    "response_text",
    "split_choices",
    "split_thinking",
    "strip_thinking",
    "with_choices",
]
