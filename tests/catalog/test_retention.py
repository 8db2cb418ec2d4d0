"""A catalog whose oldest stories are deleted as fast as new ones come."""

import asyncio
from random import Random

import pytest

from newsloom.catalog import columns, index, names, server_catalog
from newsloom.catalog.briefing import briefing
from newsloom.catalog.database import connect
from newsloom.catalog.files import render
from newsloom.catalog.filters import Filter, InvalidQueryError, Order, Paging, parse_filter
from newsloom.catalog.watching import read_changes
from newsloom.config import Config
from newsloom.decisions import Fit, Mute, Watch
from newsloom.errors import NotFoundError
from newsloom_services.gateway.read_model import ReadModel
from tests.support.decided import day, found

KEPT = 60
TITLES = ["Ferry sinks off Japan", "日本渡轮沉没", "Bank of England cuts rates", "Chile votes"]


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(server_catalog, "_MARGIN", 10)
    monkeypatch.setattr(index, "_SEGMENT_TOKENS", 100)
    monkeypatch.setattr(columns, "_FEW_DELETED", 5)
    monkeypatch.setattr(names, "_MOST_UNSORTED", 20)


def flow(stored, numbers, chance=None):
    """Story 1 is revised for ever, and topic 1 takes a share of all the others."""
    for number in numbers:
        event = (number + 2) // 3
        stored.add(
            f"{TITLES[number % 4]} {number}",
            event,
            event if event % 4 else 1,
            source=f"Outlet {number // 7}",
            others=(Fit(max(event - 2, 1), 0.3),),
            tracked=(("ships", 0.9),) * (number % 5 == 4),
            published=day(number / 20),
        )
        if number == 1:
            stored.track("ships", "s1")
        if number % 20 == 0:
            stored.revise("s1", f"Live: Japan votes, round {number}")
        if chance and number % 3 == 0 and event > 8 and chance.random() < 0.2:
            merge = stored.merge_topics if event % 4 > 1 else stored.merge_events
            merge(event - 1 if event % 4 > 1 else event - 4, event)
        if number > KEPT + 1:
            stored.delete(f"s{number - KEPT}", expired=True)
        if number % 10 == 0:
            stored.record()


def answers(queries):
    with queries.snapshot():
        topic, page = queries.topics(Filter(), Order.NEWEST, Paging()).items[0], Paging(5)
        filters = [{}, {"query": "ferry"}, {"entity": "Japan"}, {"topic": [1, topic.id]}]
        filters += [{"tracked": "ships"}, {"muted": True}, {"since": topic.first_time}]
        for wanted in map(parse_filter, filters):
            yield queries.stories(wanted, Order.TOP, page)
            yield [queries.events(wanted, order, page) for order in Order]
            yield [queries.topics(wanted, order, page) for order in Order]
            yield queries.entities(wanted, page), queries.sources(wanted, page)
            yield briefing(queries, wanted), read_changes(queries, wanted, 0)
        yield queries.story("s1"), queries.event(1), queries.topic(topic.id)
        yield queries.watches(page), queries.tracked(page), list(render(queries.reader))


def reloaded(stored, tmp_path):
    return stored.queries.reloaded(connect(tmp_path / "catalog.sqlite"))


@pytest.mark.parametrize("seed", range(2))
def test_replicas_answer_alike_whenever_they_were_loaded(stored, tmp_path, seed):
    chance, replicas = Random(seed), []
    for start in range(1, 240, 30):
        flow(stored, range(start, start + 30), chance)
        if start == 181:
            stored.edit(Mute(1))
            stored.edit(Watch("chile", "query=Chile"))
        replicas = [*replicas[-1:], reloaded(stored, tmp_path)]
    first = stored.queries
    assert len(replicas[1].columns) < KEPT + 5 < 240 < len(first.columns)
    assert len(replicas[1].columns.topics) < len(first.columns.topics) / 2
    assert list(answers(first)) == list(answers(replicas[0])) == list(answers(replicas[1]))


def test_an_event_whose_stories_have_all_expired_can_take_another(stored, tmp_path):
    flow(stored, range(1, 151))
    replica = reloaded(stored, tmp_path)
    with pytest.raises(NotFoundError, match="no stories left"):
        replica.event(5)
    stored.add("Ferry is raised", 5, 5)
    stored.merge_topics(6, 49)
    assert list(answers(stored.queries)) == list(answers(replica))
    assert (replica.event(5).story_count, replica.topic(49).id) == (1, 6)


def test_the_file_and_the_memory_reach_a_level(stored, tmp_path):
    sizes = []
    for start in range(1, 1000, 200):
        flow(stored, range(start, start + 200))
        count = "SELECT count(*) FROM {}".format
        tables = "stories", "changes", "matches", "contents", "story_tokens", "postings", "segments"
        rows = [stored.catalog.connection.execute(count(one)).fetchone()[0] for one in tables]
        fresh = reloaded(stored, tmp_path).columns
        assert not fresh.is_sparse()
        size = (tmp_path / "catalog.sqlite").stat().st_size
        sizes.append([size, *rows, len(fresh), len(fresh.events), len(fresh.topics)])
    assert sizes[-1] == pytest.approx(sizes[1], rel=0.15)


def test_the_gateway_lets_go_of_expired_stories(stored, tmp_path):
    def ask(queries):
        return len(queries.columns), found(queries, entity="Japan")

    async def follow():
        model = ReadModel()
        await model.open(tmp_path, Config())
        flow(stored, range(1, KEPT + 11))
        assert not await model.read(lambda queries: queries.columns.is_sparse())
        flow(stored, range(KEPT + 11, KEPT + 41))
        rows, stories = await model.read(ask)
        assert rows > KEPT + 40
        async with asyncio.timeout(60):
            while (answer := await model.read(ask))[0] == rows:
                await asyncio.sleep(0.01)
        assert answer == (KEPT + 2, stories)

    asyncio.run(follow())


def test_a_reader_that_was_idle_for_long_misses_no_deletion(stored):
    flow(stored, range(1, 31))
    assert len(found(stored.queries)) == 30
    flow(stored, range(31, 301))
    assert set(found(stored.queries)) == {"s1", *(f"s{n}" for n in range(301 - KEPT, 301))}


def test_a_watcher_is_told_if_it_has_missed_deletions(stored):
    flow(stored, range(1, 31))
    _, cursor, _ = read_changes(stored.queries, Filter(), 0)
    flow(stored, range(31, 91))
    changes, _, _ = read_changes(stored.queries, Filter(), cursor)
    assert next(one.story_id for one in changes if one.kind == "story_deleted") == "s2"
    flow(stored, range(91, 201))
    with pytest.raises(InvalidQueryError, match="start again from 0"):
        read_changes(stored.queries, Filter(), cursor)


def add_singly(stored, count):
    for number in range(1, count + 1):
        stored.add(f"Ferry {number}")
        stored.record()


@pytest.mark.parametrize("kind", ["story_revised", "story_deleted"])
def test_without_retention_no_change_is_dropped(stored, tmp_path, kind):
    add_singly(stored, 40)
    for number in range(1, 40):
        if kind == "story_revised":
            stored.revise(f"s{number}", "Ferry is raised")
        else:
            stored.delete(f"s{number}")
        stored.record()
    replica = reloaded(stored, tmp_path)
    # Or the gateway would reload it at every query.
    assert not replica.columns.is_sparse()
    for queries in (stored.queries, replica):
        kinds = [change.kind for change in read_changes(queries, Filter(), 0)[0]]
        assert (kinds.count("story_assigned"), kinds.count(kind)) == (40, 39)


def test_every_cursor_gives_all_that_followed_it_or_is_refused(stored):
    add_singly(stored, 40)
    cursors = [int(change.cursor) for change in read_changes(stored.queries, Filter(), 0)[0]]
    for number in range(1, 31):
        stored.delete(f"s{number}", expired=True)
    oldest = int(read_changes(stored.queries, Filter(), 0)[0][0].cursor)
    *behind, last_dropped = cursors[: cursors.index(oldest)]
    assert behind
    for cursor in behind:
        with pytest.raises(InvalidQueryError, match="start again from 0"):
            read_changes(stored.queries, Filter(), cursor)
    changes, _, _ = read_changes(stored.queries, Filter(), last_dropped)
    assert [int(change.cursor) for change in changes[:-30]] == cursors[len(behind) + 1 :]
