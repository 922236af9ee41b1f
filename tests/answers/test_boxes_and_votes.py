"""What the methods use: thinking, boxes, and groups of equal answers."""

import itertools

import pytest

from mathchat.answers import Answer, extract_answer, group_equivalent, has_box, strip_thinking


@pytest.mark.parametrize(
    ("text", "visible"),
    [
        ("a<think>b</think>c<think>d</think>e", "ace"),
        ("a<think>b", "a"),
        ("a</think>b", "b"),
        ("a<think>b<think>c</think>d", "ad"),
        ("plain", "plain"),
    ],
)
def test_thinking_is_dropped(text, visible):
    assert strip_thinking(text) == visible


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (r"$\boxed{\frac{1}{2}}$", True),
        (r"$\boxed 7$", True),
        (r"\fbox{0}", True),
        (r"\boxed{\left\{ 1 \right.}", True),
        (r"I will put it in \boxed{}.", False),
        (r"I will put it in \boxed{ \text{ } }.", False),
        (r"I will put it in \boxed{...}.", False),
        (r"I will use \boxed for a final answer.", False),
        (r"\boxed{\frac{1}{2}", False),
        (r"<think>\boxed{1}</think>", False),
    ],
)
def test_only_a_complete_box_with_content_counts(text, found):
    assert has_box(text) == found


@pytest.mark.parametrize(
    ("response", "answer"),
    [
        (r"So \boxed{ \frac{1}{2} }.", r"\frac{1}{2}"),
        (r"So $a = \boxed{1}$ and $b = \boxed{2}$.", "a = 1, b = 2"),
        (r"So the answer is $\frac{2}{15}$.", r"\frac{2}{15}"),
        (r"It is \boxed{1} or \boxed{2}.", None),
        ("", None),
    ],
)
def test_the_extracted_text(response, answer):
    assert extract_answer(response, "How many are there?") == answer


def test_groups_follow_first_appearance():
    answers = [
        Answer("3"),
        Answer(r"\frac13"),
        Answer("0.3333333333333333", printed=True),
        Answer("0.33"),
        Answer("x = 3"),
        Answer("[3]", printed=True),
        Answer(r"\frac{1}{"),
        Answer(r"\frac{1}{"),
        Answer("9^{9^{9^9}}"),
        Answer(r"It is \boxed{3}", printed=True),
    ]
    assert group_equivalent(answers) == [[0, 4, 5, 9], [1, 2], [3], [6, 7], [8]]
    assert group_equivalent([]) == []


def test_a_bare_number_does_not_join_two_units():
    answers = [Answer("5"), Answer(r"5 \text{ cm}"), Answer(r"5 \text{ m}")]
    assert group_equivalent(answers) == [[0, 1], [2]]


def test_the_problem_decides_whether_order_and_form_matter():
    lists = [Answer("1, 2"), Answer("2, 1"), Answer("[1, 2]", printed=True)]
    assert group_equivalent(lists) == [[0, 1, 2]]
    assert group_equivalent(lists, "List them in increasing order.") == [[0, 2], [1]]
    forms = [Answer("x^2-1"), Answer("(x-1)(x+1)")]
    assert group_equivalent(forms) == [[0, 1]]
    assert group_equivalent(forms, "Factor it.") == [[0], [1]]


def test_agreement_is_symmetric():
    texts = ["5", r"5\%", "0.05", "5_6", "x = 5", "(2,5)", "2, 5", "2 < x < 5", "5:1", "5^\\circ"]
    for first, second in itertools.combinations(map(Answer, texts), 2):
        assert group_equivalent([first, second]) == group_equivalent([second, first])
