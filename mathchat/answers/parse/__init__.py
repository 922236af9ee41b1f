"""From the text of an answer to a typed value.

`read` takes it through `notation`, `phrases`, `tokens` and `grammar` to one of the `values`.
"""
