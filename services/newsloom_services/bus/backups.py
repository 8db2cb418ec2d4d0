"""A backup: the users' data of one collection, as a gzip of MessagePack frames.

It is a copy of messages and not of files, so it can be taken while stories flow, and restored to
another version of NATS or to a cluster.
"""

import asyncio
import gzip
import os
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile

import msgspec
import nats.errors
from nats.js.errors import KeyNotFoundError

from newsloom.errors import InvalidFileError
from newsloom.store.snapshot import DamagedSnapshotError
from newsloom.wire.notices import write_json
from newsloom_services.bus.collection import (
    RESTORING,
    Collection,
    HalfRestoredError,
    IncompatibleError,
    drop_collection,
    open_collection,
    resize_queue,
)
from newsloom_services.bus.connection import Bus
from newsloom_services.bus.follower import DecisionLogs, position_after
from newsloom_services.bus.rejections import read_rejections
from newsloom_services.bus.snapshots import Snapshot, SnapshotStore
from newsloom_services.bus.topology import (
    EVENTS,
    FORMAT,
    REJECTED,
    SUBMITTED,
    TOPICS,
)

_MAGIC = b"newsloom backup "
_STREAMS = {stream.name: stream for stream in (EVENTS, TOPICS, SUBMITTED, REJECTED)}
_PIN, _DECIDED, _END = "configuration", "decided", "end"
_SNAPSHOT, _CHUNK = "snapshot", "chunk"
_SKIP = 1000


class _Frame(msgspec.Struct, array_like=True):
    """A message of a stream, or one of the other things that a backup holds."""

    kind: str
    number: int = 0
    payload: bytes = b""


async def back_up(bus: Bus, path: Path) -> int:
    """Returns the position of the last submission that it holds."""
    try:
        with NamedTemporaryFile(dir=path.parent, prefix=f"{path.name}.", delete=False) as file:
            try:
                with gzip.GzipFile("", "wb", 1, file) as packed:
                    packed.write(_MAGIC + b"%d\n" % FORMAT)
                    async for frame in _frames(bus):
                        encoded = msgspec.msgpack.encode(frame)
                        packed.write(len(encoded).to_bytes(4) + encoded)
                file.flush()
                os.fsync(file.fileno())
                Path(file.name).replace(path)
            finally:
                Path(file.name).unlink(missing_ok=True)
    except nats.errors.Error:
        raise
    except OSError as error:
        raise InvalidFileError(f"{path}: {error.strerror}") from None
    return frame.number


async def _frames(bus: Bus) -> AsyncIterator[_Frame]:
    collection = await open_collection(bus, create=False)
    with suppress(KeyNotFoundError):
        yield _Frame(_PIN, payload=(await collection.metadata.get(_PIN)).value or b"")
    logs, snapshots = DecisionLogs(bus), SnapshotStore(bus)
    sequence = position = 0
    # The last message that lacks terms, and the last that a snapshot in this backup covers.
    lacking = covered = 0
    damaged = None
    while True:
        await logs.topics.refresh()
        await logs.events.refresh()
        grown = logs.events.head > sequence
        while sequence < logs.events.head:
            sequence += 1
            batch = await logs.events.batch(sequence)
            position = position_after(batch.records[-1].place)
            lacking = sequence if batch.lacks_terms else lacking
            yield _Frame(EVENTS.name, sequence, batch.SerializeToString())
        # Without it, a replay of such a message would not reach quite the same state.
        is_needed = covered < lacking <= await snapshots.covered()
        if is_needed and (stored := await snapshots.latest()) and stored != damaged:
            yield _Frame(_SNAPSHOT, stored.size, stored.name.encode())
            try:
                async for chunk in snapshots.chunks(stored):
                    yield _Frame(_CHUNK, payload=chunk)
                covered = stored.sequence
            except DamagedSnapshotError:
                damaged = stored
            continue
        last = (await bus.state(SUBMITTED)).last_seq
        queue = [await bus.get(SUBMITTED, number) for number in range(position + 1, last + 1)]
        # What has been trimmed from the queue meanwhile is in the log by now.
        if all(queue) or not (grown or (await bus.state(EVENTS)).last_seq > sequence):
            break
    for number in range(1, logs.topics.head + 1):
        yield _Frame(TOPICS.name, number, write_json(await logs.notices(number)))
    async for _, _, rejection in read_rejections(bus):
        if rejection.position <= position:
            yield _Frame(REJECTED.name, 0, write_json(rejection))
    yield _Frame(_DECIDED, position)
    for number, message in enumerate(queue, position + 1):
        yield _Frame(SUBMITTED.name, number, (message.data if message else None) or b"")
    yield _Frame(_END, last)


def check_backup(path: Path) -> None:
    """Read it through, so that a damaged one is refused before anything is written."""
    for _ in _read(path):
        pass


def _read(path: Path) -> Iterator[_Frame]:
    try:
        with gzip.open(path) as file:
            magic, _, version = file.readline(40).rpartition(b" ")
            if magic + b" " != _MAGIC:
                raise ValueError("it does not start like one")
            if int(version) > FORMAT:
                raise IncompatibleError(f"{path} is in a newer format: upgrade Newsloom")
            kind = ""
            while size := int.from_bytes(file.read(4)):
                frame = msgspec.msgpack.decode(file.read(min(size, 1 << 21)), type=_Frame)
                kind = frame.kind
                yield frame
            if kind != _END:
                raise ValueError("it is cut short")
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InvalidFileError(f"{path} cannot be read as a backup: {error}") from None


async def restore(bus: Bus, path: Path) -> int:
    """Returns the position of the last submission."""
    collection = await _empty_collection(bus)
    await collection.metadata.put(RESTORING, b"true")
    await resize_queue(bus)
    snapshot = None
    with TemporaryFile() as file:
        for frame in _read(path):
            if frame.kind == _PIN:
                await collection.pin(frame.payload.decode())
            elif frame.kind == _DECIDED:
                await _skip_positions(bus, frame.number)
            elif frame.kind == _SNAPSHOT:
                snapshot = Snapshot.named(frame.payload.decode(), frame.number)
                file.truncate(file.seek(0))
            elif frame.kind == _CHUNK:
                file.write(frame.payload)
            elif frame.kind in _STREAMS:
                await bus.publish(_STREAMS[frame.kind], frame.payload)
        if snapshot and file.tell() == snapshot.size:
            file.seek(0)
            await SnapshotStore(bus).upload(snapshot, file)
    await collection.metadata.delete(RESTORING)
    return frame.number


async def _empty_collection(bus: Bus) -> Collection:
    name = bus.topology.collection
    with suppress(nats.errors.NoRespondersError, nats.errors.TimeoutError):
        await bus.client.request(bus.topology.roll_call, timeout=2)
        raise IncompatibleError(f"stop the services of collection {name!r} before restoring it")
    try:
        collection = await open_collection(bus)
    except HalfRestoredError:
        await drop_collection(bus)
        return await open_collection(bus)
    if (await bus.state(SUBMITTED)).last_seq:
        raise IncompatibleError(
            f"collection {name!r} is not empty: restore to another --data or --collection"
        )
    return collection


async def _skip_positions(bus: Bus, count: int) -> None:
    """Use up the positions that are decided. NATS 2.9 cannot start a stream at a given number."""
    for done in range(0, count, _SKIP):
        blanks = [bus.publish(SUBMITTED, b"{}") for _ in range(min(_SKIP, count - done))]
        await bus.trim(SUBMITTED, max(await asyncio.gather(*blanks)))
