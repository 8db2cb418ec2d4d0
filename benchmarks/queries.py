"""Each query and page, as a user calls it, on a system that holds the workload."""

import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from random import Random
from statistics import quantiles

from benchmarks.report import Figure
from benchmarks.system import System
from benchmarks.workload import SPAN, START

_CALLS = 40
_WATCHES = 10


def figures(system: System, span: timedelta = SPAN, at_most: float = 100) -> Iterator[Figure]:
    for name, call in _calls(system, span).items():
        # The first search loads the dictionaries, and the first view compiles its template.
        call()
        times = []
        for _ in range(_CALLS):
            start = time.perf_counter()
            call()
            times.append((time.perf_counter() - start) * 1e3)
        slow = quantiles(times, n=20, method="inclusive")[-1]
        yield Figure(f"{name}, 95th percentile", slow, "ms", at_most=at_most)


def _calls(system: System, span: timedelta) -> dict[str, Callable[[], object]]:
    """Arguments vary from call to call, and come from the largest groups, which cost the most."""
    client, pick = system.client, Random(0).choice
    topics = client.topics(order="coverage").page().items
    events = client.events(order="coverage").page().items
    stories = client.stories().page(100).items
    names = [name for topic in topics for name in topic.people[:1] + topic.places[:1]]
    searches = [" ".join(terms[:2]) for topic in topics for terms in topic.terms.values()]
    texts = [client.story(story.id).text or story.title for story in stories[:20]]
    kinds = [topic.type for topic in topics]
    times = [START + span * share for share in (0, 0.5, 0.9, 0.99)]
    orders = ["top", "coverage", "growth", "newest"]
    watches = [f"watch {number}" for number in range(_WATCHES)]
    for watch in watches:
        client.save_watch(watch, entity=[pick(names) for _ in range(3)])
    client.track("tracked", [client.stories(topic=topics[0].id).page(1).items[0].id])
    page = system.get

    return {
        "Get a story": lambda: client.story(pick(stories).id),
        "Get an event": lambda: client.event(pick(events).id),
        "Get a topic": lambda: client.topic(pick(topics).id),
        "List topics": lambda: client.topics(since=pick(times), order=pick(orders)).page(),
        "List topics by type": lambda: client.topics(type=pick(kinds)).page(),
        "List events by entity": lambda: client.events(entity=pick(names)).page(),
        "List entities": lambda: client.entities(since=pick(times)).page(),
        "List stories by source": lambda: client.stories(source=pick(stories).source).page(),
        "Search stories": lambda: client.stories(query=pick(searches)).page(),
        "Search topics": lambda: client.topics(query=pick(searches)).page(),
        "Linked stories": lambda: client.linked(pick(stories).id),
        "Start watching an entity": lambda: client.watch(entity=pick(names)),
        "Search with a phrase, OR and NOT": lambda: client.stories(
            query=f'"{pick(searches)}" OR {pick(names)} NOT {pick(names)}'
        ).page(),
        "Search entities": lambda: client.entities(pick(names)[:3]).page(),
        "List sources": lambda: client.sources(since=pick(times)).page(),
        "List corrections": lambda: client.corrections().page(),
        "List a tracked topic's stories": lambda: client.stories(tracked="tracked").page(),
        f"List {_WATCHES} watches": lambda: client.watches().page(),
        "Briefing": lambda: client.briefing(since=pick(times[2:])),
        "JSON: topics": lambda: page("/api/topics", order=pick(orders)),
        "JSON: a search": lambda: page("/api/stories", query=pick(searches)),
        "JSON: entities": lambda: page("/api/entities"),
        "JSON: the briefing": lambda: page("/api/briefing"),
        "JSON: a link": lambda: page("/api/link", a=pick(stories).id, b=pick(stories).id),
        "JSON: linked stories": lambda: page("/api/linked", id=pick(stories).id),
        "JSON: the first changes": lambda: page("/api/changes", cursor=0),
        "JSON: the API's description": lambda: page("/api/openapi.json"),
        "A watch's Atom feed": lambda: page("/watches/feed", name=pick(watches)),
        "Page: what happened": lambda: page("/", period=pick(["1d", "7d", "all"])),
        "Page: the briefing": lambda: page("/briefing", period=pick(["1d", "7d"])),
        "Page: an event": lambda: page(f"/events/{pick(events).id}"),
        "Page: a name": lambda: page("/name", name=pick(names)),
        "Page: a search": lambda: page("/", query=pick(searches)),
        "Page: a topic": lambda: page(f"/topics/{pick(topics).id}"),
        "Page: a story": lambda: page("/story", id=pick(stories).id),
        "Page: compare": lambda: page("/compare", a=pick(stories).id, b=pick(stories).id),
        "Page: compare pasted texts": lambda: system.post(
            "/compare", a_text=pick(texts), b_text=pick(texts)
        ),
        "Page: a source": lambda: page("/source", name=pick(stories).source),
        "Page: stories": lambda: page("/stories", query=pick(searches)),
        "Page: watches": lambda: page("/watches"),
        "Page: correct a topic": lambda: page("/correct", level="topic", id=pick(topics).id),
        "Page: corrections": lambda: page("/corrections"),
        "Page: system": lambda: page("/system"),
    }
