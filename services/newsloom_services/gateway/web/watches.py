"""Watches and mutes: their page and forms, and an Atom feed of each watch."""

import re
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import Any

import numpy as np
from aiohttp import web

from newsloom.catalog.corrections import parse_id
from newsloom.catalog.filters import (
    Filter,
    parse_filter,
    stopping,
    tracking,
    watching,
)
from newsloom.catalog.queries import Queries
from newsloom.decisions import Edit, Level, Mute, Watch
from newsloom.errors import NewsloomError
from newsloom_services.gateway.web.corrections import submit
from newsloom_services.gateway.web.selection import paging_of
from newsloom_services.gateway.web.site import Form, Site, field, link, read_form

_ENTRIES = 50
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


async def page(site: Site, request: web.Request) -> web.Response:
    def ask(queries: Queries) -> dict[str, Any]:
        muted = queries.reader.topics_by_id(sorted(queries.columns.muted))
        return {"watches": queries.watches(paging_of(request.query)), "muted": muted}

    return site.page(request, "watches.html", **await site.read(ask))


async def feed(site: Site, request: web.Request) -> web.Response:
    """The latest to arrive, so that a story with an old date still reaches the reader."""
    name, now = request.query.get("name", ""), datetime.now(UTC)

    def ask(queries: Queries) -> object:
        found = np.flatnonzero(queries.passing(Filter(watch=(name,))))
        latest, times = found[::-1][:_ENTRIES], queries.columns.time
        # An undated story takes the time of the last dated one before it, which does not change
        # from poll to poll. Row 0 is no story, and has the time 0.
        dated = np.flatnonzero((times >= 0) & (times <= now.timestamp()))
        before = times[dated[np.searchsorted(dated, latest, "right") - 1]]
        return [
            (story, story.published or datetime.fromtimestamp(time, UTC))
            for story, time in zip(queries.story_results(latest.tolist()), before, strict=True)
        ]

    values = {"entries": await site.read(ask), "origin": request.url.origin(), "name": name}
    text = site.page(request, "feed.xml", now=now, **values).text or ""
    return web.Response(text=_NOT_XML.sub(" ", text), content_type="application/atom+xml")


async def save(site: Site, request: web.Request) -> web.Response:
    async def edit(name: str, form: Form) -> Edit:
        names = [line for text in form.get("names", ()) for line in text.splitlines()]
        wanted = parse_filter({**form, "entity": [*form.get("entity", ()), *names]})
        # This refuses a filter that names something which does not exist.
        await site.read(lambda queries: queries.passing(wanted))
        return watching(name, wanted)

    return await _named(site, request, edit)


async def track(site: Site, request: web.Request) -> web.Response:
    async def edit(name: str, form: Form) -> Edit:
        return tracking(name, form.get("example", ()))

    return await _named(site, request, edit)


async def _named(
    site: Site, request: web.Request, edit: Callable[[str, Form], Awaitable[Edit]]
) -> web.Response:
    """If the name is in use, or the form is refused, it comes back with its values."""
    form = await read_form(request)
    name = field(form, "name").strip()
    saved = await site.read(lambda queries: queries.saved_filter(name))
    status, problem = 409, f"The name “{name[:100]}” is in use. Choose another, or replace it."
    if field(form, "replace") or not saved:
        try:
            return await submit(site, await edit(name, form), link("/watches", done="watched"))
        except NewsloomError as error:
            status, problem = site.explain(error)
    return site.page(request, "form.html", status, form=form, problem=problem, in_use=status == 409)


async def update(site: Site, request: web.Request) -> web.Response:
    """Stop a watch, or mark its matches as read."""
    form = await read_form(request)
    name = field(form, "name")
    saved = await site.read(lambda queries: queries.saved_filter(name))
    stop = stopping(name, saved)
    if field(form, "stop"):
        return await submit(site, stop, link("/watches", done="stopped"))
    return await submit(site, Watch(name, saved), "/watches")


async def mute(site: Site, request: web.Request) -> web.Response:
    form = await read_form(request)
    edit = Mute(parse_id(Level.TOPIC, field(form, "topic")), not field(form, "stop"))
    done = "muted" if edit.muted else "unmuted"
    return await submit(site, edit, link(f"/topics/{edit.topic}", done=done))
