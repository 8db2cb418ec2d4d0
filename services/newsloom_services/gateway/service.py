"""The gateway's process."""

from newsloom.v1 import gateway_pb2, linking_pb2, query_pb2
from newsloom_services.bus.collection import resize_queue
from newsloom_services.bus.follower import DecisionLogs
from newsloom_services.bus.topology import SUBMITTED
from newsloom_services.gateway.feeds import Feeds
from newsloom_services.gateway.queries import QueryService
from newsloom_services.gateway.read_model import ReadModel
from newsloom_services.gateway.relay import LinkRelay
from newsloom_services.gateway.submissions import Submissions
from newsloom_services.gateway.web.server import WebServer
from newsloom_services.gateway.web.site import Site
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.roll_call import RollCall


class Gateway:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._logs = DecisionLogs(process.bus)
        self._roll_call = RollCall(process.bus)
        self._submissions = Submissions(process, self._roll_call)
        self._links = LinkRelay(process, self._roll_call)
        self._model = ReadModel()
        self._config = process.settings.model()
        self._feeds = Feeds(process, self._model, self._submissions)
        queries = QueryService(process, self._model)
        site = Site(process, queries, self._submissions, self._links, self._feeds.health)
        self._web = WebServer(site)
        self._queue_fill = process.metrics.gauge(
            "queue_fill_ratio", "How full the submit queue is; at 1 producers are refused"
        )
        expose = process.server.expose
        expose(gateway_pb2.DESCRIPTOR.services_by_name["GatewayService"], self._submissions)
        expose(linking_pb2.DESCRIPTOR.services_by_name["LinkingService"], self._links)
        expose(query_pb2.DESCRIPTOR.services_by_name["QueryService"], queries)

    async def run(self) -> None:
        process = self._process
        await process.bus.persist(lambda: resize_queue(process.bus))
        await self._roll_call.open()
        await self._logs.open()
        process.progress.advance(*await self._model.open(process.folder, self._config))
        async with self._web.listening():
            await process.until_stopped(self._follow(), self._model.guard(), self._feeds.run())

    async def _follow(self) -> None:
        progress = self._process.progress
        caught_up = self._logs.topics.head
        if progress.sequence >= caught_up:
            self._process.started.set()
        async for entry in self._logs.follow(after=progress.sequence):
            await self._model.record(entry)
            self._submissions.observe(entry)
            progress.advance(entry.sequence, entry.position)
            if entry.sequence >= caught_up:
                self._process.started.set()

    async def pending(self) -> int:
        process = self._process
        queue = await process.bus.state(SUBMITTED)
        self._queue_fill.set(queue.bytes / (process.settings.queue_mib << 20))
        return max(self._logs.topics.head - process.progress.sequence, 0)
