"""The window's labels on disk behave as a list would, in bounded room."""

import io
import resource
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom import Config, Pipeline, Story
from newsloom.decisions import Delete
from newsloom.errors import TemporaryFileError
from newsloom.store import labels as module
from newsloom.store import scratch, snapshot
from newsloom.store.graph import GUESTS
from newsloom.store.labels import Labels
from newsloom.store.scratch import Ledger
from tests.support.news import stream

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
    with patch.multiple(module, _SWEEP=2, PIECE_BYTES=16):
        for changes in (before, after):
            for row, text in changes:
                labels[row] = expected[row] = text
                assert [labels[row] for row in range(ROWS)] == expected
            labels = reloaded(labels)
            assert [labels[row] for row in range(ROWS)] == expected


def on_disk():
    """The content of this process's unlinked files."""
    paths = [path for path in Path("/proc/self/fd").iterdir() if path.exists()]
    return b"".join(path.read_bytes() for path in paths if "etilqs" in str(path.readlink())).lower()


@pytest.mark.parametrize(("later", "revised"), [(50, False), (50, True), (64, False)])
@pytest.mark.usefixtures("window_alone")
def test_a_deleted_or_revised_storys_labels_leave_the_disk_at_once(later, revised):
    pipeline = Pipeline(Config().changed({"stream": {"window": 64}}))
    secret = f"zyxqwarble{'abc'[later // 64 + 2 * revised]}"
    pipeline.add(Story(id="secret", text=f"{secret} was arrested in Leeds."))
    for number, story in enumerate(stream(later)):
        pipeline.add(story)
        if number == 45:
            assert secret.encode() in on_disk()
    if revised:
        pipeline.add(Story(id="secret", text="Nobody was arrested."))
    else:
        pipeline.edit(Delete("secret"))
    assert secret.encode() not in on_disk()


def test_revisions_do_not_grow_the_file():
    labels = Labels(ROWS, kept=True)
    with patch.object(module, "_SWEEP", 8):
        for row in range(GUESTS, ROWS):
            labels[row] = f"story {row}"
        for number in range(1000):
            labels[ROWS - 1] = f"again {number}"
    expected = [*(f"story {row}" for row in range(GUESTS, ROWS - 1)), "again 999"]
    assert [labels[row] for row in range(GUESTS, ROWS)] == expected
    assert labels._execute("SELECT count(*) FROM labels", ())[0][0] < 50


@pytest.mark.filterwarnings("error")
def test_a_full_temporary_folder_is_named_and_not_taken_for_a_damaged_snapshot():
    labels, file = Labels(ROWS, kept=True), io.BytesIO()
    labels[GUESTS] = "x" * (1 << 20)
    snapshot.save(file, labels=labels)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 19, limits[1]))
    try:
        with pytest.raises(TemporaryFileError, match="set TMPDIR"):
            snapshot.load(io.BytesIO(file.getvalue()), labels=Labels(ROWS, kept=True))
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
    assert not pipeline.events.window.labels.keys.any()


def test_the_ledger_forgets_what_expired_long_ago():
    pipeline, stories = Pipeline(), stream(5)
    pipeline.extend(stories)
    with patch.object(scratch, "_EXPIRED_KEPT", 2):
        pipeline.edit(Delete("s0"))
        for story in stories[1:]:
            pipeline.edit(Delete(story.id, expired=True))
    outcomes = [pipeline.add(story).events.outcome for story in stories]
    assert outcomes == ["repeated", "assigned", "assigned", "repeated", "repeated"]


def test_a_large_ledger_is_saved_in_pieces():
    ledger, file, fresh = Ledger(), io.BytesIO(), Ledger()
    for number in range(1, 500):
        ledger.record(f"s{number}", b"digest", number)
    with patch.multiple(scratch, _WHOLE_BYTES=0, PIECE_BYTES=1000):
        snapshot.save(file, ledger=ledger)
    assert b"ledger/database#9" in file.getvalue()
    snapshot.load(io.BytesIO(file.getvalue()), ledger=fresh)
    assert [fresh.history(f"s{number}").event for number in range(500)] == list(range(500))
