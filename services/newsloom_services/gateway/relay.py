"""LinkingService on the gateway's port: each call goes over the bus to any replica of linking."""

from newsloom.errors import InvalidStoryError
from newsloom.v1 import linking_pb2, linking_pb2_grpc
from newsloom.wire.links import check_batch, write_error
from newsloom_services.bus.batches import in_batches
from newsloom_services.bus.topology import MAX_MESSAGE_BYTES
from newsloom_services.runtime.admission import Budget
from newsloom_services.runtime.calls import Response, call_over_bus
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.roll_call import RollCall
from newsloom_services.runtime.server import Context

Request = linking_pb2.LinkRequest | linking_pb2.BatchLinkRequest | linking_pb2.FindLinkedRequest


class LinkRelay(linking_pb2_grpc.LinkingServiceServicer):
    def __init__(self, process: Process, roll_call: RollCall) -> None:
        self._process = process
        self._roll_call = roll_call
        # Linking cannot tell whose calls these are, so callers take their turns here.
        self._turns = Budget(total=64, each=16)

    async def Link(
        self, request: linking_pb2.LinkRequest, context: Context | None = None
    ) -> linking_pb2.LinkResponse:
        return await self._relay("Link", request, linking_pb2.LinkResponse)

    async def BatchLink(
        self, request: linking_pb2.BatchLinkRequest, context: Context | None = None
    ) -> linking_pb2.BatchLinkResponse:
        check_batch(request)
        whole = linking_pb2.BatchLinkResponse(as_of=self._process.progress.position)
        for pairs in in_batches(request.pairs, linking_pb2.Pair.ByteSize):
            part = linking_pb2.BatchLinkRequest(
                pairs=pairs,
                level=request.level,
                evidence=request.evidence,
                preset=request.preset,
                min_position=request.min_position,
                errors_per_pair=request.errors_per_pair,
            )
            try:
                answer = await self._relay("BatchLink", part, linking_pb2.BatchLinkResponse)
            except InvalidStoryError as error:
                # Only a pair that goes alone can be too large for the bus.
                if not (request.errors_per_pair and part.ByteSize() > MAX_MESSAGE_BYTES):
                    raise
                write_error(error, whole.links.add())
                continue
            whole.as_of = min(whole.as_of, answer.as_of) if whole.links else answer.as_of
            whole.links.extend(answer.links)
        return whole

    async def FindLinked(
        self, request: linking_pb2.FindLinkedRequest, context: Context | None = None
    ) -> linking_pb2.FindLinkedResponse:
        return await self._relay("FindLinked", request, linking_pb2.FindLinkedResponse)

    async def _relay(self, method: str, request: Request, kind: type[Response]) -> Response:
        # The long wait is here, where the caller's deadline can end it.
        await self._process.progress.reach(request.min_position)
        # A replica that was too busy to answer the roll call may not have got so far.
        request.min_position = max(request.min_position, self._roll_call.promised)
        async with self._turns.share(1):
            return await call_over_bus(self._process.bus, method, request, kind)
