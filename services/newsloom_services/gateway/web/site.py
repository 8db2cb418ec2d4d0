"""What every view has at hand: the read model, the other services and the templates."""

import asyncio
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, urlencode

import msgspec
from aiohttp import web
from grpc import StatusCode
from jinja2 import Environment

from newsloom.catalog.filters import Filter, InvalidQueryError, parse_filter
from newsloom.catalog.pages.evidence import marked
from newsloom.catalog.pages.templating import Preferences, environment
from newsloom.catalog.queries import Queries
from newsloom.catalog.records import StoryResult
from newsloom.decisions import Level
from newsloom.errors import NewsloomError
from newsloom.link import Link
from newsloom.story import Story
from newsloom.v1 import linking_pb2
from newsloom.wire.links import read_link, write_ref
from newsloom.wire.status import UnavailableError
from newsloom.wire.stories import write_level
from newsloom_services.gateway.queries import QueryService
from newsloom_services.gateway.read_model import Answer
from newsloom_services.gateway.relay import LinkRelay
from newsloom_services.gateway.submissions import Submissions
from newsloom_services.gateway.web.access import Access, Role
from newsloom_services.polling import Health
from newsloom_services.runtime.admission import SENDING_SECONDS
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.server import status_of

# Each field's values.
Form = dict[str, list[str]]

PREFERENCES_COOKIE = "newsloom-preferences"
_LINKING_SECONDS = 8
# A path of this site: a browser would take //host and /\host for another's.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
_STATUSES = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.NOT_FOUND: 404,
    StatusCode.RESOURCE_EXHAUSTED: 503,
    StatusCode.UNAVAILABLE: 503,
}


class Site:
    def __init__(
        self,
        process: Process,
        queries: QueryService,
        submissions: Submissions,
        links: LinkRelay,
        feeds: list[Health],
    ) -> None:
        self.process = process
        self.submissions = submissions
        self.feeds = feeds
        self.access = Access(process.settings, lambda: process.collection.metadata)
        self._queries = queries
        self._links = links

    async def read(self, ask: Callable[[Queries], Answer]) -> Answer:
        if not self.process.started.is_set():
            raise UnavailableError("This gateway is still reading the log. Try again shortly.")
        return await self._queries.read(ask)

    async def link(self, a: str | Story, b: str | Story, level: Level) -> Link:
        request = linking_pb2.LinkRequest(level=write_level(level), evidence=True)
        write_ref(a, request.a)
        write_ref(b, request.b)
        with suppress(TimeoutError):
            async with asyncio.timeout(_LINKING_SECONDS):
                return read_link(await self._links.Link(request))
        raise UnavailableError("the linking service does not answer. Nothing is pending: try again")

    async def linked(self, story: str, level: Level) -> list[tuple[StoryResult, Link]]:
        request = linking_pb2.FindLinkedRequest(level=write_level(level))
        write_ref(story, request.story)
        found = (await self._links.FindLinked(request)).stories
        stories = await self.read(lambda queries: queries.stories_by_id([one.id for one in found]))
        return [(stories[one.id], read_link(one.link)) for one in found if one.id in stories]

    def explain(self, error: Exception) -> tuple[int, str]:
        """An HTTP status, and a sentence for the user."""
        code, message = status_of(error)
        sentence = message[:1].upper() + message[1:].removesuffix(".") + "."
        return _STATUSES.get(code, 500), sentence

    def page(
        self, request: web.Request, template: str, code: int = 200, /, **values: Any
    ) -> web.Response:
        query = _grouped(request.query.items())

        def here(**changes: object) -> str:
            passing = dict.fromkeys(("page_token", "back", "anchor", "done"), "")
            return link(request.path, **{**query, **passing, **changes})

        text = (
            _templates(preferences_of(request))
            .get_template(template)
            .render(
                path=request.path,
                typed=request.query,
                here=here,
                signed_in=bool(request.get("role")) and self.access.has_cookie(request),
                may_write=request.get("role") is Role.WRITE,
                **values,
            )
        )
        return web.Response(text=text, status=code, content_type="text/html")


@lru_cache(8)
def _templates(preferences: Preferences) -> Environment:
    templates = environment(preferences, __package__ or "")
    templates.globals.update(link=link, marked=marked)
    templates.filters.update(twice=lambda value: (value, value), parameters=parse_qsl)
    return templates


def preferences_of(request: web.Request) -> Preferences:
    lead, _, zone = request.cookies.get(PREFERENCES_COOKIE, "").partition(":")
    try:
        return Preferences.parse(lead, zone)
    except InvalidQueryError:
        return Preferences()


def filter_of(request: web.Request) -> Filter:
    """Dates are in the reader's zone on the page, and in UTC for programs."""
    preferences = Preferences() if request.path.startswith("/api/") else preferences_of(request)
    return parse_filter(request.query, datetime.now(preferences.zone))


def own_path(path: str) -> str:
    return path if _OWN_PATH.fullmatch(path) else "/"


def link(path: str, /, **query: object) -> str:
    """A list gives its name once for each value."""
    lists = {name: value if isinstance(value, list) else [value] for name, value in query.items()}
    given = urlencode([(name, value) for name in lists for value in lists[name] if value])
    return f"{path}?{given}" if given else path


def redirect(location: str) -> web.Response:
    return web.Response(status=303, headers={"Location": location})


def json_response(value: object, status: int = 200) -> web.Response:
    body = msgspec.json.encode(value)
    return web.Response(body=body, status=status, content_type="application/json")


async def read_form(request: web.Request) -> Form:
    with suppress(ValueError, LookupError, TimeoutError):
        async with asyncio.timeout(SENDING_SECONDS):
            return _grouped((await request.post()).items())
    raise NewsloomError("The form could not be read.")


def _grouped(fields: Iterable[tuple[str, object]]) -> Form:
    form: Form = {}
    for name, value in fields:
        form.setdefault(name, []).append(str(value))
    return form


def field(form: Form, name: str) -> str:
    return form.get(name, [""])[0]
