"""When to take a snapshot: often enough to keep a restart short, and after a deletion."""

import asyncio
import fcntl
import logging
import time
from contextlib import ExitStack, suppress

from newsloom.decisions import Delete, EventDecision
from newsloom.store import snapshot
from newsloom_services.bus.connection import OUTAGES
from newsloom_services.bus.snapshots import Snapshot, SnapshotStore
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.replica import TopicReplica

# The most that a restart has to do, in decisions or messages to replay: a few seconds.
_MAX_RESTART = 26_000
# Saving or loading this much takes about as long as replaying one decision.
_BYTES_A_DECISION = 200_000
_QUIET_SECONDS = 3.0
# A large snapshot is not taken again for every deletion.
_LARGE_BYTES, _LARGE_SECONDS = 200 << 20, 600.0

log = logging.getLogger(__name__)


class Snapshotter:
    def __init__(self, process: Process, replica: TopicReplica) -> None:
        self._process = process
        self._replica = replica
        self._store = SnapshotStore(process.bus)
        self._saved_time = -_LARGE_SECONDS
        # The snapshot that is known to have no other before it in the store.
        self._only_stored: Snapshot | None = None
        self.reset()

    def reset(self) -> None:
        """The trackers have just been loaded."""
        origin = self._replica.origin
        self._saved_sequence, self._size = (origin.sequence, origin.size) if origin else (0, 0)
        self._decisions = 0
        self._deletions = 0
        self._last_decision = time.monotonic()

    def note(self, decision: EventDecision) -> None:
        self._decisions += 1
        self._deletions += isinstance(decision.edit, Delete)
        self._last_decision = time.monotonic()

    async def run(self) -> None:
        process = self._process
        await process.started.wait()
        while True:
            await asyncio.sleep(1)
            if process.leader and not process.stopping.is_set() and self._is_due():
                try:
                    await self._save()
                except OUTAGES as error:
                    log.warning("could not save a snapshot", extra={"error": repr(error)})
                    # It may be the disk that is full.
                    self._remove_copies()
                    await asyncio.sleep(10)
            with suppress(snapshot.DamagedSnapshotError, *OUTAGES):
                await self._remove_others()

    def _is_due(self) -> bool:
        now = time.monotonic()
        backlog = self._decisions + self._process.progress.sequence - self._saved_sequence
        quiet = now - self._last_decision > _QUIET_SECONDS
        cheap = self._size < _LARGE_BYTES or now - self._saved_time > _LARGE_SECONDS
        transfer = self._size / _BYTES_A_DECISION
        return (
            backlog + min(transfer, _MAX_RESTART / 4) >= _MAX_RESTART
            or (quiet and backlog > transfer)
            or (self._deletions > 0 and cheap)
        )

    async def _save(self) -> None:
        process, replica = self._process, self._replica
        with ExitStack() as stack:
            # The stage waits only while the file is written, and not for the upload.
            async with replica.lock:
                progress = process.progress
                taken = Snapshot(progress.sequence, progress.position, process.fingerprint)
                decisions, deletions = self._decisions, self._deletions
                file = stack.enter_context(taken.local_copy(process.common_folder).open("w+b"))
                # Until it is stored, this keeps a standby on the same disk from removing it.
                fcntl.flock(file, fcntl.LOCK_EX)
                await asyncio.to_thread(snapshot.save, file, **replica.parts())
            file.seek(0)
            await self._store.upload(taken, file)
            self._size = file.tell()
        self._saved_sequence, self._saved_time = taken.sequence, time.monotonic()
        self._decisions = max(self._decisions - decisions, 0)
        self._deletions = max(self._deletions - deletions, 0)
        log.info("saved a snapshot", extra={"position": taken.position, "bytes": self._size})

    def _remove_copies(self, but: Snapshot | None = None) -> None:
        for path in self._process.common_folder.glob("*.snapshot"):
            if not but or path.stem != but.name:
                with suppress(BlockingIOError, FileNotFoundError), path.open("rb") as file:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    path.unlink()

    async def _remove_others(self) -> None:
        """Any snapshot but the latest stored may keep the words of stories deleted since.

        That holds for one with a higher number too, after a restore. This is apart from saving so
        that it is done even after a crash, and on a former leader's disk.
        """
        latest = await self._store.latest()
        self._remove_copies(but=latest)
        if latest and self._process.leader and latest != self._only_stored:
            await self._store.erase_before(latest)
            self._only_stored = latest
