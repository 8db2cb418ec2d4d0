"""Queries by CPU time, on a catalog filled directly: `python -m benchmarks.catalog CORPORA`.

The workload is decided once. Copies follow it, with their own ids, times and events, their text
turned about, and a share of names that no earlier story had.
"""

import dataclasses
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from statistics import quantiles
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from benchmarks.parts import run_parts
from benchmarks.report import Figure, print_figures
from benchmarks.workload import GROWN, SPAN, START, STORIES, scaled, workload
from newsloom import Pipeline
from newsloom.catalog.briefing import briefing
from newsloom.catalog.database import connect
from newsloom.catalog.filters import Filter, Order, Paging, parse_filter
from newsloom.catalog.queries import Queries
from newsloom.catalog.reader import Reader
from newsloom.catalog.server_catalog import ServerCatalog
from newsloom.decisions import Delete, EventDecision, Outcome, Placement, TopicDecision, Update

_BATCH = 256
_CALLS = 20


def report(corpora: Path, scale: float) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "catalog.sqlite"
        print_figures("Filling a catalog", fill(path, corpora, scale))
        print_figures("Queries on it: CPU time, 95th percentile", ask(path))


def fill(path: Path, corpora: Path, scale: float) -> Iterator[Figure]:
    decided = Pipeline(keep_text=False).stream(list(workload(corpora, scaled(STORIES, scale))))
    originals = [update for update in decided if update.events.placement]
    catalog, count, spent = ServerCatalog(path), scaled(GROWN, scale), 0.0

    def record(updates: list[Update]) -> float:
        sequence, start = catalog.progress()[0] + 1, time.process_time()
        catalog.record(updates, sequence, sequence)
        return time.process_time() - start

    for first in range(0, count, _BATCH):
        numbers = range(first, min(first + _BATCH, count))
        spent += record([_copy(originals, number, count) for number in numbers])
    yield Figure(f"CPU time to record each of {count:,} stories", spent / count * 1e3, "ms")
    deletion = EventDecision(Outcome.EDITED, "1", edit=Delete("1"))
    yield Figure("To delete one", record([Update(deletion, TopicDecision())]) * 1e3, "ms")
    yield Figure("The file, for each story", path.stat().st_size / count / 1e3, "KB")
    catalog.connection.close()


def _copy(originals: list[Update], number: int, count: int) -> Update:
    copy, place = divmod(number, len(originals))
    events, topics = originals[place].events, originals[place].topics
    assert events.analysed
    story, published = events.analysed.story, START + SPAN * number / count
    cut = story.text.find("\n", len(story.text) * copy // 10) + 1
    text = story.text[cut:] + story.text[:cut]
    names = tuple(
        name if name.entity else replace(name, text=f"{name.text}{'x' * (copy // 2)}")
        for name in events.analysed.names
    )
    story = dataclasses.replace(story, id=str(number), text=text, published=published)
    event = events.event + copy * len(originals)
    analysed = replace(events.analysed, story=story, names=names)
    placement = Placement(number + 1, published.timestamp(), number + 1, b"")
    return Update(
        EventDecision(Outcome.ASSIGNED, story.id, event, analysed=analysed, placement=placement),
        TopicDecision(event, topics.topic + copy // 2 * len(originals)),
    )


def ask(path: Path) -> Iterator[Figure]:
    queries = Queries(Reader(connect(path)))
    start = time.process_time()
    queries.stories(Filter(query=("news 新闻",)), Order.TOP, Paging())
    yield Figure("The first search", time.process_time() - start, "s")
    for name, call in _calls(queries).items():
        times = []
        for _ in range(_CALLS):
            start = time.process_time()
            call()
            times.append((time.process_time() - start) * 1e3)
        yield Figure(name, quantiles(times, n=20, method="inclusive")[-1], "ms")


def _calls(queries: Queries) -> dict[str, Callable[[], object]]:
    """Arguments vary from call to call, and are the commonest, which cost the most."""
    pick, page = Random(0).choice, Paging()
    topics = queries.topics(Filter(), Order.COVERAGE, page).items
    names = [entity.name for entity in queries.entities(Filter(), Paging(40)).items]
    sources = [source.name.split()[0] for source in queries.sources(Filter(), page).items]
    searches = [" ".join(terms[:2]) for topic in topics for terms in topic.terms.values()]
    phrases = [" ".join(topic.headline.split()[:4])[:24] for topic in topics]

    def listing(method: Callable[..., object], **typed: object) -> object:
        return method(parse_filter(typed), Order.TOP, page)

    return {
        "Search stories": lambda: listing(queries.stories, query=pick(searches)),
        "Search topics": lambda: listing(queries.topics, query=pick(searches)),
        "A phrase": lambda: listing(queries.stories, query=f'"{pick(phrases)}"'),
        "One name OR another": lambda: listing(
            queries.stories, query=f"{pick(names)} OR {pick(names)}"
        ),
        "Stories by entity": lambda: listing(queries.stories, entity=pick(names)),
        "Events by entity": lambda: listing(queries.events, entity=pick(names)),
        "Stories by source": lambda: listing(queries.stories, source=pick(sources)),
        "Topics that are not routine": lambda: listing(
            queries.topics, routine=False, since=START + SPAN * pick(range(100)) / 1000
        ),
        "A briefing": lambda: briefing(
            queries, Filter(since=START + SPAN * pick(range(700, 1000)) / 1000)
        ),
        "List entities": lambda: queries.entities(Filter(), page),
        "Search entities": lambda: queries.entities(Filter(), page, pick(names)[:3]),
        "List sources": lambda: queries.sources(Filter(), page),
    }


if __name__ == "__main__":
    run_parts("python -m benchmarks.catalog", {"catalog": "benchmarks.catalog:report"})
