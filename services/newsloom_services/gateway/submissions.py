"""GatewayService: the way in, and the state of the system."""

import asyncio
from collections import OrderedDict, deque
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from newsloom.catalog.filters import tracked_filter
from newsloom.decisions import Track, Watch
from newsloom.errors import InvalidStoryError, NewsloomError, NotFoundError
from newsloom.story import Story
from newsloom.v1 import bus_pb2, decision_pb2, gateway_pb2, gateway_pb2_grpc, story_pb2
from newsloom.wire.edits import read_edit, write_edit
from newsloom.wire.status import UnavailableError
from newsloom.wire.stories import read_story, write_afresh, write_story
from newsloom_services.bus.batches import in_batches
from newsloom_services.bus.follower import Entry
from newsloom_services.bus.rejections import read_rejections
from newsloom_services.bus.topology import INTAKE_BYTES, REJECTED, SUBMITTED
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.roll_call import RollCall
from newsloom_services.runtime.server import Context

_OUTCOMES_KEPT = 10_000
_REFUSALS_KEPT = 10
# No more fit in the message of a status.
_REFUSALS_NAMED = 20


class Submissions(gateway_pb2_grpc.GatewayServiceServicer):
    def __init__(self, process: Process, roll_call: RollCall) -> None:
        self._process = process
        self._bus = process.bus
        self._roll_call = roll_call
        # By position: why an edit was refused, or the number of the correction that it made.
        self._outcomes: OrderedDict[int, str | int] = OrderedDict()
        # The latest stories that this replica did not store: when, the id and the cause.
        self.refusals: deque[tuple[datetime, str, str]] = deque(maxlen=_REFUSALS_KEPT)

    def observe(self, entry: Entry) -> None:
        """Note what became of an entry's edits, before the gateway's progress passes it."""
        self._outcomes.update(entry.corrections | entry.reasons)
        while len(self._outcomes) > _OUTCOMES_KEPT:
            self._outcomes.popitem(last=False)

    async def Submit(
        self, request: gateway_pb2.SubmitRequest, context: Context
    ) -> gateway_pb2.SubmitResponse:
        response = gateway_pb2.SubmitResponse()
        metrics = self._process.metrics
        sound = []
        for index, message in enumerate(request.stories):
            try:
                write_afresh(read_story(message), message)
                response.ids.append(message.id)
                sound.append(message)
            except InvalidStoryError as error:
                response.refusals.add(index=index, id=message.id[:1024], reason=str(error))
                metrics.reject("invalid")
            await self._process.pause()
        refusals, now = response.refusals, datetime.now(UTC)
        self.refusals.extend((now, one.id, one.reason) for one in refusals[-_REFUSALS_KEPT:])
        metrics.count([("", "rejected")] * len(refusals))
        response.position = await self.store(sound)
        metrics.count([("", "accepted")] * len(sound))
        if refusals and not request.list_refusals:
            named = refusals[:_REFUSALS_NAMED]
            causes = "; ".join(f"stories[{one.index}]: {one.reason}" for one in named)
            others = f"{len(refusals)} refused, {len(sound)} stored. " if sound else ""
            raise InvalidStoryError(others + causes)
        return response

    async def store(self, stories: Iterable[story_pb2.Story]) -> int:
        position = 0
        # One at a time, which keeps the order.
        for batch in in_batches(stories, story_pb2.Story.ByteSize, INTAKE_BYTES):
            position = await self._publish(bus_pb2.Submission(stories=batch))
        return position

    async def _publish(self, submission: bus_pb2.Submission) -> int:
        self._check_connected()
        submission.DiscardUnknownFields()
        return await self._bus.publish(SUBMITTED, submission.SerializeToString())

    def _check_connected(self) -> None:
        if not self._bus.client.is_connected:
            raise UnavailableError("the gateway cannot reach the bus: try again")

    async def SubmitEdit(
        self, request: gateway_pb2.SubmitEditRequest, context: Context | None = None
    ) -> gateway_pb2.SubmitEditResponse:
        return await self.outcome(await self.store_edit(request.edit))

    async def store_edit(self, edit: decision_pb2.Edit) -> int:
        if edit.HasField("delete"):
            # That is for retention to say: an expired story is not overwritten.
            edit.delete.expired = False
        wanted, edits = read_edit(edit), [edit]
        if isinstance(wanted, Watch) and wanted.filter != tracked_filter(wanted.name):
            # A topic that is tracked under this name would lose its watch, and go on unseen.
            edits.insert(0, write_edit(Track(wanted.name, ())))
        return await self._publish(bus_pb2.Submission(edits=edits))

    async def outcome(self, position: int) -> gateway_pb2.SubmitEditResponse:
        await self._reach(position)
        if isinstance(outcome := self._outcomes.get(position, 0), str):
            raise NotFoundError(outcome)
        return gateway_pb2.SubmitEditResponse(position=position, correction=outcome)

    async def Wait(
        self, request: gateway_pb2.WaitRequest, context: Context
    ) -> gateway_pb2.WaitResponse:
        self._check_connected()
        position = request.position or (await self._bus.state(SUBMITTED)).last_seq
        reached = False
        with suppress(TimeoutError):
            async with asyncio.timeout(request.max_seconds if request.max_seconds > 0 else None):
                await self._reach(position)
                reached = True
        as_of = self._process.progress.position
        return gateway_pb2.WaitResponse(reached=reached, as_of=as_of, position=position)

    async def _reach(self, position: int) -> None:
        await self._process.progress.reach(position)
        await self._roll_call.wait_for_readers(position)

    async def Status(
        self, request: gateway_pb2.StatusRequest, context: Context | None = None
    ) -> gateway_pb2.StatusResponse:
        self._check_connected()
        return gateway_pb2.StatusResponse(
            collection=self._process.settings.collection,
            processes=await self._roll_call.processes(),
        )

    async def ListRejections(
        self, request: gateway_pb2.ListRejectionsRequest, context: Context
    ) -> gateway_pb2.ListRejectionsResponse:
        self._check_connected()
        token = request.page_token or "1"
        if not (token.isdecimal() and len(token) < 19):
            raise NewsloomError("the page token is not one that this call gave")
        response = gateway_pb2.ListRejectionsResponse()
        async for number, time, rejection in read_rejections(self._bus, int(token)):
            if len(response.rejections) == min(request.page_size or 100, 1000):
                response.next_page_token = str(number)
                break
            response.rejections.add(
                number=number,
                position=rejection.position,
                index=rejection.index,
                id=rejection.id,
                stage=rejection.stage,
                cause=rejection.cause,
                message=rejection.message,
                reject_time=time,
                resubmittable=rejection.story is not None,
            )
        return response

    async def Resubmit(
        self, request: gateway_pb2.ResubmitRequest, context: Context
    ) -> gateway_pb2.ResubmitResponse:
        self._check_connected()
        wanted = set(request.numbers)
        kept = {
            number: rejection.story
            async for number, _, rejection in read_rejections(self._bus, min(wanted, default=1))
            if rejection.story and (number in wanted or not wanted)
        }
        if missing := wanted - kept.keys():
            raise NotFoundError(f"rejection {min(missing)} has no story that can be resubmitted")
        response = gateway_pb2.ResubmitResponse()
        for number, record in kept.items():
            message = story_pb2.Story()
            date = record.pop("published", None)
            write_story(Story(**record, published=date and datetime.fromisoformat(date)), message)
            response.position = await self.store([message])
            response.ids.append(message.id)
            await self._bus.erase(REJECTED, number)
        return response
