from datetime import UTC, datetime

import pytest
from multidict import MultiDict

from newsloom.analysed import Kind, Name
from newsloom.catalog.filters import Filter, InvalidQueryError, Order, Paging, parse_filter
from newsloom.errors import NotFoundError
from tests.support.decided import day, found


def topics(queries, order=Order.TOP, **wanted):
    return [topic.id for topic in queries.topics(parse_filter(wanted), order, Paging()).items]


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ({"lang": "zh"}, "s2 s3 s5 s7"),
        ({"source": "WIRE"}, "s1 s4"),
        ({"source": "nobody"}, ""),
        ({"since": day(2), "until": day(4)}, "s2 s3"),
        ({"entity": "Japan"}, "s1 s2 s3"),
        ({"entity": "who"}, "s6 s7"),
        ({"entity": "世衛", "lang": "en"}, "s6"),
        ({"topic": 1, "event": 2}, "s3"),
        ({"entity": ["Japan", "WHO"], "lang": ["en", "other"]}, "s1 s6"),
        ({"query": ["heron", "降息 央行"], "event": [5, 1], "topic": 0}, "s8"),
        ({"topic": [2, 4], "since": [day(5), day(9)]}, "s5 s8"),
        (MultiDict([("event", "2"), ("event", "5"), ("event", "")]), "s3 s8"),
    ],
)
def test_filters(news, wanted, expected):
    page = news.queries.stories(parse_filter(wanted), Order.OLDEST, Paging())
    assert [story.id for story in page.items] == expected.split()


def test_a_group_is_filtered_by_its_own_type(stored):
    quake = "A powerful earthquake and a tsunami destroyed homes, and rescuers evacuated villages."
    match = "The striker scored two goals in the football final, and the coach praised the team."
    for text, topic in ((quake, 1), (quake, 1), (match, 1), (match, 2)):
        stored.add("", topic, topic, text=text)
    assert found(stored.queries, type="sports") == ["s3", "s4"]
    assert topics(stored.queries, type="sports") == [2]
    assert stored.queries.topic(1).type == "natural_disaster"
    assert topics(stored.queries, type="elections") == []


def test_topics_rank_by_coverage_and_growth(stored):
    for topic, days in {1: [0, 0, 1, 1, 2, 3], 2: [7, 8, 8, 9, 9], 3: [9.5]}.items():
        for number in days:
            stored.add("Ferry runs aground", topic, topic, published=day(number))
    queries = stored.queries
    assert topics(queries, Order.COVERAGE) == [1, 2, 3]
    assert topics(queries, Order.TOP) == [2, 1, 3]
    assert topics(queries, Order.GROWTH) == [2, 3, 1]
    assert topics(queries, Order.NEWEST) == [3, 2, 1]
    wanted = Filter(since=day(1), until=day(8))
    first, second = queries.topics(wanted, Order.COVERAGE, Paging()).items
    assert (first.story_count, first.coverage.story_count, first.coverage.growth) == (6, 4, -1)
    assert first.coverage.english == [2, 1, 1, 0, 0, 0, 0]
    assert second.coverage.english == [0, 0, 0, 0, 0, 0, 1]


def test_a_wrong_date_does_not_stretch_the_period(stored):
    for number in range(5):
        stored.add("Ferry runs aground", published=day(number))
    stored.add("Ferry runs aground", published=datetime(9999, 12, 31, tzinfo=UTC))
    stored.add("Ferry runs aground", published=None)
    coverage = stored.queries.topic(1).coverage
    assert (coverage.story_count, sum(coverage.english)) == (7, 5)
    assert coverage.end_time <= day(5)
    extremes = parse_filter({"since": "0001-01-01", "until": "9999-12-31T23:59:59"})
    assert stored.queries.topics(extremes, Order.TOP, Paging()).items[0].coverage.story_count == 6


@pytest.mark.parametrize("order", [Order.NEWEST, Order.OLDEST])
def test_pages_skip_and_repeat_nothing_while_stories_arrive(stored, order):
    for number in range(11):
        stored.add("Ferry runs aground", published=day(number // 4) if number % 5 else None)
    expected, seen, token = found(stored.queries, order), [], ""
    while token or not seen:
        page = stored.queries.stories(Filter(), order, Paging(3, token))
        seen, token = seen + [story.id for story in page.items], page.next_page_token
        stored.add("Ferry runs aground", published=day(50 if order is Order.NEWEST else -50))
    assert seen == expected


def test_a_page_token_belongs_to_its_query(news):
    token = news.queries.stories(Filter(), Order.TOP, Paging(1)).next_page_token
    for wanted, given_token in ((Filter(lang=("en",)), token), (Filter(), "页")):
        with pytest.raises(InvalidQueryError, match="page token"):
            news.queries.stories(wanted, Order.TOP, Paging(1, given_token))


def test_old_ids_keep_resolving(news):
    news.merge_events(1, 2)
    news.merge_topics(3, 4)
    news.merge_topics(2, 3)
    assert news.queries.event(2) == news.queries.event(1)
    assert news.queries.topic(4).id == 2
    assert found(news.queries, topic=4) == ["s4", "s5", "s6", "s7", "s8"]
    with pytest.raises(NotFoundError, match="no topic 99"):
        news.queries.topic(99)


def test_tracked_topics(stored):
    stored.add("Ferry runs aground")
    stored.track("ferry", "s1")
    stored.track("渡轮", "s1")
    stored.add("Ferry is towed", tracked=(("ferry", 0.9), ("渡轮", 0.8)))
    stored.add("Bank cuts rates", 2, 2)
    stored.track("ferry", "s1", "s2")
    stored.add("Ferry fares rise")
    for name in ("ferry", "渡轮"):
        assert found(stored.queries, tracked=name) == ["s1", "s2"]
    stored.track("渡轮")
    (tracked,) = stored.queries.tracked(Paging()).items
    assert (tracked.name, tracked.example_ids, tracked.story_count) == ("ferry", ["s1", "s2"], 2)
    with pytest.raises(NotFoundError):
        found(stored.queries, tracked="渡轮")


def test_routine_news_is_marked_and_filtered(stored):
    for event, routine in ((1, True), (1, True), (1, False), (2, True), (2, False), (3, False)):
        stored.add("Shares close higher", event, min(event, 2), routine=routine)
    queries = stored.queries
    assert found(queries, routine=True) == ["s1", "s2", "s4"]
    assert found(queries, routine="false") == ["s3", "s5", "s6"]
    assert (queries.story("s1").routine, queries.story("s3").routine) == (True, False)
    assert [queries.event(event).routine for event in (1, 2, 3)] == [True, False, False]
    assert (topics(queries, routine=True), topics(queries, routine=False)) == ([1], [2])
    stored.revise("s1", "Exchange is evacuated", routine=False)
    assert not stored.queries.topic(1).routine


@pytest.fixture
def outlets(stored):
    for source in ("BBC Chinese", "BBC News", "bbc news", "The Times", "Times of India", "ABBC"):
        stored.add("Ferry runs aground", source=source)
    stored.add("渡轮搁浅", source="聯合早報")
    stored.add("Bank cuts rates", url="https://www.bbc.co.uk/1")
    stored.add("Bank cuts rates")
    return stored


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("BBC", "s1 s2 s3 s8"),
        ("bbc chinese", "s1"),
        ("The Times", "s4"),
        ("Times", "s4 s5"),
        ("早报", "s7"),
        (["India", "ABBC"], "s5 s6"),
        ("BB", ""),
        ("?", ""),
    ],
)
def test_a_source_is_taken_as_typed(outlets, typed, expected):
    assert found(outlets.queries, source=typed) == expected.split()


def test_sources_are_listed_with_counts(outlets):
    def listed(name="", **wanted):
        page = outlets.queries.sources(parse_filter(wanted), Paging(3), name)
        return page.total, [(one.name, one.story_count, one.languages) for one in page.items]

    assert listed("bbc", query="ferry") == (
        3,
        [("BBC News", 2, {"en": 2}), ("BBC Chinese", 1, {"en": 1}), ("ABBC", 1, {"en": 1})],
    )
    assert listed(lang="zh") == (1, [("聯合早報", 1, {"zh": 1})])
    assert listed(query="bank") == (1, [("bbc.co.uk", 1, {"en": 1})])
    outlets.delete("s7")
    assert listed()[0] == 6


def test_entities_are_listed_with_counts(stored):
    japan, nihon = (Name(text, Kind.PLACE, "Japan", "Japan") for text in ("Japan", "日本"))
    ann, wire = Name("Ann Cole", Kind.PERSON), Name("Wire", Kind.ORGANISATION, credit=True)
    stored.add("One", names=(japan, nihon, ann, wire))
    stored.add("二", names=(nihon,))
    stored.add("Three", names=(Name("Acme", Kind.ORGANISATION), ann, nihon))

    def listed(name="", kind=None, **wanted):
        found, token = [], ""
        while True:
            page = stored.queries.entities(parse_filter(wanted), Paging(1, token), name, kind)
            found += [(one.name, one.kind, one.story_count) for one in page.items]
            if not (token := page.next_page_token):
                return found

    everything = [("Japan", "place", 3), ("Ann Cole", "person", 2), ("Acme", "organisation", 1)]
    assert listed() == everything
    assert listed("日") == listed("jap") == everything[:1]
    assert listed(kind=Kind.PERSON) == everything[1:2]
    assert listed(lang="zh") == [("Japan", "place", 1)]
    assert stored.queries.entities(Filter(), Paging()).items[0].forms == ["日本", "Japan"]
    assert stored.queries.story("s1").organisations == []
    stored.delete("s3")
    stored.revise("s1", "One", names=(japan,))
    assert listed() == [("Japan", "place", 2)]


@pytest.mark.parametrize(
    "typed",
    [
        {"since": "03/04/2020"},
        {"since": "2025-09-02", "until": "2025-09-01"},
        {"until": "0001-01-01T00:00+08:00"},
        {"lang": "klingon"},
        {"type": ["sports", "gossip"]},
        {"routine": "seldom"},
        {"entity": ["Japan"] * 101},
        {"topic": "-1"},
        {"event": "9" * 12},
        {"query": "a" * 501},
    ],
)
def test_a_senseless_filter_is_refused(typed):
    with pytest.raises(InvalidQueryError):
        parse_filter(typed)
