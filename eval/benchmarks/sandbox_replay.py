"""Whether `mathchat run` loses anything of the recorded conversations, and what it costs.

    python eval/benchmarks/sandbox_replay.py CONVERSATIONS REPLAY_SERVER [--limit N]

The server sends each conversation's recorded replies, whatever it is told. So the check is on the
proxy: its message after a block should hold the output that was recorded for that block.
"""

import argparse
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from measuring import Row, read_rows, replay_server, run_sweep


@dataclass(frozen=True)
class Miss:
    """A block whose recorded output is not in the proxy's message."""

    problem_id: str
    recorded: str
    sent: str


def count_blocks(rows: list[Row]) -> int:
    """The number of recorded outputs."""
    return sum("output" in turn for row in rows for turn in row["turns"])


def misses(rows: list[Row], attempts: list[Row]) -> list[Miss]:
    """The blocks of recorded conversations that came out otherwise in exported attempts."""
    transcripts = {attempt["problem_id"]: attempt["messages"] for attempt in attempts}
    found = []
    for row in rows:
        messages = transcripts.get(row["unique_id"], [])
        _, *sent = [m["content"] for m in messages if m["role"] == "user"] or [""]
        for turn, message in zip_longest(row["turns"], sent[: len(row["turns"])]):
            if "output" in turn and (message is None or turn["output"].strip() not in message):
                found.append(Miss(row["unique_id"], turn["output"], message or ""))
    return found


def main() -> None:
    """Print each miss, and then the totals."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conversations", type=Path)
    parser.add_argument("replay_server", type=Path)
    parser.add_argument("--limit", type=int, help="use only the first so many conversations")
    options = parser.parse_args()
    rows = read_rows(options.conversations)[: options.limit]
    with replay_server(options.replay_server) as url:
        cost, attempts = run_sweep(rows, url)
    missed, blocks = misses(rows, attempts), count_blocks(rows)
    for miss in missed:
        print(
            f"{miss.problem_id}\n  recorded {miss.recorded!r:.200}\n  sent     {miss.sent!r:.200}"
        )
    for column in ("status", "verdict"):
        counts = Counter(attempt[column] for attempt in attempts).most_common()
        print(f"{column}: " + ", ".join(f"{count} {name}" for name, count in counts))
    kept = blocks - len(missed)
    print(f"recorded output in the proxy's message: {kept} of {blocks} ({kept / blocks:.2%})")
    print(f"CPU a conversation, children included: {1000 * cost.cpu_seconds / len(rows):.1f} ms")


if __name__ == "__main__":
    main()
