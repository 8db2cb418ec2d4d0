"""What must hold for any stream of stories and edits, in a window small enough to overflow."""

import io
from dataclasses import replace
from functools import cache
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom import Config, Level, Pipeline, sample
from newsloom.analyser import Analyser
from newsloom.config import PRESETS
from newsloom.decisions import Delete, Merge, Move, MoveEvents, Outcome, SplitEvent, Track, Undo
from newsloom.formats.reading import read_stories
from newsloom.store import expiry, snapshot
from newsloom.store.heap import DRAFTS
from newsloom.store.members import MEMBERS

CONFIG = Config().changed({"stream": {"window": 16}})
STORIES = list(read_stories(sample.STORIES))


@pytest.fixture(autouse=True, scope="module")
def little_room_for_representatives():
    with patch.multiple(expiry, LEAST_BYTES=0, BYTES_A_STORY=3500):
        yield


@cache
def analyser():
    return Analyser(CONFIG)


@cache
def version(name, text):
    return analyser()(replace(STORIES[text], id=f"s{name}"))


ids = st.integers(0, 40).map("s{}".format)
clusters = st.integers(0, 14)
stories = st.builds(version, st.integers(0, 40), st.integers(0, len(STORIES) - 1))
edits = st.one_of(
    st.builds(Delete, ids),
    st.builds(Move, ids, clusters),
    st.builds(Merge, st.sampled_from(Level), clusters, clusters),
    st.builds(SplitEvent, st.lists(ids, max_size=2).map(tuple)),
    st.builds(MoveEvents, st.lists(clusters, max_size=2).map(tuple), clusters),
    st.builds(Undo, st.integers(0, 6)),
    st.builds(Undo, st.integers(1, 3)),
    st.builds(Track, st.sampled_from("ab"), st.lists(ids, max_size=2).map(tuple)),
)
streams = st.lists(
    st.one_of(stories, stories.map(lambda story: story), edits), min_size=40, max_size=120
)


def told(update):
    events = update.events
    return events.outcome, events.event, events.score, events.merges, events.split, update.topics


def state_of(pipeline):
    file = io.BytesIO()
    snapshot.save(file, events=pipeline.events, topics=pipeline.topics)
    file.seek(0)
    return file


@settings(max_examples=25)
@given(streams)
def test_the_decisions_alone_say_where_every_story_is(items):
    pipeline = Pipeline(CONFIG)
    event_of, topic_of = {}, {}
    for item in items:
        update = pipeline.process(item)
        events, topics = update.events, update.topics
        for merges, homes in (events.merges, event_of), (topics.merges, topic_of):
            for merge in merges:
                assert merge.into < merge.absorbed
                homes.update({key: merge.into for key in homes if homes[key] == merge.absorbed})
        if events.story_id and events.event:
            event_of[events.story_id] = events.event
        elif events.left:
            del event_of[events.story_id]
        if split := events.split:
            event_of |= dict.fromkeys(split.story_ids, split.event)
            topic_of[split.event] = topics.topic
        if topics.event:
            topic_of[topics.event] = topics.topic
        if moved := topics.moved:
            assert {topic_of[event] for event in moved.events} == {topics.left}
            topic_of |= dict.fromkeys(moved.events, moved.topic)

    for story_id, event in event_of.items():
        assert pipeline.assignment(story_id) == (event, topic_of[event])
        assert pipeline.events.current_event(story_id) == event
        assert pipeline.events.corrections.topic_of(event) == topic_of[event]
    held = {id_: row for id_ in event_of if (row := pipeline.events.row_of(id_)) is not None}
    for level, tracker in enumerate((pipeline.events, pipeline.topics)):
        clusters = tracker.clusters
        homes = {id_: clusters.ids[clusters.slot_of_row[row]] for id_, row in held.items()}
        assert homes == {id_: pipeline.assignment(id_)[level] for id_ in held}
        assert len(clusters) == len(set(homes.values()))
        for home in set(homes.values()):
            rows = sorted(held[id_] for id_ in held if homes[id_] == home)
            cluster, _ = clusters.view(home)
            sample = cluster["members"][: cluster["sampled"]].tolist()
            assert sorted(clusters.rows_of(home)) == rows
            assert len(set(sample) & set(rows)) == len(sample) == min(len(rows), MEMBERS)


@settings(max_examples=15)
@given(streams, st.integers(0, 40), st.integers(0, 40))
def test_a_follower_from_a_snapshot_takes_over_with_the_same_decisions(items, saved, followed):
    leader, follower = Pipeline(CONFIG), Pipeline(CONFIG)
    for item in items[:saved]:
        leader.process(item)
    snapshot.load(state_of(leader), events=follower.events, topics=follower.topics)
    for item in items[saved : saved + followed]:
        update = leader.process(item)
        follower.events.apply(update.events)
        follower.topics.apply(update.events, update.topics)
    for item in items[saved + followed :]:
        # Answering calls must leave no trace.
        follower.link(STORIES[0], STORIES[5])
        assert told(follower.process(item)) == told(leader.process(item))


@settings(max_examples=15)
@given(streams)
def test_deleting_every_story_leaves_nothing(items):
    pipeline = Pipeline(CONFIG)
    for item in items:
        pipeline.process(item)
    for name in range(41):
        pipeline.edit(Delete(f"s{name}"))
    window, trackers = pipeline.events.window, (pipeline.events, pipeline.topics)
    assert (pipeline.events.active, pipeline.topics.active, window.rows) == (0, 0, {})
    assert not any(window.labels[row] for row in range(2, window.used))
    heaps = window.arrays.heap, *(part.clusters.arrays.centroids for part in trackers)
    assert not any(heap.words[DRAFTS:].any() for heap in heaps)
    assert not (window.rarity.counts.any() or window.rarity.by_source.any())
    assert not (window.arrays.index.heads.any() or window._expiry.tally["bytes"])


@settings(max_examples=15)
@given(st.lists(stories, min_size=20, max_size=60))
def test_submitting_everything_again_changes_nothing(items):
    pipeline = Pipeline(CONFIG)
    for item in items:
        pipeline.process(item)
    before = [pipeline.assignment(item.story.id) for item in items]
    assert {pipeline.process(item).events.outcome for item in items} == {Outcome.REPEATED}
    assert [pipeline.assignment(item.story.id) for item in items] == before


def partitions(pipeline, names):
    places = [pipeline.assignment(name) for name in names]
    return [[level.index(group) for group in level] for level in zip(*places, strict=True)]


def draw_correction(data, pipeline, names):
    a, b = (data.draw(st.sampled_from(names)) for _ in "ab")
    here, there = pipeline.assignment(a), pipeline.assignment(b)
    edits = [
        Merge(Level.EVENT, here.event, there.event),
        Merge(Level.TOPIC, here.topic, there.topic),
        Move(a, there.event),
        Move(a, 0),
        SplitEvent((a,)),
        MoveEvents((here.event,), there.topic),
        MoveEvents((here.event,)),
    ]
    return data.draw(st.sampled_from(edits))


def corrigible(count):
    """A pipeline, and the ids of its stories, of which some have left the window."""
    pipeline = Pipeline(CONFIG)
    for name in range(count):
        pipeline.process(version(name, name))
    return pipeline, [f"s{name}" for name in range(0, count, 3)]


@settings(max_examples=60)
@given(st.integers(1, 12), st.data())
def test_undoing_corrections_in_reverse_puts_every_story_back(count, data):
    pipeline, names = corrigible(22)
    everything, made = [f"s{name}" for name in range(22)], []
    for _ in range(count):
        before = partitions(pipeline, everything)
        if number := pipeline.edit(draw_correction(data, pipeline, names)).correction:
            made.append((number, before))
    for number, before in reversed(made):
        assert pipeline.edit(Undo(number)).undone == number
        assert partitions(pipeline, everything) == before
    verdict = pipeline.events.editors_verdict
    assert {verdict(a, b, level) for a in names for b in names for level in Level} == {None}


@settings(max_examples=40)
@given(st.data())
def test_corrections_undone_in_any_order_replay_and_keep_ids_meanings(data):
    leader, names = corrigible(22)
    follower, resolved = corrigible(22)[0], {}
    for step in range(16):
        undo = Undo(data.draw(st.integers(1, max(leader.events.corrections.count, 1))))
        items = [draw_correction(data, leader, names), undo, version(22 + step, step)]
        update = leader.process(data.draw(st.sampled_from(items)))
        follower.events.apply(update.events)
        follower.topics.apply(update.events, update.topics)
        for merge in update.events.merges + update.topics.merges:
            resolved[merge] = leader.events if merge.level is Level.EVENT else leader.topics
        for name in names:
            event, topic = leader.assignment(name)
            assert follower.assignment(name) == (event, topic)
            assert leader.events.current_event(name) == event
            assert leader.events.corrections.topic_of(event) == topic
    for merge, tracker in resolved.items():
        assert tracker.resolve(merge.absorbed) == tracker.resolve(merge.into)


windows = st.sampled_from([16, 17, 31, 200])
fractions = st.sampled_from([0, 0.3, 1])
rules = st.fixed_dictionaries({"threshold": fractions, "merge_threshold": fractions})
configs = st.builds(
    lambda preset, window, events, topics: Config.load(preset=preset).changed(
        {"stream": {"window": window}, "events": events, "topics": topics}
    ),
    st.sampled_from(PRESETS),
    windows,
    rules,
    rules,
)


@settings(max_examples=30)
@given(streams, windows, configs)
def test_the_decisions_can_be_replayed_under_any_other_configuration(items, window, other):
    leader, follower = Pipeline(CONFIG.changed({"stream": {"window": window}})), Pipeline(other)
    for item in items[:-10]:
        update = leader.process(item)
        follower.events.apply(update.events)
        follower.topics.apply(update.events, update.topics)
    for name in filter(leader.events.knows, map("s{}".format, range(41))):
        assert follower.assignment(name) == leader.assignment(name)
    assert follower.topics.tracked.tracked.keys() == leader.topics.tracked.tracked.keys()
    for item in items[-10:]:
        follower.process(item)


def test_a_topic_stays_tracked_in_a_replay_whose_window_has_lost_the_examples():
    leader, follower = Pipeline(), Pipeline(CONFIG)
    for item in [*map(analyser(), STORIES), Track("storm", (STORIES[0].id,))]:
        update = leader.process(item)
        follower.events.apply(update.events)
        follower.topics.apply(update.events, update.topics)
    flagged = follower.add(replace(STORIES[0], id="again")).topics.tracked
    assert [name for name, _ in flagged] == ["storm"]
