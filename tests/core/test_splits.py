"""A later decision mends an early join."""

from dataclasses import replace

import pytest

from newsloom import Config, Level, Pipeline
from newsloom.decisions import EventDecision, Merge, Outcome, TopicDecision


def put(pipeline, story, event, topic):
    """As a model that erred would have."""
    analysed = pipeline.analyser(story)
    placement = pipeline.events.window.host(0, analysed, story.published.timestamp())
    decision = EventDecision(
        Outcome.ASSIGNED, story.id, event, analysed=analysed, placement=placement
    )
    pipeline.events.apply(decision)
    pipeline.topics.apply(decision, TopicDecision(event, topic))


def retold(story, count):
    return [
        replace(story, id=f"{story.id}-{n}", text=story.text[: 160 + 40 * n]) for n in range(count)
    ]


@pytest.mark.parametrize("threshold", [Config().events.split_threshold, 0])
def test_the_smaller_part_of_a_wrong_event_leaves_it(stories, threshold):
    pipeline = Pipeline(Config().changed({"events": {"split_threshold": threshold}}))
    for name in ("en-01", "en-03", "zh-02", "en-06"):
        put(pipeline, stories[name], 1, 1)
    splits = [pipeline.add(story).events.split for story in retold(stories["en-01"], 5)]
    found = [(split.event, split.story_ids) for split in splits if split]
    assert found == ([(2, ("en-06",))] if threshold else [])
    assert pipeline.assignment("en-01") == (1, 1)
    assert pipeline.assignment("en-06") == (2 if threshold else 1, 1)


def test_an_event_that_an_editor_merged_is_never_split(stories):
    pipeline = Pipeline()
    list(pipeline.extend(stories[name] for name in ("en-01", "en-03", "zh-02", "en-06")))
    pipeline.edit(Merge(Level.EVENT, 1, pipeline.assignment("en-06").event))
    assert not any(pipeline.add(story).events.split for story in retold(stories["en-01"], 8))
    assert pipeline.assignment("en-06") == pipeline.assignment("en-01-7")


def test_an_event_leaves_a_topic_that_it_does_not_fit(stories):
    pipeline = Pipeline()
    for name, event in (("en-01", 1), ("en-03", 1), ("zh-02", 1), ("en-06", 2)):
        put(pipeline, stories[name], event, 1)
    pipeline.add(stories["zh-07"])
    assert pipeline.assignment("en-01") == (1, 1)
    assert pipeline.assignment("en-06") == pipeline.assignment("zh-07") == (2, 2)
