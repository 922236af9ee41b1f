"""`grade` takes golds and responses as data sets hold them."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from mathchat import InputError, Message, grade

REPLY = r"So \boxed{27}."
ASKED = {"role": "user", "content": r"Is it \boxed{5}?"}


@pytest.mark.parametrize(
    "gold",
    [27, 27.0, "27.0", ["27"], [27], ("27",), np.int64(27), np.float32(27), np.array(["27"])],
)
def test_a_gold_may_be_a_number_or_a_list(gold):
    assert grade(gold, REPLY).correct
    assert not grade(gold, r"\boxed{28}").correct


def test_numbers_keep_their_value_and_lists_their_parts():
    assert grade(Fraction(1, 3), r"\boxed{\frac13}").correct
    assert grade(Decimal("0.10"), r"\boxed{1/10}").correct
    assert grade(2.5e-7, r"\boxed{2.5 \times 10^{-7}}").correct
    assert grade(10**5000, r"\boxed{10^{5000}}").correct
    assert grade(0, r"\boxed{0}").correct
    assert grade(["2", 5], r"\boxed{5, 2}").correct
    assert not grade(["2", 5], r"\boxed{2}").correct


@pytest.mark.parametrize(
    "response",
    [
        27,
        27.0,
        [REPLY],
        {"role": "assistant", "content": REPLY},
        [ASKED, {"role": "assistant", "content": REPLY}, ASKED],
        [{"role": "assistant", "content": r"\boxed{1}"}, {"role": "assistant", "content": REPLY}],
        [{"from": "human", "value": "Well?"}, {"from": "gpt", "value": REPLY}],
        [Message("user", "Well?"), Message("assistant", REPLY)],
        [
            {
                "role": "assistant",
                "content": [{"type": "text", "text": REPLY}, {"type": "reasoning", "text": "no"}],
            }
        ],
    ],
)
def test_a_response_may_be_a_number_or_messages(response):
    assert grade(27, response).correct


def test_only_the_assistant_answers():
    assert grade(5, [ASKED, {"role": "assistant", "content": None}]).verdict == "no_answer"


def test_a_problem_may_be_messages():
    problem = [{"role": "user", "content": "List the roots in decreasing order."}]
    assert not grade([5, 3], r"\boxed{3, 5}", problem=problem).correct


@pytest.mark.parametrize(
    "gold", [None, True, float("nan"), float("inf"), [], [None], [["1"]], {"a": 1}, b"27", object()]
)
def test_other_golds_are_refused(gold):
    with pytest.raises(InputError, match="The gold must be"):
        grade(gold, REPLY)


@pytest.mark.parametrize(
    "response",
    [None, True, [], ["a", "b"], {"a": 1}, b"27", [ASKED], [{"role": "ai", "content": 5}]],
)
def test_other_responses_are_refused(response):
    with pytest.raises(InputError):
        grade(27, response)
