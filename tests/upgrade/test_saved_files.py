"""What an earlier release saved with `Pipeline.save` and `run --state` opens, and goes on."""

import json
from dataclasses import replace

import pytest

from newsloom.decisions import Delete, Level, Merge, Outcome
from newsloom.errors import NotFoundError
from newsloom.pipeline import Pipeline
from tests.support import upgrades
from tests.support.news import SAMPLE, write_stories
from tests.support.tools import run
from tests.support.upgrades import LATER, LINKED, NOT_LINKED, RETOLD


def places(pipeline, ids):
    return {key: tuple(pipeline.assignment(key)) for key in ids}


def test_a_pipeline_keeps_its_stories_and_corrections(unpack, expected):
    pipeline = Pipeline.load(unpack("pipeline"))
    upgrades.check_unchanged(expected, places(pipeline, expected.stories))
    with pytest.raises(NotFoundError):
        pipeline.assignment(expected.deleted)
    with pytest.raises(NotFoundError):
        pipeline.link(expected.deleted, "en-01")
    assert pipeline.link(*LINKED).linked
    assert pipeline.link(*LINKED).evidence.terms
    assert not pipeline.link(*NOT_LINKED).linked

    (first,) = [story for story in SAMPLE if story.id == expected.revised["id"]]
    revised = replace(
        first, title=expected.stories[first.id]["title"], text=expected.revised["text"]
    )
    for story in (SAMPLE[0], revised):
        assert pipeline.add(story).events.outcome is Outcome.REPEATED


def test_a_pipeline_still_resolves_merged_ids(unpack, expected):
    path = unpack("pipeline")
    for level, absorbed, into in expected.merges:
        pipeline = Pipeline.load(path)
        member = next(key for key, one in expected.stories.items() if one[level] == into)
        pipeline.edit(Merge(Level(level), 1, absorbed))
        assert getattr(pipeline.assignment(member), level) == 1


def test_a_pipeline_goes_on_and_is_saved_again(unpack, expected):
    path = unpack("pipeline")
    pipeline = Pipeline.load(path)
    updates = {story.id: pipeline.add(story) for story in LATER}
    assert expected.tracked["name"] in dict(updates[RETOLD.id].topics.tracked)
    pipeline.save(path)
    pipeline = Pipeline.load(path)
    upgrades.check_continued(expected, places(pipeline, [*expected.stories, *updates]))
    assert pipeline.link(RETOLD.id, LINKED[1]).linked


def test_a_state_folder_keeps_everything_and_goes_on(unpack, expected, tmp_path):
    state = unpack("state")

    def go_on(stories, *options):
        file = write_stories(tmp_path / "stories.jsonl", stories)
        run("newsloom", "run", file, "--state", state, "--out", tmp_path / "out", *options)
        lines = (tmp_path / "out/assignments.jsonl").read_text("utf-8").splitlines()
        rows = {row["id"]: row for row in map(json.loads, lines)}
        return rows, {key: (row["event"], row["topic"]) for key, row in rows.items()}

    name, flagged = expected.tracked["name"], expected.tracked["flagged"]
    rows, found = go_on(SAMPLE[:2], "--reconfigure")
    upgrades.check_unchanged(expected, found)
    assert all(rows[key]["title"] == one["title"] for key, one in expected.stories.items())
    assert [key for key, row in rows.items() if name in row["tracked"]] == flagged

    rows, found = go_on(LATER)
    upgrades.check_continued(expected, found)
    assert name in rows[RETOLD.id]["tracked"]


def test_a_tracked_topic_loses_only_the_example_that_is_deleted(unpack, expected):
    pipeline, name = Pipeline.load(unpack("pipeline")), expected.tracked["name"]

    def terms():
        centroid = pipeline.topics.tracked.tracked[name].centroid[0]
        return set(centroid["terms"]["id"][: centroid["length"]].tolist())

    before, example = terms(), expected.tracked["examples"][0]
    pipeline.edit(Delete("no-such-story"))
    pipeline.edit(Delete("en-01"))
    assert terms() == before
    pipeline.edit(Delete(example))
    vectors = {story.id: set(pipeline.analyser(story).vector.ids.tolist()) for story in SAMPLE}
    own = vectors.pop(example).difference(*vectors.values())
    assert own & before and not own & terms()
    assert name in dict(pipeline.add(RETOLD).topics.tracked)
