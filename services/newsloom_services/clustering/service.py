"""Clustering's process and its API."""

from functools import partial

from newsloom.model.events import EventTracker
from newsloom.papers.methods import METHODS
from newsloom.v1 import clustering_pb2, clustering_pb2_grpc
from newsloom.wire.stories import read_story
from newsloom_services.clustering.stage import EventStage
from newsloom_services.runtime.leadership import lead_or_follow
from newsloom_services.runtime.process import Process, first_of
from newsloom_services.runtime.raw_stories import RawStories
from newsloom_services.runtime.replica import Replica
from newsloom_services.runtime.server import Context
from newsloom_services.runtime.warm_up import warm_up_trackers


class Clustering(clustering_pb2_grpc.ClusteringServiceServicer):
    def __init__(self, process: Process) -> None:
        warm_up_trackers(process.config)
        self._process = process
        self._replica = replica = Replica(
            process, partial(EventTracker, methods=METHODS, labels=False)
        )
        self._raw = RawStories(process.config)
        self._stage = EventStage(process, replica, self._raw)
        process.metrics.gauge("active_events", "Events in memory", self._active)
        process.server.expose(clustering_pb2.DESCRIPTOR.services_by_name["ClusteringService"], self)

    def _active(self) -> int:
        return self._replica.events.active if self._process.started.is_set() else 0

    async def run(self) -> None:
        await self._stage.log.open()
        await self._stage.reorder_buffer.input.open()
        stage = lead_or_follow(self._process, self._replica, self._stage.log, self._stage)
        await first_of(stage, self._stage.trimmer.run())

    async def pending(self) -> int:
        stage = self._stage
        behind = max(stage.log.head - self._process.progress.sequence, 0) + stage.trimmer.backlog
        return behind + (stage.reorder_buffer.waiting if self._process.leader else 0)

    async def MatchEvent(
        self, request: clustering_pb2.MatchEventRequest, context: Context
    ) -> clustering_pb2.MatchEventResponse:
        story = read_story(request.story)
        analysed = (await self._raw.analyser())(story)
        async with self._replica.reading(request.min_position) as as_of:
            events = self._replica.events
            decision = events.decide(analysed)
            response = clustering_pb2.MatchEventResponse(as_of=as_of)
            if 0 < decision.event < events.clusters.next_id:
                response.event.id, response.event.score = decision.event, decision.score
        for fit in decision.alternatives:
            response.alternatives.add(id=fit.id, score=fit.score)
        return response

    async def ResolveEvent(
        self, request: clustering_pb2.ResolveEventRequest, context: Context
    ) -> clustering_pb2.ResolveEventResponse:
        async with self._replica.reading(request.min_position) as as_of:
            event = self._replica.events.resolve(request.event)
        return clustering_pb2.ResolveEventResponse(event=event, as_of=as_of)
