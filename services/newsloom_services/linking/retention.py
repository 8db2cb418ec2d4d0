"""Deletes stories when their retention period ends, and then cuts the logs at the front."""

import asyncio
import logging
import time
from functools import partial

from msgspec.structs import replace

from newsloom.v1 import bus_pb2
from newsloom.wire.decisions import redact
from newsloom.wire.notices import Notices, write_json
from newsloom_services.bus.archive import Archived
from newsloom_services.bus.follower import DecisionLogs
from newsloom_services.bus.snapshots import SnapshotStore
from newsloom_services.bus.topology import BATCH_BYTES, BATCH_ITEMS, EVENTS, SUBMITTED, TOPICS
from newsloom_services.linking.eraser import Eraser
from newsloom_services.linking.log_index import LogIndex
from newsloom_services.runtime.process import Process, first_of

_LEAST_SECONDS, _MOST_SECONDS = 0.5, 600.0
# What was submitted before this time, in milliseconds since the epoch, has expired.
_CUTOFF = "cutoff"

log = logging.getLogger(__name__)


class Retention:
    """Linking's leader does the work. Every step may be repeated."""

    def __init__(self, process: Process, log_index: LogIndex, eraser: Eraser) -> None:
        self._process = process
        self._bus = process.bus
        self._log_index = log_index
        self._eraser = eraser
        self._logs = DecisionLogs(process.bus)
        self._snapshots = SnapshotStore(process.bus)

    async def run(self) -> None:
        # What was asked before this start may be for a period that has been taken back.
        stale = await self._cutoff()
        await first_of(self._keep_asking(), self._keep_sweeping(stale))

    async def _cutoff(self) -> int:
        return await self._bus.persist(partial(self._process.collection.mark, _CUTOFF))

    async def _keep_asking(self) -> None:
        """Through the bus, so that a period which only one replica was given holds too."""
        while period := self._process.settings.retention:
            cutoff = int((time.time() - period) * 1000)
            await self._bus.persist(partial(self._process.collection.set_mark, _CUTOFF, cutoff))
            await asyncio.sleep(min(max(period / 100, _LEAST_SECONDS), _MOST_SECONDS))
        await self._process.stopping.wait()

    async def _keep_sweeping(self, swept: int) -> None:
        seen, archive = swept, self._logs.archive
        while True:
            await asyncio.sleep(_LEAST_SECONDS)
            cutoff = await self._cutoff()
            if self._process.leader and cutoff != swept:
                await self._bus.in_background(partial(self._sweep, cutoff / 1000))
                swept = cutoff
            if cutoff != seen:
                await self._bus.in_background(archive.refresh)
                self._log_index.forget_expired(archive.last)
                seen = cutoff

    async def _sweep(self, cutoff: float) -> None:
        await self._delete_before(cutoff)
        index, archive = self._log_index, self._logs.archive
        # Replicas need a message's terms until a snapshot covers it. What a user has deleted
        # must be overwritten, which cutting the log would not do.
        limit = min(
            index.progress.sequence, await self._snapshots.covered(self._process.fingerprint)
        )
        limit = min(limit, (index.first_to_erase() or limit + 1) - 1)
        await archive.refresh()
        while messages := await self._expired(archive.last + 1, limit, cutoff):
            await archive.add(messages)
            log.debug("archived", extra={"through": archive.last})
        if archive.last:
            await self._bus.drop(EVENTS, archive.last, last_too=True)
            await self._bus.drop(TOPICS, archive.last)
        await self._eraser.erase_expired(cutoff, archive.last)

    async def _delete_before(self, cutoff: float) -> None:
        """Submit deletions like any user's, so that they take their turn in the one order."""
        while True:
            # A revision or a deletion that is already on its way must be taken into account.
            await self._log_index.progress.reach((await self._bus.state(SUBMITTED)).last_seq)
            if not (expired := self._log_index.expired(cutoff, 8 * BATCH_ITEMS)):
                return
            for start in range(0, len(expired), BATCH_ITEMS // 2):
                submission = bus_pb2.Submission()
                for story_id in expired[start : start + BATCH_ITEMS // 2]:
                    delete = submission.edits.add().delete
                    delete.story_id, delete.expired = story_id, True
                await self._bus.publish(SUBMITTED, submission.SerializeToString())

    async def _expired(self, first: int, last: int, cutoff: float) -> list[Archived]:
        """A pack's worth of messages from before the cutoff, with only their decisions left.

        Each of their stories has been deleted by now, or has a later version in a later message.
        """
        messages: list[Archived] = []
        size = 0
        for sequence in range(first, last + 1):
            batch = bus_pb2.EventBatch.FromString(await self._logs.events.get(sequence))
            if any(record.place.submit_time >= cutoff for record in batch.records):
                break
            self._strip(batch, sequence)
            notices = _without_alternatives(await self._logs.notices(sequence))
            message = Archived(batch.SerializeToString(), write_json(notices))
            if (size := size + sum(map(len, message))) > BATCH_BYTES and messages:
                break
            messages.append(message)
        return messages

    def _strip(self, batch: bus_pb2.EventBatch, sequence: int) -> None:
        for record in batch.records:
            decision = record.decision
            # A tracked topic outlives its examples, unless a user could still delete one.
            if decision.HasField("story") or (
                decision.examples and self._log_index.has_examples(sequence)
            ):
                redact(decision)
                batch.lacks_terms = True


def _without_alternatives(notices: Notices) -> Notices:
    updates = [
        replace(notice, topics=notice.topics and replace(notice.topics, alternatives=()))
        for notice in notices.updates
    ]
    return Notices(notices.as_of, updates)
