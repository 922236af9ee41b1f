"""The assistant, the user proxy and the critic. Only this package imports AutoGen."""
