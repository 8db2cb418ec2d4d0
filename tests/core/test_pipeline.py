import io
import weakref
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom import Config, Level, Pipeline, Story
from newsloom import pipeline as pipeline_module
from newsloom.analysed import Analysis, Kind, Language, Name, Vector
from newsloom.analyser import Analyser
from newsloom.errors import InvalidStoryError
from newsloom.evaluation import bcubed
from newsloom.store import snapshot
from newsloom.store.heap import profile_bytes
from newsloom.store.stories import Clock


@pytest.mark.parametrize("level", Level)
def test_the_sample_falls_into_its_groups(pipeline, labels, level):
    found = {id_: getattr(pipeline.assignment(id_), level) for id_ in labels}
    assert bcubed({id_: label[level] for id_, label in labels.items()}, found).f1 > 0.85


def test_reprints_speak_with_one_voice(pipeline, stories):
    event = pipeline.assignment("en-01").event
    before = profile_bytes(pipeline.events.clusters.view(event)[1])
    for copy in range(10):
        update = pipeline.add(replace(stories["en-01"], id=f"copy-{copy}", source=f"Paper {copy}"))
        assert (update.events.event, update.events.placement.original) == (event, 1)
    assert profile_bytes(pipeline.events.clusters.view(event)[1]) == before


def test_a_new_headline_does_not_make_a_story_original(stories):
    pipeline = Pipeline()
    originals = [pipeline.add(story).events.placement.original for story in stories.values()]
    reprints = [id_ for n, id_ in enumerate(stories, 1) if originals[n - 1] != n]
    bodies = [story.text for story in stories.values()]
    assert originals[2] == 1
    assert reprints == [id_ for n, id_ in enumerate(stories) if bodies[n] in bodies[:n]]


def test_a_second_process_changes_nothing(pipeline, stories, monkeypatch):
    monkeypatch.setattr(pipeline_module, "_WORTH_A_PROCESS", 10)
    parallel = Pipeline()
    updates = list(parallel.extend(stories.values(), parallel=True))
    assert "analyser" not in vars(parallel)
    for update in updates:
        sent, local = update.events.analysed, pipeline.analyser(update.events.analysed.story)
        assert (sent.names, sent.types) == (local.names, local.types)
    assert list(map(parallel.assignment, stories)) == list(map(pipeline.assignment, stories))


def test_a_saved_pipeline_goes_on_as_if_it_had_not_stopped(pipeline, stories, tmp_path):
    halfway = Pipeline()
    list(halfway.extend(list(stories.values())[:30]))
    halfway.save(tmp_path / "saved")
    resumed = Pipeline.load(tmp_path / "saved")
    list(resumed.extend(stories.values()))
    assert list(map(resumed.assignment, stories)) == list(map(pipeline.assignment, stories))
    assert resumed.link("en-01", "zh-02") == pipeline.link("en-01", "zh-02")


def test_a_save_that_fails_leaves_the_earlier_one(pipeline, tmp_path, monkeypatch):
    def full_disk(file, **parts):
        raise OSError("no space left")

    pipeline.save(tmp_path / "saved")
    monkeypatch.setattr(snapshot, "save", full_disk)
    with pytest.raises(OSError, match="no space"):
        pipeline.save(tmp_path / "saved")
    assert [path.name for path in tmp_path.iterdir()] == ["saved"]
    assert Pipeline.load(tmp_path / "saved").assignment("zh-02") == pipeline.assignment("zh-02")


def test_a_dropped_pipeline_frees_its_window_at_once():
    pipeline = Pipeline()
    window = weakref.ref(pipeline.events.window)
    del pipeline
    assert window() is None


def test_a_raw_story_is_not_saved(pipeline, tmp_path):
    pipeline.link(Story(text="Quokkas overrun the harbour."), "en-01")
    pipeline.save(tmp_path / "saved")
    assert b"uokka" not in (tmp_path / "saved").read_bytes()


def test_a_state_cannot_be_read_into_another_size_of_window(pipeline, tmp_path):
    pipeline.save(tmp_path / "saved")
    with pytest.raises(snapshot.DamagedSnapshotError, match="window is 250000 stories, not 16"):
        Pipeline.load(tmp_path / "saved", Config().changed({"stream": {"window": 16}}))


@given(st.data())
def test_a_damaged_snapshot_is_refused_or_reads_whole(data):
    clock, file = Clock(), io.BytesIO()
    clock.observe(datetime.fromtimestamp(1234.5, UTC))
    snapshot.save(file, clock=clock)
    damaged = bytearray(file.getvalue())
    place = data.draw(st.integers(0, len(damaged) - 1))
    damaged[place] ^= data.draw(st.integers(1, 255))
    restored = Clock()
    try:
        snapshot.load(
            io.BytesIO(damaged[: data.draw(st.sampled_from([place, None]))]), clock=restored
        )
    except snapshot.DamagedSnapshotError:
        return
    assert restored.now == 1234.5


def test_a_snapshot_from_a_later_release_is_refused():
    file = io.BytesIO()
    np.savez(file, version=snapshot.FORMAT_VERSION + 1)
    with pytest.raises(snapshot.NewerFormatError, match="upgrade"):
        snapshot.load(io.BytesIO(file.getvalue()), clock=Clock())


def test_a_users_own_name_finder_gives_the_names_which_are_then_resolved():
    def find(text):
        return [Name(word, Kind.ORGANISATION) for word in ("widgets", "WHO") if word in text]

    pipeline = Pipeline(analyser=Analyser(Config(), find))
    (update,) = pipeline.extend([Story(text="Ann Lee sold widgets to the WHO.")], parallel=True)
    names = [name.label or name.text for name in update.events.analysed.names]
    assert names == ["widgets", "World Health Organization"]


def test_what_was_saved_without_labels_links_after_loading(stories, tmp_path):
    unlabelled = Pipeline(keep_labels=False)
    list(unlabelled.extend(stories.values()))
    unlabelled.save(tmp_path / "saved")
    loaded = Pipeline.load(tmp_path / "saved")
    link = loaded.link("en-01", "en-03")
    assert link.linked and link.evidence.terms == ()
    for pipeline in (unlabelled, loaded):
        assert "en-03" in dict(pipeline.linker.similar(stories["en-01"]))


def test_a_raw_story_is_analysed_once_however_many_stories_are_like_it(stories):
    analyser, read = Analyser(Config()), []
    pipeline = Pipeline(analyser=lambda story: read.append(story) or analyser(story))
    list(pipeline.extend(stories.values()))
    read.clear()
    assert len(pipeline.linker.similar(stories["en-01"])) > 2
    assert read == [stories["en-01"]]


@pytest.mark.parametrize(
    ("ids", "kinds"),
    [(range(400), [3] * 400), ([5, 1 << 22], [3, 3]), ([5, 5], [3, 3]), ([5], [8]), ([5, 6], [3])],
)
def test_an_own_analysers_unsound_vector_is_refused(stories, ids, kinds):
    weights, sentences = np.ones(len(ids), np.float32), np.zeros(len(ids), np.uint8)
    vector = Vector(np.array(ids, np.uint32), weights, np.array(kinds, np.uint8), sentences, "")
    pipeline = Pipeline(analyser=Analysis(Language.ENGLISH, vector).of)
    with pytest.raises(InvalidStoryError, match="at most 320 terms"):
        pipeline.add(stories["en-01"])
    assert not pipeline.events.knows("en-01")
