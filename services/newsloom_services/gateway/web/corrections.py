"""Correcting events and topics: the forms, and the list of what was done."""

import asyncio
from contextlib import suppress
from typing import Any

from aiohttp import web

from newsloom.catalog.corrections import (
    describe,
    get_correction,
    list_corrections,
    parse_id,
    splitting,
)
from newsloom.catalog.filters import Filter, Order, Paging, parse_filter, parse_level
from newsloom.catalog.queries import Queries
from newsloom.catalog.records import Group, Page
from newsloom.decisions import Edit, Level, Merge, Move, Undo
from newsloom.errors import NotFoundError
from newsloom.wire.edits import write_edit
from newsloom_services.gateway.web.site import Form, Site, field, link, read_form, redirect

_MEMBERS_A_PAGE = 100
_CANDIDATES = 8
# After this long, the reader is told that the change is pending.
_PATIENCE_SECONDS = 8


async def choices(site: Site, request: web.Request) -> web.Response:
    """An event or a topic with its members, beside another that a search has found."""
    typed = request.query
    level = parse_level(typed.get("level", ""))
    paging = Paging(_MEMBERS_A_PAGE, typed.get("page_token", ""))

    def ask(queries: Queries) -> dict[str, Any]:
        group = _group(queries, level, typed.get("id", ""))
        values = {"group": group, "members": _members(queries, level, group, paging)}
        if typed.get("other"):
            other = _group(queries, level, typed["other"])
            others_members = _members(queries, level, other, Paging(_CANDIDATES))
            return values | {"other": other, "others_members": others_members}
        found = _candidates(queries, level, group, typed.get("query", "").strip())
        return values | {"other": None, "candidates": [one for one in found if one.id != group.id]}

    return site.page(request, "correct.html", level=level, **await site.read(ask))


def _group(queries: Queries, level: Level, text: str) -> Group:
    return (queries.topic if level is Level.TOPIC else queries.event)(parse_id(level, text))


def _members(queries: Queries, level: Level, group: Group, paging: Paging) -> Page[Any]:
    if level is Level.TOPIC:
        return queries.events(Filter(topic=(group.id,)), Order.COVERAGE, paging)
    return queries.stories(Filter(event=(group.id,)), Order.OLDEST, paging)


def _candidates(queries: Queries, level: Level, group: Group, query: str) -> list[Group]:
    """What a search finds; without one, those that the group's stories also fit."""
    reader, is_topic = queries.reader, level is Level.TOPIC
    if not query:
        close = [other.id for other in getattr(group, f"other_{level}s")]
        return [*(reader.topics_by_id if is_topic else reader.events_by_id)(close)]
    found: list[Group] = []
    if query.isdecimal():
        with suppress(NotFoundError):
            found.append(_group(queries, level, query))
    search = queries.topics if is_topic else queries.events
    return [*found, *search(parse_filter({"query": query}), Order.TOP, Paging(_CANDIDATES)).items]


async def listing(site: Site, request: web.Request) -> web.Response:
    done, paging = request.query.get("done", ""), Paging(0, request.query.get("page_token", ""))
    number = parse_id("correction", done) if done.isdecimal() else 0

    def ask(queries: Queries) -> dict[str, Any]:
        return {
            "corrections": list_corrections(queries.connection, paging),
            "done": number and get_correction(queries.connection, number),
        }

    return site.page(request, "corrections.html", describe=describe, **await site.read(ask))


async def merge(site: Site, request: web.Request) -> web.Response:
    form = await read_form(request)
    level = parse_level(field(form, "level"))
    a, b = (parse_id(level, field(form, name)) for name in "ab")
    return await submit(site, Merge(level, a, b))


async def move(site: Site, request: web.Request) -> web.Response:
    form = await read_form(request)
    return await submit(site, Move(field(form, "id"), _destination(form, Level.EVENT)))


async def split(site: Site, request: web.Request) -> web.Response:
    form = await read_form(request)
    level, members = parse_level(field(form, "level")), form.get("member", [])
    return await submit(site, splitting(level, members, _destination(form, Level.TOPIC)))


async def undo(site: Site, request: web.Request) -> web.Response:
    form = await read_form(request)
    return await submit(site, Undo(parse_id("correction", field(form, "correction"))))


def _destination(form: Form, level: Level) -> int:
    return parse_id(level, text) if (text := field(form, level)) else 0


async def submit(site: Site, edit: Edit, then: str = "") -> web.Response:
    """Ends on the page `then`, or else on a message that says what was done."""
    position = await site.submissions.store_edit(write_edit(edit))
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            outcome = await site.submissions.outcome(position)
    except TimeoutError:
        return redirect(link("/corrections", done="pending"))
    return redirect(then or link("/corrections", done=outcome.correction or "nothing"))
