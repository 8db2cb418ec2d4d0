"""The views of what is stored: what happened, a topic, the stories, and a story."""

import asyncio
from typing import Any

import numpy as np
from aiohttp import web

from newsloom.catalog.filters import MAX_PAGE_SIZE, Filter, Order, Paging, parse_number, parse_order
from newsloom.catalog.names import labels_of
from newsloom.catalog.pages.evidence import shared_words
from newsloom.catalog.pages.timeline import numbers_of, timeline
from newsloom.catalog.queries import Queries
from newsloom.catalog.records import StoryResult
from newsloom.decisions import Level
from newsloom.errors import NewsloomError
from newsloom.gloss.readings import has_chinese
from newsloom.gloss.words import shipped_glosser
from newsloom_services.bus.connection import OUTAGES
from newsloom_services.gateway.web.selection import select
from newsloom_services.gateway.web.site import Site, link, redirect

_EVENTS_A_PAGE = 25
_STORIES_A_SIDE = 3
_EXAMPLES = 4
# A story is shown without its links rather than wait longer for them.
_LINKING_SECONDS = 5


async def overview(site: Site, request: web.Request) -> web.Response:
    def ask(queries: Queries) -> dict[str, Any]:
        selection = select(queries, request.query)
        wanted = selection.wanted
        return {
            "selection": selection,
            "topics": queries.topics(wanted, selection.order, selection.paging),
            "story_count": len(queries.counted_stories(Level.TOPIC, wanted)),
            "tracked": queries.tracked(Paging(MAX_PAGE_SIZE)).items,
        }

    return site.page(request, "overview.html", **await site.read(ask))


async def stories(site: Site, request: web.Request) -> web.Response:
    def ask(queries: Queries) -> dict[str, Any]:
        selection = select(queries, request.query)
        return {
            "selection": selection,
            "stories": queries.stories(selection.wanted, selection.order, selection.paging),
            "tracked": queries.tracked(Paging(MAX_PAGE_SIZE)).items,
        }

    return site.page(request, "stories.html", **await site.read(ask))


async def topic(site: Site, request: web.Request) -> web.Response:
    number = parse_number("id", request.match_info["id"])
    order = parse_order(request.query.get("order") or Order.OLDEST)
    paging = Paging(_EVENTS_A_PAGE, request.query.get("page_token", ""))

    def ask(queries: Queries) -> dict[str, Any]:
        topic = queries.topic(number)
        events = queries.events(Filter(topic=(topic.id,)), order, paging)
        moments = timeline(queries.reader, events.items, _STORIES_A_SIDE)
        numbers = numbers_of(moments)
        return {
            "topic": topic,
            "events": events,
            "moments": moments,
            "stories": dict(zip(numbers, queries.story_results(numbers), strict=True)),
            "others": queries.reader.topics_by_id([other.id for other in topic.other_topics]),
            "examples": _examples(queries, topic.id),
        }

    values = await site.read(ask)
    if values["topic"].id != number:
        return redirect(link(f"/topics/{values['topic'].id}"))
    return site.page(request, "topic.html", order=order, **values)


async def story(site: Site, request: web.Request) -> web.Response:
    def ask(queries: Queries) -> dict[str, Any]:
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
    pieces = shipped_glosser().pieces(story.text, labels_of(queries.connection, story.id))
    return [(words, english if has_chinese(words) else "") for words, english in pieces]


def _examples(queries: Queries, topic: int) -> list[str]:
    """The latest story of each of a topic's largest events, which stand for it in tracking."""
    columns = queries.columns
    members = columns.members(Level.TOPIC, [topic])[::-1]
    _, latest, sizes = np.unique(columns.event[members], return_index=True, return_counts=True)
    chosen = members[latest[(-sizes).argsort(kind="stable")[:_EXAMPLES]]]
    return [story.id for story in queries.reader.assignments(chosen)]
