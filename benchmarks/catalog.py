"""Queries by CPU time, on a catalog filled directly: `python -m benchmarks.catalog CORPORA`.

The stories are decided once. Copies follow, with their own ids, times and outlets, their text
turned about, and a share of names that no earlier story had. A story that was alone is alone in
each copy, and the other events and topics grow, so there are both very many and very large ones.
"""

import dataclasses
import itertools
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from hashlib import sha256
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import quantiles
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from benchmarks.parts import run_parts
from benchmarks.report import Figure, print_figures, print_table
from benchmarks.workload import GROWN, SPAN, START, STORIES, scaled, workload
from newsloom import Pipeline
from newsloom.analysed import Analysed
from newsloom.catalog.briefing import briefing
from newsloom.catalog.columns import Codes
from newsloom.catalog.database import connect
from newsloom.catalog.filters import Filter, Order, Paging, parse_filter
from newsloom.catalog.queries import Queries
from newsloom.catalog.reader import Reader
from newsloom.catalog.server_catalog import ServerCatalog
from newsloom.decisions import Delete, EventDecision, Outcome, Placement, TopicDecision, Update
from newsloom.formats.reading import read_stories
from newsloom.story import Story

_BATCH = 256
_FEED_ITEMS = "dense/dev/stories.jsonl"
# As many as retention deletes in a message.
_EXPIRING = 128
_PERIODS = 6
_CALLS = 20
# So many copies of an event are one event.
_GROWTH = 20


def articles(corpora: Path, scale: float) -> None:
    _report("Articles", workload(corpora, scaled(STORIES, scale)), scaled(GROWN, scale), SPAN)


def feed_items(corpora: Path, scale: float) -> None:
    stories = read_stories(corpora / _FEED_ITEMS)
    count = scaled(1_000_000, scale)
    _report("Feed items of one day", islice(stories, count // 10), count, timedelta(days=1))


def retention(corpora: Path, scale: float) -> None:
    """The oldest stories are deleted as fast as new ones come."""
    kept = scaled(50_000, scale)
    decided = _decided(islice(read_stories(corpora / _FEED_ITEMS), kept // 2))
    with TemporaryDirectory() as folder:
        updates = copies(decided, kept, timedelta(days=1) / kept)
        print_table(
            f"Retention of {kept:,} feed items",
            ["Periods", "File, MB", "To delete a story, ms", "List topics, ms", "A search, ms"],
            periods(Recorder(Path(folder) / "catalog.sqlite", updates), kept),
        )


def periods(recorder: "Recorder", kept: int) -> Iterator[list[float]]:
    sizes = [min(_EXPIRING, left) for left in range(kept, 0, -_EXPIRING)]
    sum(map(recorder.add, sizes))
    queries = Queries(Reader(connect(recorder.path)))
    for period in range(1, _PERIODS + 1):
        deleting = 0.0
        for size in sizes:
            recorder.add(size)
            deleting += recorder.expire(size)
        # As the gateway does.
        with queries.snapshot():
            is_sparse = queries.columns.is_sparse()
        if is_sparse:
            queries = queries.reloaded(connect(recorder.path))
        calls = _calls(queries)
        times = [_timed(recorder, queries, calls[one]) for one in ("List topics", "Search stories")]
        yield [period, recorder.path.stat().st_size / 1e6, deleting / kept * 1e3, *times]


def _decided(stories: Iterable[Story]) -> list[Update]:
    return list(Pipeline(keep_text=False).stream(stories))


def _report(title: str, stories: Iterable[Story], count: int, span: timedelta) -> None:
    decided = _decided(stories)
    with TemporaryDirectory() as folder:
        recorder = Recorder(Path(folder) / "catalog.sqlite", copies(decided, count, span / count))
        print_figures(f"{title}: filling a catalog", fill(recorder, count))
        print_figures(f"{title}: CPU time of queries, 95th percentile", ask(recorder))
        recorder.catalog.connection.close()


def copies(decided: list[Update], count: int, step: timedelta) -> Iterator[Update]:
    """Without end, `step` apart in time. A topic lasts for `count` stories."""
    originals = [update for update in decided if update.events.placement]
    events = Counter(update.events.event for update in originals)
    topics = Counter(update.topics.topic for update in originals)
    event_ids, topic_ids = Codes({"": 0}), Codes({"": 0})
    for number, update in enumerate(cycle(originals)):
        copy, event, topic = number // len(originals), update.events.event, update.topics.topic
        event = event_ids[f"{event} {copy // _GROWTH if events[event] > 1 else copy}"]
        topic = topic_ids[f"{topic} {number // count if topics[topic] > 1 else copy}"]
        published = START + step * number
        analysed = _varied(update.events.analysed, number, copy, published)
        placement = Placement(number + 1, published.timestamp(), number + 1, b"")
        story_id = analysed.story.id
        yield Update(
            EventDecision(Outcome.ASSIGNED, story_id, event, 0, 1, analysed, placement),
            TopicDecision(event, topic),
        )


def _varied(analysed: Analysed | None, number: int, copy: int, published: datetime) -> Analysed:
    assert analysed
    story = analysed.story
    cut = story.text.find("\n", len(story.text) * (copy % 10) // 10) + 1
    story = dataclasses.replace(
        story,
        id=_story_id(number),
        text=story.text[cut:] + story.text[:cut],
        published=published,
        source=f"{story.source} {copy % _GROWTH}",
    )
    mark = "x" * (copy // 10 % 5) + "abcde"[copy // 2 % 5] if copy > 1 else ""
    names = [one if one.entity else replace(one, text=one.text + mark) for one in analysed.names]
    return replace(analysed, story=story, names=tuple(names))


def _story_id(number: int) -> str:
    return sha256(b"%d" % number).hexdigest()[:24]


class Recorder:
    """Each method returns the CPU seconds that the catalog took."""

    def __init__(self, path: Path, updates: Iterator[Update]) -> None:
        self.path, self.catalog = path, ServerCatalog(path)
        self._updates = updates
        self._expiring = map(_story_id, itertools.count())

    def add(self, count: int) -> float:
        return self._record(list(islice(self._updates, count)))

    def expire(self, count: int) -> float:
        ids = islice(self._expiring, count)
        edits = (EventDecision(Outcome.EDITED, one, edit=Delete(one)) for one in ids)
        return self._record([Update(edit, TopicDecision()) for edit in edits])

    def _record(self, updates: list[Update]) -> float:
        sequence, start = self.catalog.progress()[0] + 1, time.process_time()
        self.catalog.record(updates, sequence, sequence)
        return time.process_time() - start


def fill(recorder: Recorder, count: int) -> Iterator[Figure]:
    spent = sum(recorder.add(min(_BATCH, left)) for left in range(count, 0, -_BATCH))
    yield Figure(f"CPU time to record each of {count:,} stories", spent / count * 1e3, "ms")
    yield Figure("The file, for each story", recorder.path.stat().st_size / count / 1e3, "KB")
    yield Figure("To delete one", recorder.expire(1) * 1e3, "ms")
    yield Figure("To delete each of many", recorder.expire(_EXPIRING) * 1e3 / _EXPIRING, "ms")


def ask(recorder: Recorder) -> Iterator[Figure]:
    queries = Queries(Reader(connect(recorder.path)))
    start = time.process_time()
    queries.stories(Filter(query=("news 新闻",)), Order.TOP, Paging())
    yield Figure("The first search", time.process_time() - start, "s")
    for name, call in _calls(queries).items():
        yield Figure(name, _timed(recorder, queries, call), "ms", at_most=200)


def _timed(recorder: Recorder, queries: Queries, call: Callable[[], object]) -> float:
    """The 95th percentile, in milliseconds."""
    times = []
    for _ in range(_CALLS):
        # As on a live server, no two queries see the same stories.
        recorder.add(1)
        start = time.process_time()
        with queries.snapshot():
            call()
        times.append((time.process_time() - start) * 1e3)
    return quantiles(times, n=20, method="inclusive")[-1]


def _calls(queries: Queries) -> dict[str, Callable[[], object]]:
    """Arguments vary from call to call, and are the commonest, which cost the most."""
    pick, page = Random(0).choice, Paging()
    topics = queries.topics(Filter(), Order.COVERAGE, page).items
    names = [entity.name for entity in queries.entities(Filter(), Paging(40)).items]
    sources = [source.name.split()[0] for source in queries.sources(Filter(), page).items]
    searches = [" ".join(terms[:2]) for topic in topics for terms in topic.terms.values()]
    phrases = [" ".join(topic.headline.split()[:4])[:24] for topic in topics]

    span = timedelta(seconds=queries.span().end - queries.span().start)

    def listing(method: Callable[..., object], **typed: object) -> object:
        return method(parse_filter(typed), Order.TOP, page)

    return {
        "Get a topic": lambda: queries.topic(pick(topics).id),
        "List topics": lambda: listing(queries.topics),
        "List topics by type": lambda: listing(queries.topics, type=pick(topics).type),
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
            queries.topics, routine=False, since=START + span * pick(range(100)) / 1000
        ),
        "A briefing": lambda: briefing(
            queries, Filter(since=START + span * pick(range(700, 1000)) / 1000)
        ),
        "List entities": lambda: queries.entities(Filter(), page),
        "Search entities": lambda: queries.entities(Filter(), page, pick(names)[:3]),
        "List sources": lambda: queries.sources(Filter(), page),
    }


if __name__ == "__main__":
    parts = {name: f"benchmarks.catalog:{name}" for name in ("articles", "feed_items", "retention")}
    run_parts("python -m benchmarks.catalog", parts)
