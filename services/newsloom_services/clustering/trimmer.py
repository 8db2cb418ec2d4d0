"""Drops what clustering has decided on from the streams before it."""

import asyncio

from newsloom_services.bus.topology import SUBMITTED, VECTORIZED
from newsloom_services.runtime.process import Process

_INTERVAL_SECONDS = 1.0
_AT_ONCE = 32


class Trimmer:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._bus = process.bus
        # The first message of `VECTORIZED` that the logged decisions may not have used up.
        self.needed_from = 0
        self._trimmed = (0, 0)

    async def keep(self) -> None:
        process = self._process
        while True:
            await asyncio.sleep(_INTERVAL_SECONDS)
            bounds = (process.progress.position, self.needed_from)
            if process.leader and bounds != self._trimmed:
                await self._bus.persist(self._trim)
                self._trimmed = bounds

    async def _trim(self) -> None:
        """Submissions go one by one, and the last stays until another comes.

        If NATS 2.9 is killed during a purge, or while it empties a stream, it can lose the later
        messages too and use their numbers again. Only `VECTORIZED` can afford that.
        """
        bus = self._bus
        await bus.trim(VECTORIZED, self.needed_from)
        queue = await bus.state(SUBMITTED)
        # Not from the stream's first, which a kill can leave pointing at an erased message.
        first = max(queue.first_seq, queue.last_seq - queue.messages - _AT_ONCE, 1)
        decided = range(first, min(self._process.progress.position + 1, queue.last_seq))
        for start in range(0, len(decided), _AT_ONCE):
            numbers = decided[start : start + _AT_ONCE]
            await asyncio.gather(*(bus.erase(SUBMITTED, number) for number in numbers))
