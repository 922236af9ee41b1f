"""The user proxy, as an AutoGen agent."""

from collections.abc import Sequence

from autogen_agentchat.agents import BaseChatAgent
from autogen_agentchat.base import Response
from autogen_agentchat.messages import BaseChatMessage, TextMessage
from autogen_core import CancellationToken

from mathchat.agents.rules import ProxyRules

CUT = {"finish_reason": "length"}
"""The metadata of a reply that ran into the token limit."""


class UserProxy(BaseChatAgent):
    """Runs the assistant's queries and answers in the user's place."""

    def __init__(self, rules: ProxyRules) -> None:
        super().__init__("user_proxy", description="Runs queries and returns their results.")
        self.rules = rules

    @property
    def produced_message_types(self) -> Sequence[type[BaseChatMessage]]:
        return (TextMessage,)

    async def on_messages(
        self, messages: Sequence[BaseChatMessage], cancellation_token: CancellationToken
    ) -> Response:
        reply = messages[-1]
        text = await self.rules.answer(reply.to_text(), cut=reply.metadata == CUT)
        return Response(chat_message=TextMessage(content=text, source=self.name))

    async def on_reset(self, cancellation_token: CancellationToken) -> None:
        """A proxy serves one conversation, so it is never reset."""
