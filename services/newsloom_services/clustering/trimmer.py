"""Drops what has been decided on from the streams before clustering.

That is cheap, but what is dropped stays in its block on the disk until the block is empty. So
after a user's deletion each stream is scrubbed: found empty or, if stories never stop coming,
padded until it has moved on to another block.
"""

import asyncio
from functools import partial

from newsloom.v1 import bus_pb2
from newsloom_services.bus.collection import SCRUBBED
from newsloom_services.bus.topology import (
    BLOCK_BYTES,
    MAX_MESSAGE_BYTES,
    PADDING_BYTES,
    PADDING_MESSAGES,
    QUEUES,
    SUBMITTED,
    VECTORIZED,
    Stream,
)
from newsloom_services.runtime.process import Process, first_of

_TRIM_SECONDS, _SCRUB_SECONDS = 1.0, 0.1
_TRIES_TO_EMPTY = 10
# A large file that is fed again may hold deleted stories all through.
_REPEAT_SCRUB_SECONDS = 60


class Trimmer:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._bus = process.bus
        # The first message of `VECTORIZED` that the logged decisions may not have used up.
        self.needed_from = 0
        # Messages that are being erased one by one.
        self.backlog = 0
        # Asks to empty the streams once if they are idle, for the sake of expired stories.
        self.empty_wanted = False
        # The last submission, not yet scrubbed, that repeats a story which a user has deleted.
        self.repeated_through = 0
        self._scrub_wanted = asyncio.Event()
        self._scrub_through = 0
        self._trimming = asyncio.Lock()

    def scrub(self, through: int) -> None:
        """Take the submissions up to a position off the disk too, once they are decided."""
        self._scrub_through = max(self._scrub_through, through)
        self._scrub_wanted.set()

    async def run(self) -> None:
        await first_of(self._keep_trimming(), self._keep_scrubbing(), self._look_for_repeats())

    async def _look_for_repeats(self) -> None:
        while True:
            through, self.repeated_through = self.repeated_through, 0
            if through:
                self.scrub(through)
            await asyncio.sleep(_REPEAT_SCRUB_SECONDS if through else _TRIM_SECONDS)

    async def _keep_trimming(self) -> None:
        while True:
            await asyncio.sleep(_TRIM_SECONDS)
            last_too, self.empty_wanted = self.empty_wanted, False
            for stream in (*QUEUES, VECTORIZED) if self._process.leader else ():
                await self._bus.persist(partial(self._trim, stream, last_too=last_too))

    async def _trim(self, stream: Stream, *, last_too: bool = False) -> None:
        bus = self._bus
        async with self._trimming:
            if stream is VECTORIZED and last_too and bus.may_purge:
                await bus.drop(stream, self.needed_from - 1, last_too=True)
            elif stream is VECTORIZED:
                # Whatever a purge may lose of this stream is made again from the submissions.
                held = await bus.state(stream)
                if held.messages and held.first_seq < self.needed_from:
                    await bus.trim(stream, self.needed_from)
            elif stream.transient:
                # A server that was killed can keep messages that had been acknowledged.
                await bus.drop(stream, await bus.acknowledged(stream), last_too=True)
            else:
                decided = self._process.progress.position
                if not bus.may_purge:
                    held = await bus.state(stream)
                    self.backlog = max(held.messages - max(held.last_seq - decided, 1), 0)
                await bus.drop(stream, decided, last_too=last_too)
                self.backlog = 0

    async def _keep_scrubbing(self) -> None:
        process = self._process
        while await self._scrub_wanted.wait():
            self._scrub_wanted.clear()
            await process.progress.reach(position := self._scrub_through)
            await self._scrub(position)
            if process.leader:
                await self._bus.persist(partial(process.collection.set_mark, SCRUBBED, position))

    async def _scrub(self, position: int) -> None:
        # In the direction of the flow, so that a repeated batch cannot slip between two looks.
        unclean = [] if await self._pass(SUBMITTED, position) else [SUBMITTED]
        for stream in (*QUEUES[1:], VECTORIZED):
            last = (await self._bus.persist(partial(self._bus.state, stream))).last_seq
            if not await self._pass(stream, last + 1):
                unclean.append(stream)
        await asyncio.gather(*map(self._leave_block, unclean))

    async def _pass(self, stream: Stream, sequence: int) -> bool:
        """Wait until a stream has nothing before a number. True if its disk has nothing either."""
        bus = self._bus
        while self._process.leader:
            await bus.persist(partial(self._trim, stream, last_too=True))
            if not (first := await bus.persist(partial(bus.get_next, stream, 1))):
                break
            if (first.seq or 0) >= sequence:
                # An older server's submissions are overwritten one by one.
                return stream is SUBMITTED and not bus.may_purge
            await asyncio.sleep(_SCRUB_SECONDS)
        return True

    async def _leave_block(self, stream: Stream) -> None:
        for _ in range(_TRIES_TO_EMPTY):
            await asyncio.sleep(_SCRUB_SECONDS)
            if await self._pass(stream, 0):
                return
        bus = self._bus
        held = await bus.persist(partial(bus.state, stream))
        if held.bytes > BLOCK_BYTES + MAX_MESSAGE_BYTES:
            # What waits there does as well as padding, for which there may be no room.
            await self._pass(stream, held.last_seq)
            return
        kind = bus_pb2.Submission if stream is SUBMITTED else bus_pb2.Batch
        payload = kind(padding=bytes(PADDING_BYTES)).SerializeToString()
        for _ in range(PADDING_MESSAGES):
            last = await bus.in_background(partial(bus.publish, stream, payload))
        await self._pass(stream, last)
