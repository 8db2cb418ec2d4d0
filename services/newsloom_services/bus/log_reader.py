"""A stream as an ordered log, read by sequence number.

No consumer is kept on the server, so a restart or an election leaves nothing to repair.
"""

import asyncio
from contextlib import suppress
from functools import partial

from nats.aio.msg import Msg
from nats.js.errors import APIError

from newsloom_services.bus.connection import OUTAGES, WRONG_SEQUENCE, Bus
from newsloom_services.bus.topology import Stream

_READ_AHEAD = 4


class Log:
    def __init__(self, bus: Bus, stream: Stream) -> None:
        self.bus = bus
        self.stream = stream
        # The first and the last sequence number that it is known to hold.
        self.first = 1
        self.head = 0
        self._grown = asyncio.Event()
        self._ahead: dict[int, bytes | None] = {}

    async def open(self) -> None:
        subject = self.bus.topology.notification(self.stream)
        await self.bus.persist(lambda: self.bus.client.subscribe(subject, cb=self._on_notification))
        await self.refresh()

    async def refresh(self) -> None:
        state = await self.bus.persist(lambda: self.bus.state(self.stream))
        self.first = max(state.first_seq, 1)
        self._reach(state.last_seq)

    async def _on_notification(self, message: Msg) -> None:
        self._reach(int((message.headers or {}).get("Nats-Sequence", 0)))

    def _reach(self, sequence: int) -> None:
        if sequence > self.head:
            self.head = sequence
            self._grown.set()

    async def wait(self, sequence: int, seconds: float = 1.0) -> bool:
        """Whether the log holds a sequence number, after waiting a little for it."""
        if self.head < sequence:
            self._grown.clear()
            try:
                async with asyncio.timeout(seconds):
                    await self._grown.wait()
            except TimeoutError:
                # A notification is lost if it is sent while the connection is down.
                with suppress(*OUTAGES):
                    self._reach((await self.bus.state(self.stream)).last_seq)
        return self.head >= sequence

    async def read(self, sequence: int) -> bytes | None:
        """A message up to `head`, or None if it has been removed. Best called in order."""
        if sequence not in self._ahead:
            if sequence >= self.head:
                return await self.get(sequence)
            wanted = range(sequence, min(self.head + 1, sequence + _READ_AHEAD))
            found = await asyncio.gather(*map(self.get, wanted))
            self._ahead = dict(zip(wanted, found, strict=True))
        return self._ahead.pop(sequence)

    async def get(self, sequence: int) -> bytes | None:
        message = await self.bus.persist(partial(self.bus.get, self.stream, sequence))
        return message.data if message else None

    async def append(self, sequence: int, payload: bytes) -> bool:
        """Write a message at a sequence number. False if another writer's is there."""

        async def attempt() -> bool:
            expected = {"Nats-Expected-Last-Sequence": str(sequence - 1)}
            try:
                self._reach(await self.bus.publish(self.stream, payload, expected))
            except APIError as error:
                if error.err_code != WRONG_SEQUENCE:
                    raise
                await self.refresh()
                # Our own earlier try may have got through, and only its answer been lost.
                return await self.get(sequence) == payload
            return True

        return await self.bus.persist(attempt)
