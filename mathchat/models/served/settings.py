"""The settings of a model behind an HTTP server, whatever its protocol."""

import os
import re
from typing import Any, ClassVar, Literal, Self, cast
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator, model_validator

from mathchat.errors import InputError
from mathchat.models.prices import listed_price, vendor_at
from mathchat.models.spec import ModelSpec

_OURS = ("model", "messages", "n", "stream", "seed", "tools", "max_completion_tokens")
_VENDOR_HOSTS = {
    "OPENAI": "api.openai.com",
    "ANTHROPIC": "api.anthropic.com",
    "DEEPSEEK": "api.deepseek.com",
    "GEMINI": "generativelanguage.googleapis.com",
    "OPENROUTER": "openrouter.ai",
}
"""By the word that each vendor's variables begin with."""
# An open connection goes on sending its key after the variable has changed.
_KEYS_READ: set[str] = set()


class ServerSettings(ModelSpec):
    """Where the server is, and how to speak to it."""

    operational = ModelSpec.operational | {
        "base_url",
        "api_key_env",
        "timeout",
        "stream",
        "server",
    }
    vendor: ClassVar[str]
    """Whose protocol and SDK this is, as the names of their variables begin."""

    base_url: str | tuple[str, ...]
    """One address, or those of several replicas."""
    api_key_env: str | None = None
    timeout: float = Field(default=600, gt=0)
    """Seconds that a reply may go without progress."""
    stream: bool | Literal["auto"] = "auto"
    server: Literal["ollama"] | None = None
    """The program that serves the model, where its habits matter and its replies may not say."""
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _address_by_default(cls, data: Any) -> Any:
        """As in the vendor's SDK. The key beside that variable is for the address in it."""
        variable = f"{cls.vendor}_BASE_URL"
        named = os.environ.get(variable, "").strip()
        if not (named and isinstance(data, dict)) or "base_url" in data:
            return data
        try:
            return data | {"base_url": cls._plain_url(named)}
        except ValueError as error:
            raise InputError(f"{variable}: {error}") from None

    @field_validator("base_url", mode="before")
    @classmethod
    def _addresses(cls, given: object) -> str | tuple[str, ...]:
        listed = given if isinstance(given, list | tuple) and given else [given]
        urls = tuple(dict.fromkeys(cls._plain_url(str(url)) for url in listed))
        return urls if len(urls) > 1 else urls[0]

    @classmethod
    def _plain_url(cls, url: str) -> str:
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("expected a URL such as http://127.0.0.1:8080/v1.")
        if parts.username or parts.password or parts.query:
            raise ValueError("leave keys and ?queries out of the URL; see 'api_key_env'.")
        return parts.geturl().rstrip("/").removesuffix("/chat/completions")

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"(?!sk_|gsk_|hf_)[A-Za-z_]\w{0,63}", name):
            raise ValueError("give the name of the environment variable, not the key itself.")
        return name

    @field_validator("extra_body")
    @classmethod
    def _only_extras(cls, body: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for key in body:
            if key in _OURS or key in ("temperature", "max_tokens"):
                raise ValueError(f"'{key}' is set by MathChat or its own key. Remove it here.")
        return body

    @model_validator(mode="after")
    def _list_price(self) -> Self:
        if self.price is None:
            vars(self)["price"] = listed_price(self.name, self.url, self.extra_body)
        elif self.price.is_listed and not (self.host_vendor or vendor_at(self.url)):
            # A run's saved config has been pointed at another server.
            vars(self)["price"] = None
        return self

    async def list_models(self) -> list[str]:
        """The names that the server lists."""
        async with self.replicas()[0].open() as model:
            return [str(listed.get("id")) for listed in await cast(Any, model).catalogue()]

    @property
    def urls(self) -> tuple[str, ...]:
        """The address of each replica."""
        return (self.base_url,) if isinstance(self.base_url, str) else self.base_url

    @property
    def url(self) -> str:
        """The address, or of several the first."""
        return self.urls[0]

    @property
    def location(self) -> str:
        return ", ".join(sorted(self.urls))

    def replicas(self) -> tuple[Self, ...]:
        return tuple(self.model_copy(update={"base_url": url}) for url in self.urls)

    @property
    def key_variable(self) -> str | None:
        """The variable that holds the key: the one named, or else that of this server's vendor."""
        if self.api_key_env:
            return self.api_key_env
        for vendor in (self.vendor, *_VENDOR_HOSTS):
            if self.is_at(vendor) and os.environ.get(f"{vendor}_API_KEY", "").strip():
                return f"{vendor}_API_KEY"
        return f"{self.host_vendor}_API_KEY" if self.host_vendor else None

    @property
    def host_vendor(self) -> str | None:
        """The vendor whose own server this is, in any region."""
        parts = urlsplit(self.url)
        host = f".{parts.hostname}" if parts.scheme == "https" else ""
        return next((name for name, own in _VENDOR_HOSTS.items() if host.endswith(f".{own}")), None)

    def is_at(self, vendor: str) -> bool:
        """Whether this is the vendor's server, or the one that its base-URL variable names."""
        named = os.environ.get(f"{vendor}_BASE_URL", "").strip().rstrip("/")
        is_named = named.removesuffix("/v1") == self.url.removesuffix("/v1")
        return is_named or self.host_vendor == vendor

    def api_key(self) -> str:
        """The key, or an empty string if there is none."""
        key = os.environ.get(self.key_variable or "", "").strip()
        if len(key) > 5:  # A short stand-in such as "x" is no secret, and is found in every word.
            _KEYS_READ.add(key)
        return key

    def redact(self, text: str) -> str:
        """`text` without any key that may have been sent."""
        for key in sorted(_KEYS_READ, key=len, reverse=True):
            text = text.replace(key, "[key]")
        return text

    def headers(self) -> dict[str, str]:
        """The key and the rest. A vendor's variables go only to where it `is_at`."""
        lines = self._vendor_variable("CUSTOM_HEADERS").splitlines()
        pairs = (line.partition(":") for line in lines if ":" in line)
        return {name.strip().title(): value.strip() for name, _, value in pairs}

    def query(self) -> dict[str, str]:
        """The parameters of each request's URL."""
        return {}

    def _vendor_variable(self, name: str) -> str:
        return os.environ.get(f"{self.vendor}_{name}", "") if self.is_at(self.vendor) else ""

    async def check(self, runtime: object) -> None:
        key = self.api_key()
        # A server of one's own, on plain HTTP, may well ask for no key; it is left to say so.
        if self.key_variable and not key and self.url.startswith("https:"):
            keyless = f" (or remove 'api_key_env' if {self.url} asks for no key)"
            raise InputError(
                f"The model '{self.title}' needs a key, but {self.key_variable} is not set. "
                f"Run: export {self.key_variable}=...{'' if self.host_vendor else keyless}"
            )
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{self.key_variable} holds characters that no key has. Set it again.")
