import json

import pytest

from mathchat.config import validate
from mathchat_eval.datasets import DatasetSpec, load_dataset


@pytest.fixture
def write(tmp_path):
    """Saves bytes, text, or a list of rows as JSONL."""

    def save(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def load():
    def run(source, seed=0, **settings):
        return load_dataset(validate(DatasetSpec, {"source": str(source), **settings}), seed)

    return run


@pytest.fixture
def sums():
    """Rows in MATH's format, with no ids: `counts` of each subject, over all levels."""

    def make(start=0, **counts):
        subjects = [name for name, count in counts.items() for _ in range(count)]
        return [
            {
                "problem": f"What is {n} + 1?",
                "level": f"Level {n % 5 + 1}",
                "type": subject,
                "solution": f"It is $\\boxed{{{n + 1}}}$.",
            }
            for n, subject in enumerate(subjects, start)
        ]

    return make
