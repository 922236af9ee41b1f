"""A sandbox session whose results go through the attempt's journal."""

from typing import TYPE_CHECKING

from mathchat.sandbox import Execution, Session

if TYPE_CHECKING:
    from mathchat.context import Context


class RecordedSession:
    """Runs blocks of Python on shared state. On resume, stored blocks are not run again."""

    def __init__(self, session: Session, context: "Context") -> None:
        self._session = session
        self._context = context
        context.on_close(session.close)

    async def run(self, code: str) -> Execution:
        """Run a block on the state that the earlier successful ones left."""
        ran = False

        async def execute() -> Execution:
            nonlocal ran
            ran = True
            return await self._session.run(code)

        execution = await self._context.recorded(["python", code], Execution, execute)
        if not ran:
            self._session.remember(code, execution.ok)
        self._context.count_query(execution.ok)
        return execution

    def branch(self, context: "Context") -> "RecordedSession":
        """An independent copy of the state, whose results are recorded under `context`."""
        return RecordedSession(self._session.branch(), context)

    def close(self) -> None:
        """Free the worker now. The state is rebuilt if the session is used again."""
        self._session.close()
