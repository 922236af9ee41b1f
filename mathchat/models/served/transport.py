"""One HTTP request, and its response as plain JSON or as events.

The vendors' SDKs are not used for this. Their types are stricter than servers are, they cost
several times the CPU of all the rest, and they send their vendor's variables to any server.
"""

import asyncio
import errno
import json
import ssl
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from pydantic_core import from_json

from mathchat.models.served.errors import ErrorResponse
from mathchat.models.served.protocol import Json
from mathchat.models.served.settings import ServerSettings
from mathchat.models.types import Crowded, TimedOut, TransientError
from mathchat.version import __version__

if TYPE_CHECKING:
    from aiohttp import ClientResponse

CONNECT_SECONDS = 10
LARGEST_MESSAGE = 64 * 2**20
"""In bytes, of a plain response or of one event. A stream may have so many beyond its `room`."""
_DONE = b"[DONE]"
_IDLE_SECONDS = 4
"""Less than the five after which vLLM closes a connection."""
_LARGEST_ERROR = 2**20
_SECONDS_TO_CLOSE = 1.0
# Reading a stream's chunks a few at a time is cheaper, and delays its end by a twentieth at most.
_SHORTEST_PAUSE = 0.01
_PAUSE_SHARE = 0.05
_BACKLOG = 32_768
_NOT_JSON = "its response is not JSON. Check base_url (usually ends in /v1)."
_WEB_PAGE = (
    "its response is a web page, not JSON, so a proxy or a sign-in page may be answering in the "
    "server's place. Check that, and base_url (usually ends in /v1)."
)

Take = Callable[[list[Json]], None]
"""Takes the events of a stream that have come together."""


class Transport:
    """A pool of connections to one server."""

    def __init__(self, spec: ServerSettings) -> None:
        import aiohttp

        self._spec = spec
        self._query = spec.query()
        self._proxy, self.proxy_advice = _proxy_for(spec.url)
        own = {"Content-Type": "application/json", "User-Agent": f"mathchat/{__version__}"}
        # Not the session's own headers: aiohttp shows those to a proxy, outside the tunnel.
        self._headers = own | spec.headers()
        self._session = aiohttp.ClientSession(
            # The throttle bounds the connections.
            connector=aiohttp.TCPConnector(
                limit=0, keepalive_timeout=_IDLE_SECONDS, ssl=_trust_for(spec.url)
            ),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
        )

    async def close(self) -> None:
        """Close the connections."""
        await self._session.close()

    async def send(
        self, path: str, body: Json | None, take: Take, lag: float = 0, room: int = 0
    ) -> Json | None:
        """A plain response; or None once `take` has had every event of a stream.

        With no `body` it is a GET. Events may wait up to `lag` seconds, and `room` is the bytes
        that those of the longest reply need. Raises `ErrorResponse` or `TransientError`.
        """
        async with aclosing(self._chunks(path, body, lag, room)) as chunks:
            start = b""
            # Servers send either kind whatever was asked for, and under any content type.
            while not start and (chunk := await anext(chunks, None)) is not None:
                start = chunk.removeprefix(b"\xef\xbb\xbf").lstrip()
            if start[:1] in (b"{", b"[", b"<", b""):
                return await _plain(start, chunks)
            await _events(start, chunks, take)
            return None

    async def _chunks(
        self, path: str, body: Json | None, lag: float, room: int
    ) -> AsyncGenerator[bytes, None]:
        try:
            async with self._session.request(
                "GET" if body is None else "POST",
                self._spec.url + path if path.startswith("/") else path,
                data=None if body is None else json.dumps(body).encode(),
                headers=self._headers,
                params=self._query,
                proxy=self._proxy,
                allow_redirects=False,
            ) as response:
                if response.status >= 300:
                    text = await _error_text(response)
                    raise ErrorResponse(self._spec, response.status, text, response.headers)
                began = time.monotonic()
                while chunk := await response.content.readany():
                    _check_size(response.content.total_bytes, room)
                    yield chunk
                    pause = min(lag, (time.monotonic() - began) * _PAUSE_SHARE)
                    if pause > _SHORTEST_PAUSE and len(chunk) < _BACKLOG and _DONE not in chunk:
                        await _let_pile_up(response, pause)
        except (ErrorResponse, TimedOut):
            raise
        except Exception as error:
            raise self._connection_failure(error) from None

    def _connection_failure(self, error: Exception) -> TransientError:
        import aiohttp

        if getattr(error, "errno", 0) in (errno.EMFILE, errno.ENFILE):
            return Crowded(
                "this machine allows no more open files. Raise 'ulimit -n', or lower 'concurrency'."
            )
        if isinstance(error, aiohttp.ClientHttpProxyError | aiohttp.InvalidURL):
            # Their words hold the proxy's address, with any password.
            status = f" (HTTP {error.status})" if hasattr(error, "status") else ""
            return TransientError(f"can't connect{status}.", unreachable=True)
        detail = self._spec.redact(str(error) or type(error).__name__)[:200]
        if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            cause = str(error.__cause__ or "")[:200] or "no answer"
            advice = "Check that the server is running, and that base_url is right."
            return TransientError(f"can't connect ({cause}). {advice}", unreachable=True)
        return Dropped(f"the connection was dropped ({detail}).")


class Dropped(TransientError):
    """The response broke off."""


def _proxy_for(url: str) -> tuple[str | None, str]:
    """The proxy that stands before `url`, if any, and a sentence on it to follow an error."""
    parts, proxies = urlsplit(url), getproxies()
    scheme = next((name for name in (parts.scheme, "all") if name in proxies), None)
    if scheme is None or proxy_bypass(parts.netloc):
        return None, ""
    proxy = proxies[scheme]
    return proxy if "://" in proxy else f"http://{proxy}", (
        f" The request went to the proxy that {scheme.upper()}_PROXY names, which may be the "
        f"cause. To go straight to the server, add {parts.hostname} to NO_PROXY."
    )


def _trust_for(url: str) -> ssl.SSLContext | bool:
    """The system's certificates, of which Python on macOS knows none by itself."""
    if not url.startswith("https:"):
        return True
    import truststore

    context: ssl.SSLContext = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return context


async def _error_text(response: "ClientResponse") -> str:
    text = b""
    while len(text) < _LARGEST_ERROR and (chunk := await response.content.readany()):
        text += chunk
    return text.decode(errors="replace")


async def _let_pile_up(response: "ClientResponse", seconds: float) -> None:
    """Leave the chunks to the kernel for a while, so that one read takes many."""
    socket = response.connection.transport if response.connection else None
    if socket is None or not socket.is_reading():  # All has come, or aiohttp itself is full.
        return
    socket.pause_reading()
    try:
        await asyncio.sleep(seconds)
    finally:
        if not socket.is_closing():
            socket.resume_reading()


async def _plain(start: bytes, chunks: AsyncIterator[bytes]) -> Json:
    body = bytearray(start)
    async for chunk in chunks:
        body += chunk
        _check_size(len(body))
    data = _parse(bytes(body))
    if data is None:
        raise TransientError(_WEB_PAGE if start.startswith(b"<") else _NOT_JSON)
    return data


async def _events(start: bytes, chunks: AsyncIterator[bytes], take: Take) -> None:
    parser = _EventParser(take)
    chunk: bytes | None = start
    while chunk is not None:
        parser.feed(chunk)
        if parser.done:
            return await _drain(chunks)
        chunk = await anext(chunks, None)
    return parser.end()


async def _drain(chunks: AsyncIterator[bytes]) -> None:
    """A connection can be used again only if its response was read to the end."""
    with suppress(TimeoutError, TransientError):
        async with asyncio.timeout(_SECONDS_TO_CLOSE):
            async for _ in chunks:
                pass


class _EventParser:
    """Server-sent events as JSON objects. Comments and the events' names are skipped."""

    def __init__(self, take: Take) -> None:
        self.done = False
        self._take = take
        self._any = False
        self._rest = bytearray()
        self._unfinished = bytearray()
        """The lines so far of an event that has several."""

    def feed(self, chunk: bytes) -> None:
        lines, newline, rest = chunk.rpartition(b"\n")
        if newline:
            lines, self._rest = bytes(self._rest) + lines + newline, bytearray()
        self._rest += rest
        _check_size(len(self._rest) + len(self._unfinished))
        events: list[Json] = []
        try:
            for line in lines.splitlines():
                if (line or self._unfinished) and not self.done and (event := self._read(line)):
                    events.append(event)
        finally:
            # What came before a broken event is paid for.
            if events:
                self._any = True
                self._take(events)

    def end(self) -> None:
        try:
            self.feed(b"\n\n")
        except TransientError:
            raise Dropped("the stream broke off in the middle of an event.") from None
        if not self._any:
            raise TransientError(_NOT_JSON)

    def _read(self, line: bytes) -> Json | None:
        if line.startswith(b"data:"):
            return self._data(line[5:])
        if not line:
            event, self._unfinished = _parse(bytes(self._unfinished)), bytearray()
            if event is None:  # Going on would leave a hole in the reply.
                raise TransientError("an event of its stream is not JSON.")
            return event
        name, _, value = line.partition(b":")
        if name == b"error":
            event = _parse(value) or {"message": value.decode(errors="replace")}
            return event if "error" in event else {"error": event}
        return _parse(line) if line.startswith(b"{") else None

    def _data(self, text: bytes) -> Json | None:
        """Nearly every event is one line, and some servers leave no blank line after it."""
        if not self._unfinished and (event := _parse(text)) is not None:
            return event
        if self._unfinished or text.lstrip().startswith(b"{"):
            self._unfinished += text + b"\n"
        else:
            self.done = text.strip() == _DONE
        return None


def _parse(text: bytes) -> Json | None:
    try:
        data = from_json(text)
    except ValueError:
        # The quick reader refuses half of a split character.
        try:
            data = json.loads(text.decode(errors="replace"))
        except (ValueError, RecursionError):
            return None
    if isinstance(data, list) and len(data) == 1:  # Gemini wraps its errors in a list.
        (data,) = data
    return data if isinstance(data, dict) else None


def _check_size(size: int, room: int = 0) -> None:
    if size > (most := LARGEST_MESSAGE + room):
        # Like a timeout, it may be billed in full, and is likely to happen again.
        raise TimedOut(f"its response went on past the limit of {most >> 20} MB.")
