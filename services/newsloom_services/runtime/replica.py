"""The trackers of one process: started from the snapshot, and kept in step with the logs."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Generic, TypeVar

import numpy as np

from newsloom.config import Config
from newsloom.decisions import EventDecision
from newsloom.model.events import EventTracker
from newsloom.model.topics import TopicTracker
from newsloom.papers.methods import METHODS
from newsloom.store import snapshot
from newsloom.store.snapshot import State, Stateful, pack_sparse, unpack_sparse
from newsloom.store.stories import StoryStore
from newsloom_services.bus.follower import DecisionLogs
from newsloom_services.bus.snapshots import Snapshot, SnapshotStore, local_copies
from newsloom_services.runtime.process import Process

Store = TypeVar("Store", bound=StoryStore)

log = logging.getLogger(__name__)


class RowMessages:
    """For each row of the window, the message of the event log that holds its story.

    A snapshot has these in place of the stories' labels. It then holds no word of any story.
    """

    def __init__(self, rows: int) -> None:
        self.sequences = np.zeros(rows, np.int64)

    def state(self) -> State:
        return pack_sparse(self.sequences)

    def restore(self, state: State) -> None:
        unpack_sparse(state, self.sequences)


class Replica(Generic[Store]):
    events: Store
    messages: RowMessages

    def __init__(self, process: Process, make: Callable[[Config], Store]) -> None:
        self._process = process
        self._config = process.config
        self._make = make
        # Whoever changes the trackers holds it until they agree with the logs again.
        self.lock = asyncio.Lock()
        # The snapshot that it started from.
        self.origin: Snapshot | None = None
        self._store = SnapshotStore(process.bus)
        # The stored snapshot that it last failed to load.
        self._damaged: Snapshot | None = None

    def parts(self) -> dict[str, Stateful]:
        """By their names in the snapshot."""
        return {"events": self.events, "messages": self.messages}

    def _renew(self) -> None:
        self.events = self._make(self._config)
        self.messages = RowMessages(len(self.events.window.labels.keys))

    def _reset(self) -> None:
        self._renew()
        self.origin = None
        # The old trackers refer to each other, and are large.
        gc.collect()

    async def load(self) -> None:
        """Go back to the latest snapshot, or to the start of the logs if there is no sound one."""
        while True:
            self._reset()
            stored = await self._stored()
            if await self._restore_local(stored) or not stored:
                break
            try:
                with TemporaryFile(dir=self._process.common_folder) as file:
                    await self._store.download(stored, file)
                    await self._read(file)
                self.origin = stored
                break
            except snapshot.DamagedSnapshotError as error:
                # Or it was replaced while it was being read, and the next turn finds the new one.
                log.warning("the snapshot is damaged; rebuilding", extra={"error": str(error)})
                self._damaged = stored
        origin = self.origin
        self._process.progress.advance(*(origin.sequence, origin.position) if origin else (0, 0))
        log.info("reading the logs", extra={"after": self._process.progress.sequence})

    async def can_skip(self, sequence: int) -> bool:
        """Whether `load` would take it past a message. If that lacks terms, only so is it exact."""
        stored = await self._stored()
        return bool(stored and stored.sequence >= sequence)

    async def _stored(self) -> Snapshot | None:
        """The snapshot in the object store, if it may be of use."""
        with suppress(snapshot.DamagedSnapshotError):
            latest = await self._store.latest()
            if latest != self._damaged and latest and self.fits(latest):
                return latest
        return None

    def fits(self, candidate: Snapshot) -> bool:
        return candidate.fingerprint == self._process.fingerprint

    async def _restore_local(self, stored: Snapshot | None) -> bool:
        """From a copy of the stored snapshot, or from a later one whose upload did not end."""
        folder = self._process.common_folder
        for copy in local_copies(folder):
            is_recent = not stored or copy.sequence >= stored.sequence
            if is_recent and self.fits(copy) and await self._is_of_these_logs(copy):
                try:
                    with copy.local_copy(folder).open("rb") as file:
                        await self._read(file)
                except (OSError, snapshot.DamagedSnapshotError):
                    self._reset()
                else:
                    self.origin = copy
                    return True
        return False

    async def _is_of_these_logs(self, copy: Snapshot) -> bool:
        """The bus may have been put back to an earlier state, or have lost its last messages."""
        logs = DecisionLogs(self._process.bus)
        await logs.topics.refresh()
        if not 0 < copy.sequence <= logs.topics.head:
            return False
        return (await logs.notices(copy.sequence)).as_of == copy.position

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
        super().__init__(process, partial(EventTracker, methods=METHODS, labels=False))

    def parts(self) -> dict[str, Stateful]:
        return super().parts() | {"topics": self.topics}

    def apply(self, decision: EventDecision) -> None:
        """To the event tracker. The decision is one of the log's next message."""
        self.events.apply(decision)
        if decision.analysed and (row := self.events.touched_row) is not None:
            self.messages.sequences[row] = self._process.progress.sequence + 1

    def _renew(self) -> None:
        super()._renew()
        self.topics = TopicTracker(self._config, METHODS, self.events)
