"""The `mathchat` command. Each command imports what it needs when it runs, so --help is quick."""

from mathchat_eval.cli.app import main

__all__ = ["main"]
