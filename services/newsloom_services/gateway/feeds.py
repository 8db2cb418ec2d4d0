"""The feeds of `--feeds`: a thread polls them, and submits what is new."""

import asyncio
import logging
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from newsloom.errors import NotFoundError
from newsloom.formats.feed_lists import read_feed_list
from newsloom.formats.identity import Version
from newsloom.formats.options import DEFAULTS
from newsloom.formats.reading import StoryReader
from newsloom.story import Story
from newsloom.v1 import story_pb2
from newsloom.wire.status import UnavailableError
from newsloom.wire.stories import write_story
from newsloom_services.bus.connection import OUTAGES
from newsloom_services.bus.topology import SUBMITTED
from newsloom_services.gateway.read_model import ReadModel
from newsloom_services.gateway.submissions import Submissions
from newsloom_services.polling import Health, Poller
from newsloom_services.runtime.process import Process

Result = TypeVar("Result")

_STORIES_AT_ONCE = 200

log = logging.getLogger(__name__)


class Feeds:
    def __init__(self, process: Process, model: ReadModel, submissions: Submissions) -> None:
        self._process = process
        self._model = model
        self._submissions = submissions
        self._loop = asyncio.get_running_loop()
        urls = read_feed_list(path) if (path := process.settings.feeds) else []
        self._reader = StoryReader(refuse=log.warning)
        self._reader.beware_of(self._stored)
        self._poller = Poller(urls, self._reader, DEFAULTS, log.warning, self._deletions)
        self.health = list(self._poller.health.values())
        self._expose_metrics()

    def _expose_metrics(self) -> None:
        def failures(feed: Health) -> float:
            return feed.failures

        def last_success(feed: Health) -> float:
            return feed.last_success.timestamp() if feed.last_success else 0

        def last_story(feed: Health) -> float:
            return feed.last_story.timestamp() if feed.last_story else 0

        for name, summary, value in (
            ("feed_failures", "Polls that have failed since the last success", failures),
            ("feed_success_timestamp_seconds", "When it was last read", last_success),
            ("feed_story_timestamp_seconds", "When it last had a new story", last_story),
        ):
            # Not by address: /metrics needs no token, and a private feed's path is its secret.
            gauges = self._process.metrics.gauges(name, summary, "feed", "host")
            for number, feed in enumerate(self.health, 1):
                gauges(number, host_of(feed)).set_function(partial(value, feed))

    async def run(self) -> None:
        """Never ends, but for a fault."""
        process, ended = self._process, Future[None]()
        if self.health:
            # Ids are compared with the stored stories, so those must all be known first.
            queue = await process.bus.persist(lambda: process.bus.state(SUBMITTED))
            await process.progress.reach(queue.last_seq)
            threading.Thread(target=self._poll, args=(ended,), daemon=True).start()
        await asyncio.wrap_future(ended)

    def _poll(self, ended: Future[None]) -> None:
        try:
            for feeds in self._poller.rounds(self._process.settings.feed_interval):
                stories = self._reader.merge(feeds, last=False)
                while batch := list(islice(stories, _STORIES_AT_ONCE)):
                    self._call(self._submit(batch))
                for line in self._reader.summary.take():
                    log.info(line)
        except Exception as error:
            if not ended.cancelled():
                ended.set_exception(error)

    def _stored(self, story_id: str) -> Version | None:
        try:
            story = self._call(self._model.read(lambda queries: queries.story(story_id)))
        except NotFoundError:
            return None
        return Version.of(story)

    def _deletions(self, ids: list[str]) -> list[tuple[str, float | None]]:
        return self._call(self._model.read(lambda queries: queries.deletions(ids)))

    async def _submit(self, stories: list[Story]) -> None:
        """Through any outage or full queue, as the poller will not offer these again."""
        messages = [story_pb2.Story() for _ in stories]
        for story, message in zip(stories, messages, strict=True):
            write_story(story, message)
        while True:
            try:
                await self._submissions.store(messages)
                break
            except (UnavailableError, *OUTAGES) as error:
                log.warning(f"the feeds' stories wait: {error}")
                await asyncio.sleep(5)
        self._process.metrics.count([("", "accepted")] * len(stories))

    def _call(self, job: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(job, self._loop).result()


def host_of(feed: Health) -> str:
    return feed.name.split("/")[2]
