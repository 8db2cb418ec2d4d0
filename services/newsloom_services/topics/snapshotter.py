"""When to take a snapshot: often enough to keep a restart short, and after a deletion."""

import asyncio
import fcntl
import logging
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from io import BufferedRandom

import nats.errors

from newsloom.decisions import Delete, EventDecision
from newsloom.store import snapshot
from newsloom_services.bus.connection import OUTAGES
from newsloom_services.bus.snapshots import Snapshot, SnapshotStore, local_copies
from newsloom_services.bus.topology import BLOCK_BYTES
from newsloom_services.disk import disk_fault
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.replica import TopicReplica

# Replaying this many decisions or messages takes a few seconds.
_SHORT_REPLAY = 30_000
# A feed at full speed is interrupted only after so many, or one for this many bytes of snapshot.
_LONG_REPLAY, _BYTES_A_REPLAY = 120_000, 4_000
# Loading this much takes about as long as replaying one decision.
_BYTES_A_DECISION = 200_000
_QUIET_SECONDS = 3.0
# The bytes a second that snapshots may take on average, by what calls for them.
_DELETION_RATE, _REPLAY_RATE, _EXPIRY_RATE = 25e6, 4e6, 0.5e6
_LOOK_SECONDS = 0.5

log = logging.getLogger(__name__)


class Snapshotter:
    def __init__(self, process: Process, replica: TopicReplica) -> None:
        self._process = process
        self._replica = replica
        self._store = SnapshotStore(process.bus)
        # The snapshot that is known to have no other before it in the store.
        self._only_stored: Snapshot | None = None
        self.reset()

    def reset(self) -> None:
        """The trackers have just been loaded."""
        origin = self._replica.origin
        self._saved_sequence, self._size = (origin.sequence, origin.size) if origin else (0, 0)
        self._decisions = 0
        # The last messages with a user's deletion and with retention's. A snapshot that was never
        # uploaded may cover one.
        self._deletion, self._expiry = self._saved_sequence, 0
        self._saved_time = self._last_decision = time.monotonic()

    def note(self, decision: EventDecision) -> None:
        self._decisions += 1
        self._last_decision = time.monotonic()
        if isinstance(decision.edit, Delete):
            if decision.edit.expired:
                self._expiry = self._process.progress.sequence + 1
            else:
                self._deletion = self._process.progress.sequence + 1

    async def run(self) -> None:
        process = self._process
        await process.started.wait()
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            stored = await self._stored()
            if process.leader and not process.stopping.is_set() and self._is_due(stored):
                try:
                    await self._save(stored)
                except OUTAGES as error:
                    log.warning("could not save a snapshot", extra={"error": repr(error)})
                    is_disk = not isinstance(error, nats.errors.Error)
                    if is_disk:
                        self._remove_copies()
                    await asyncio.sleep(10 if is_disk else 1)
                stored = await self._stored()
            with suppress(*OUTAGES):
                await self._remove_others(stored)

    async def save_for_restart(self) -> None:
        """There is no time to upload it, but processes that start on this disk will find it."""
        if self._backlog >= _SHORT_REPLAY:
            with suppress(OSError):
                async with self._written():
                    pass

    async def _stored(self) -> Snapshot | None:
        with suppress(snapshot.DamagedSnapshotError):
            return await self._store.latest()
        return None

    @property
    def _backlog(self) -> int:
        return self._decisions + self._process.progress.sequence - self._saved_sequence

    def _is_due(self, stored: Snapshot | None) -> bool:
        now, backlog = time.monotonic(), self._backlog
        covered = stored.sequence if stored and self._replica.fits(stored) else 0
        quiet = now - self._last_decision > _QUIET_SECONDS
        # What the rate would come to, if one were saved now.
        rate = self._size / (now - self._saved_time)
        return (
            (self._deletion > covered and rate <= _DELETION_RATE)
            or (self._expiry > covered and rate <= _EXPIRY_RATE)
            or (backlog >= _SHORT_REPLAY and rate <= _REPLAY_RATE)
            or backlog >= max(_LONG_REPLAY, self._size / _BYTES_A_REPLAY)
            or (quiet and backlog > self._size / _BYTES_A_DECISION)
        )

    @asynccontextmanager
    async def _written(self) -> AsyncIterator[tuple[Snapshot, BufferedRandom]]:
        """The stage waits only while the file is written, and not while it is used."""
        process, replica = self._process, self._replica
        with ExitStack() as stack:
            async with replica.lock:
                progress = process.progress
                taken = Snapshot(progress.sequence, progress.position, process.fingerprint)
                file = stack.enter_context(taken.local_copy(process.common_folder).open("w+b"))
                # Until it is stored, this keeps a standby on the same disk from removing it.
                fcntl.flock(file, fcntl.LOCK_EX)
                await asyncio.to_thread(snapshot.save, file, **replica.parts())
                file.flush()
                self._size, self._saved_time = file.tell(), time.monotonic()
                decisions = self._decisions
            file.seek(0)
            yield taken, file
        self._saved_sequence, self._saved_time = taken.sequence, time.monotonic()
        self._decisions = max(self._decisions - decisions, 0)

    async def _save(self, stored: Snapshot | None) -> None:
        # Filling the disk would stop the bus.
        if fault := disk_fault(self._process.common_folder, 2 * (self._size + BLOCK_BYTES)):
            raise OSError(fault)
        async with self._written() as (taken, file):
            if max(self._deletion, self._expiry) > (stored.sequence if stored else 0):
                await self._store.pad()
            await self._store.upload(taken, file)
        log.info("saved a snapshot", extra={"position": taken.position, "bytes": self._size})

    def _remove_copies(self, *kept: Snapshot) -> None:
        for path in self._process.common_folder.glob("*.snapshot"):
            if path.stem not in [one.name for one in kept]:
                with suppress(BlockingIOError, FileNotFoundError), path.open("rb") as file:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    path.unlink()

    async def _remove_others(self, stored: Snapshot | None) -> None:
        """A snapshot before the stored one may keep the terms of stories deleted since.

        So may one from beyond the logs' end, after a restore. This is apart from saving so that it
        is done even after a crash, and on a former leader's disk.
        """
        process, covered = self._process, stored.sequence if stored else 0
        copies = local_copies(process.common_folder)
        later = [
            copy
            for copy in copies
            if covered < copy.sequence <= process.progress.sequence
            and copy.fingerprint == process.fingerprint
        ]
        self._remove_copies(*later[:1], *filter(None, [stored]))
        if stored and process.leader and stored != self._only_stored:
            await self._store.remove_before(stored)
            self._only_stored = stored
