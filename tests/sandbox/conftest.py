import asyncio

import pytest

from mathchat.sandbox import Sandbox, confinement


@pytest.fixture(scope="session")
def warm_sandbox():
    """One for all tests, each of which uses it from an event loop of its own."""
    sandbox = Sandbox(max_workers=4)
    yield sandbox
    asyncio.run(sandbox.close())


@pytest.fixture
def run():
    """Runs blocks in a session, and returns the last one's result."""

    def run(session, *blocks):
        return [asyncio.run(session.run(block)) for block in blocks][-1]

    return run


@pytest.fixture(scope="session")
def full_confinement():
    if missing := confinement().missing:
        pytest.skip(f"this machine lacks {' and '.join(missing)}")
