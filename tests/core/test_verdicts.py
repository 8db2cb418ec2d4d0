"""One verdict, everywhere: between levels, after corrections, and whatever else has been read."""

from dataclasses import replace
from itertools import combinations

import pytest

from newsloom import Config, Level, Pipeline, Story
from newsloom.analysed import Kind
from newsloom.decisions import Merge, Move, MoveEvents, SplitEvent, Undo
from newsloom.link import Difference
from tests.support.news import stream

TURKEY = Story(title="Earthquake kills 12 in Turkey")
PERU = Story(title="Earthquake kills 40 in Peru")


@pytest.mark.parametrize("links", [{}, {"event_threshold": 0.05, "topic_threshold": 0.99}])
def test_one_event_is_one_topic(stories, links):
    pipeline = Pipeline(Config().changed({"links": links}))
    list(pipeline.extend(stories.values()))
    pairs = list(combinations(stories, 2))
    events, topics = (pipeline.linker.link(pairs, level) for level in Level)
    assert any(link.linked for link in events)
    for event, topic in zip(events, topics, strict=True):
        assert topic.linked >= event.linked and topic.score >= event.score


@pytest.mark.parametrize("level", Level)
def test_what_has_been_read_does_not_change_the_verdict_on_two_raw_stories(pipeline, level):
    assert pipeline.link(TURKEY, PERU, level) == Pipeline().link(TURKEY, PERU, level)
    assert not pipeline.link(TURKEY, PERU, level).linked


def test_a_missing_date_does_not_mean_far_apart(pipeline, stories):
    first = stories["en-01"]
    for story in stream(40):
        pipeline.add(replace(story, published=story.published.replace(year=2030)))
    undated = replace(stories["en-03"], id="undated", published=None)
    assert pipeline.link(undated, first.id).linked


def test_evidence_names_what_differs():
    differences = Pipeline().link(TURKEY, PERU).evidence.differences
    assert differences == (
        Difference(Kind.PLACE, ("Turkey",), ("Peru",)),
        Difference(Kind.NUMBER, ("12",), ("40",)),
    )


def test_a_place_does_not_differ_from_its_country():
    town = Story(title="Earthquake strikes near Arequipa")
    assert not Pipeline().link(town, Story(title="Earthquake strikes Peru")).evidence.differences


def test_evidence_pairs_whole_names():
    a, b = Story(text="Tsai Ing-wen opened the bridge."), Story(text="蔡英文為大橋揭幕。")
    names = [(t.a, t.b) for t in Pipeline().link(a, b).evidence.terms if t.b == "蔡英文"]
    assert names == [("Tsai Ing-wen", "蔡英文")]


def decided(pipeline, a, b, level):
    link = pipeline.link(a, b, level)
    assert link == replace(pipeline.link(b, a, level), evidence=link.evidence)
    return (link.linked, link.score) if link.corrected else None


@pytest.mark.parametrize("level", Level)
def test_a_merge_links_the_stories_of_its_two_sides(pipeline, stories, level, tmp_path):
    groups = [getattr(pipeline.assignment(story), level) for story in ("en-01", "en-06")]
    assert not pipeline.link("en-01", "en-06", level).linked
    pipeline.edit(Merge(level, *groups))
    pipeline.add(replace(stories["en-06"], id="later"))
    pipeline.save(tmp_path / "saved")
    for merged in (pipeline, Pipeline.load(tmp_path / "saved")):
        assert decided(merged, "en-01", "en-06", level) == (True, 1)
        assert decided(merged, "en-03", "zh-07", Level.TOPIC) == (True, 1)
        # The editor said nothing of two stories of one side, or of a later one.
        assert decided(merged, "en-01", "en-03", level) is None
        assert decided(merged, "en-01", "later", level) is None
    assert (decided(pipeline, "en-01", "en-06", Level.EVENT) is None) == (level is Level.TOPIC)


def test_a_move_parts_a_story_from_its_old_event_and_links_it_to_its_new(pipeline):
    pipeline.edit(Move("en-03", pipeline.assignment("en-06").event))
    assert decided(pipeline, "en-03", "en-01", Level.EVENT) == (False, 0)
    assert decided(pipeline, "en-03", "en-06", Level.EVENT) == (True, 1)
    assert "en-03" not in dict(pipeline.linker.similar("en-01"))
    pipeline.edit(Move("en-03", pipeline.assignment("en-01").event))
    assert decided(pipeline, "en-03", "en-01", Level.EVENT) == (True, 1)


def test_a_split_parts_two_events_and_leaves_their_topic_to_the_model(pipeline):
    pipeline.edit(
        Merge(Level.EVENT, *(pipeline.assignment(one).event for one in ("en-01", "en-03")))
    )
    number = pipeline.edit(SplitEvent(("en-03",))).correction
    assert decided(pipeline, "en-03", "en-01", Level.EVENT) == (False, 0)
    assert decided(pipeline, "en-03", "en-01", Level.TOPIC) is None
    pipeline.edit(Undo(number))
    assert pipeline.link("en-03", "en-01").linked


def test_a_moved_event_is_linked_with_its_new_topic_and_not_its_old(pipeline):
    pipeline.edit(SplitEvent(("en-03",)))
    event, topic = pipeline.assignment("en-03").event, pipeline.assignment("en-06").topic
    number = pipeline.edit(MoveEvents((event,), topic)).correction
    assert decided(pipeline, "en-03", "en-06", Level.TOPIC) == (True, 1)
    assert decided(pipeline, "en-03", "en-06", Level.EVENT) is None
    assert decided(pipeline, "en-03", "en-01", Level.TOPIC) == (False, 0)
    pipeline.edit(Undo(number))
    assert decided(pipeline, "en-03", "en-06", Level.TOPIC) is None
    assert decided(pipeline, "en-03", "en-01", Level.TOPIC) is None


@pytest.mark.usefixtures("window_alone")
def test_a_move_says_nothing_of_a_later_story_even_once_that_has_left_the_window(stories):
    pipeline = Pipeline(Config().changed({"stream": {"window": 16}}))
    list(pipeline.extend([stories["en-01"], stories["en-03"]]))
    pipeline.edit(Move("en-03", 0))
    pipeline.add(replace(stories["en-01"], id="later"))
    pipeline.extend(stream(20))
    assert decided(pipeline, "en-03", "en-01", Level.EVENT) == (False, 0)
    assert decided(pipeline, "en-03", "later", Level.EVENT) is None
