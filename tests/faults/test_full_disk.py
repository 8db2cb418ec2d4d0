"""A disk that is really full: a small tmpfs, which only root may mount."""

from contextlib import contextmanager

import pytest

from newsloom.client import Client
from newsloom.wire.status import QueueFullError
from tests.faults.feeding import Feeding, assert_equals_run, padded
from tests.support.news import stream
from tests.support.stack import Stack, wait_until
from tests.support.tools import run

pytestmark = pytest.mark.oldest


@pytest.fixture
def stack(tmp_path):
    stack = Stack(tmp_path)
    stack.data.mkdir()
    mounting = run("mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", stack.data, status=None)
    if mounting.returncode:
        pytest.skip(f"cannot mount a tmpfs: {mounting.stderr}")
    try:
        with stack:
            yield stack
    finally:
        run("umount", "--lazy", stack.data)


@contextmanager
def full(folder):
    ballast = folder / "ballast"
    with ballast.open("wb", buffering=0) as file, pytest.raises(OSError, match="No space"):
        while True:
            file.write(bytes(1 << 20))
    yield
    ballast.unlink()


def refuse(stack, story):
    """What a producer is told. Files that are removed meanwhile may make room for a try or two."""
    with Client(stack.server, patience=0) as hasty, pytest.raises(QueueFullError) as refusal:
        for _ in range(100):
            hasty.submit([story])
    return str(refusal.value)


def test_a_full_disk_is_named_survived_and_no_obstacle_to_stopping(stack):
    (large,) = padded(stream(1, "large"))
    cause = f"the disk of {stack.data} is full"
    stack.feed([large])
    with Feeding(stack) as feeding:
        with full(stack.data):
            assert cause in refuse(stack, large)
            wait_until(lambda: cause in stack.cli("status", status=1).stderr)
            assert stack.client.story(large.id).text == large.text
        stack.wait_ready()
        feeding.wait_for_progress()

    with full(stack.data):
        refuse(stack, large)
        assert stack.stop() == 0
        assert cause in stack.cli("up", "--data", stack.data, "--port", stack.port, status=1).stderr
    stack.start()
    assert_equals_run(stack, [large, *feeding.stories])
