"""The options of every method that runs the model's code."""

from pydantic import Field

from mathchat.methods.base import Method
from mathchat.sandbox import Limits


class RunsCode(Method):
    """A method with limits on each block of code."""

    timeout: float = Field(default=Limits().cpu_seconds, gt=0, le=3600)
    """CPU seconds a block."""
    memory_mb: int = Field(default=Limits().memory_mb, ge=64)

    @property
    def limits(self) -> Limits:
        """The sandbox's limits for this method."""
        return Limits(cpu_seconds=self.timeout, memory_mb=self.memory_mb)
