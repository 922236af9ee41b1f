"""Where the page is served."""

import ipaddress
import socket

from mathchat.errors import InputError

PASSWORD_VARIABLE = "MATHCHAT_UI_PASSWORD"


def is_loopback(host: str) -> bool:
    """Whether `host` is sure to mean this machine. No name is looked up."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def listen(host: str, port: int, password: str) -> socket.socket:
    """A listening socket. Off loopback it is refused unless there is a password."""
    if not is_loopback(host) and not password.strip():
        raise InputError(
            f"--host {host}: others could reach the page, run code and spend your tokens, so it "
            f"needs a password. Run: export {PASSWORD_VARIABLE}=... (or leave out --host)."
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, UnicodeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(
            f"Can't listen on {host}, port {port} ({reason}). Choose another --port or --host."
        ) from None


def url_of(listener: socket.socket) -> str:
    """The page's address."""
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
