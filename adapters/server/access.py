"""Who may connect: addresses, tokens, browser origins and TLS."""

import hmac
import ipaddress
import os
import socket
import ssl
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from websockets.http11 import Request

from ...pipeline.errors import InputError
from ...pipeline.files import read_lines
from .settings import TOKEN_VARIABLE, Settings


def query(request: Request, key: str) -> str | None:
    return parse_qs(request.path.partition("?")[2]).get(key, [None])[0]


def bind(host: str, port: int, unless_loopback: str | None) -> socket.socket:
    """A socket that does not listen yet. `unless_loopback` is why other addresses are refused."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise InputError(f"{host!r} is not an address of this machine: {error}") from error
    family, kind, _, _, address = min(found)  # IPv4 before IPv6
    if unless_loopback and not ipaddress.ip_address(address[0]).is_loopback:
        raise InputError(f"{host} is reachable from other machines: {unless_loopback}")
    listener = socket.socket(family, kind, socket.IPPROTO_TCP)  # so asyncio sets TCP_NODELAY
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
    try:
        listener.bind(address)
    except OSError as error:
        listener.close()
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from error
    return listener


class Access:
    def __init__(self, settings: Settings) -> None:
        self.token = _token(settings.token_file)
        self.tls = _tls(settings.tls_cert, settings.tls_key) if settings.tls_cert else None
        self._origins = {_origin(written) for written in settings.origin}

    def has_token(self, request: Request) -> bool:
        """Browsers cannot set a websocket's headers, so the query serves too."""
        if self.token is None:
            return True
        headers = [value.partition(" ") for value in request.headers.get_all("Authorization")]
        shown = [token.strip() for scheme, _, token in headers if scheme.lower() == "bearer"]
        shown.append(query(request, "token") or "")
        return any(hmac.compare_digest(each.encode(), self.token.encode()) for each in shown)

    def allows_origin(self, request: Request) -> bool:
        """Programs send no origin. Pages must be ours or listed."""
        hosts = [host.lower() for host in request.headers.get_all("Host")]
        ours = {
            f"{scheme}://{host}"
            for scheme in ("http", "https")
            for host in hosts
            # Any site can point its own name at us, and so look like our page, but not the token.
            if self.token or _is_literal(host)
        }
        origins = {origin.lower() for origin in request.headers.get_all("Origin")}
        return origins <= ours | self._origins


def _is_literal(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or bool(ipaddress.ip_address(name))
    except ValueError:
        return False


def _origin(written: str) -> str:
    origin = written.lower().removesuffix("/")
    scheme, _, host = origin.partition("://")
    if not (scheme and host) or "/" in host or "*" in host:
        raise InputError(f"--origin {written}: give a scheme and a host, as in https://example.com")
    default_port = {"http": ":80", "https": ":443"}.get(scheme, "")
    return origin.removesuffix(default_port)


def _token(path: Path | None) -> str | None:
    token = "\n".join(read_lines(path)) if path else os.environ.get(TOKEN_VARIABLE)
    if token is None:
        return None
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise InputError(f"{path or TOKEN_VARIABLE}: the token must be one line of ASCII")
    return token


def _tls(certificate: Path, key: Path | None) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key)
    except OSError as error:
        names = f"{certificate} and {key}" if key else certificate
        raise InputError(f"{names}: no PEM certificate with its key ({error.strerror})") from error
    return context
