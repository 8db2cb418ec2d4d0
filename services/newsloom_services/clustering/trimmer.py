"""Drops what has been decided on from the streams before clustering.

NATS keeps a stream in files of up to 8 MB, its blocks. A purge is cheap, but what it drops stays
in its block until the block is empty, or is over 2 MiB and mostly dropped. So after a deletion a
stream is scrubbed: emptied or, if stories never stop coming, padded until its block is rewritten.
"""

import asyncio
from functools import partial

from newsloom.v1 import bus_pb2
from newsloom_services.bus.connection import OUTAGES
from newsloom_services.bus.topology import QUEUES, SUBMITTED, VECTORIZED, Stream
from newsloom_services.runtime.process import Process

_TRIM_SECONDS = 1.0
# An older server that is killed during a purge can lose later messages and use their numbers again.
_SAFE_PURGE_VERSION = (2, 12, 3)
_ERASED_AT_ONCE = 32
_TRIES_TO_EMPTY = 3
_PADDING_MESSAGES, _PADDING_BYTES = 3, 700 * 1024


class Trimmer:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._bus = process.bus
        # The first message of `VECTORIZED` that the logged decisions may not have used up.
        self.needed_from = 0
        # Messages that are being erased one by one, and have not had their turn.
        self.backlog = 0
        # The streams to scrub, and how often each has been found not to be empty.
        self._unscrubbed: dict[Stream, int] = {}

    def scrub(self, *streams: Stream) -> None:
        """Take what has been decided on so far off the disk too, within a few seconds."""
        for stream in streams:
            self._unscrubbed.setdefault(stream, 0)

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_TRIM_SECONDS)
            if self._process.leader:
                await self._round()

    async def _round(self) -> None:
        persist = self._bus.persist
        # A deletion that is decided during this round is for the next.
        unscrubbed, self._unscrubbed = self._unscrubbed, {}
        await persist(self._trim)
        for stream, tries in unscrubbed.items():
            if await persist(partial(self._empty, stream)):
                continue
            if tries + 1 < _TRIES_TO_EMPTY or not await self._pad(stream):
                self._unscrubbed[stream] = tries + 1

    @property
    def _may_purge(self) -> bool:
        server = self._bus.client.connected_server_version
        return (server.major, server.minor, server.patch) >= _SAFE_PURGE_VERSION

    async def _trim(self) -> None:
        bus = self._bus
        # Whatever a purge may lose of this stream is made again from the submissions.
        held = await bus.state(VECTORIZED)
        if held.messages and held.first_seq < self.needed_from:
            await bus.trim(VECTORIZED, self.needed_from)
        for queue in QUEUES:
            if queue.transient:
                # A server that was killed can keep messages that had been acknowledged.
                await self._drop(queue, await bus.acknowledged(queue))
            else:
                await self._drop(queue, self._process.progress.position)

    async def _drop(self, queue: Stream, through: int) -> None:
        bus = self._bus
        held = await bus.state(queue)
        # Purging the last message means purging everything, even what has come meanwhile.
        before = min(through + 1, held.last_seq)
        if held.messages > 1 and held.first_seq < before:
            if self._may_purge:
                await bus.trim(queue, before)
            else:
                # Not from the stream's first, which a kill can leave pointing at an erased message.
                first = max(held.first_seq, held.last_seq - held.messages - _ERASED_AT_ONCE, 1)
                await self._erase(queue, range(first, before))
        if queue.transient and held.messages and held.last_seq <= through:
            await bus.erase(queue, held.last_seq)

    async def _erase(self, queue: Stream, numbers: range) -> None:
        while numbers:
            self.backlog = len(numbers)
            some, numbers = numbers[:_ERASED_AT_ONCE], numbers[_ERASED_AT_ONCE:]
            await asyncio.gather(*(self._bus.erase(queue, number) for number in some))
        self.backlog = 0

    async def _empty(self, stream: Stream) -> bool:
        """Whether the disk now holds nothing that was dropped from a stream."""
        bus = self._bus
        if stream is SUBMITTED:
            if not self._may_purge:
                return True
            held = await bus.state(stream)
            if held.messages == 1 and held.last_seq <= self._process.progress.position:
                await bus.erase(stream, held.last_seq)
        return not (await bus.state(stream)).messages

    async def _pad(self, stream: Stream) -> bool:
        """False if there is no room, which only more trimming can make."""
        kind = bus_pb2.Submission if stream is SUBMITTED else bus_pb2.Batch
        payload = kind(padding=bytes(_PADDING_BYTES)).SerializeToString()
        try:
            for _ in range(_PADDING_MESSAGES):
                await self._bus.publish(stream, payload)
        except OUTAGES:
            return False
        return True
