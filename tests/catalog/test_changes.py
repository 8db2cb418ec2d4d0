from random import Random

import pytest

from newsloom import Pipeline
from newsloom.catalog.filters import parse_filter
from newsloom.catalog.records import ChangeKind
from newsloom.catalog.watching import read_changes
from newsloom.decisions import Delete, Level, Merge, Move
from tests.support.news import stream


def changes(queries, after=0, **wanted):
    found, caught_up = [], False
    while not caught_up:
        more, after, caught_up = read_changes(queries, parse_filter(wanted), after)
        found += more
    return found


def told(queries, **wanted):
    return [(change.kind, change.story_id) for change in changes(queries, **wanted)]


def test_each_kind_of_change(stored):
    stored.add("Ferry runs aground", 1, 1)
    stored.add("Captain is questioned", 2, 2)
    stored.record()
    stored.add("Captain of ferry is questioned", 2, 1)
    stored.revise("s1", "Ferry is refloated")
    stored.move("s3", 3, 3)
    stored.merge_events(1, 2)
    stored.merge_topics(1, 3)
    stored.delete("s2")
    assert told(stored.queries) == [
        ("topic_created", "s1"),
        ("event_created", "s1"),
        ("story_assigned", "s1"),
        ("topic_created", "s2"),
        ("event_created", "s2"),
        ("story_assigned", "s2"),
        ("event_moved", ""),
        ("story_assigned", "s3"),
        ("story_revised", "s1"),
        ("topic_created", "s3"),
        ("event_created", "s3"),
        ("story_moved", "s3"),
        ("events_merged", ""),
        ("topics_merged", ""),
        ("story_deleted", "s2"),
    ]
    everything = changes(stored.queries)
    assert [change.story for change in everything if change.story_id == "s2"] == [None] * 4
    for index, change in enumerate(everything):
        assert changes(stored.queries, int(change.cursor)) == everything[index + 1 :]


@pytest.mark.parametrize("one_message", [True, False])
def test_a_split_makes_an_event_in_the_same_topic(stored, one_message):
    steps = [
        lambda: stored.add("Bank cuts rates", 1, 1),
        lambda: stored.add("Rocket is launched", 2, 2),
        lambda: stored.add("Capsule docks", 3, 2),
        lambda: stored.add("Capsule has docked", 2, 2),
        lambda: stored.merge_events(2, 3),
        lambda: (stored.add("Rocket lifts off", 2, 2), stored.split(4, "s3", "s4")),
        lambda: stored.merge_topics(1, 2),
        lambda: stored.move("s4", 1, 1),
    ]
    for step in steps:
        step()
        if not one_message:
            stored.record()
    queries = stored.queries
    expected = {"s1": (1, 1), "s2": (2, 1), "s3": (4, 1), "s4": (1, 1), "s5": (2, 1)}
    assignments = queries.reader.assignments(queries.reader.everything())
    assert {story.id: (story.event, story.topic) for story in assignments} == expected
    assert replayed(changes(queries)) == expected
    assert [(c.kind, c.story_id, c.event, c.topic, c.former) for c in changes(queries)[-6:-2]] == [
        ("story_assigned", "s5", 2, 2, 0),
        ("event_created", "s3", 4, 2, 2),
        ("story_moved", "s3", 4, 2, 2),
        ("story_moved", "s4", 4, 2, 2),
    ]
    assert ("story_moved", "s3") in told(queries, event=2)
    assert (queries.event(3).id, queries.event(4).story_count) == (2, 1)


def test_watching_an_entity(stored):
    stored.add("Ferry runs aground", 1, 1)
    stored.add("Bank cuts rates", 2, 2)
    stored.add("Bank cuts rates again", 3, 3)
    stored.add("渡轮在日本搁浅", 1, 1)
    stored.add("Tug reaches ferry", 4, 4)
    stored.merge_events(2, 3)
    stored.merge_events(1, 4)
    assert told(stored.queries, entity="Japan") == [("story_assigned", "s4"), ("events_merged", "")]


@pytest.mark.parametrize("seed", range(3))
def test_the_catalog_and_its_changes_agree_with_the_pipeline(stored, seed):
    chance, pipeline, live = Random(seed), Pipeline(), []
    for story in stream(250, f"{seed}-"):
        stored.updates.append(pipeline.add(story))
        live.append(story.id)
        if len(live) > 5 and chance.random() < 0.2:
            a, b = chance.sample(live, 2)
            (event_a, topic_a), (event_b, topic_b) = map(pipeline.assignment, (a, b))
            edits = [Delete(a), Move(a, 0), Move(a, 0), Move(a, event_b)]
            edits += [Merge(Level.EVENT, event_a, event_b)] * (event_a != event_b)
            edits += [Merge(Level.TOPIC, topic_a, topic_b)] * (topic_a != topic_b)
            stored.updates.append(pipeline.edit(edit := chance.choice(edits)))
            if isinstance(edit, Delete):
                live.remove(a)
        if chance.random() < 0.1:
            stored.record()
    expected = {story_id: pipeline.assignment(story_id) for story_id in live}
    reader = stored.queries.reader
    assignments = reader.assignments(reader.everything())
    assert {story.id: (story.event, story.topic) for story in assignments} == expected
    assert replayed(changes(stored.queries)) == expected


def replayed(all_changes):
    """What a client knows that has heard nothing but the changes."""
    events, topics = {}, {}
    for change in all_changes:
        match change.kind:
            case ChangeKind.EVENT_CREATED | ChangeKind.EVENT_MOVED:
                topics[change.event] = change.topic
            case ChangeKind.STORY_ASSIGNED | ChangeKind.STORY_MOVED:
                events[change.story_id] = change.event
            case ChangeKind.STORY_DELETED:
                del events[change.story_id]
            case ChangeKind.EVENTS_MERGED:
                events |= {key: change.event for key in events if events[key] == change.former}
            case ChangeKind.TOPICS_MERGED:
                topics |= {key: change.topic for key in topics if topics[key] == change.former}
    return {story_id: (event, topics[event]) for story_id, event in events.items()}
