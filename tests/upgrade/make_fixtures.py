"""Stores one history in each form that users keep, for the upgrade tests to open.

It is run once for a release, with that release's code, and its output is committed:

    PYTHONPATH=RELEASE/shared:RELEASE/services:RELEASE python make_fixtures.py FOLDER

The imports below are those of 0.1.0.
"""

import json
import sys
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path

from newsloom.catalog.catalog import Catalog
from newsloom.decisions import Delete, Level, Merge, Move, Outcome, Track
from newsloom.pipeline import Pipeline
from newsloom.story import Story
from newsloom_services.saved_run import SavedRun
from tests.support.news import SAMPLE
from tests.support.stack import Stack, wait_until

STORIES = {story.id: story for story in SAMPLE[:50]}
REVISED = replace(
    STORIES["en-39"],
    title="Feathered dinosaur named Ovirex found on its nest in the Gobi Desert",
    text=STORIES["en-39"].text + " The team has named the animal Ovirex.",
)
DELETED = "en-23"
MOVED, MOVED_BESIDE = "en-32", "zh-33"
TRACK = Track("ferry", ("en-08", "zh-09"))


def history(pipeline):
    """Stories and edits. Each is to be applied to `pipeline` before the next is taken."""
    stories = list(STORIES.values())
    yield from stories[:33]
    yield TRACK
    yield from stories[33:45]
    yield REVISED
    yield Delete(DELETED)
    # Corrections that no model would make by itself, so that a lost one shows.
    at = pipeline.assignment
    yield Merge(Level.EVENT, at("en-20").event, at("zh-26").event)
    yield Merge(Level.TOPIC, at("en-17").topic, at("en-24").topic)
    yield Move(MOVED, at(MOVED_BESIDE).event)
    yield from stories[45:]


def apply(pipeline, item):
    update = pipeline.add(item) if isinstance(item, Story) else pipeline.edit(item)
    assert update.events.outcome not in (Outcome.REFUSED, Outcome.REPEATED), item
    assert not update.topics.reason, item
    return update


def expected_state(pipeline, updates):
    stories = STORIES | {REVISED.id: REVISED}
    del stories[DELETED]
    merges = [merge for one in updates for merge in one.events.merges + one.topics.merges]
    return {
        "stories": {
            story.id: {"title": story.title, **pipeline.assignment(story.id)._asdict()}
            for story in stories.values()
        },
        "revised": {"id": REVISED.id, "text": REVISED.text, "new_word": "Ovirex"},
        "deleted": DELETED,
        "moved": {"id": MOVED, "beside": MOVED_BESIDE},
        "merges": [[merge.level, merge.absorbed, merge.into] for merge in merges],
        "last_event": max(one.events.event for one in updates),
        "last_topic": max(one.topics.topic for one in updates),
        "tracked": {
            "name": TRACK.name,
            "examples": TRACK.example_ids,
            "flagged": [one.events.story_id for one in updates if one.topics.tracked],
        },
    }


def save_run(folder, items):
    """As `run --state` would, if it took edits."""
    pipeline, catalog = Pipeline(keep_text=False), Catalog()
    catalog.extend(apply(pipeline, item) for item in items)
    with SavedRun.open(folder) as state:
        state.save(pipeline, catalog)


def run_services(folder, items, expected):
    with Stack(folder) as stack:
        for item in items:
            if isinstance(item, Story):
                stack.feed([item])
            else:
                stack.client.edit(item)
            if isinstance(item, Delete):
                # So that there is a snapshot, and decisions after it.
                wait_until(lambda: "saved a snapshot" in json.dumps(stack.log("topics")))
        found = {one.id: (one.event, one.topic) for one in stack.client.stories()}
        assert found == {key: (one["event"], one["topic"]) for key, one in expected.items()}
        stack.cli("backup", folder / "backup", "--data", stack.data)


def pack(path, archive):
    def without_local_details(member):
        member.uid = member.gid = member.mtime = 0
        member.uname = member.gname = ""
        return None if member.name.startswith("data/logs") else member

    with tarfile.open(archive, "w:xz") as tar:
        tar.add(path, path.name, filter=without_local_details)


def main(output, work):
    pipeline, items, updates = Pipeline(), [], []
    for item in history(pipeline):
        items.append(item)
        updates.append(apply(pipeline, item))
    expected = expected_state(pipeline, updates)
    (output / "expected.json").write_text(
        json.dumps(expected, ensure_ascii=False, indent=1) + "\n", "utf-8"
    )
    pipeline.save(work / "pipeline")
    save_run(work / "state", items)
    run_services(work, items, expected["stories"])
    for name in ("pipeline", "state", "data", "backup"):
        pack(work / name, output / f"{name}.tar.xz")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
