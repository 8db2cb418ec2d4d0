"""Fetching the feeds that a user named, politely."""

import gzip
import http.client
import io
import time
import urllib.error
import urllib.request
import zlib
from dataclasses import dataclass
from importlib.metadata import version
from urllib.parse import quote, urlsplit

from newsloom.errors import InvalidFileError

MAX_FEED_BYTES = 16 * 1024 * 1024
TIMEOUT_SECONDS = 20.0
_LONGEST_PAUSE_SECONDS = 6 * 3600


@dataclass(frozen=True, slots=True)
class Download:
    content: bytes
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

    def fetch(self) -> Download | None:
        """The feed, or None if it has not changed or its server has asked for a pause."""
        if time.monotonic() < self._not_before:
            return None
        try:
            return self._request()
        except urllib.error.HTTPError as error:
            error.close()
            if error.code == http.HTTPStatus.NOT_MODIFIED:
                return None
            if (pause := error.headers.get("Retry-After", "")).isdecimal():
                self._not_before = time.monotonic() + min(float(pause), _LONGEST_PAUSE_SECONDS)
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
        with _OPENER.open(request, timeout=self._timeout) as response:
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
        return Download(body, _charset(body, response.headers.get_content_charset()))


def _check_size(content: bytes | bytearray) -> None:
    if len(content) > MAX_FEED_BYTES:
        raise ValueError(f"too large: a feed may be {MAX_FEED_BYTES >> 20} MiB")


def _charset(body: bytes, declared: str | None) -> str | None:
    """The server's word counts only where the feed has none: it is often a careless default."""
    return None if b"encoding=" in body[:200] else declared


class _SameSiteRedirects(urllib.request.HTTPRedirectHandler):
    """A feed's server may move it, but may not send us to another host, such as an internal one."""

    def redirect_request(self, req, fp, code, msg, headers, newurl):  # type: ignore[no-untyped-def]
        old, new = urlsplit(req.full_url), urlsplit(newurl)
        hosts = {(url.hostname or "").removeprefix("www.") for url in (old, new)}
        if len(hosts) > 1 or new.port != old.port or new.scheme not in (old.scheme, "https"):
            fp.close()
            raise ValueError(f"it has moved to {Feed(newurl).name}; give that URL if you trust it")
        return super().redirect_request(req, fp, code, msg, headers, newurl)


_OPENER = urllib.request.build_opener(_SameSiteRedirects)
