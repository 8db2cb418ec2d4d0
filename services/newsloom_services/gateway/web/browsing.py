"""The views of what is stored: what happened, a topic, an event, a name, an outlet, a story."""

import asyncio
from collections.abc import Callable
from typing import Any

import numpy as np
from aiohttp import web
from msgspec.structs import replace

from newsloom.catalog.briefing import briefing, folded
from newsloom.catalog.coverage import Counted, rank
from newsloom.catalog.filters import (
    MAX_PAGE_SIZE,
    InvalidQueryError,
    Order,
    Paging,
    parse_filter,
    parse_number,
    parse_order,
)
from newsloom.catalog.names import names_of
from newsloom.catalog.pages.evidence import shared_words
from newsloom.catalog.pages.timeline import MILESTONES, milestones, rows_of, timeline
from newsloom.catalog.queries import Queries
from newsloom.catalog.records import Page, StoryResult
from newsloom.decisions import Level
from newsloom.errors import NewsloomError, NotFoundError
from newsloom.gloss.readings import has_chinese
from newsloom.gloss.words import shipped_glosser
from newsloom_services.bus.connection import OUTAGES
from newsloom_services.gateway.web.selection import PERIODS, Selection, select
from newsloom_services.gateway.web.site import Site, filter_of, redirect

Values = dict[str, Any]

_EVENTS_A_PAGE = 25
_STORIES_A_SIDE = 3
_EXAMPLES = 4
_OUTLETS = 100
_OF_A_PROFILE = Paging(10)
# A story is shown without its links rather than wait longer for them.
_LINKING_SECONDS = 5


async def overview(site: Site, request: web.Request) -> web.Response:
    def ask(queries: Queries, selection: Selection) -> Values:
        wanted = selection.wanted
        unfolded = queries.counted(Level.TOPIC, wanted).sizes(queries.columns.topics)
        # Whoever searches wants all that matches.
        browsing = not (wanted.query or wanted.entity or wanted.watch or "unfold" in request.query)
        shown = folded(wanted) if browsing else wanted
        topics = queries.topics(shown, selection.order, selection.paging, summaries=False)
        return {
            "topics": topics,
            "story_count": len(queries.counted(Level.TOPIC, shown).stories),
            "folded_count": np.count_nonzero(unfolded) - topics.total,
            "match_count": np.count_nonzero(queries.passing(wanted)),
        }

    return await _filtered(site, request, "overview.html", ask)


async def what_is_new(site: Site, request: web.Request) -> web.Response:
    def ask(queries: Queries, selection: Selection) -> Values:
        # With no start a briefing would be of one day.
        wanted = replace(selection.wanted, since=selection.wanted.since or selection.dates[0])
        return {"briefing": briefing(queries, wanted)}

    return await _filtered(site, request, "briefing.html", ask, "1d")


async def stories(site: Site, request: web.Request) -> web.Response:
    def ask(queries: Queries, selection: Selection) -> Values:
        return {"stories": queries.stories(selection.wanted, selection.order, selection.paging)}

    return await _filtered(site, request, "stories.html", ask)


async def _filtered(
    site: Site,
    request: web.Request,
    template: str,
    ask: Callable[[Queries, Selection], Values],
    period: str = "",
) -> web.Response:
    """A view under the form of filters. If they make no sense, the form comes back as it was."""

    def answer(queries: Queries) -> tuple[int, Values]:
        values = {"periods": PERIODS, "tracked": queries.tracked(Paging(MAX_PAGE_SIZE)).items}
        try:
            selection = select(queries, request, period)
            return 200, {"selection": selection, **values, **ask(queries, selection)}
        except (InvalidQueryError, NotFoundError) as error:
            status, problem = site.explain(error)
            return status, {"problem": problem, **values}

    status, values = await site.read(answer)
    return site.page(request, template if status == 200 else "filters.html", status, **values)


async def topic(site: Site, request: web.Request) -> web.Response:
    number, typed = parse_number("id", request.match_info["id"]), request.query
    paging = Paging(_EVENTS_A_PAGE, typed.get("page_token", ""))

    def ask(queries: Queries) -> Values:
        topic = queries.topic(number)
        wanted = replace(filter_of(request), topic=(topic.id,))
        counted = Counted.whole(queries.columns, np.flatnonzero(queries.passing(wanted)))
        total = int(np.count_nonzero(counted.sizes(queries.columns.events)))
        order = typed.get("order") or (Order.TOP if total > MILESTONES else Order.OLDEST)
        events = _events(queries, counted, parse_order(order), paging) if total else Page([], 0, "")
        moments = timeline(queries, events.items, counted, _STORIES_A_SIDE)
        rows = rows_of(moments)
        return {
            "topic": topic,
            "order": order,
            "events": events,
            "moments": moments,
            "stories": dict(zip(rows, queries.story_results(rows), strict=True)),
            "others": queries.reader.topics_by_id([other.id for other in topic.other_topics]),
            "examples": _examples(queries, topic.id),
        }

    values = await site.read(ask)
    if values["topic"].id != number:
        return _to_survivor(request, f"/topics/{values['topic'].id}")
    return site.page(request, "topic.html", **values)


def _events(queries: Queries, counted: Counted, order: Order, paging: Paging) -> Page[int]:
    """A timeline dates an event by its start, so that is what it goes by in either direction."""
    backwards = order is Order.NEWEST
    ids, scores = rank(queries.columns, Level.EVENT, counted, Order.OLDEST if backwards else order)
    if order is Order.TOP:
        return Page(milestones(queries.columns, counted), len(ids), "")
    page, token = paging.cut(ids, -scores if backwards else scores, order)
    return Page(page, len(ids), token)


async def event(site: Site, request: web.Request) -> web.Response:
    number = parse_number("id", request.match_info["id"])

    def ask(queries: Queries) -> Values:
        event, columns = queries.event(number), queries.columns
        stories = columns.events.members([event.id])
        stories = stories[columns.time[stories].argsort(kind="stable")]
        _, firsts, counts = np.unique(columns.source[stories], True, return_counts=True)
        earliest = firsts.argsort()[:_OUTLETS]
        told = queries.story_results(stories[firsts[earliest]].tolist())
        return {
            "event": event,
            "topic": queries.reader.topics_by_id([event.topic])[0],
            "outlets": list(zip(told, counts[earliest].tolist(), strict=True)),
        }

    values = await site.read(ask)
    if values["event"].id != number:
        return _to_survivor(request, f"/events/{values['event'].id}")
    return site.page(request, "event.html", **values)


def _to_survivor(request: web.Request, path: str) -> web.Response:
    return redirect(str(request.rel_url.with_path(path).with_query(request.query)))


async def profile(site: Site, request: web.Request) -> web.Response:
    """Of a person, place or organisation, or of an outlet."""
    part = "entity" if request.match_info["kind"] == "name" else "source"
    if not (name := request.query.get("name", "").strip()):
        raise InvalidQueryError("give a `name`")
    wanted = parse_filter({part: name})

    def ask(queries: Queries) -> Values:
        return {
            "topics": queries.topics(wanted, Order.TOP, _OF_A_PROFILE, summaries=False),
            "stories": queries.stories(wanted, Order.NEWEST, _OF_A_PROFILE),
            "names": queries.entities(wanted, _OF_A_PROFILE).items,
            "sources": queries.sources(wanted, _OF_A_PROFILE),
        }

    return site.page(request, "profile.html", name=name, part=part, **await site.read(ask))


async def story(site: Site, request: web.Request) -> web.Response:
    def ask(queries: Queries) -> Values:
        story = queries.story(request.query.get("id", ""))
        glossed = _glossed(queries, story) if request.query.get("gloss") else []
        return {"story": story, "topic": queries.topic(story.topic), "glossed": glossed}

    values = await site.read(ask)
    try:
        async with asyncio.timeout(_LINKING_SECONDS):
            found = await site.linked(values["story"].id, Level.EVENT)
        linked = [(other, decision.score, shared_words(decision)) for other, decision in found]
    except (NewsloomError, TimeoutError, *OUTAGES):
        linked = None
    return site.page(request, "story.html", linked=linked, **values)


def _glossed(queries: Queries, story: StoryResult) -> list[tuple[str, str]]:
    """The pieces of its text, with the English of those that are Chinese."""
    pieces = shipped_glosser().pieces(story.text, names_of(queries.connection, story.id))
    return [(words, english if has_chinese(words) else "") for words, english in pieces]


def _examples(queries: Queries, topic: int) -> list[str]:
    """The latest story of each of a topic's largest events, which stand for it in tracking."""
    columns = queries.columns
    members = columns.topics.members([topic])[::-1]
    _, latest, sizes = np.unique(columns.events.of[members], return_index=True, return_counts=True)
    chosen = members[latest[(-sizes).argsort(kind="stable")[:_EXAMPLES]]]
    return [story.id for story in queries.reader.assignments(chosen)]
