"""Giving attempts their verdicts, the first time and again, with the user's overrides."""
