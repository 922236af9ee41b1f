"""The bundled `scaling` config, from the command to its chart."""

import json

from support.commands import mathchat, number_in, write_problems
from support.servers import ChatServer


def respond(request):
    last = request["messages"][-1]["content"]
    if "Score: N" in last:
        return "Score: 7"
    if last.endswith("prints its result."):
        return f"```python\nprint(2 * {number_in(request)})\n```"
    return rf"\boxed{{{2 * number_in(request)}}}"


def test_it_plots_each_method_against_the_tokens_of_all_its_calls(tmp_path):
    data, out = write_problems(tmp_path / "problems.jsonl", 1), tmp_path / "out"
    with ChatServer(respond) as server:
        mathchat("run", "scaling", "--dataset", data, "--base-url", server.url, "--out", out)
    costs = json.loads((out / "report" / "summary.json").read_text())["cost"]
    kinds = {cost["label"].split()[0] for cost in costs}
    assert kinds == {"vanilla", "mathchat", "critic", "vote", "best_of_n", "beam", "mcts"}
    assert all(cost["accuracy"] == 1 for cost in costs)
    tokens = {cost["label"]: cost["tokens"] for cost in costs}
    assert tokens["vote (n=16)"] == 16 * tokens["vanilla"]
    assert tokens["best_of_n (n=16)"] == 2 * tokens["vote (n=16)"]
    assert tokens["critic"] > tokens["mathchat"]
    assert "Accuracy against tokens" in (out / "report" / "index.html").read_text()
