"""Models behind an HTTP server: all that the wire protocols share.

A call goes from `model` through `sender`, which sends it until the server takes it, and `receiver`,
which bounds one response, to `transport`. A `protocol` writes its body and reads its response.
"""
