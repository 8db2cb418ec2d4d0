from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from newsloom.analysed import Kind, Name
from newsloom.catalog.briefing import briefing
from newsloom.catalog.coverage import Counted
from newsloom.catalog.files import write_files
from newsloom.catalog.filters import (
    Filter,
    InvalidQueryError,
    Order,
    Paging,
    parse_filter,
    parse_saved_filter,
    watching,
)
from newsloom.catalog.pages.templating import Preferences, environment, markdown
from newsloom.catalog.pages.timeline import MILESTONES, milestones, timeline
from newsloom.catalog.results import read_results
from newsloom.decisions import Mute, Watch
from newsloom.errors import NewsloomError
from tests.support.decided import day, found

TODAY = Filter(since=day(10))
STEADY, STRIKE, FERRY, TICKS, FLOOD = range(1, 6)


def ids(topics):
    return [topic.id for topic in topics]


@pytest.fixture
def week(stored):
    def add(topic, title, when, sources, **fields):
        for source in sources:
            stored.add(title, topic, topic, published=day(when), source=source, **fields)

    for when in range(5, 11):
        add(STEADY, "Talks on the treaty go on", when, "AB")
        add(STEADY, "条约谈判继续", when, "甲乙")
        add(TICKS, "Shares close higher", when, "CCC", routine=True)
    add(STRIKE, "Dockers threaten a strike", 8, "A")
    add(
        STRIKE, "Dockers begin a strike", 10.1, "ABCDEFGH", names=(Name("Acme", Kind.ORGANISATION),)
    )
    add(FERRY, "Ferry runs aground", 10.2, "BA")
    add(FERRY, "渡轮搁浅", 10.3, "甲")
    add(FLOOD, "洛阳发生洪水", 10.4, "甲" * 9)
    return stored


def test_what_is_new(week):
    told = briefing(week.queries, TODAY)
    assert ids(told.leading) == [STRIKE, FLOOD, FERRY, STEADY]
    assert (told.story_count, told.topic_count, told.folded_count) == (24, 4, 1)
    assert [(topic.id, topic.first_source) for topic in told.new] == [(FLOOD, "甲"), (FERRY, "B")]
    assert ids(told.growing) == [STRIKE]
    assert (ids(told.english_only), ids(told.chinese_only)) == ([STRIKE], [FLOOD])
    assert ("Acme", 8, 0) in [(n.name, n.story_count, n.usual_count) for n in told.rising_names]


def test_many_sources_outrank_many_stories(week):
    assert ids(week.queries.topics(TODAY, Order.COVERAGE, Paging()).items)[0] == FLOOD
    ranked = ids(week.queries.topics(TODAY, Order.TOP, Paging()).items)
    assert (ranked[0], ranked[-1]) == (STRIKE, TICKS)


def test_a_mute_follows_merges_and_can_be_ended(week):
    week.edit(Mute(FERRY))
    week.edit(Mute(6))
    week.record()
    week.add("Comet is seen", 6, 6, published=day(10.5))
    week.merge_topics(STRIKE, FERRY)
    assert ids(briefing(week.queries, TODAY).leading) == [FLOOD, STEADY, 6]
    assert ids(week.queries.topics(Filter(muted=True), Order.TOP, Paging()).items) == [STRIKE]
    week.edit(Mute(STRIKE, False))
    assert not week.queries.topic(FERRY).muted


@pytest.mark.parametrize("template", ["briefing.md", "mail.html"])
def test_an_empty_or_undated_collection_has_a_briefing(stored, template):
    def written(wanted):
        told = briefing(stored.queries, wanted)
        return environment(Preferences()).get_template(template).render(briefing=told)

    assert "0 stories in 0 topics" in written(Filter())
    stored.add("<img> Ferry runs aground", published=None)
    assert "1 story in 1 topic" in written(Filter())
    assert "<img>" not in written(Filter())
    stored.add("Ferry is towed")
    assert "The latest story is of 3 Sep 2025, 00:00" in written(TODAY)


def test_a_runs_results_give_the_same_lists(week, tmp_path):
    week.edit(Mute(FLOOD, True))
    write_files(week.queries.reader, tmp_path)
    served, read = (briefing(one, TODAY) for one in (week.queries, read_results(tmp_path)))
    for name in ("leading", "new", "growing", "english_only", "chinese_only"):
        assert [(one.id, one.coverage) for one in getattr(read, name)] == [
            (one.id, one.coverage) for one in getattr(served, name)
        ]
    (tmp_path / "assignments.jsonl").write_text("")
    assert briefing(read_results(tmp_path), Filter(entity=("Japan",))).leading == []
    (tmp_path / "assignments.jsonl").write_text('{"id": 1}')
    with pytest.raises(NewsloomError, match=r"assignments\.jsonl"):
        read_results(tmp_path)


def test_markdown_keeps_text_as_text():
    assert markdown("# [a](http://b)\n*c* <d>") == r"\# \[a\](http\://b) \*c\* \<d\>"
    assert markdown("www.a.example, WWW.B.example") == r"www\.a.example, WWW\.B.example"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Yesterday", "2025-03-28T23:00"),
        ("today", "2025-03-29T23:00"),
        ("24h", "2025-03-29T10:00"),
        ("1w", "2025-03-23T10:00"),
        ("2025-03-01", "2025-02-28T23:00"),
    ],
)
def test_times_are_relative_to_the_readers_clock(typed, expected):
    now = datetime(2025, 3, 30, 12, tzinfo=ZoneInfo("Europe/Berlin"))
    since = parse_filter({"since": typed}, now).since
    assert since == datetime.fromisoformat(expected).replace(tzinfo=UTC)


def test_a_long_topic_has_milestones_from_all_of_its_life(stored):
    for event in range(1, 41):
        for source in "ABC" if event <= 20 else "AB" if event == 33 else "A":
            stored.add("Treaty talks go on", event, published=day(event), source=source)
    stored.add("Treaty talks end", 1, published=day(39))
    queries = stored.queries
    counted = Counted.whole(queries.columns, queries.reader.everything())
    chosen = milestones(queries.columns, counted)
    assert (len(chosen), chosen[0], 33 in chosen) == (MILESTONES, 1, True)
    assert chosen == sorted(chosen)
    (first,) = timeline(queries, [1], counted, 3)
    assert queries.story_results([first.latest])[0].title == "Treaty talks end"


def test_a_watch_counts_its_new_matches(stored):
    def counts():
        watches = stored.queries.watches(Paging()).items
        return {one.name: (one.new_count, one.story_count) for one in watches}

    watch = watching("boats", parse_filter({"query": ["ferry", "a&b=c"]}))
    stored.add("Ferry runs aground")
    stored.edit(watch)
    stored.track("wreck", "s1")
    stored.add("渡轮搁浅")
    stored.add("Bank cuts rates", 2, 2)
    assert counts() == {"boats": (1, 2), "wreck": (0, 1)}
    assert found(stored.queries, watch="boats") == ["s1", "s2"]
    stored.edit(watch)
    stored.edit(Watch("of the wreck", "tracked=wreck"))
    stored.track("wreck")
    assert counts() == {"boats": (0, 2), "of the wreck": (0, 0)}


@pytest.mark.parametrize("saved", ["watch=itself", "since=2025-01-01", "ferry", "lang=klingon"])
def test_a_senseless_watch_is_refused(saved):
    with pytest.raises(InvalidQueryError):
        parse_saved_filter(saved)


@pytest.mark.parametrize(
    "more",
    [{"since": day(1)}, {"until": day(1)}, {"muted": False}, {"watch": "a"}, {"tracked": "boats"}],
)
def test_a_watch_refuses_what_it_could_not_keep(more):
    with pytest.raises(InvalidQueryError, match=next(iter(more))):
        watching("boats", parse_filter({"query": "ferry", **more}))


def test_ending_a_tracking_leaves_a_saved_search_of_that_name(stored):
    stored.edit(Watch("ports", "query=port"))
    stored.track("ports")
    assert stored.queries.saved_filter("ports") == "query=port"


@pytest.mark.parametrize("at_once", [True, False])
def test_a_tracked_topic_outlives_its_example(stored, at_once):
    stored.add("Ferry runs aground")
    stored.add("Ferry is towed", 2, 2)
    stored.add("Bank cuts rates", 3, 3)
    stored.merge_topics(1, 2)
    stored.track("ferry", "s1")
    if not at_once:
        stored.record()
    stored.delete("s1")
    stored.add("Captain is charged", tracked=(("ferry", 0.9),))
    assert found(stored.queries, tracked="ferry") == ["s2", "s4"]
    stored.track("ferry", "s3")
    assert found(stored.queries, tracked="ferry") == ["s3", "s4"]
