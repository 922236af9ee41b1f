"""What the lenient reading finds in recorded replies, once their boxes are taken away.

    python eval/benchmarks/lenient.py RECORDED.jsonl ...

A row has `problem`, `solution`, and `turns` (each with a `reply`) or `replies`. A reply counts as
right if it was right with its box. Few recorded replies are wrong, so each is also graded against
other numbers that it mentions: the golds that a careless reading would be likeliest to accept.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

from measuring import read_rows

from mathchat.answers import extract_gold, grade, grade_answer
from mathchat.answers.extract.final_answer import find_boxes

_STATEMENT = re.compile(r"\s*The answer is \$\\boxed\{.*\}\$\.\Z")


def without_boxes(reply: str) -> str:
    """The reply with each box's content in its place."""
    for box in reversed(find_boxes(reply)):
        reply = reply[: box.start] + (box.content or "") + reply[box.end :]
    return reply


def count(path: Path, tally: Counter[str], *, show: bool) -> None:
    """Add a file's replies to the tally."""
    for row in read_rows(path):
        problem = row["problem"]
        gold = extract_gold(row["solution"], problem) or ""
        for reply in row.get("replies") or [row["turns"][-1]["reply"]]:
            boxed = grade(gold, reply, problem=problem)
            # The recorded conversations end on a line that was added to them, not the model's.
            bare = without_boxes(_STATEMENT.sub("", reply) or reply)
            result = grade(gold, bare, problem=problem)
            kind = "right" if boxed.correct else "rounded" if boxed.rounded else "wrong"
            tally.update([kind, *[f"{kind}, strict"] * result.correct])
            tally[f"{kind}, lenient"] += result.lenient
            if show and result.lenient != boxed.lenient:
                print(f"  {kind}: gold {gold} | {bare[-150:]!r}")
            for other in list(dict.fromkeys(re.findall(r"\d+", bare)[::-1]))[:5]:
                if not grade_answer(other, boxed.answer, problem=problem).lenient:
                    accepted = grade(other, bare, problem=problem).lenient
                    tally.update(["other gold", *["other gold, lenient"] * accepted])
                    if show and accepted:
                        print(f"  other gold {other} | {bare[-150:]!r}")


def main() -> None:
    """Print the counts for each file."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true", help="print each reply that is misread")
    options = parser.parse_args()
    for path in options.files:
        tally: Counter[str] = Counter()
        count(path, tally, show=options.show)
        print(path.name, dict(sorted(tally.items())))


if __name__ == "__main__":
    main()
