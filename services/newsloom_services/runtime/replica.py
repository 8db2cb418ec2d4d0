"""The trackers of one process: started from the snapshot, and kept in step with the logs."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Generic, TypeVar

from newsloom.config import Config
from newsloom.model.events import EventTracker
from newsloom.model.topics import TopicTracker
from newsloom.papers.methods import METHODS
from newsloom.store import snapshot
from newsloom.store.snapshot import Stateful
from newsloom.store.stories import StoryStore
from newsloom_services.bus.snapshots import Snapshot, SnapshotStore
from newsloom_services.runtime.process import Process

Store = TypeVar("Store", bound=StoryStore)

log = logging.getLogger(__name__)


class Replica(Generic[Store]):
    events: Store

    def __init__(self, process: Process, make: Callable[[Config], Store]) -> None:
        self._process = process
        self._config = process.config
        self._make = make
        # Whoever changes the trackers holds it until they agree with the logs again.
        self.lock = asyncio.Lock()
        # The snapshot that it started from.
        self.origin: Snapshot | None = None

    def parts(self) -> dict[str, Stateful]:
        """By their names in the snapshot."""
        return {"events": self.events}

    def _renew(self) -> None:
        self.events = self._make(self._config)

    def _reset(self) -> None:
        self._renew()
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
        await asyncio.to_thread(snapshot.load, file, **self.parts())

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


class TopicReplica(Replica[EventTracker]):
    """Both trackers, which only the topics service holds."""

    topics: TopicTracker

    def __init__(self, process: Process) -> None:
        super().__init__(process, partial(EventTracker, methods=METHODS))

    def parts(self) -> dict[str, Stateful]:
        return super().parts() | {"topics": self.topics}

    def _renew(self) -> None:
        super()._renew()
        self.topics = TopicTracker(self._config, METHODS, self.events)
