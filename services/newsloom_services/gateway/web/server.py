"""The page's server: its addresses, and what surrounds every request."""

import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib.resources import files
from zlib import crc32

from aiohttp import web
from aiohttp.typedefs import Handler

from newsloom.catalog.pages.report import shared_style
from newsloom.catalog.pages.templating import Preferences
from newsloom.story import MAX_ID_LENGTH, MAX_STORY_BYTES
from newsloom_services.gateway.web import (
    api,
    browsing,
    compare,
    corrections,
    event_stream,
    openapi,
    watches,
)
from newsloom_services.gateway.web.access import FEED_PATH, Role
from newsloom_services.gateway.web.site import (
    PREFERENCES_COOKIE,
    Site,
    field,
    json_response,
    own_path,
    read_form,
    redirect,
)
from newsloom_services.gateway.web.system import SystemView
from newsloom_services.runtime.admission import CALLER, Budget
from newsloom_services.settings import InvalidSettingError, address

View = Callable[[Site, web.Request], Awaitable[web.Response]]

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_HEADINGS = {
    400: "That does not make sense",
    403: "Not allowed",
    404: "Not found",
    405: "Not allowed",
    413: "Too large",
    503: "Not available just now",
}
_MESSAGES = {
    404: "There is nothing at this address.",
    405: "This address does not take that kind of request.",
    413: "A story may be 256 KiB at most.",
}
_ASSETS = {"page.css": "text/css", "page.js": "text/javascript", "icon.svg": "image/svg+xml"}
_READING_POSTS = ("/compare", "/login", "/logout", "/preferences")
_YEAR = 365 * 86400
# Two stories, with each byte escaped as three.
_MAX_BODY = 7 * MAX_STORY_BYTES
# Likewise two ids. An address also comes as a header, the referrer.
_MAX_ADDRESS = 32 * MAX_ID_LENGTH
_MAX_PARAMETERS = 1000


class WebServer:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._forms = Budget(total=32 * _MAX_BODY, each=16 * _MAX_BODY, waiting=200)
        self._app = web.Application(middlewares=[self._surround], client_max_size=_MAX_BODY)
        system = SystemView(site.process.bus)
        views: dict[str, View] = {
            "GET /": browsing.overview,
            "GET /topics/{id}": browsing.topic,
            "GET /briefing": browsing.what_is_new,
            "GET /events/{id}": browsing.event,
            "GET /{kind:name|source}": browsing.profile,
            "GET /watches": watches.page,
            f"GET {FEED_PATH}": watches.feed,
            "GET /stories": browsing.stories,
            "GET /story": browsing.story,
            "GET /compare": compare.compare,
            "POST /compare": compare.compare,
            "GET /system": system.page,
            "GET /correct": corrections.choices,
            "GET /corrections": corrections.listing,
            "POST /split": corrections.split,
            "POST /undo": corrections.undo,
            "POST /merge": corrections.merge,
            "POST /move": corrections.move,
            "POST /track": watches.track,
            "POST /mute": watches.mute,
            "POST /watches": watches.save,
            "POST /watches/update": watches.update,
            "POST /preferences": _preferences,
            "GET /api/{kind:stories|events|topics}": api.listing,
            "GET /api/stories/{id:.+}": api.story,
            "GET /api/{kind:events|topics}/{id}": api.group,
            "GET /api/entities": api.entities,
            "GET /api/sources": api.sources,
            "GET /api/tracked": api.tracked,
            "GET /api/watches": api.watches,
            "GET /api/briefing": api.what_is_new,
            "GET /api/link": api.link,
            "GET /api/linked": api.linked,
            "GET /api/system": system.data,
            "GET /api/changes": event_stream.changes,
            "GET /api/openapi.json": openapi.document,
            "GET /login": _login,
            "POST /login": _login,
            "POST /logout": _logout,
            "GET /healthz": _health,
            "GET /static/style.css": _asset(shared_style(), "text/css"),
        }
        for name, kind in _ASSETS.items():
            content = (files(__package__) / "static" / name).read_text("utf-8")
            views[f"GET /static/{name}"] = _asset(content, kind)
        self._app[openapi.ROUTES] = list(views)
        for route, view in views.items():
            method, path = route.split()
            self._app.add_routes([web.route(method, path, self._handler(view))])

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        settings = self._site.process.settings
        # Addresses hold what users search for, so there is no access log.
        runner = web.AppRunner(
            self._app,
            access_log=None,
            shutdown_timeout=1,
            max_line_size=_MAX_ADDRESS,
            max_field_size=_MAX_ADDRESS,
        )
        await runner.setup()
        try:
            try:
                tls = None
                if settings.tls_cert:
                    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
                    tls.load_cert_chain(settings.tls_cert, settings.tls_key)
                await web.TCPSite(
                    runner, settings.host, settings.page_port, ssl_context=tls
                ).start()
            except OSError as error:
                where = address(settings.host, settings.page_port)
                raise InvalidSettingError(f"cannot listen on {where}: {error.strerror}") from None
            yield
        finally:
            await runner.cleanup()

    def _handler(self, view: View) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            return await view(self._site, request)

        return handle

    @web.middleware
    async def _surround(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            response = await self._admitted(request, handler)
        except web.HTTPException as error:
            message = _MESSAGES.get(error.status) or error.text or error.reason
            response = self._failure(request, error.status, message)
        except Exception as error:
            response = self._failure(request, *self._site.explain(error))
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    async def _admitted(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        CALLER.set(request.remote or "")
        if len(request.query) > _MAX_PARAMETERS:
            raise web.HTTPBadRequest(text=f"An address may have {_MAX_PARAMETERS:,} parameters.")
        if not request.body_exists:
            return await self._guarded(request, handler)
        if (request.content_length or 0) > _MAX_BODY:
            raise web.HTTPRequestEntityTooLarge(_MAX_BODY, request.content_length or 0)
        # A compressed form may grow to the limit.
        size = None if "Content-Encoding" in request.headers else request.content_length
        async with self._forms.share(size or _MAX_BODY):
            return await self._guarded(request, handler)

    async def _guarded(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        access = self._site.access
        if request.path != "/healthz":
            access.check_host(request)
        access.check_origin(request)
        is_static = request.path.startswith("/static/") or request.path == "/healthz"
        role = request["role"] = None if is_static else await access.role(request)
        if role is Role.READ and request.method == "POST" and request.path not in _READING_POSTS:
            raise web.HTTPForbidden(text="This token may only read.")
        if role or is_static or request.path == "/login":
            return await handler(request)
        if request.path.startswith("/api/"):
            response = self._failure(request, 401, "Send `Authorization: Bearer` and the token.")
        else:
            # What was pasted for a comparison goes through the sign-in.
            kept = await read_form(request) if request.path == "/compare" else {}
            onward = request.raw_path if request.method == "GET" or kept else "/"
            values = {"onward": onward, "kept": kept, "wrong": False}
            response = self._site.page(request, "login.html", 401, **values)
        is_feed = request.path == FEED_PATH
        response.headers["WWW-Authenticate"] = 'Basic realm="Newsloom"' if is_feed else "Bearer"
        return response

    def _failure(self, request: web.Request, status: int, message: str) -> web.Response:
        if request.path.startswith("/api/"):
            return json_response({"error": message}, status)
        heading = _HEADINGS.get(status, "Something went wrong")
        values = {"heading": heading, "message": message, "status": status}
        return self._site.page(request, "error.html", status, **values)


async def _login(site: Site, request: web.Request) -> web.Response:
    if not site.process.settings.token:
        return redirect("/")
    form = await read_form(request)
    onward = own_path(field(form, "next"))
    kept = {name: values for name, values in form.items() if name not in ("next", "token")}
    if not (role := site.access.role_of(field(form, "token").strip())):
        wrong = request.method == "POST"
        values = {"onward": onward, "kept": kept, "wrong": wrong}
        return site.page(request, "login.html", 401 if wrong else 200, **values)
    response = redirect(onward)
    if kept and onward == "/compare":
        response.set_status(307)
    site.access.start_session(request, response, role)
    return response


async def _logout(site: Site, request: web.Request) -> web.Response:
    response = redirect("/login")
    await site.access.end_session(request, response)
    return response


async def _preferences(site: Site, request: web.Request) -> web.Response:
    form = await read_form(request)
    chosen = Preferences.parse(field(form, "lead"), field(form, "zone"))
    response = redirect(own_path(field(form, "next")))
    value = f"{chosen.lead}:{chosen.zone}"
    response.set_cookie(PREFERENCES_COOKIE, value, max_age=_YEAR, httponly=True, samesite="Lax")
    return response


async def _health(site: Site, request: web.Request) -> web.Response:
    return web.Response(text="ok\n")


def _asset(content: str, kind: str) -> View:
    headers = {"ETag": f'"{crc32(content.encode()):x}"', "Cache-Control": "no-cache"}

    async def view(site: Site, request: web.Request) -> web.Response:
        if request.headers.get("If-None-Match") == headers["ETag"]:
            return web.Response(status=304, headers=headers)
        return web.Response(text=content, content_type=kind, headers=headers)

    return view
