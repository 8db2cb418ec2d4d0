"""The OpenAPI description of the JSON API, from its routes and the types of what they call."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from importlib.metadata import version
from typing import Annotated, Any, NamedTuple, TypedDict, get_type_hints

import msgspec
from aiohttp import web

from newsloom.analysed import Kind
from newsloom.catalog.filters import MAX_PAGE_SIZE, Filter, Order, Paging
from newsloom.catalog.queries import Queries
from newsloom.catalog.records import Briefing, Change, StoryResult
from newsloom.decisions import Level
from newsloom_services.gateway.web.site import Site, json_response
from newsloom_services.gateway.web.system import Service
from newsloom_services.polling import Health

# The server's routes, such as "GET /api/{kind:events|topics}/{id}".
ROUTES = web.AppKey("routes", list[str])

_CHOICE = re.compile(r"\{\w+:([\w|]+)\}")
_SCHEMAS = "#/components/schemas/{name}"
_EVENT_STREAM = "/api/changes"
_KINDS = [kind.name.lower() for kind in Kind if kind < Kind.CONTENT]


class Fault(TypedDict):
    error: str


class SharedTerm(TypedDict):
    a: str
    b: str
    kind: str
    share: float


class Difference(TypedDict):
    kind: str
    a: list[str]
    b: list[str]


class Evidence(TypedDict):
    terms: list[SharedTerm]
    components: dict[str, float]
    similarity: float
    differences: list[Difference]


class Link(TypedDict):
    linked: bool
    score: float
    corrected: bool
    evidence: Evidence | None


class LinkedStory(Link):
    story: StoryResult


class LinkedStories(TypedDict):
    items: list[LinkedStory]


class Rejection(TypedDict):
    time: datetime
    id: str
    stage: str
    cause: str
    message: str


class System(TypedDict):
    collection: str
    services: list[Service]
    feeds: list[Health]
    story_count: int | None
    waiting: int
    rejection_count: int
    rejections: list[Rejection]


class _Operation(NamedTuple):
    summary: str
    answer: Any
    parameters: dict[str, Any]
    required: tuple[str, ...] = ()


# A time may be written in more ways than a date-time is.
_FILTERS = {
    field.name: str if field.type == datetime | None else field.type
    for field in msgspec.structs.fields(Filter)
}
# How an address spells a query's argument of each type.
_PARAMETERS: dict[Any, dict[str, Any]] = {
    Filter: _FILTERS,
    Order: {"order": Order},
    Paging: {"page_size": Annotated[int, msgspec.Meta(ge=0, le=MAX_PAGE_SIZE)], "page_token": str},
    Kind | None: {"kind": Annotated[str, msgspec.Meta(extra_json_schema={"enum": _KINDS})]},
    str: {"name": str},
}


def _listing(summary: str, query: Callable[..., object]) -> _Operation:
    hints = get_type_hints(query)
    answer = hints.pop("return")
    parameters = [_PARAMETERS[hint] for hint in hints.values() if hint in _PARAMETERS]
    return _Operation(summary, answer, {name: it[name] for it in parameters for name in it})


def _getting(summary: str, query: Callable[..., object]) -> _Operation:
    key, answer = get_type_hints(query).values()
    return _Operation(summary, answer, {"id": key}, ("id",))


_OPERATIONS = {
    "/api/stories": _listing("List stories", Queries.stories),
    "/api/events": _listing("List events", Queries.events),
    "/api/topics": _listing("List topics", Queries.topics),
    "/api/entities": _listing("List people, places and organisations", Queries.entities),
    "/api/sources": _listing("List outlets", Queries.sources),
    "/api/tracked": _listing("List tracked topics", Queries.tracked),
    "/api/watches": _listing("List watches, with their new matches", Queries.watches),
    "/api/briefing": _Operation("Tell what is new in a period", Briefing, _FILTERS),
    "/api/stories/{id}": _getting("Get a story, with its text", Queries.story),
    "/api/events/{id}": _getting("Get an event", Queries.event),
    "/api/topics/{id}": _getting("Get a topic", Queries.topic),
    "/api/link": _Operation(
        "Decide whether two stories are linked",
        Link,
        {"a": str, "b": str, "level": Level},
        ("a", "b"),
    ),
    "/api/linked": _Operation(
        "Find the stories linked to one", LinkedStories, {"id": str, "level": Level}, ("id",)
    ),
    _EVENT_STREAM: _Operation(
        "Follow changes as server-sent events, each with one change as its data",
        Change,
        {**_FILTERS, "cursor": str},
    ),
    "/api/system": _Operation("Get the state of the services and the feeds", System, {}),
    "/api/openapi.json": _Operation("Get this description", dict[str, Any], {}),
}


async def document(site: Site, request: web.Request) -> web.Response:
    return json_response(describe(request.app[ROUTES], guarded=bool(site.process.settings.token)))


def describe(routes: Iterable[str], *, guarded: bool) -> dict[str, Any]:
    """Every route under /api is listed. A test sees that none is left without its details."""
    operations = {
        path: _OPERATIONS.get(path, _Operation("", Any, {})) for path in _api_paths(routes)
    }
    types = [Fault]
    for operation in operations.values():
        types += [operation.answer, *operation.parameters.values()]
    schemas, components = msgspec.json.schema_components(types, ref_template=_SCHEMAS)
    schema_of = dict(zip(types, schemas, strict=True))
    return {
        "openapi": "3.1.0",
        "info": {"title": "Newsloom", "version": version("newsloom")},
        "paths": {path: {"get": _get(path, it, schema_of)} for path, it in operations.items()},
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{"token": []}] if guarded else [],
    }


def _api_paths(routes: Iterable[str]) -> Iterator[str]:
    for route in routes:
        if " /api/" in route:
            path = route.removeprefix("GET ")
            choice = _CHOICE.search(path)
            for name in choice[1].split("|") if choice else [""]:
                yield re.sub(r":[^}]*", "", _CHOICE.sub(name, path))


def _get(path: str, operation: _Operation, schema_of: dict[Any, Any]) -> dict[str, Any]:
    def response(description: str, kind: Any, media: str = "application/json") -> dict[str, Any]:
        return {"description": description, "content": {media: {"schema": schema_of[kind]}}}

    media = "text/event-stream" if path == _EVENT_STREAM else "application/json"
    return {
        "operationId": "_".join(
            re.findall(r"\w+", path.replace("/api", "get").replace("{", "by "))
        ),
        "summary": operation.summary,
        "parameters": [
            {
                "name": name,
                "in": "path" if f"{{{name}}}" in path else "query",
                "required": name in operation.required,
                "schema": schema_of[kind],
            }
            for name, kind in operation.parameters.items()
        ],
        "responses": {
            "200": response("The answer", operation.answer, media),
            "default": response("A fault: 400, 401, 403, 404 or 503", Fault),
        },
    }
