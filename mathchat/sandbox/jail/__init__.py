"""The code that runs in the fork server and its workers.

The server imports this as a top-level package, so it uses relative imports and nothing else of
the project: whatever the server loads, every worker can see and every fork pays for.
"""
