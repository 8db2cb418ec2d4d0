"""A feed that goes on while a test breaks things."""

import threading
from concurrent.futures import ThreadPoolExecutor

from newsloom import Story
from tests.support.exports import exported, ran
from tests.support.news import stream, write_stories
from tests.support.stack import PATIENCE, wait_until

_STORIES = 10_000


class Feeding:
    """Submits a few stories at a time from a thread, until it is left.

    It keeps only a little ahead of the system, so that there are always stories in flight and yet
    the stream stays short however long the test takes.
    """

    def __init__(self, stack, ahead=6):
        self.stack = stack
        self._ahead = ahead
        self._stories = stream(_STORIES)
        self.stories = []
        self._position = 0
        self._done = threading.Event()

    def __enter__(self):
        self._pool = ThreadPoolExecutor(1)
        self._job = self._pool.submit(self._feed)
        self.wait_for_progress()
        return self

    def __exit__(self, *exception):
        self._done.set()
        self._job.result(PATIENCE)
        self._pool.shutdown()

    def _feed(self):
        client = self.stack.client
        while not self._done.wait(0.1):
            if client.poll(0, 0).as_of + self._ahead > self._position:
                batch = self._stories[len(self.stories) :][: 1 + self._position % 4]
                assert batch, "the stream has run out"
                self._position = client.submit(batch).position
                self.stories += batch

    def wait_for_progress(self):
        """Until a story that has not yet been submitted is through."""
        target = self._position + 1

        def through():
            assert not self._job.done(), self._job.result()
            return self.stack.client.wait(target, 1)

        wait_until(through)


def padded(stories):
    return [Story(id=s.id, text=s.text, metadata={"padding": "x" * 250_000}) for s in stories]


def assert_equals_run(stack, stories, *options):
    assert stack.client.wait(timeout=PATIENCE)
    files = exported(stack)
    assert len(files["assignments.jsonl"]) == len(stories)
    assert files == ran(write_stories(stack.data.parent / "fed.jsonl", stories), *options)
    assert not list(stack.client.rejections())
