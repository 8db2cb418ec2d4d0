"""Whatever the library makes comes back from the wire as it was."""

import io
import zipfile
from dataclasses import fields, is_dataclass
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Struct
from msgspec.structs import astuple

from newsloom import Pipeline, Story
from newsloom.decisions import Delete, EventDecision, Level, Merge, Move, Outcome, Split, Track
from newsloom.errors import InvalidStoryError, NewsloomError
from newsloom.store import snapshot
from newsloom.v1 import bus_pb2, decision_pb2, linking_pb2, story_pb2
from newsloom.wire import analysis
from newsloom.wire.decisions import read_decision, redact, write_decision
from newsloom.wire.edits import read_edit, write_edit
from newsloom.wire.links import read_link, write_link
from newsloom.wire.notices import Notice, Notices, read_notices, write_json
from newsloom.wire.stories import read_story, restore_story, write_story
from tests.support.news import SAMPLE

EDITS = (
    Track("quake", ("en-01", "zh-02")),
    Move("en-01", 0),
    Merge(Level.EVENT, 2, 3),
    Merge(Level.TOPIC, 1, 4),
    Delete("zh-02"),
    Delete("nobody"),
)


def plain(value):
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Struct):
        return plain(astuple(value))
    if isinstance(value, np.ndarray):
        return (value.dtype, value.tolist())
    return [plain(item) for item in value] if isinstance(value, tuple | list) else value


def logged(decision):
    item, message = bus_pb2.Item(), decision_pb2.EventDecision()
    if analysed := decision.analysed:
        item.digest = analysed.story.digest
        write_story(analysed.story, item.story)
        analysis.write_analysed(analysed, item.analysis)
    write_decision(decision, item, message)
    return message


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline()


@pytest.fixture(scope="module")
def updates(pipeline):
    extras = [
        SAMPLE[0],
        Story(id="en-01", text="Revised."),
        Story(text="No date."),
        Story(text="a"),
    ]
    return [*pipeline.extend(SAMPLE + extras), *map(pipeline.edit, EDITS)]


def test_a_split_survives_the_wire():
    decision = EventDecision(Outcome.ASSIGNED, "c", 1, split=Split(2, ("a", "新")))
    message = decision_pb2.EventDecision()
    write_decision(decision, bus_pb2.Item(), message)
    assert read_decision(message).split == decision.split


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
stories = st.builds(
    Story,
    title=st.text().map("t".__add__),
    text=st.text(),
    published=st.none() | st.datetimes(timezones=st.just(UTC)),
    source=st.text(),
    keywords=st.lists(st.text(), max_size=2).map(tuple),
    metadata=st.dictionaries(st.text(), values, max_size=3),
)


@given(stories)
def test_a_story_survives(story):
    message = story_pb2.Story()
    write_story(story, message)
    assert plain(read_story(message)) == plain(story)
    assert plain(restore_story(message, story.digest)) == plain(story)


def test_the_epoch_is_a_date():
    message = story_pb2.Story()
    write_story(Story(text="a", published=datetime(1970, 1, 1)), message)
    assert read_story(message).published == datetime(1970, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    "fault",
    [
        {"metadata_json": "{"},
        {"metadata_json": "[]"},
        {"published": {"seconds": 1 << 60}},
        {"published": {"seconds": 1 << 40}},
        {"published": {"nanos": -1}},
    ],
)
def test_a_malformed_message_is_refused_by_its_id(fault):
    with pytest.raises(InvalidStoryError, match="'x7'"):
        read_story(story_pb2.Story(id="x7", text="a", **fault))


def test_each_stage_s_result_survives(pipeline):
    for story in SAMPLE[:6]:
        item = bus_pb2.Item()
        translated = pipeline.analyser.translate(pipeline.analyser.segment(story))
        analysis.write_segmented(translated.segmented, item.segmentation)
        analysis.write_translated(translated, item.translation)
        segmented = analysis.read_segmented(translated.segmented.excerpt, item.segmentation)
        assert plain(analysis.read_translated(segmented, item.translation)) == plain(translated)


def test_decisions_survive(updates):
    for update in updates:
        message = logged(update.events)
        assert plain(read_decision(message)) == plain(update.events)
        notices = Notices(1, [Notice(1, 0, update.events.outcome, topics=update.topics)])
        assert read_notices(write_json(notices)).updates[0].topics == update.topics


def test_redaction_leaves_no_word(pipeline):
    story = Story(
        id="r",
        title="Zebulon Quarrington",
        text="Xylophones",
        url="http://example.org/quarrington",
        keywords=("xylophones",),
        metadata={"note": "Zebulon"},
    )
    message = logged(pipeline.events.decide(pipeline.analyser(story)))
    redact(message)
    left = message.SerializeToString().lower()
    assert not any(word in left for word in (b"zebulon", b"quarring", b"xylophon"))
    assert not any(term.tobytes() in left for term in pipeline.analyser(story).vector.ids)
    assert read_decision(message).analysed.story.digest == story.digest


def replayed(updates, **redaction):
    follower = Pipeline()
    for update in updates:
        message = logged(update.events)
        if redaction:
            redact(message, **redaction)
        follower.events.apply(decision := read_decision(message))
        follower.topics.apply(decision, update.topics)
    return follower


def test_without_words_a_replay_gives_the_same_state(updates):
    def state(follower):
        file = io.BytesIO()
        snapshot.save(file, events=follower.events, topics=follower.topics)
        with zipfile.ZipFile(file) as arrays:
            return {name: arrays.read(name) for name in arrays.namelist() if "label" not in name}

    assert state(replayed(updates, keep_terms=True)) == state(replayed(updates))


def test_without_terms_it_gives_the_same_ids(updates):
    follower, whole = replayed(updates, keep_terms=False), replayed(updates)
    ids = [story.id for story in SAMPLE if whole.events.knows(story.id)]
    assert list(map(follower.assignment, ids)) == list(map(whole.assignment, ids))
    assert follower.topics.tracked.tracked.keys() == {"quake"}
    assert follower.add(Story(text="The earthquake's toll rose.")).topics.topic


def test_a_link_survives(pipeline, updates):
    link = pipeline.link(SAMPLE[0], SAMPLE[1])
    message = linking_pb2.LinkResponse()
    write_link(link, message)
    assert link.evidence.terms
    assert read_link(message) == link


@pytest.mark.parametrize("edit", [Delete("a\n"), Delete("a" * 2000), Track("t", ("a" * 999,) * 40)])
def test_an_edit_that_could_overfill_a_message_is_refused(edit):
    with pytest.raises(NewsloomError):
        read_edit(write_edit(edit))
