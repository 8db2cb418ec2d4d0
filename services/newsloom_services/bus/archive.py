"""What is left of both logs' oldest messages once their stories have expired.

Ids must keep resolving, and a replay must reach them, so the decisions stay. They lie in packs of
consecutive messages, compressed together, and the logs can then be cut at the front.
"""

import asyncio
import lzma
from typing import NamedTuple

import msgspec

from newsloom_services.bus.connection import Bus
from newsloom_services.bus.log_reader import Log
from newsloom_services.bus.topology import ARCHIVE


class Archived(NamedTuple):
    """A message of the event log, and the one of the topic log that answers it."""

    events: bytes
    topics: bytes


class _Pack(msgspec.Struct, array_like=True):
    first: int = 1
    last: int = 0
    compressed: bytes = b""


class Archive:
    def __init__(self, bus: Bus) -> None:
        self._packs = Log(bus, ARCHIVE)
        # The logs' messages up to this one are known to be here.
        self.last = 0
        # The pack that was read last, with its number and its content.
        self._number, self._pack = 0, _Pack()
        self._messages: list[Archived] = []
        self._lock = asyncio.Lock()

    async def refresh(self) -> None:
        await self._packs.refresh()
        if self._packs.head:
            self.last = (await self._read(self._packs.head)).last

    async def get(self, sequence: int) -> Archived | None:
        async with self._lock:
            if sequence > self.last:
                await self.refresh()
                if sequence > self.last:
                    return None
            if not self._pack.first <= sequence <= self._pack.last:
                await self._find(sequence)
            return self._messages[sequence - self._pack.first]

    async def _find(self, sequence: int) -> None:
        low, high = 1, self._packs.head
        # A replay wants the next pack, so bisection starts there.
        number = min(self._number + 1, high)
        while not (pack := await self._read(number)).first <= sequence <= pack.last:
            low, high = (number + 1, high) if pack.last < sequence else (low, number - 1)
            number = (low + high) // 2
        content = lzma.decompress(pack.compressed)
        self._messages = msgspec.msgpack.decode(content, type=list[Archived])
        self._number, self._pack = number, pack

    async def _read(self, number: int) -> _Pack:
        return msgspec.msgpack.decode(await self._packs.get(number) or b"", type=_Pack)

    async def add(self, messages: list[Archived]) -> None:
        """Those after `last`, as of the latest `refresh`. Nothing, if another writer was first."""
        number, first = self._packs.head + 1, self.last + 1
        content = msgspec.msgpack.encode(messages)
        compressed = await asyncio.to_thread(lzma.compress, content, preset=1)
        pack = _Pack(first, first + len(messages) - 1, compressed)
        await self._packs.append(number, msgspec.msgpack.encode(pack))
        await self.refresh()
