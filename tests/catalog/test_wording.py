import pytest

from newsloom.analysed import Kind
from newsloom.catalog.files import render
from newsloom.catalog.filters import Filter, Order, Paging
from newsloom.catalog.wording import names_by_kind
from newsloom.gloss.words import shipped_glosser
from tests.support.decided import day


@pytest.mark.parametrize(
    ("word", "phrase"),
    [("國安法", "national security law"), ("央行", "central bank"), ("劳特巴赫", ""), ("", "")],
)
def test_a_chinese_word_has_one_english_phrase(word, phrase):
    assert shipped_glosser().term(word) == phrase


def test_chinese_stories_give_english_terms_and_a_name(stored):
    stored.add("日本央行宣布降息", text="日本央行周一宣布降息，以应对失业率上升。")
    stored.add("日本央行降息 失业率上升")
    topic = stored.queries.topic(1)
    assert "unemployment rate" in topic.terms["en"]
    assert topic.gloss in {stored.queries.story(one).gloss for one in ("s1", "s2")} - {""}
    assert topic.name.isascii() and "Japan" in topic.name
    assert stored.queries.event(1).terms == topic.terms


def test_terms_are_whole_names_and_phrases_without_junk(stored):
    for title in ("Rita Okafor bans plastic bags", "Plastic bags to go, says Okafor on Tuesday"):
        stored.add(title, text="On Tuesday, Mayor Rita Okafor said that plastic bags would go.")
    terms = stored.queries.event(1).terms["en"]
    assert {"Rita Okafor", "plastic bags"} <= set(terms)
    assert not {"Tuesday", "Okafor", "plastic", "said"} & set(terms)


def test_a_name_holds_while_its_topic_grows(stored):
    names = set()
    for number in range(47):
        stored.add("Ferry runs aground near Lisbon" if number < 24 else "Captain goes on trial")
        if number >= 23:
            names.add(stored.queries.topic(1).name)
    assert len(names) == 1


@pytest.fixture
def ferry(stored):
    for number in range(6):
        stored.add(f"Ferry blog on the Lisbon fares, part {number}", 1, source="Blog")
    stored.add("Why did the Lisbon ferry run aground?", 2, source="Post")
    stored.add("Ferry runs aground near Lisbon with 300 aboard", 2, source="Wire")
    stored.add("Lisbon ferry aground, passengers are safe", 2, source="Times")
    stored.add("Tugs reach a ferry aground near Lisbon", 2, source="Herald")
    stored.add("Ferry captain is charged in Lisbon", 3, source="Wire", published=day(20))
    return stored


def test_a_topic_is_headed_by_a_report_of_its_central_event(ferry):
    topic = ferry.queries.topic(1)
    assert topic.central_event == 2
    assert "aground" in topic.headline and "Why" not in topic.headline
    assert (topic.latest.event, topic.latest.time) == (3, day(20))
    assert topic.latest.headlines == {"en": "Ferry captain is charged in Lisbon"}


def test_in_a_period_the_headline_and_figures_are_its_own(ferry):
    (topic,) = ferry.queries.topics(Filter(since=day(15)), Order.TOP, Paging()).items
    assert topic.headline == "Ferry captain is charged in Lisbon"
    assert (topic.coverage.source_count, topic.coverage.event_count) == (1, 1)
    assert (topic.story_count, topic.name) == (11, ferry.queries.topic(1).name)


def test_a_stray_story_in_another_language_gives_no_headline(stored):
    stored.add("渡轮在里斯本附近搁浅")
    stored.add("里斯本渡轮搁浅 乘客获救")
    stored.add("Lisbon opens a museum of tiles")
    assert set(stored.queries.event(1).headlines) == {"zh"}
    stored.add("Ferry runs aground near Lisbon")
    assert stored.queries.topic(1).headlines["en"] == "Ferry runs aground near Lisbon"


def test_a_topic_is_headed_in_its_main_language(stored):
    for event in range(1, 6):
        stored.add("Snow closes roads in Wales", event)
    for source in "甲乙":
        stored.add("风暴即将登陆英国", 6, source=source)
    assert set(stored.queries.topic(1).headlines) == {"en"}


def test_a_summary_quotes_different_sources_and_the_report_only_if_asked(stored):
    wire = "A ferry ran aground near Lisbon on Monday, Gov. Ana Reis of the U.S. firm said."
    post = "Tugs took 300 passengers off a ferry that lay aground outside Lisbon."
    for source, text in (
        ("Wire", f"LISBON (Wire) - {wire} Nobody was hurt."),
        ("Wire", "The tide will not lift the ferry tonight, the harbour master expects."),
        ("Herald", wire),
        ("Post", f"“We felt the ferry go aground off Lisbon, and all fell,” he said.\n{post}"),
    ):
        stored.add("Ferry runs aground near Lisbon", source=source, text=text)
    summary = stored.queries.event(1).summary
    quoted = {one.source: one.text for one in summary}
    assert (len(quoted), quoted["Post"]) == (len(summary), post)
    assert list(quoted.values()).count(wire) == 1
    assert stored.queries.topic(1).summary == summary
    for asked in (False, True):
        files = render(stored.queries.reader, summaries=asked)
        assert (b"Tugs took" in b"".join(content for _, content in files)) == asked
    stored.delete("s4")
    stored.delete("s3")
    assert [one.text for one in stored.queries.event(1).summary] == [wire]


def test_fragments_of_names_are_not_listed():
    people = [(Kind.PERSON, name) for name in ("Orla", "Orla Penn-Vasey", "Vasey", "Kato")]
    others = [(Kind.PLACE, "R"), (Kind.PLACE, "Florida"), (Kind.ORGANISATION, "X")]
    assert names_by_kind(people + others) == (["Orla Penn-Vasey", "Kato"], ["Florida"], ["X"])


def test_a_large_event_is_described_anew_when_its_stories_are_revised(stored):
    for _ in range(12):
        stored.add("Ferry runs aground near Lisbon")
    assert "Lisbon" in stored.queries.event(1).terms["en"]
    stored.queries.event(1).terms["en"].clear()
    assert "Lisbon" in stored.queries.event(1).terms["en"]
    for number in range(1, 13):
        stored.revise(f"s{number}", "Tanker sinks near Oslo")
    event = stored.queries.event(1)
    assert event.headline == "Tanker sinks near Oslo"
    assert "Oslo" in event.terms["en"] and "Lisbon" not in event.terms["en"]
