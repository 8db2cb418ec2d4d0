"""What every view has at hand: the read model, the other services and the templates."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

import msgspec
from aiohttp import web
from grpc import StatusCode

from newsloom.catalog.pages.evidence import marked
from newsloom.catalog.pages.templating import environment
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
from newsloom_services.gateway.read_model import Answer, ReadModel
from newsloom_services.gateway.relay import LinkRelay
from newsloom_services.gateway.submissions import Submissions
from newsloom_services.gateway.web.access import Access
from newsloom_services.polling import Health
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.server import status_of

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
        model: ReadModel,
        submissions: Submissions,
        links: LinkRelay,
        feeds: list[Health],
    ) -> None:
        self.process = process
        self.submissions = submissions
        self.feeds = feeds
        self.access = Access(process.settings)
        self._model = model
        self._links = links
        self._templates = environment(__package__ or "")
        self._templates.globals.update(link=link, marked=marked)
        self._templates.filters["twice"] = lambda value: (value, value)

    async def read(self, ask: Callable[[Queries], Answer]) -> Answer:
        if not self.process.started.is_set():
            raise UnavailableError("This gateway is still reading the log. Try again shortly.")
        return await self._model.read(ask)

    async def link(self, a: str | Story, b: str | Story, level: Level) -> Link:
        request = linking_pb2.LinkRequest(level=write_level(level), evidence=True)
        write_ref(a, request.a)
        write_ref(b, request.b)
        return read_link(await self._links.Link(request))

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
        def here(**changes: object) -> str:
            query = {name: request.query.getall(name) for name in request.query}
            return link(request.path, **{**query, "page_token": "", "anchor": "", **changes})

        text = self._templates.get_template(template).render(
            path=request.path,
            typed=request.query,
            here=here,
            signed_in=self.access.has_session(request),
            **values,
        )
        return web.Response(text=text, status=code, content_type="text/html")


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


async def read_form(request: web.Request) -> dict[str, list[str]]:
    """Each field's values."""
    with suppress(ValueError, LookupError):
        form = await request.post()
        return {name: [str(value) for value in form.getall(name)] for name in form}
    raise NewsloomError("The form could not be read.")


def field(form: dict[str, list[str]], name: str) -> str:
    return form.get(name, [""])[0]
