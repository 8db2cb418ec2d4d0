"""Opening a collection: its streams, its format version and its pinned configuration."""

import uuid
from contextlib import suppress
from dataclasses import dataclass

from nats.js import api
from nats.js.errors import (
    APIError,
    KeyNotFoundError,
    KeyWrongLastSequenceError,
    NotFoundError,
)
from nats.js.kv import KeyValue

from newsloom.errors import NewsloomError
from newsloom_services.bus.connection import Bus
from newsloom_services.bus.topology import FORMAT, QUEUES, SNAPSHOTS, STREAMS, SUBMITTED

# The errors that no retry mends, and what does.
_REMEDIES = {
    10039: "enable JetStream for the account",
    10047: "give it more room, or lower --queue-mib",
    10074: "--stream-replicas needs a cluster",
    10076: "start it with JetStream",
}
RESTORING = "restoring"
# The last message whose deletions are in no file, and the last position that is in no queue's.
ERASED, SCRUBBED = "erased", "scrubbed"


class IncompatibleError(NewsloomError):
    """This process cannot work on this collection."""


class HalfRestoredError(IncompatibleError):
    """A restore is under way, or was cut off."""


@dataclass(frozen=True)
class Collection:
    metadata: KeyValue
    tries: KeyValue
    # Tells these logs from any others of the same name, such as those before a restore.
    identity: str

    async def pin(self, fingerprint: str) -> None:
        await self.metadata.put("configuration", fingerprint.encode())

    async def mark(self, name: str) -> int:
        with suppress(KeyNotFoundError):
            return int((await self.metadata.get(name)).value or 0)
        return 0

    async def set_mark(self, name: str, number: int) -> None:
        await self.metadata.put(name, b"%d" % number)

    async def check_pin(self, fingerprint: str) -> None:
        """Pin a configuration if none is pinned, and refuse any other."""
        pinned = await _get_or_create(self.metadata, "configuration", fingerprint)
        if pinned != fingerprint:
            raise IncompatibleError(
                f"the collection is pinned to configuration {pinned}, and this one is "
                f"{fingerprint}: use the same --config and --preset, or change it for all later "
                "stories with `newsloom pin`"
            )


async def open_collection(bus: Bus, *, create: bool = True) -> Collection:
    """Create whatever is missing. Any number of processes may do so at once."""

    async def attempt() -> Collection:
        if not create:
            try:
                await bus.state(SUBMITTED)
            except NotFoundError:
                name = bus.topology.collection
                raise IncompatibleError(f"there is no collection {name!r}") from None
        try:
            return await _open(bus, create)
        except APIError as error:
            if remedy := _REMEDIES.get(error.err_code or 0):
                raise IncompatibleError(f"NATS says {error.description!r}: {remedy}") from None
            raise

    return await bus.persist(attempt)


async def _open(bus: Bus, create: bool) -> Collection:
    topology, jetstream = bus.topology, bus.jetstream
    metadata = await _bucket(bus, topology.metadata)
    if int(stored := await _get_or_create(metadata, "format", str(FORMAT))) > FORMAT:
        raise IncompatibleError(
            f"the collection is stored in format {stored}, and this Newsloom reads up to "
            f"{FORMAT}: upgrade it"
        )
    if int(stored) < FORMAT and create:
        await metadata.put("format", b"%d" % FORMAT)
    with suppress(KeyNotFoundError):
        await metadata.get(RESTORING)
        raise HalfRestoredError("a restore of the collection has not finished: run it again")
    for stream in STREAMS:
        config = topology.stream_config(stream)
        if stream is SUBMITTED:
            config.max_bytes = bus.settings.queue_mib << 20
        try:
            await jetstream.stream_info(topology.name(stream))
        except NotFoundError:
            await jetstream.add_stream(config)
    for stream in QUEUES:
        try:
            await bus.backlog(stream)
        except NotFoundError:
            await jetstream.add_consumer(topology.name(stream), topology.consumer_config(stream))
    try:
        await bus.state(SNAPSHOTS)
    except NotFoundError:
        await jetstream.create_object_store(topology.snapshots.bucket or "", topology.snapshots)
    tries = await _bucket(bus, topology.tries)
    return Collection(
        metadata, tries, await _get_or_create(metadata, "identity", uuid.uuid4().hex[:12])
    )


async def drop_collection(bus: Bus) -> None:
    for stream in (*STREAMS, SNAPSHOTS):
        with suppress(NotFoundError):
            await bus.jetstream.delete_stream(bus.topology.name(stream))
    await bus.jetstream.delete_key_value(bus.topology.metadata.bucket)


async def resize_queue(bus: Bus) -> None:
    """Give the submit stream the limit in the settings, unless that would drop what it holds."""
    info = await bus.jetstream.stream_info(bus.topology.name(SUBMITTED))
    limit = bus.settings.queue_mib << 20
    # Half leaves room for what arrives before the change is made.
    current = info.config.max_bytes or 0
    if limit > current or (limit < current and info.state.bytes < limit / 2):
        await bus.jetstream.update_stream(info.config, max_bytes=limit)


async def _bucket(bus: Bus, config: api.KeyValueConfig) -> KeyValue:
    with suppress(NotFoundError):
        return await bus.jetstream.key_value(config.bucket)
    return await bus.jetstream.create_key_value(config)


async def _get_or_create(metadata: KeyValue, key: str, proposal: str) -> str:
    """The value of a key, which the first to ask decides."""
    with suppress(KeyNotFoundError):
        return ((await metadata.get(key)).value or b"").decode()
    with suppress(KeyWrongLastSequenceError):
        await metadata.create(key, proposal.encode())
    return await _get_or_create(metadata, key, proposal)
