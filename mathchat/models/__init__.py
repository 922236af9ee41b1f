"""Models: the protocol, its providers, and retries."""

from mathchat.models.spec import AnyModel, ModelSpec
from mathchat.models.types import (
    Completion,
    Message,
    Model,
    Reply,
    Request,
    ToolCall,
    ToolSchema,
    TransientError,
    Usage,
)

__all__ = [
    "AnyModel",
    "Completion",
    "Message",
    "Model",
    "ModelSpec",
    "Reply",
    "Request",
    "ToolCall",
    "ToolSchema",
    "TransientError",
    "Usage",
]
