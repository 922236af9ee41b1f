"""Debate: alone first, then reading the others, then a vote."""

import pytest

from mathchat import Chat
from mathchat.display import render_attempt
from support.servers import ChatServer, in_turn
from support.solving import attempt


def scripted(*answers):
    replies = iter(answers)
    return lambda _: rf"I get \boxed{{{it}}}." if (it := next(replies)) else "I pass."


def test_agents_solve_alone_then_read_only_the_round_before():
    result, server = attempt("debate", scripted(11, 12, 13, 21, 22, 23, "1/2", 7, "0.5"))
    assert (result.status, result.answer, result.usage.calls) == ("answered", "1/2", 9)
    assert [vote.answer for vote in result.candidates] == ["1/2", "7", "0.5"]
    alone = server.requests[:3]
    assert (
        len({str(sent["messages"]) for sent in alone}) == 1
        and len({sent["seed"] for sent in alone}) == 3
    )
    *_, own, read = (message["content"] for message in server.requests[5]["messages"])
    assert "13" in own and "11" in read and "12" in read and "13" not in read and "21" not in read
    replies = [m.speaker for m in result.messages if m.role == "assistant"]
    assert replies == ["debater_1", "debater_2", "debater_3"] * 3
    assert [m.role for m in result.messages[-4:]] == ["user", "assistant"] * 2
    page = render_attempt(result)
    assert page.count(">debater_2<") == 3 and page.count(">Proxy to debater_2<") == 2


def test_an_agent_with_no_new_answer_keeps_its_last():
    result, _ = attempt({"kind": "debate", "rounds": 1}, scripted(1, 2, 2, 1, None, None))
    assert result.answer == "2"


def test_agents_take_the_models_in_turn():
    with ChatServer(in_turn(r"\boxed{2}")) as other:
        method = {"kind": "debate", "rounds": 0, "agents": 5, "models": [other.model(name="b")]}
        result, server = attempt(method, in_turn(r"\boxed{1}"))
    assert (result.answer, len(server.requests), len(other.requests)) == ("1", 3, 2)
    with pytest.raises(ValueError, match="Set 'agents' to 4"):
        attempt({"kind": "debate", "models": ["a", "b", "c"]}, in_turn(""))


def test_under_a_token_cap_the_answers_so_far_vote():
    result, server = attempt({"kind": "debate", "token_cap": 60}, scripted(1, 2, 3, 3))
    assert (result.status, result.answer, len(server.requests)) == ("answered", "3", 4)


def test_a_follow_up_question_goes_on_from_the_winning_solution():
    with ChatServer(scripted(1, 2, 2, None)) as server:
        chat = Chat(method={"kind": "debate", "rounds": 0}, model=server.model())
        with chat:
            chat.ask("What is 1 + 1?")
            chat.ask("Why?")
    assert server.requests[-1]["messages"][-2]["content"] == r"I get \boxed{2}."
