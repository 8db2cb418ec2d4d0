"""The window's labels on disk behave as a list would, in bounded room."""

import io
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from newsloom.stream import labels as module
from newsloom.stream import snapshot
from newsloom.stream.graph import GUESTS
from newsloom.stream.labels import Labels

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
