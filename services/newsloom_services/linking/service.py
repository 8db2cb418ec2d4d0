"""Linking's process."""

from newsloom.store.stories import StoryStore
from newsloom.v1 import bus_pb2, linking_pb2
from newsloom.wire.decisions import read_decision
from newsloom_services.bus.follower import DecisionLogs, answered, position_after
from newsloom_services.linking.eraser import Eraser
from newsloom_services.linking.log_index import LogIndex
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
        eraser = Eraser(process, self._log_index)
        jobs = [self._follow(), self._answer(), self._log_index.run(), eraser.erase_deleted()]
        if retention := process.settings.retention:
            jobs += [Lease(process).run(), eraser.delete_expired(retention)]
        await process.until_stopped(*jobs)
        await self._relayed.drain()

    async def _follow(self) -> None:
        process, replica = self._process, self._replica
        await replica.load()
        self._servicer.start()
        await self._logs.open()
        caught_up = self._logs.topics.head
        if process.progress.sequence >= caught_up:
            process.started.set()
        while True:
            # Not ahead of topics, which must have decided on a story before it is erased.
            if await self._logs.topics.wait(sequence := process.progress.sequence + 1):
                await self._apply(sequence, await self._logs.events.batch(sequence))
                if sequence >= caught_up:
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
