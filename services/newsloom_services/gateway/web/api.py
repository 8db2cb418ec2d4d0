"""The page's data as JSON. The records and filters are those of the client."""

from collections.abc import Callable

from aiohttp import web

from newsloom.catalog.briefing import briefing
from newsloom.catalog.filters import (
    Filter,
    Paging,
    parse_kind,
    parse_level,
    parse_name,
    parse_number,
    parse_order,
)
from newsloom.catalog.pages.evidence import evidence_record
from newsloom.catalog.queries import Queries
from newsloom_services.gateway.web.selection import paging_of
from newsloom_services.gateway.web.site import Site, filter_of, json_response

_LISTS: dict[str, Callable[..., object]] = {
    "stories": Queries.stories,
    "events": Queries.events,
    "topics": Queries.topics,
}


async def listing(site: Site, request: web.Request) -> web.Response:
    typed, query = request.query, _LISTS[request.match_info["kind"]]
    arguments = filter_of(request), parse_order(typed.get("order", "")), paging_of(typed)
    return json_response(await site.read(lambda queries: query(queries, *arguments)))


async def entities(site: Site, request: web.Request) -> web.Response:
    arguments = *_naming(request), parse_kind(request.query.get("kind", ""))
    return json_response(await site.read(lambda queries: queries.entities(*arguments)))


async def sources(site: Site, request: web.Request) -> web.Response:
    arguments = _naming(request)
    return json_response(await site.read(lambda queries: queries.sources(*arguments)))


def _naming(request: web.Request) -> tuple[Filter, Paging, str]:
    typed = request.query
    return filter_of(request), paging_of(typed), parse_name(typed.get("name", ""))


async def story(site: Site, request: web.Request) -> web.Response:
    return json_response(await site.read(lambda queries: queries.story(request.match_info["id"])))


async def group(site: Site, request: web.Request) -> web.Response:
    number = parse_number("id", request.match_info["id"])
    get = Queries.event if request.match_info["kind"] == "events" else Queries.topic
    return json_response(await site.read(lambda queries: get(queries, number)))


async def tracked(site: Site, request: web.Request) -> web.Response:
    return json_response(await site.read(lambda queries: queries.tracked(paging_of(request.query))))


async def watches(site: Site, request: web.Request) -> web.Response:
    return json_response(await site.read(lambda queries: queries.watches(paging_of(request.query))))


async def what_is_new(site: Site, request: web.Request) -> web.Response:
    return json_response(await site.read(lambda queries: briefing(queries, filter_of(request))))


async def link(site: Site, request: web.Request) -> web.Response:
    typed = request.query
    level = parse_level(typed.get("level", ""))
    decision = await site.link(typed.get("a", ""), typed.get("b", ""), level)
    return json_response(evidence_record(decision))


async def linked(site: Site, request: web.Request) -> web.Response:
    typed = request.query
    found = await site.linked(typed.get("id", ""), parse_level(typed.get("level", "")))
    return json_response({"items": [{"story": one, **evidence_record(it)} for one, it in found]})
