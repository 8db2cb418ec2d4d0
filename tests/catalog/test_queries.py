from datetime import UTC, datetime
from itertools import product

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from newsloom.analysed import TERM_IDS
from newsloom.catalog.filters import Filter, InvalidQueryError, Order, parse_filter
from newsloom.catalog.index_entries import BLOCK
from newsloom.catalog.paging import Paging
from newsloom.errors import NotFoundError
from newsloom.story import Story
from tests.support.decided import analyser, day


def found(queries, order=Order.OLDEST, **wanted):
    return [story.id for story in queries.stories(Filter(**wanted), order, Paging(200)).items]


def topics(queries, order=Order.TOP, **wanted):
    return [topic.id for topic in queries.topics(Filter(**wanted), order, Paging()).items]


@pytest.fixture
def news(stored):
    stored.add("Earthquakes shake Japan", text="The quake killed nine people.", source="Wire")
    stored.add("日本发生强烈地震 九人死亡", source="示例通讯社")
    stored.add("日本再次發生地震", 2)
    stored.add("The central bank cuts rates", 3, 2, source="Wire")
    stored.add("央行宣布降息", 3, 2)
    stored.add("Doctors praise report", 4, 3, text="The World Health Organization wrote it.")
    stored.add("世卫发布疫苗报告", 4, 3)
    stored.add("Heron nests on a river bank", 5, 4)
    return stored


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("earthquake", "s1 s2 s3"),
        ("地震", "s1 s2 s3"),
        ("Japan 死亡 地震", "s2"),
        ("發生", "s2 s3"),
        ("央行", "s4 s5"),
        ("central bank", "s4 s5"),
        ("世卫", "s6 s7"),
        ("world health organization", "s6 s7"),
        ("earthquake bank", ""),
        ("the", ""),
        ('heron" OR 1=1; -- *', ""),
        ('"heron"*', "s8"),
    ],
)
def test_search_finds_both_languages(news, query, expected):
    assert found(news.queries, query=query) == expected.split()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.text(max_size=20))
def test_any_text_is_a_query(news, text):
    wanted = parse_filter({"query": text, "entity": text, "source": text})
    page = news.queries.stories(wanted, Order.TOP, Paging())
    assert page.total == (0 if text.strip() else 8)


def test_words_that_share_a_term_id_are_told_apart(stored):
    seen = {}
    for word in map("zq{}k".format, map("".join, product("bcdfghjklmnp", repeat=4))):
        (key,) = analyser().segment(Story(title=word, lang="en")).keys.tolist()
        if (other := seen.setdefault(key % TERM_IDS, word)) != word:
            break
    assert other != word
    stored.add(f"The ferry is called {word}")
    assert found(stored.queries, query=word) == ["s1"]
    assert found(stored.queries, query=other) == []


def test_the_best_match_comes_first(stored):
    stored.add("Town meeting", text="The council met. " * 30 + "A glacier was mentioned.")
    stored.add("Glacier collapses", text="The glacier fell into the valley.")
    stored.add("Weekly notes", text="The council met again. " * 30 + "So was a glacier.")
    assert found(stored.queries, Order.TOP, query="glacier")[0] == "s2"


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
    ],
)
def test_filters(news, wanted, expected):
    assert found(news.queries, **wanted) == expected.split()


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
    assert (first.story_count, first.coverage.story_count, first.coverage.growth) == (6, 4, -4)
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
    for wanted, given_token in ((Filter(lang="en"), token), (Filter(), "页")):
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
    assert found(stored.queries, tracked="ferry") == found(stored.queries, tracked="渡轮") == ["s2"]
    stored.track("渡轮")
    (tracked,) = stored.queries.tracked(Paging()).items
    assert (tracked.name, tracked.example_ids, tracked.story_count) == ("ferry", ["s1", "s2"], 1)
    with pytest.raises(NotFoundError):
        found(stored.queries, tracked="渡轮")


def test_the_index_follows_edits_in_full_blocks(stored):
    glaciers = [1, BLOCK - 1, BLOCK, 2 * BLOCK + 3]
    for number in range(1, 2 * BLOCK + 9):
        stored.add("Glacier melts" if number in glaciers else "Ferry sails", published=day(1))
        if number % 700 == 0:
            stored.record()
    assert found(stored.queries, query="glacier") == [f"s{number}" for number in glaciers]
    stored.revise("s1", "Volcano erupts")
    stored.delete(f"s{BLOCK}")
    assert found(stored.queries, query="glacier") == [f"s{BLOCK - 1}", f"s{2 * BLOCK + 3}"]
    assert found(stored.queries, query="火山") == ["s1"]
    # Stories that shared a shelf with the edited ones are still on it.
    stored.revise("s2", "Ferry sails into a glacier")
    stored.delete("s3")
    assert sorted(found(stored.queries, query="glacier ferry")) == ["s2"]
    ferries = stored.queries.stories(Filter(query="ferry"), Order.TOP, Paging())
    assert ferries.total == 2 * BLOCK + 8 - len(glaciers) - 1


@pytest.mark.parametrize(
    "typed",
    [
        {"since": "03/04/2020"},
        {"since": "2025-09-02", "until": "2025-09-01"},
        {"until": "0001-01-01T00:00+08:00"},
        {"lang": "klingon"},
        {"type": "gossip"},
        {"topic": "-1"},
        {"event": "9" * 12},
        {"query": "a" * 501},
    ],
)
def test_a_senseless_filter_is_refused(typed):
    with pytest.raises(InvalidQueryError):
        parse_filter(typed)
