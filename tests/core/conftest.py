import json

import pytest

from newsloom import Pipeline, sample
from newsloom.formats.reading import read_stories
from newsloom.store import expiry


@pytest.fixture(scope="package")
def stories():
    return {story.id: story for story in read_stories(sample.STORIES)}


@pytest.fixture(scope="package")
def labels():
    lines = sample.LABELS.read_text("utf-8").splitlines()
    return {label["id"]: label for label in map(json.loads, lines)}


@pytest.fixture
def pipeline(stories):
    """One that has read the sample."""
    pipeline = Pipeline()
    for story in stories.values():
        pipeline.add(story)
    return pipeline


@pytest.fixture
def window_alone(monkeypatch):
    """No story stays in memory to represent its event."""
    monkeypatch.setattr(expiry, "LEAST_BYTES", 0)
    monkeypatch.setattr(expiry, "BYTES_A_STORY", 0)
