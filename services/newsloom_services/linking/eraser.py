"""Takes deleted stories' text out of the logs, and deletes stories when their retention ends.

JetStream erases whole messages only. So a message is first written again without the story, to
the redacted stream, where readers look for it once the original is gone.
"""

import asyncio
import logging
import time
from collections import defaultdict
from functools import partial

from newsloom.v1 import bus_pb2
from newsloom.wire.decisions import redact
from newsloom_services.bus.rejections import read_rejections
from newsloom_services.bus.topology import BATCH_ITEMS, EVENTS, REDACTED, REJECTED, SUBMITTED
from newsloom_services.linking.log_index import LogIndex
from newsloom_services.runtime.process import Process

_SWEEP_SECONDS = 0.5

log = logging.getLogger(__name__)


class Eraser:
    """Every step may be repeated, by any number of replicas at once."""

    def __init__(self, process: Process, log_index: LogIndex) -> None:
        self._process = process
        self._bus = process.bus
        self._log_index = log_index
        # By number, the rejections that hold a story: its id, its position and its time.
        self._rejected: dict[int, tuple[str, int, float]] = {}
        self._next_rejection = 1

    async def erase_deleted(self) -> None:
        while True:
            if deletions := self._log_index.deletions(BATCH_ITEMS):
                await self._erase(deletions)
            else:
                await asyncio.sleep(_SWEEP_SECONDS)

    async def _erase(self, deletions: list[tuple[str, int, int]]) -> None:
        ids_by_message = defaultdict(set)
        for story_id, before, _ in deletions:
            for sequence in self._log_index.copies(story_id, before):
                ids_by_message[sequence].add(story_id)
        for sequence, ids in ids_by_message.items():
            await self._bus.persist(partial(self._redact, sequence, ids))
        positions = {story_id: position for story_id, _, position in deletions}
        await self._bus.persist(self._read_rejections)
        for number, (story_id, position, _) in list(self._rejected.items()):
            if position <= positions.get(story_id, 0):
                await self._erase_rejection(number)
        self._log_index.forget(deletions)
        for story_id in positions:
            log.info("erased", extra={"story": story_id})

    async def _redact(self, sequence: int, ids: set[str]) -> None:
        bus = self._bus
        original = await bus.get(EVENTS, sequence)
        current = await bus.get_last(REDACTED, sequence)
        if not (source := current or original):
            return
        batch = bus_pb2.EventBatch.FromString(source.data or b"")
        for record in batch.records:
            if record.decision.story_id in ids and record.decision.HasField("story"):
                redact(record.decision)
        latest = (current.seq or 0) if current else 0
        if not current or batch.SerializeToString() != current.data:
            # It fails if another replica has just done the same, and is then tried afresh.
            expected = {"Nats-Expected-Last-Subject-Sequence": str(latest)}
            latest = await bus.publish(REDACTED, batch.SerializeToString(), expected, sequence)
        await bus.erase(EVENTS, sequence)
        while (old := await bus.get_next(REDACTED, 1, sequence)) and old.seq and old.seq < latest:
            await bus.erase(REDACTED, old.seq)

    async def _read_rejections(self) -> None:
        async for number, when, rejection in read_rejections(self._bus, self._next_rejection):
            if rejection.story:
                stored = when.timestamp() if when else time.time()
                self._rejected[number] = (rejection.id, rejection.position, stored)
            self._next_rejection = number + 1

    async def _erase_rejection(self, number: int) -> None:
        await self._bus.persist(lambda: self._bus.erase(REJECTED, number))
        self._rejected.pop(number, None)

    async def delete_expired(self, retention: float) -> None:
        """Submit deletions like any user's, so that they take their turn in the one order."""
        while True:
            await asyncio.sleep(min(max(retention / 100, _SWEEP_SECONDS), 600))
            while self._process.leader and await self._delete_before(time.time() - retention):
                pass

    async def _delete_before(self, cutoff: float) -> bool:
        bus = self._bus
        await bus.persist(self._read_rejections)
        for number, (_, _, stored) in list(self._rejected.items()):
            if stored < cutoff:
                await self._erase_rejection(number)
        # A revision or a deletion that is already on its way must be taken into account.
        queue = await bus.persist(lambda: bus.state(SUBMITTED))
        await self._log_index.progress.reach(queue.last_seq)
        submission = bus_pb2.Submission()
        for story_id in self._log_index.expired(cutoff, BATCH_ITEMS // 2):
            submission.edits.add().delete.story_id = story_id
        if submission.edits:
            await bus.persist(lambda: bus.publish(SUBMITTED, submission.SerializeToString()))
        return bool(submission.edits)
