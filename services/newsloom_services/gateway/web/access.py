"""Who may use the page: the Host header, the origin of writes, and the tokens."""

import asyncio
import hmac
import secrets
import socket
import time
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from ipaddress import ip_address
from urllib.parse import urlsplit

from aiohttp import web
from nats.js.kv import KeyValue

from newsloom.wire.status import UnavailableError
from newsloom_services.bus.connection import OUTAGES
from newsloom_services.settings import Settings, is_loopback

FEED_PATH = "/watches/feed"
_SESSION_SECONDS = 14 * 86400
_BUS_SECONDS = 1
_SIGN_OUT_SECONDS = 5


class Role(StrEnum):
    WRITE = "write"
    READ = "read"


class Access:
    """`shared` gives the bucket in which the replicas note the sessions that were ended."""

    def __init__(self, settings: Settings, shared: Callable[[], KeyValue]) -> None:
        self._settings = settings
        self._shared = shared
        self._ended: set[str] = set()
        tokens = {Role.WRITE: settings.token, Role.READ: settings.read_token}
        self._tokens = {role: token for role, token in tokens.items() if token}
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

    async def role(self, request: web.Request) -> Role | None:
        """What a request may do, by its token or else its session."""
        if not self._settings.token:
            return Role.WRITE
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "basic" and request.path == FEED_PATH:
            # Feed readers can send a password, and seldom a bearer token.
            with suppress(ValueError):
                return self.role_of(b64decode(token).decode().partition(":")[2])
        if scheme.lower() == "bearer" and (role := self.role_of(token)):
            return role
        session, role = self._session(request)
        return None if role is None or await self._has_ended(session) else role

    def role_of(self, given: str) -> Role | None:
        return next((role for role, token in self._tokens.items() if _same(given, token)), None)

    def has_cookie(self, request: web.Request) -> bool:
        return bool(self._tokens) and self._cookie in request.cookies

    def start_session(self, request: web.Request, response: web.StreamResponse, role: Role) -> None:
        session = f"{int(time.time()) + _SESSION_SECONDS}-{secrets.token_hex(8)}"
        response.set_cookie(
            self._cookie,
            _signed(session, self._tokens[role]),
            max_age=_SESSION_SECONDS,
            httponly=True,
            samesite="Lax",
            # The origin shows TLS also where a proxy ends it.
            secure=request.secure or request.headers.get("Origin", "").startswith("https:"),
        )

    async def end_session(self, request: web.Request, response: web.StreamResponse) -> None:
        """The bus tells the other replicas. Without it nothing changes, so a retry can work."""
        session, role = self._session(request)
        if role:
            try:
                async with asyncio.timeout(_SIGN_OUT_SECONDS):
                    await self._shared().put(f"ended.{session}", b"true")
            except OUTAGES:
                raise UnavailableError(
                    "the gateway cannot reach the bus, so you are still signed in: try again"
                ) from None
            self._ended.add(session)
        response.del_cookie(self._cookie)

    def _session(self, request: web.Request) -> tuple[str, Role | None]:
        cookie = request.cookies.get(self._cookie, "")
        session = cookie.partition(".")[0]
        for role, token in self._tokens.items():
            if _same(cookie, _signed(session, token)) and int(session.split("-")[0]) > time.time():
                return session, role
        return session, None

    async def _has_ended(self, session: str) -> bool:
        """Without the bus the page can still be read, and this replica goes by what it knows."""
        with suppress(*OUTAGES):
            async with asyncio.timeout(_BUS_SECONDS):
                await self._shared().get(f"ended.{session}")
            self._ended.add(session)
        return session in self._ended


def _signed(session: str, token: str) -> str:
    """Any replica can check it, and it does not reveal the token."""
    message = f"session {session}".encode(errors="replace")
    return f"{session}.{hmac.new(token.encode(), message, 'sha256').hexdigest()}"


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
