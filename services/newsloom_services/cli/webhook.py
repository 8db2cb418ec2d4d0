"""Posting changes to a user's address, each at least once."""

import time
from hashlib import sha256
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

import msgspec

from newsloom.catalog.records import Change
from newsloom.errors import NewsloomError
from newsloom_services.cli.terminal import warn

_TIMEOUT_SECONDS, _LONGEST_PAUSE = 30, 60
_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class _NoRedirects(HTTPRedirectHandler):
    """A redirected POST would become a GET, which seems to succeed and delivers nothing."""

    def redirect_request(self, *arguments: object) -> None:
        return None


class Webhook:
    """Its address often holds a secret, so no message shows it."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            sound = False
        if not (sound and url.isascii() and " " not in url and parts.username is None):
            raise NewsloomError("a webhook is an http or https address in ASCII, with no user name")
        self._url = url
        self._opener = build_opener(_NoRedirects)

    def cursor_file(self, *asked: object) -> Path:
        digest = sha256(msgspec.json.encode([self._url, *asked])).hexdigest()
        return Path(f"newsloom-webhook-{digest[:12]}.cursor")

    def post(self, change: Change) -> None:
        """Tries until the change is taken, or is refused in a way that waiting will not mend."""
        headers = {"Content-Type": "application/json", "Idempotency-Key": change.cursor}
        request, pause = Request(self._url, msgspec.json.encode(change), headers), 1
        while True:
            try:
                return self._opener.open(request, timeout=_TIMEOUT_SECONDS).close()  # type: ignore[no-any-return]
            except HTTPError as error:
                cause = f"the webhook answered {error.code}"
                if error.code < HTTPStatus.INTERNAL_SERVER_ERROR and error.code not in _PASSING:
                    raise NewsloomError(f"{cause}; the next run starts with this change") from None
            except (OSError, HTTPException) as error:
                cause = f"cannot reach the webhook ({getattr(error, 'reason', error)})"
            warn(f"{cause}; trying again in {pause} s")
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
