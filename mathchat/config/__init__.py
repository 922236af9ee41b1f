"""YAML loading, and the base of every schema that YAML fills in."""

from mathchat.config.options import Options, validate
from mathchat.config.prompts import Prompt

__all__ = ["Options", "Prompt", "validate"]
