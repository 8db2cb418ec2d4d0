"""No correction is permanent, and later clustering respects each."""

from dataclasses import replace

import pytest

from newsloom import Config, Level, Pipeline
from newsloom.decisions import Delete, Merge, Move, MoveEvents, Outcome, SplitEvent, Undo
from newsloom.model import undoing
from tests.core.test_splits import put, retold

STORM, OTHER = ("en-01", "en-03", "zh-02"), ("en-06", "zh-07")


def arranged(stories, *places, config=None):
    pipeline = Pipeline(config)
    for name, place in zip(STORM + OTHER, places, strict=True):
        put(pipeline, stories[name], *place)
    return pipeline


@pytest.fixture
def two(stories):
    """Two events, each a topic."""
    return arranged(stories, *[(1, 1)] * 3, *[(2, 2)] * 2)


def refusal(update):
    assert not (update.correction or update.undone)
    return update.events.reason or update.topics.reason


@pytest.mark.parametrize("level", Level)
def test_an_undone_merge_gives_the_parted_side_a_new_id(two, level, tmp_path):
    number = two.edit(Merge(level, 2, 1)).correction
    two.save(tmp_path / "saved")
    two = Pipeline.load(tmp_path / "saved")
    assert two.edit(Undo(number)).undone == number
    assert {two.assignment(name) for name in STORM} == {(1, 1)}
    assert {two.assignment(name) for name in OTHER} == {(3 if level is Level.EVENT else 2, 3)}
    assert two.topics.resolve(2) == 1
    assert refusal(two.edit(Undo(number))) == "there is no correction 1 to undo"


@pytest.mark.parametrize("level", Level)
def test_what_came_after_a_merge_goes_with_the_side_that_it_is_about(two, stories, level):
    two.edit(Merge(level, 1, 2))
    for event, name in enumerate(("en-01", "en-06"), 3):
        put(two, replace(stories[name], id=f"{name}+"), 1 if level is Level.EVENT else event, 1)
    two.edit(Undo(1))
    groups = [getattr(two.assignment(name), level) for name in ("en-01+", "en-06+")]
    assert groups == [1, 3]


@pytest.mark.parametrize("edit", [None, SplitEvent(("en-03",)), MoveEvents((2,))])
def test_the_model_does_not_join_again_what_an_editor_has_parted(stories, edit):
    level = Level.EVENT if isinstance(edit, SplitEvent) else Level.TOPIC
    eager = Config().changed({f"{level}s": {"threshold": 0.01, "merge_threshold": 0.01}})
    pipeline = Pipeline(eager)
    put(pipeline, stories["en-01"], 1, 1)
    put(pipeline, stories["en-03"], 1 if level is Level.EVENT else 2, 1 if edit else 2)
    if edit:
        pipeline.edit(edit)
    for story in (*retold(stories["en-01"], 4), *retold(stories["en-03"], 4), stories["zh-02"]):
        pipeline.add(story)
    a, b = (pipeline.assignment(name) for name in ("en-01", "en-03"))
    tracker = pipeline.events if level is Level.EVENT else pipeline.topics
    assert (tracker.resolve(2) == 1) == (edit is None)
    assert edit is None or getattr(a, level) != getattr(b, level) or a.event == b.event


def test_a_moved_event_stays_where_it_does_not_fit(stories):
    pipeline = Pipeline()
    for name, place in zip((*STORM, "en-06"), [(1, 1)] * 3 + [(2, 2)], strict=True):
        put(pipeline, stories[name], *place)
    pipeline.edit(MoveEvents((2,), 1))
    pipeline.add(stories["zh-07"])
    assert pipeline.assignment("en-06") == (2, 1)


def test_what_cannot_be_done_is_refused_with_its_cause(two, monkeypatch):
    assert "of one event" in refusal(two.edit(SplitEvent(("en-01", "en-06"))))
    assert "of one topic" in refusal(two.edit(MoveEvents((1, 2))))
    assert refusal(two.edit(MoveEvents((1,), 9))) == "there is no topic 9"
    moved = two.edit(Move("en-03", 2)).correction
    assert two.edit(Delete("en-03")).events.outcome is Outcome.EDITED
    assert "gone elsewhere" in refusal(two.edit(Undo(moved)))
    split = two.edit(SplitEvent(("zh-02",))).correction
    merged = two.edit(Merge(Level.EVENT, 2, 3)).correction
    assert refusal(two.edit(Undo(split))) == f"undo correction {merged} first"
    monkeypatch.setattr(undoing, "MAX_UNDO_BYTES", 4)
    assert "in parts" in refusal(two.edit(Undo(merged)))


def test_an_undone_merge_takes_nothing_from_a_third_topic_that_joined_since(stories):
    pipeline = arranged(stories, *[(1, 1)] * 3, (2, 2), (3, 3))
    for topic in (2, 3):
        pipeline.edit(Merge(Level.TOPIC, 1, topic))
    pipeline.edit(Undo(1))
    assert [pipeline.assignment(name).topic for name in OTHER] == [4, 1]
