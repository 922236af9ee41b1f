import pytest

from search.scripts import box, box_the_output, by_depth, code, in_order, solve, steps_in


def nearness(question, solution):
    printed = [step.output for step in solution.steps if step.output]
    return 1 - abs(int(printed[-1]) - 42) / 100


def test_only_the_best_scored_steps_go_on():
    first = [code(f"print({value})") for value in (10, 42, 30, 40)]
    options = {"kind": "beam", "width": 2, "reward": "search.test_beam:nearness"}
    result, requests = solve(options, by_depth(first, box_the_output))
    assert [node.pruned for node in result.trees[0].nodes[1:5]] == ["beam", None, "beam", None]
    assert [steps_in(request) for request in requests] == [[], [first[1]], [first[3]]]
    assert result.answer == "42"


def test_without_step_scores_the_commonest_step_leads():
    first = [code("print(1)"), code("print(42)"), code("print(42)"), code("print(2)")]
    result, requests = solve({"kind": "beam", "width": 1}, by_depth(first, box_the_output))
    assert (result.answer, len(requests)) == ("42", 2)


def test_among_equals_each_parent_keeps_a_child():
    levels = [[code(f"x{depth} = {value}") for value in (1, 2)] for depth in (1, 2)]
    _, requests = solve({"kind": "beam", "width": 2, "candidates": 2}, by_depth(*levels, box(42)))
    assert [steps_in(request)[0] for request in requests[-2:]] == levels[0]


def test_an_answer_outside_the_beam_still_counts():
    first = [code("x = 1"), box(42)]
    options = {"kind": "beam", "width": 1, "candidates": 2}
    assert solve(options, by_depth(first, code("1 / 0")))[0].answer == "42"


@pytest.mark.parametrize(("width", "status"), [(2, "code_error"), (3, "answered")])
def test_a_beam_whose_candidates_all_fail_is_asked_again_a_few_times(width, status):
    replies = in_order(code("1 / 0"), code("2 / 0"), code("print(42)"), box(42))
    assert solve({"kind": "beam", "width": width}, replies)[0].status == status


def test_one_stop_text_needs_no_list_as_in_every_method():
    _, (request,) = solve({"kind": "beam", "stop": "END"}, by_depth([box(42)]))
    assert request.stop == ("END",)
