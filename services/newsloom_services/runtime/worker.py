"""The one loop of the stateless stages. It owns batching, acknowledgement and quarantine."""

import logging
from collections.abc import Callable, Iterator
from functools import partial

from nats.aio.msg import Msg

from newsloom.v1 import bus_pb2
from newsloom_services.bus.batches import as_payloads, unpack_submission
from newsloom_services.bus.queue_reader import QueueReader
from newsloom_services.bus.topology import SUBMITTED, Stream
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.quarantine import Quarantine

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
        batch = bus_pb2.Batch()
        for message in messages:
            first, suspect = len(batch.items), message.metadata.num_delivered > 1
            self._unpack(message, batch)
            process.metrics.in_flight.set(len(batch.items))
            # A language at a time, which keeps its tables in the processor's cache.
            for item in sorted(
                batch.items[first:], key=lambda one: _language(one) or one.story.lang
            ):
                if self._source is SUBMITTED:
                    item.fingerprint = process.fingerprint
                elif item.fingerprint != process.fingerprint:
                    # The pin changed while it was on its way, so clustering starts it afresh.
                    item.ClearField("fingerprint")
                    continue
                if item.digest and not item.HasField("failure"):
                    await self._quarantine.attempt(item, self._step, suspect=suspect)
                await process.pause()
        for payload in as_payloads(batch, process.name):
            await process.bus.persist(partial(process.bus.publish, self._target, payload))
        process.metrics.count(self._outcomes(batch))
        process.metrics.in_flight.set(0)

    def _unpack(self, message: Msg, batch: bus_pb2.Batch) -> None:
        if self._source is SUBMITTED:
            about = message.metadata
            unpack_submission(
                message.data, about.sequence.stream, about.timestamp.timestamp(), batch
            )
        else:
            batch.MergeFromString(message.data)
            batch.ClearField("padding")

    def _outcomes(self, batch: bus_pb2.Batch) -> Iterator[tuple[str, str]]:
        verbose = log.isEnabledFor(logging.DEBUG)
        for item in batch.items:
            if not item.HasField("failure"):
                yield _language(item), "processed"
                if verbose:
                    log.debug("processed", extra={"story": item.story.id})
            elif item.failure.stage == self._process.name:
                yield "", "rejected"
                self._process.metrics.reject(item.failure.cause)


def _language(item: bus_pb2.Item) -> str:
    return item.segmentation.language or item.analysis.language
