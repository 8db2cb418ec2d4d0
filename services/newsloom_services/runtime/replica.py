"""The trackers of one process: started from the snapshot, and kept in step with the logs."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from tempfile import TemporaryFile
from typing import IO

from newsloom.decisions import Update
from newsloom.events.tracker import EventTracker
from newsloom.stream import snapshot
from newsloom.topics.tracker import TopicTracker
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.snapshots import Snapshot, SnapshotStore

log = logging.getLogger(__name__)


class Replica:
    events: EventTracker
    topics: TopicTracker

    def __init__(self, process: Process, *, with_topics: bool = True) -> None:
        self._process = process
        self._config = process.config
        self._with_topics = with_topics
        # Whoever changes the trackers holds it until they agree with the logs again.
        self.lock = asyncio.Lock()
        # The snapshot that it started from.
        self.origin: Snapshot | None = None

    def _reset(self) -> None:
        self.events = EventTracker(self._config)
        if self._with_topics:
            self.topics = TopicTracker(self._config, self.events)
        self.origin = None
        # The old trackers refer to each other, and are large.
        gc.collect()

    async def load(self) -> None:
        """Go back to the snapshot, or to the start of the logs if there is no sound one."""
        store = SnapshotStore(self._process.bus)
        tried = None
        while True:
            self._reset()
            try:
                latest = await store.latest()
                # One that was replaced while it was being read only looked damaged.
                if latest and latest != tried:
                    tried = latest
                    await self._restore(store, latest)
                break
            except snapshot.DamagedSnapshotError as error:
                log.warning("the snapshot is damaged; rebuilding", extra={"error": str(error)})
                if not tried:
                    break
        origin = self.origin
        self._process.progress.advance(*(origin.sequence, origin.position) if origin else (0, 0))
        log.info("reading the logs", extra={"after": self._process.progress.sequence})

    async def _restore(self, store: SnapshotStore, latest: Snapshot) -> None:
        if latest.fingerprint != self._process.fingerprint:
            return
        folder = self._process.common_folder
        try:
            with latest.local_copy(folder).open("rb") as copy:
                await self._read(copy)
        except (OSError, snapshot.DamagedSnapshotError):
            self._reset()
            with TemporaryFile(dir=folder) as file:
                await store.download(latest, file)
                await self._read(file)
        self.origin = latest

    async def _read(self, file: IO[bytes]) -> None:
        trackers = (self.events, self.topics) if self._with_topics else (self.events,)
        await asyncio.to_thread(snapshot.load, file, *trackers)

    def apply(self, update: Update) -> None:
        self.events.apply(update.events)
        self.topics.apply(update.events, update.topics)

    @asynccontextmanager
    async def reading(self, min_position: int) -> AsyncIterator[int]:
        """Hold the trackers still for a call, and give the position that they are at."""
        process = self._process
        await process.started.wait()
        while True:
            await process.progress.reach(min_position)
            async with self.lock:
                # A reload may have taken them back meanwhile.
                if process.progress.position >= min_position:
                    yield process.progress.position
                    return
