"""Who may use the page: the Host header, the origin of writes, and the token."""

import hmac
import socket
import time
from ipaddress import ip_address
from urllib.parse import urlsplit

from aiohttp import web

from newsloom_services.settings import Settings, is_loopback

_SESSION_SECONDS = 14 * 86400


class Access:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._public = not is_loopback(settings.host)
        names = ["localhost", settings.host, *settings.page_hosts.split(",")]
        if self._public:
            names.append(socket.gethostname())
        self._names = {_host_name(name.strip()) for name in names} - {""}
        # Browsers share cookies between the ports of a host.
        self._cookie = f"newsloom-{settings.collection}-{settings.page_port}"

    def check_host(self, request: web.Request) -> None:
        """Another site can point its own name at this address, and so read the page as its own."""
        name = _host_name(request.headers.get("Host", ""))
        if not (name in self._names or is_loopback(name) or (self._public and _is_address(name))):
            raise web.HTTPForbidden(
                text="This page does not answer to that host name. If the name is yours, "
                "add it to NEWSLOOM_PAGE_HOSTS."
            )

    def check_origin(self, request: web.Request) -> None:
        if request.method in ("GET", "HEAD"):
            return
        # Every browser sends one of these with a write. Other programs send neither.
        site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
        own_site = site in (None, "same-origin", "none")
        own_origin = origin is None or origin.partition("://")[2].lower() == request.host.lower()
        if not (own_site and own_origin):
            raise web.HTTPForbidden(text="A request from another site may change nothing here.")

    def admits(self, request: web.Request) -> bool:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        bearer = scheme.lower() == "bearer" and self.is_token(token)
        return not self._settings.token or bearer or self.has_session(request)

    def is_token(self, given: str) -> bool:
        return _same(given, self._settings.token)

    def has_session(self, request: web.Request) -> bool:
        cookie = request.cookies.get(self._cookie, "")
        expiry = cookie.partition(".")[0]
        signed = bool(self._settings.token) and _same(cookie, self._session(expiry))
        return signed and int(expiry) > time.time()

    def start_session(self, request: web.Request, response: web.StreamResponse) -> None:
        response.set_cookie(
            self._cookie,
            self._session(str(int(time.time()) + _SESSION_SECONDS)),
            max_age=_SESSION_SECONDS,
            httponly=True,
            samesite="Lax",
            # The origin shows TLS also where a proxy ends it.
            secure=request.secure or request.headers.get("Origin", "").startswith("https:"),
        )

    def end_session(self, response: web.StreamResponse) -> None:
        response.del_cookie(self._cookie)

    def _session(self, expiry: str) -> str:
        """Any replica can check it, and it does not reveal the token."""
        message = f"page session until {expiry}".encode(errors="replace")
        return f"{expiry}.{hmac.new(self._settings.token.encode(), message, 'sha256').hexdigest()}"


def _same(a: str, b: str) -> bool:
    return hmac.compare_digest(a.encode(errors="replace"), b.encode(errors="replace"))


def _host_name(host: str) -> str:
    try:
        return "" if "@" in host or "/" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _is_address(name: str) -> bool:
    try:
        return bool(ip_address(name))
    except ValueError:
        return False
