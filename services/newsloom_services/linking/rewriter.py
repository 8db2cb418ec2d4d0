"""Changes messages of the event log, and leaves no trace of what they were on the disk.

JetStream erases whole messages only. So a message is written again to the redacted stream, where
readers look for it, and the original is then erased.

To erase a message the server first marks it as removed, and then writes its block again without
it. Killed between the two, it keeps the bytes where no call can reach them. They go only with
the block, which is deleted once it is empty: so then the messages around it are moved out too.
"""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

import msgspec
from nats.js import api
from nats.js.errors import KeyNotFoundError

from newsloom.v1 import bus_pb2
from newsloom_services.bus.topology import (
    BLOCK_BYTES,
    EVENTS,
    PADDING_BYTES,
    PADDING_MESSAGES,
    REDACTED,
    Stream,
)
from newsloom_services.runtime.process import Process

_KEY = "erasing"
# No message of the event log has this number.
_PADDING = 0

log = logging.getLogger(__name__)


class _Erasure(msgspec.Struct):
    stream: Stream
    sequence: int
    # Of the server that was asked. It gets a new one at each start.
    server_id: str


class Rewriter:
    """For one caller at a time. After any error, `resume` must come first again."""

    def __init__(self, process: Process) -> None:
        self._bus = process.bus
        self._metadata = process.collection.metadata
        # Those that are not known to have ended. They are kept on the bus too.
        self._begun: list[_Erasure] = []

    async def resume(self) -> None:
        """Finish the erasures that the death of the server may have cut short."""
        with suppress(KeyNotFoundError):
            noted = (await self._metadata.get(_KEY)).value or b"[]"
            self._begun = msgspec.json.decode(noted, type=list[_Erasure])
        while self._begun:
            erasure = self._begun[0]
            stream, sequence = erasure.stream, erasure.sequence
            restarted = erasure.server_id != self._bus.server_id
            if restarted and not await self._bus.get(stream, sequence):
                log.warning("an erasure was cut short", extra={"stream": stream.name})
                await self._empty_block(stream, sequence)
            del self._begun[0]
            await self._note()

    async def rewrite(self, sequence: int, change: Callable[[bus_pb2.EventBatch], None]) -> None:
        copy = await self._bus.get_last(REDACTED, sequence)
        if source := copy or await self._bus.get(EVENTS, sequence):
            batch = bus_pb2.EventBatch.FromString(source.data or b"")
            change(batch)
            if (changed := batch.SerializeToString()) != source.data:
                await self._replace(sequence, changed, copy)
            elif copy and copy.seq:
                await self._erase_versions(sequence, before=copy.seq)

    async def erase_copies(self, through: int) -> None:
        """Of the messages up to a number, which must be in the archive."""
        bus = self._bus
        info = await bus.jetstream.stream_info(bus.topology.name(REDACTED), ">")
        for sequence in map(_number_in, info.state.subjects or ()):
            while sequence <= through and (copy := await bus.get_next(REDACTED, 1, sequence)):
                await self._erase(REDACTED, copy.seq or 0)

    async def _replace(self, sequence: int, payload: bytes, copy: api.RawStreamMsg | None) -> None:
        # It fails if a former leader has just done the same, and is then tried afresh.
        expected = {"Nats-Expected-Last-Subject-Sequence": str(copy.seq if copy else 0)}
        latest = await self._bus.publish(REDACTED, payload, expected, sequence)
        await self._erase_versions(sequence, before=latest)

    async def _erase_versions(self, sequence: int, before: int) -> None:
        bus = self._bus
        if await bus.get(EVENTS, sequence):
            await self._erase(EVENTS, sequence)
        while (old := await bus.get_next(REDACTED, 1, sequence)) and old.seq and old.seq < before:
            await self._erase(REDACTED, old.seq)

    async def _erase(self, stream: Stream, sequence: int) -> None:
        self._begun.append(_Erasure(stream, sequence, self._bus.server_id))
        await self._note()
        await self._bus.erase(stream, sequence)
        self._begun.pop()
        await self._note()

    async def _note(self) -> None:
        await self._metadata.put(_KEY, msgspec.json.encode(self._begun))

    async def _empty_block(self, stream: Stream, sequence: int) -> None:
        bus = self._bus
        # An older server overwrites a message first, and cannot safely empty a stream.
        if not bus.may_purge:
            return
        if stream == REDACTED:
            # Or the messages that are moved could land in the very block that they must leave.
            for _ in range(PADDING_MESSAGES):
                await bus.publish(REDACTED, bytes(PADDING_BYTES), last_token=_PADDING)
        # Each is overwritten: where the block ends is unknown, and those beyond it leave bytes in
        # blocks that stay, out of the reach of a later deletion.
        for side in (self._before(stream, sequence), self._after(stream, sequence)):
            moved = 0
            async for message in side:
                number = message.seq if stream == EVENTS else _number_in(message.subject or "")
                if number:
                    copy = await bus.get_last(REDACTED, number)
                    await self._replace(number, (copy or message).data or b"", copy)
                if (moved := moved + len(message.data or b"")) >= BLOCK_BYTES:
                    break
        padding = bus.topology.subject(REDACTED, _PADDING)
        await bus.jetstream.purge_stream(bus.topology.name(REDACTED), subject=padding)

    async def _before(self, stream: Stream, sequence: int) -> AsyncIterator[api.RawStreamMsg]:
        first = (await self._bus.state(stream)).first_seq
        for earlier in reversed(range(max(first, 1), sequence)):
            if message := await self._bus.get(stream, earlier):
                yield message

    async def _after(self, stream: Stream, sequence: int) -> AsyncIterator[api.RawStreamMsg]:
        while (message := await self._bus.get_next(stream, sequence + 1)) and message.seq:
            sequence = message.seq
            yield message


def _number_in(subject: str) -> int:
    return int(subject.rpartition(".")[2])
