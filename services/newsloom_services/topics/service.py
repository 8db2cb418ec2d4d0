"""Topics' process and its API."""

from newsloom.v1 import topics_pb2, topics_pb2_grpc
from newsloom_services.runtime.leadership import lead_or_follow
from newsloom_services.runtime.process import Process, first_of
from newsloom_services.runtime.replica import TopicReplica
from newsloom_services.runtime.server import Context
from newsloom_services.runtime.warm_up import warm_up_trackers
from newsloom_services.topics.snapshotter import Snapshotter
from newsloom_services.topics.stage import TopicStage


class Topics(topics_pb2_grpc.TopicsServiceServicer):
    def __init__(self, process: Process) -> None:
        warm_up_trackers(process.config)
        self._process = process
        self._replica = replica = TopicReplica(process)
        self._snapshotter = Snapshotter(process, replica)
        self._stage = TopicStage(process, replica, self._snapshotter)
        process.metrics.gauge("active_topics", "Topics in memory", self._active)
        process.server.expose(topics_pb2.DESCRIPTOR.services_by_name["TopicsService"], self)

    def _active(self) -> int:
        return self._replica.topics.active if self._process.started.is_set() else 0

    async def run(self) -> None:
        await self._stage.logs.open()
        stage = lead_or_follow(self._process, self._replica, self._stage.logs.topics, self._stage)
        await first_of(stage, self._snapshotter.run())
        await self._snapshotter.save_for_restart()

    async def pending(self) -> int:
        return max(self._stage.logs.events.head - self._process.progress.sequence, 0)

    async def GetAssignment(
        self, request: topics_pb2.GetAssignmentRequest, context: Context
    ) -> topics_pb2.GetAssignmentResponse:
        async with self._replica.reading(request.min_position) as as_of:
            event = self._replica.events.event_of(request.story_id)
            topic = self._replica.topics.topic_of(event)
            return topics_pb2.GetAssignmentResponse(event=event, topic=topic, as_of=as_of)

    async def ResolveTopic(
        self, request: topics_pb2.ResolveTopicRequest, context: Context
    ) -> topics_pb2.ResolveTopicResponse:
        async with self._replica.reading(request.min_position) as as_of:
            topic = self._replica.topics.resolve(request.topic)
        return topics_pb2.ResolveTopicResponse(topic=topic, as_of=as_of)
