"""Beyond the window a few stories stand for each event, as far as the bytes allow."""

import io
from dataclasses import replace
from datetime import timedelta
from random import Random

import numpy as np
import pytest

from newsloom import Config, Pipeline, Story
from newsloom.decisions import Delete, EventDecision, Outcome, TopicDecision, Track
from newsloom.store import expiry, snapshot

WINDOW = 40
CONFIG = Config().changed({"stream": {"window": WINDOW}})


def crowd(count, start, days=2, seed=0, words=14):
    """Stories that have nothing to do with each other."""
    random = Random(seed)
    for number in range(count):
        title = ["".join(random.choices("bcdfgklmnprstvz", k=7)) for _ in range(words)]
        published = start + timedelta(days=days * number / count)
        yield Story(id=f"{seed}-{number}", title=" ".join(title), text="", published=published)


@pytest.fixture
def tight(monkeypatch):
    monkeypatch.setattr(expiry, "LEAST_BYTES", 0)


def test_an_event_takes_a_story_after_fifty_windows_of_other_news(stories):
    first, second = stories["en-01"], stories["en-03"]
    alone, crowded = Pipeline(CONFIG), Pipeline(CONFIG)
    alone.extend([first, second])
    assert alone.assignment(first.id) == alone.assignment(second.id)
    crowded.extend([first, *crowd(50 * WINDOW, first.published, days=0.1), second])
    assert crowded.assignment(first.id) == crowded.assignment(second.id)


@pytest.mark.usefixtures("tight")
def test_memory_is_bounded_by_bytes_and_an_event_reported_twice_stays_longer(stories):
    pipeline, start = Pipeline(CONFIG), stories["en-01"].published
    lone = next(crowd(1, start, seed=1))
    pipeline.extend([stories["en-01"], stories["en-03"], lone])
    window, event = pipeline.events.window, pipeline.assignment("en-01").event
    gone, most = {}, 0
    for number, story in enumerate(crowd(30 * WINDOW, start)):
        pipeline.add(story)
        most = max(most, len(window.rows))
        assert all(f"0-{past}" in window.rows for past in range(max(number - 38, 0), number))
        for name, held in ("lone", lone.id), ("twice", "en-03"):
            if held not in window.rows:
                gone.setdefault(name, number)
    assert 2 * WINDOW < most < WINDOW * expiry.BYTES_A_STORY / 1400
    assert 2 * WINDOW < gone["lone"] < gone["twice"] / 4
    assert not pipeline.events.clusters.slot_of(event)


def test_of_a_large_event_only_a_few_stories_stay(stories):
    pipeline, story = Pipeline(CONFIG), stories["en-01"]
    retold = [replace(story, id=f"r{n}", text=story.text[: 200 + 9 * n]) for n in range(20)]
    pipeline.extend([*retold, *crowd(2 * WINDOW, story.published)])
    assert len({pipeline.assignment(one.id).event for one in retold}) == 1
    staying = {one.id for one in retold} & pipeline.events.window.rows.keys()
    assert {"r0", "r1", "r3"} <= staying <= {"r0", "r1", "r3", "r7", "r15"}


@pytest.mark.parametrize("later", [0, 2 * WINDOW])
def test_a_deleted_storys_terms_leave_the_state_even_after_its_row(stories, later):
    pipeline, story = Pipeline(CONFIG), stories["en-03"]
    secret = replace(stories["en-05"], id="secret", title=f"Zyxqwarble {story.title}")
    pipeline.extend([stories["en-01"], story, secret])
    assert pipeline.assignment("secret") == pipeline.assignment("en-01")
    pipeline.edit(Track("tracked", ("secret", "en-01")))
    pipeline.extend(crowd(later, story.published))
    assert ("secret" in pipeline.events.window.rows) == (not later)
    vector = pipeline.analyser(secret).vector
    term = vector.ids[vector.labels.lower().split("\n").index("zyxqwarble")]

    def holders():
        file = io.BytesIO()
        snapshot.save(file, events=pipeline.events, topics=pipeline.topics)
        file.seek(0)
        # The index and the counts name a term by its place in a table.
        marks = [np.uint32(mark).tobytes() for mark in (term, 2 * term)]
        with np.load(file) as arrays:
            return [name for name in arrays if any(m in arrays[name].tobytes() for m in marks)]

    assert len(holders()) >= 3
    pipeline.edit(Delete("secret"))
    assert holders() == []


@pytest.mark.usefixtures("window_alone")
def test_a_story_that_leaves_memory_as_its_event_leaves_a_topic_is_not_kept_there(stories):
    pipeline = Pipeline(Config().changed({"stream": {"window": 16}}))
    stream = [*map(pipeline.analyser, crowd(16, stories["en-01"].published, words=4))]
    # All are of topic 1. The last joins the first in event 1, and takes that to topic 2.
    homes = [(1, 1), *[(2, 1)] * 14, (1, 2)]
    for analysed, (event, topic) in zip(stream, homes, strict=True):
        placement = pipeline.events.window.host(0, analysed, None)
        decision = EventDecision(
            Outcome.ASSIGNED, analysed.story.id, event, analysed=analysed, placement=placement
        )
        pipeline.events.apply(decision)
        pipeline.topics.apply(decision, TopicDecision(event, topic))
    _, centroid = pipeline.topics.clusters.view(1)
    assert not np.isin(stream[0].vector.ids, centroid["terms"]["id"][: centroid["length"]]).any()


def test_the_last_deletion_of_a_story_says_whether_it_has_expired():
    pipeline, story = Pipeline(), Story(id="back", text="Mayflies live for a day.")
    for expired in (True, False):
        list(pipeline.extend([replace(story, title=f"Expired: {expired}")]))
        pipeline.edit(Delete(story.id, expired))
        assert pipeline.events.has_expired(story.id) == expired
