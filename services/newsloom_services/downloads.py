"""Fetching the feeds that a user named, politely."""

import gzip
import http.client
import io
import socket
import ssl
import time
import urllib.error
import urllib.request
import zlib
from collections.abc import Iterable
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from importlib.metadata import version
from ipaddress import IPv6Address, ip_address
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from newsloom.errors import InvalidFileError

MAX_FEED_BYTES = 16 * 1024 * 1024
TIMEOUT_SECONDS = 20.0
_LONGEST_PAUSE_SECONDS = 6 * 3600
# Only ever compared, never connected to.
_SOME_PUBLIC_ADDRESS = "1.0.0.0"


class Download(NamedTuple):
    content: bytes
    # After any redirects.
    url: str
    charset: str | None


class Feed:
    """One URL, and what its server last said about it."""

    def __init__(self, url: str, timeout: float = TIMEOUT_SECONDS) -> None:
        self._url = url
        self._timeout = timeout
        self._validators: dict[str, str] = {}
        self._not_before = 0.0
        # For messages. A password or a query may be a secret.
        scheme, _, rest = url.partition("://")
        host, slash, path = rest.partition("?")[0].partition("/")
        self.name = f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"

    @property
    def is_paused(self) -> bool:
        return time.monotonic() < self._not_before

    def forget(self) -> None:
        """Have the next request ask for the feed even if it has not changed."""
        self._validators = {}

    def fetch(self) -> Download | None:
        """The feed, or None if it has not changed or its server has asked for a pause."""
        if self.is_paused:
            return None
        try:
            return self._request()
        except urllib.error.HTTPError as error:
            error.close()
            if error.code == http.HTTPStatus.NOT_MODIFIED:
                return None
            pause = _seconds_until(error.headers.get("Retry-After", "").strip())
            self._not_before = time.monotonic() + min(pause, _LONGEST_PAUSE_SECONDS)
            raise InvalidFileError(f"{self.name}: HTTP {error.code} {error.reason}") from error
        except (EOFError, OSError, ValueError, zlib.error, http.client.HTTPException) as error:
            raise InvalidFileError(f"{self.name}: {getattr(error, 'reason', error)}") from error

    def _request(self) -> Download:
        if urlsplit(self._url).username:
            raise ValueError("a user name or password in the URL is not supported")
        agent = f"newsloom/{version('newsloom')}"
        headers = {"User-Agent": agent, "Accept-Encoding": "gzip", **self._validators}
        request = urllib.request.Request(quote(self._url, "%/:?=&#+,;@[]!$'()*"), headers=headers)
        deadline = time.monotonic() + self._timeout
        content = bytearray()
        with urllib.request.build_opener(_Route, _Redirects).open(
            request, timeout=self._timeout
        ) as response:
            while block := response.read1(1 << 16):
                content += block
                _check_size(content)
                if time.monotonic() > deadline:
                    raise TimeoutError("timed out")
            if response.length:
                raise ValueError("the download was cut short")
        body = bytes(content)
        if body.startswith(b"\x1f\x8b"):
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_FEED_BYTES + 1)
            _check_size(body)
        conditions = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
        self._validators = {
            condition: response.headers[header]
            for condition, header in conditions.items()
            if header in response.headers
        }
        return Download(body, response.url, response.headers.get_content_charset())


def _check_size(content: bytes | bytearray) -> None:
    if len(content) > MAX_FEED_BYTES:
        raise ValueError(f"too large: a feed may be {MAX_FEED_BYTES >> 20} MiB")


def _seconds_until(retry_after: str) -> float:
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(retry_after)
        return mktime_tz(date) - time.time() if date else max(0, int(retry_after))
    return 0


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        # These forms lead to an IPv4 address. The last is NAT64's.
        nat64 = ip_address(ip.packed[-4:]) if ip.exploded.startswith("0064:ff9b:0000") else None
        ip = ip.ipv4_mapped or ip.sixtofour or nat64 or ip
    return ip.is_global and not ip.is_multicast


def may_redirect(visited: Iterable[str], address: str) -> bool:
    """Whether servers at the `visited` addresses may send us to this one.

    A public server must not reach into the user's network. None may send us to a link-local
    address, where cloud machines keep their credentials.
    """
    visited = set(visited)
    if not visited or is_public(address):
        return True
    ip = ip_address(address)
    is_link_local = (getattr(ip, "ipv4_mapped", None) or ip).is_link_local
    return not any(map(is_public, visited)) and (address in visited or not is_link_local)


@cache
def _tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()


def _resolve(host: str | None) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


class _Route(urllib.request.HTTPHandler, urllib.request.HTTPSHandler):
    """The connections of one download. Each goes to the very address that was checked."""

    def __init__(self) -> None:
        urllib.request.HTTPSHandler.__init__(self, context=_tls_context())
        self._visited: list[str] = []

    def do_open(self, http_class: Any, req: urllib.request.Request, **options: Any) -> Any:
        def connection(*arguments: Any, **options: Any) -> Any:
            made = http_class(*arguments, **options)
            made._create_connection = self._connect
            return made

        host = urlsplit(req.full_url).hostname
        if urlsplit(f"//{req.host}").hostname == host:
            return super().do_open(connection, req, **options)
        # A proxy connects for us. A name that only it can resolve counts as public.
        try:
            addresses = _resolve(host)
        except OSError:
            addresses = [_SOME_PUBLIC_ADDRESS]
        self._visit(host, addresses)
        return super().do_open(http_class, req, **options)

    def _connect(self, target: tuple[str, int], timeout: float, _source: object) -> socket.socket:
        host, port = target
        *others, last = addresses = _resolve(host)
        self._visit(host, addresses)
        for address in others:
            with suppress(OSError):
                return socket.create_connection((address, port), timeout)
        return socket.create_connection((last, port), timeout)

    def _visit(self, host: str | None, addresses: list[str]) -> None:
        if not all(may_redirect(self._visited, address) for address in addresses):
            raise ValueError(
                f"it redirects to {host}, a private address; give that URL if you trust it"
            )
        self._visited += addresses


class _Redirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, req, fp, code, msg, headers, newurl):  # type: ignore[no-untyped-def]
        # Closed, since urllib would read all of the body, however long.
        fp.close()
        if urlsplit(newurl).scheme not in (req.type, "https"):
            raise ValueError(f"it has moved to {Feed(newurl).name}; give that URL if you trust it")
        return super().redirect_request(req, fp, code, msg, headers, newurl)
