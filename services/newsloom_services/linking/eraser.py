"""Takes what users have deleted out of the logs, and says when no file holds it any more.

A story's words go at once. Its hashed terms have shaped the trackers, so a replay without them
would not reach the same state: they leave a message only when a stored snapshot covers it, from
which any replica can go on instead.
"""

import asyncio
import logging
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial

from newsloom.store.snapshot import DamagedSnapshotError
from newsloom.v1 import bus_pb2
from newsloom.wire.decisions import redact
from newsloom_services.bus.collection import ERASED, SCRUBBED
from newsloom_services.bus.follower import DecisionLogs
from newsloom_services.bus.rejections import read_rejections
from newsloom_services.bus.snapshots import SnapshotStore
from newsloom_services.bus.topology import REJECTED
from newsloom_services.linking.log_index import Deletion, LogIndex
from newsloom_services.linking.rewriter import Rewriter
from newsloom_services.runtime.process import Process, first_of
from newsloom_services.runtime.roll_call import RollCall

_LOOK_SECONDS = 0.25
# Those that keep stories' text in files of their own.
_KEEPERS = ("gateway", "linking")

log = logging.getLogger(__name__)


class Eraser:
    """Linking's leader does the work. Every step may be repeated."""

    def __init__(self, process: Process, log_index: LogIndex) -> None:
        self._process = process
        self._bus = process.bus
        self._log_index = log_index
        self._snapshots = SnapshotStore(process.bus)
        self._archive = DecisionLogs(process.bus).archive
        self._roll_call = RollCall(process.bus)
        self._rewriter = Rewriter(process)
        self._rewriting = asyncio.Lock()
        # Stretches of the log, each after one message and through another, with deletions whose
        # words may remain. They are known up to `_seen`.
        self._stretches: list[tuple[int, int]] = []
        self._seen = 0
        # The logs hold no terms of the deletions up to this message.
        self._terms_gone = 0
        # By number, the rejections: each one's id, its position and its time.
        self._rejected: dict[int, tuple[str, int, float]] = {}
        self._next_rejection = 1

    async def run(self) -> None:
        await self._roll_call.open()
        await first_of(self._keep_erasing(), self._keep_confirming())

    async def _keep_erasing(self) -> None:
        while True:
            if not (self._process.leader and await self._bus.in_background(self._erase_some)):
                await asyncio.sleep(_LOOK_SECONDS)

    async def _erase_some(self) -> bool:
        """False if nothing can be done now."""
        if not (waiting := self._log_index.deletions(after=self._terms_gone)):
            return False
        covered = await self._snapshots.covered(self._process.fingerprint)
        if fresh := self._newest_with_words():
            await self._redact(fresh, covered)
            await self._erase_rejections(fresh)
            self._stretches[-1] = (self._stretches[-1][0], fresh[0].sequence - 1)
        elif ripe := [deletion for deletion in waiting if deletion.sequence <= covered]:
            await self._redact(ripe, covered)
            self._terms_gone = ripe[-1].sequence
        return bool(fresh or ripe)

    def _newest_with_words(self) -> list[Deletion]:
        """So that no deletion waits for a backlog, such as all those from before an upgrade."""
        index = self._log_index
        self._stretches.append((self._seen, index.progress.sequence))
        self._seen = index.progress.sequence
        while self._stretches:
            if deletions := index.last_deletions(*self._stretches[-1]):
                return deletions
            self._stretches.pop()
        return []

    async def _redact(self, deletions: list[Deletion], covered: int) -> None:
        ids_by_message = defaultdict(set)
        for deletion in deletions:
            for sequence in self._log_index.traces(deletion):
                ids_by_message[sequence].add(deletion.story_id)
        async with self._rewriting:
            await self._rewriter.resume()
            for sequence, ids in ids_by_message.items():
                change = partial(_take_out, ids, keep_terms=sequence > covered)
                await self._rewriter.rewrite(sequence, change)

    async def _erase_rejections(self, deletions: list[Deletion]) -> None:
        positions = {deletion.story_id: deletion.position for deletion in deletions}
        for number, (story_id, position, _) in await self._rejections():
            if position <= positions.get(story_id, 0):
                await self._erase_rejection(number)

    async def erase_expired(self, cutoff: float, archived: int) -> None:
        """Retention's few single erasures: old rejections, and copies of archived messages."""
        for number, (_, _, stored) in await self._rejections():
            if stored < cutoff:
                await self._erase_rejection(number)
        async with self._rewriting:
            await self._rewriter.resume()
            await self._rewriter.erase_copies(through=archived)

    async def _rejections(self) -> list[tuple[int, tuple[str, int, float]]]:
        """Those that hold a story."""
        async for number, when, rejection in read_rejections(self._bus, self._next_rejection):
            if rejection.story:
                stored = when.timestamp() if when else time.time()
                self._rejected[number] = (rejection.id, rejection.position, stored)
            self._next_rejection = number + 1
        return list(self._rejected.items())

    async def _erase_rejection(self, number: int) -> None:
        await self._bus.erase(REJECTED, number)
        self._rejected.pop(number, None)

    async def _keep_confirming(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            if self._log_index.deletions():
                with suppress(DamagedSnapshotError):
                    await self._bus.persist(self._confirm)

    async def _confirm(self) -> None:
        """Report the deletions that every other holder has finished with too."""
        collection = self._process.collection
        self._log_index.forget(through=await collection.mark(ERASED))
        done = [one for one in self._log_index.deletions() if one.sequence <= self._terms_gone]
        if not (done and await self._snapshots.holds_only_latest()):
            return
        keepers = [one for one in await self._roll_call.processes() if one.service in _KEEPERS]
        position = min(await collection.mark(SCRUBBED), *(keeper.as_of for keeper in keepers))
        # A message's deletions are finished together.
        later = {one.sequence for one in done if one.position > position}
        if done := [one for one in done if one.sequence not in later]:
            await self._archive.refresh()
            for deletion in done:
                self._report(deletion)
            await collection.set_mark(ERASED, done[-1].sequence)

    def _report(self, deletion: Deletion) -> None:
        """What retention has cut off may lie in a block still, where no call can reach it."""
        if traces := self._log_index.traces(deletion):
            expired = min(traces) <= self._archive.last or self._log_index.had_expired(deletion)
            outcome = "deleted, but an expired copy may remain" if expired else "erased"
            log.info(outcome, extra={"story": deletion.story_id})


def _take_out(ids: set[str], batch: bus_pb2.EventBatch, *, keep_terms: bool) -> None:
    for record in batch.records:
        decision = record.decision
        holds_story = decision.story_id in ids and decision.HasField("story")
        if holds_story or not ids.isdisjoint(decision.edit.track.example_ids):
            redact(decision, keep_terms=keep_terms)
            batch.lacks_terms |= not keep_terms
