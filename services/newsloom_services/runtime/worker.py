"""The one loop of the stateless stages. It owns batching, acknowledgement and quarantine."""

import logging
from collections.abc import Callable
from functools import partial

from nats.aio.msg import Msg

from newsloom.errors import InvalidStoryError
from newsloom.v1 import bus_pb2
from newsloom_services.runtime.batches import in_batches, unpack_submission
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.quarantine import Quarantine
from newsloom_services.runtime.queue_reader import QueueReader
from newsloom_services.runtime.topology import MAX_MESSAGE_BYTES, SUBMITTED, Stream

log = logging.getLogger(__name__)


class Worker:
    """Takes items from one stream, lets `step` add to each story's, and hands them to the next."""

    def __init__(
        self, process: Process, source: Stream, target: Stream, step: Callable[[bus_pb2.Item], None]
    ) -> None:
        self._process = process
        self._source = source
        self._target = target
        self._step = step
        self._quarantine = Quarantine(process)

    async def pending(self) -> int:
        return await self._process.bus.backlog(self._source)

    async def run(self) -> None:
        process = self._process
        queue = QueueReader(process.bus, self._source)
        await queue.open()
        process.started.set()
        while not process.stopping.is_set():
            if messages := await queue.take():
                async with queue.holding(messages):
                    await self._handle(messages)

    async def _handle(self, messages: list[Msg]) -> None:
        process = self._process
        items: list[bus_pb2.Item] = []
        for message in messages:
            suspect = message.metadata.num_delivered > 1
            unpacked = self._unpack(message)
            process.metrics.in_flight.inc(len(unpacked))
            for item in unpacked:
                if item.digest and not item.HasField("failure"):
                    await self._quarantine.attempt(item, self._advance, suspect=suspect)
                await process.pause()
            items += unpacked
        for batch in in_batches(items, bus_pb2.Item.ByteSize, MAX_MESSAGE_BYTES * 3 // 4):
            payload = bus_pb2.Batch(items=batch).SerializeToString()
            await process.bus.persist(partial(process.bus.publish, self._target, payload))
        for item in items:
            self._count(item)
        process.metrics.in_flight.set(0)

    def _unpack(self, message: Msg) -> list[bus_pb2.Item]:
        if self._source is not SUBMITTED:
            return list(bus_pb2.Batch.FromString(message.data).items)
        about = message.metadata
        return unpack_submission(message.data, about.sequence.stream, about.timestamp.timestamp())

    def _advance(self, item: bus_pb2.Item) -> None:
        self._step(item)
        if item.ByteSize() > MAX_MESSAGE_BYTES:
            raise InvalidStoryError("too large: its words do not fit in a message on the bus")

    def _count(self, item: bus_pb2.Item) -> None:
        metrics = self._process.metrics
        if not item.HasField("failure"):
            metrics.count(item.segmentation.language or item.analysis.language, "processed")
            log.debug("processed", extra={"story": item.story.id})
        elif item.failure.stage == self._process.name:
            metrics.count("", "rejected")
            metrics.reject(item.failure.cause)
