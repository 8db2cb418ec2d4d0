"""Linking's process."""

from newsloom.store.stories import StoryStore
from newsloom.v1 import bus_pb2, linking_pb2
from newsloom.wire.decisions import read_decision
from newsloom_services.bus.follower import DecisionLogs, answered, position_after
from newsloom_services.linking.eraser import Eraser
from newsloom_services.linking.log_index import LogIndex
from newsloom_services.linking.retention import Retention
from newsloom_services.linking.servicer import LinkServicer
from newsloom_services.runtime.calls import BusServer
from newsloom_services.runtime.lease import Lease
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.replica import Replica
from newsloom_services.runtime.warm_up import warm_up_trackers

_SERVICE = linking_pb2.DESCRIPTOR.services_by_name["LinkingService"]
# How long applying decisions may keep a call waiting: while calls are coming, and otherwise.
_SLICE_SECONDS, _QUIET_SECONDS = 0.0003, 0.002


class Linking:
    def __init__(self, process: Process) -> None:
        warm_up_trackers(process.config, links=True)
        self._process = process
        self._logs = DecisionLogs(process.bus)
        self._replica = Replica(process, StoryStore)
        self._log_index = LogIndex(process)
        self._servicer = LinkServicer(process, self._replica, self._log_index)
        self._relayed = BusServer(process.bus)
        process.server.expose(_SERVICE, self._servicer)

    async def run(self) -> None:
        with self._log_index.opened():
            await self._work()

    async def _work(self) -> None:
        process = self._process
        lease, eraser = Lease(process), Eraser(process, self._log_index)
        retention = Retention(process, self._log_index, eraser)
        reading = self._follow(), self._answer(), self._log_index.run()
        await process.until_stopped(*reading, self._contend(lease), eraser.run(), retention.run())
        await lease.release()
        await self._relayed.drain()

    async def _contend(self, lease: Lease) -> None:
        """The leader erases, which it can do only once its index has caught up."""
        await self._process.started.wait()
        await self._log_index.progress.pass_sequence(self._process.progress.sequence - 1)
        await lease.contend()
        await lease.run()

    async def _load(self) -> None:
        async with self._replica.lock:
            await self._replica.load()
            self._servicer.start()

    async def _follow(self) -> None:
        process, replica = self._process, self._replica
        await self._load()
        await self._logs.open()
        caught_up = self._logs.topics.head
        if process.progress.sequence >= caught_up:
            process.started.set()
        while True:
            # Not ahead of topics, which must have decided on a story before it is erased.
            if await self._logs.topics.wait(sequence := process.progress.sequence + 1):
                batch = await self._logs.events.batch(sequence)
                if batch.lacks_terms and await replica.can_skip(sequence):
                    await self._load()
                else:
                    await self._apply(sequence, batch)
                if process.progress.sequence >= caught_up:
                    process.started.set()

    async def _apply(self, sequence: int, batch: bus_pb2.EventBatch) -> None:
        process, replica = self._process, self._replica
        indexed = []
        notices = await self._logs.notices(sequence)
        for record, notice in zip(answered(batch), notices.updates, strict=True):
            if notice.topics:
                decision = read_decision(record.decision)
                async with replica.lock:
                    replica.events.apply(decision)
                    replica.events.apply_topics(decision, notice.topics)
                if decision.analysed:
                    indexed.append((decision.analysed.language, "indexed"))
            await process.pause(
                _SLICE_SECONDS if self._servicer.recently_called else _QUIET_SECONDS
            )
        self._log_index.offer(sequence, batch)
        process.progress.advance(sequence, position_after(batch.records[-1].place))
        process.metrics.count(indexed)

    async def _answer(self) -> None:
        await self._process.started.wait()
        await self._relayed.start(_SERVICE, self._servicer)
        await self._process.stopping.wait()

    async def pending(self) -> int:
        return max(self._logs.topics.head - self._process.progress.sequence, 0)
