"""The window's labels on disk behave as a list would, in bounded room."""

import io
import os
import resource
import tempfile
from dataclasses import replace
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom import Config, Pipeline, Story
from newsloom.decisions import Delete
from newsloom.errors import TemporaryFileError
from newsloom.store import labels as module
from newsloom.store import snapshot
from newsloom.store.graph import GUESTS
from newsloom.store.labels import Labels
from newsloom.store.scratch import Ledger

ROWS = GUESTS + 4
writes = st.lists(st.tuples(st.integers(GUESTS, ROWS - 1), st.text(max_size=12)), max_size=40)


def reloaded(labels):
    file, fresh = io.BytesIO(), Labels(ROWS, kept=True)
    snapshot.save(file, labels=labels)
    snapshot.load(io.BytesIO(file.getvalue()), labels=fresh)
    return fresh


@given(writes, writes)
def test_each_row_keeps_its_latest_text_through_a_snapshot(before, after):
    labels, expected = Labels(ROWS, kept=True), [""] * ROWS
    with patch.multiple(module, _SMALL_BYTES=16, PIECE_BYTES=16):
        for changes in (before, after):
            for row, text in changes:
                labels[row] = expected[row] = text
                assert [labels[row] for row in range(ROWS)] == expected
            labels = reloaded(labels)
            assert [labels[row] for row in range(ROWS)] == expected


def test_the_files_hold_no_old_text_and_stop_growing():
    labels = Labels(ROWS, kept=True)
    with patch.object(module, "_SMALL_BYTES", 16):
        for number in range(1000):
            labels[GUESTS + number % 4] = f"story {number:03}\n"
    held = b"".join(
        one.read(one.base, one.end - one.base) for one in (labels._older, labels._newer)
    )
    assert len(held) <= 2 * 4 * 10
    assert held.replace(b"\0", b"") == b"story 996\nstory 997\nstory 998\nstory 999\n"


def on_disk(labels):
    files = [one._file.fileno() for one in (labels._older, labels._newer)]
    return b"".join(os.pread(file, 1 << 24, 0) for file in files)


@pytest.mark.parametrize(("later", "revised"), [(1, False), (1, True), (64, False)])
def test_a_deleted_or_revised_storys_labels_leave_the_disk_at_once(later, revised):
    pipeline = Pipeline(Config().changed({"stream": {"window": 64}}))
    labels = pipeline.events.window.labels
    with patch.object(module, "_SMALL_BYTES", 1000):
        pipeline.add(Story(id="secret", text="Zyxqwarble was arrested in Leeds."))
        labels.flush()
        assert b"zyxqwarble" in on_disk(labels).lower()
        for number in range(later):
            pipeline.add(Story(id=str(number), text="A ferry sank."))
        if revised:
            pipeline.add(Story(id="secret", text="Nobody was arrested."))
        else:
            pipeline.edit(Delete("secret"))
    assert b"zyxqwarble" not in on_disk(labels).lower()


def test_revisions_do_not_grow_the_files_and_each_has_a_new_version():
    labels, versions = Labels(ROWS, kept=True), set()
    with patch.multiple(module, _SMALL_BYTES=16, _MOVED_AT_ONCE=2):
        for row in range(GUESTS, ROWS):
            labels[row] = f"story {row:03}\n"
        for number in range(1000):
            labels[GUESTS + 3] = f"again {number:03}\n"
            versions.add(labels.version(GUESTS + 3))
            labels.flush()
            assert len(on_disk(labels)) <= 4 * 4 * 10
    assert len(versions) == 1000
    expected = [*(f"story {row:03}\n" for row in range(GUESTS, ROWS - 1)), "again 999\n"]
    assert [labels[row] for row in range(GUESTS, ROWS)] == expected
    assert len(on_disk(labels).replace(b"\0", b"")) == 4 * 10


@pytest.mark.filterwarnings("error")
def test_a_full_temporary_folder_is_named_and_not_taken_for_a_damaged_snapshot():
    labels, file = Labels(ROWS, kept=True), io.BytesIO()
    labels[GUESTS], labels[GUESTS + 1] = "x" * (1 << 20), "erased in the buffer"
    snapshot.save(file, labels=labels)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 19, limits[1]))
    try:
        with pytest.raises(TemporaryFileError, match=tempfile.gettempdir()):
            snapshot.load(io.BytesIO(file.getvalue()), labels=Labels(ROWS, kept=True))
        labels[GUESTS + 1] = ""
        with pytest.raises(TemporaryFileError, match="File too large"):
            labels.flush()
        del labels
        ledger = Ledger()
        with pytest.raises(TemporaryFileError, match="set TMPDIR"):
            ledger.record("x" * (40 << 20), b"", 1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_pipeline_without_labels_gives_the_same_links_but_no_evidence():
    links = []
    for pipeline in (Pipeline(), Pipeline(keep_labels=False)):
        list(pipeline.extend(Story(id=id_, text=f"A ferry sank, says {id_}.") for id_ in "ab"))
        links.append(pipeline.link("a", "b"))
    assert links[0].evidence
    assert links[1] == replace(links[0], evidence=None)
    assert not on_disk(pipeline.events.window.labels)
