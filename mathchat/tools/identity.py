"""Options whose effect also depends on something outside the YAML."""

from typing import Any

from pydantic import SerializationInfo, SerializerFunctionWrapHandler, model_serializer

from mathchat.config import Options


class Fingerprinted(Options):
    """Adds `fingerprint` to `identity`, so that a run isn't resumed after it has changed."""

    def fingerprint(self) -> object:
        """JSON data for what the model is shown but no option holds, or None."""
        return None

    @model_serializer(mode="wrap")
    def _dump(self, dump: SerializerFunctionWrapHandler, info: SerializationInfo) -> Any:
        data = super()._dump(dump, info)
        fingerprint = self.fingerprint() if info.context == "identity" else None
        return data if fingerprint is None else {**data, "fingerprint": fingerprint}
