"""LinkingService on the gateway's port: each call goes over the bus to any replica of linking."""

from newsloom.v1 import linking_pb2, linking_pb2_grpc
from newsloom.wire.links import check_batch
from newsloom_services.runtime.batches import in_batches
from newsloom_services.runtime.calls import call_over_bus
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.server import Context


class LinkRelay(linking_pb2_grpc.LinkingServiceServicer):
    def __init__(self, process: Process) -> None:
        self._process = process
        self._bus = process.bus

    async def Link(
        self, request: linking_pb2.LinkRequest, context: Context | None = None
    ) -> linking_pb2.LinkResponse:
        await self._process.progress.reach(request.min_position)
        return await call_over_bus(self._bus, "Link", request, linking_pb2.LinkResponse)

    async def BatchLink(
        self, request: linking_pb2.BatchLinkRequest, context: Context | None = None
    ) -> linking_pb2.BatchLinkResponse:
        check_batch(request)
        await self._process.progress.reach(request.min_position)
        whole = linking_pb2.BatchLinkResponse(as_of=self._process.progress.position)
        for pairs in in_batches(request.pairs, linking_pb2.Pair.ByteSize):
            part = linking_pb2.BatchLinkRequest(
                pairs=pairs,
                level=request.level,
                evidence=request.evidence,
                preset=request.preset,
                min_position=request.min_position,
            )
            answer = await call_over_bus(self._bus, "BatchLink", part, type(whole))
            whole.as_of = min(whole.as_of, answer.as_of) if whole.links else answer.as_of
            whole.links.extend(answer.links)
        return whole

    async def FindLinked(
        self, request: linking_pb2.FindLinkedRequest, context: Context | None = None
    ) -> linking_pb2.FindLinkedResponse:
        await self._process.progress.reach(request.min_position)
        return await call_over_bus(self._bus, "FindLinked", request, linking_pb2.FindLinkedResponse)
