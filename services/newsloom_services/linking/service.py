"""Linking's process."""

from newsloom.stream.keeper import StoryKeeper
from newsloom.v1 import linking_pb2
from newsloom_services.linking.answers import Answers
from newsloom_services.linking.archive import Archive
from newsloom_services.linking.eraser import Eraser
from newsloom_services.runtime.calls import BusServer
from newsloom_services.runtime.follower import DecisionLogs
from newsloom_services.runtime.lease import Lease
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.rehearsal import rehearse_trackers
from newsloom_services.runtime.replica import Replica

_SERVICE = linking_pb2.DESCRIPTOR.services_by_name["LinkingService"]
# Calls come first: the longest that following the logs may keep one waiting.
_SLICE_SECONDS = 0.0003


class Linking:
    def __init__(self, process: Process) -> None:
        rehearse_trackers(process.config, links=True)
        self._process = process
        self._logs = DecisionLogs(process.bus)
        self._replica = Replica(process, StoryKeeper)
        self._archive = Archive(process)
        self._answers = Answers(process, self._replica, self._archive)
        self._relayed = BusServer(process.bus)
        process.server.expose(_SERVICE, self._answers)

    async def run(self) -> None:
        with self._archive.opened():
            await self._work()

    async def _work(self) -> None:
        process = self._process
        eraser = Eraser(process, self._archive)
        jobs = [self._follow(), self._answer(), self._archive.keep(), eraser.erase_deleted()]
        if retention := process.settings.retention:
            jobs += [Lease(process).keep(), eraser.delete_expired(retention)]
        await process.until_stopped(*jobs)
        await self._relayed.drain()

    async def _follow(self) -> None:
        process, replica = self._process, self._replica
        await replica.load()
        self._answers.start()
        await self._logs.open()
        caught_up = self._logs.topics.head
        if process.progress.sequence >= caught_up:
            process.started.set()
        async for entry in self._logs.follow(after=process.progress.sequence):
            for update in entry.updates:
                async with replica.lock:
                    replica.events.apply(update.events)
                if analysed := update.events.analysed:
                    process.metrics.count(analysed.language, "indexed")
                await process.pause(_SLICE_SECONDS)
            process.progress.advance(entry.sequence, entry.position)
            if entry.sequence >= caught_up:
                process.started.set()

    async def _answer(self) -> None:
        await self._process.started.wait()
        await self._relayed.start(_SERVICE, self._answers)
        await self._process.stopping.wait()

    async def pending(self) -> int:
        return max(self._logs.topics.head - self._process.progress.sequence, 0)
