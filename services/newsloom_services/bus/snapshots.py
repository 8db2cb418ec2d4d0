"""The trackers' snapshot in the object store. Topics writes it; all replicas start from it."""

import json
from dataclasses import dataclass
from functools import partial
from io import BufferedRandom
from pathlib import Path

from nats.js import api
from nats.js.errors import APIError

from newsloom.store.snapshot import DamagedSnapshotError
from newsloom_services.bus.connection import Bus
from newsloom_services.bus.topology import SNAPSHOTS

_CHUNK_BYTES = 512 * 1024


@dataclass(frozen=True)
class Snapshot:
    # It covers the logs up to this message, and the submissions up to this position.
    sequence: int
    position: int
    fingerprint: str
    size: int = 0
    # What the object store calls its chunks.
    chunks: str = ""

    @property
    def name(self) -> str:
        return f"{self.sequence}-{self.position}-{self.fingerprint}"

    def local_copy(self, folder: Path) -> Path:
        """Where its writer leaves it, which spares the processes on that disk a long download."""
        return folder / f"{self.name}.snapshot"


class SnapshotStore:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def latest(self) -> Snapshot | None:
        message = await self._bus.persist(lambda: self._bus.get_last(SNAPSHOTS, "M.>"))
        if not message:
            return None
        try:
            info = json.loads(message.data or b"")
            sequence, position, fingerprint = info["name"].split("-")
            return Snapshot(int(sequence), int(position), fingerprint, info["size"], info["nuid"])
        except (LookupError, TypeError, ValueError):
            raise DamagedSnapshotError("the snapshot's description is damaged") from None

    async def download(self, snapshot: Snapshot, file: BufferedRandom) -> None:
        """Chunk by chunk: the client's own `get` waits for ever for one that is missing."""
        sequence = 1
        while file.tell() < snapshot.size:
            chunk = await self._bus.persist(partial(self._chunk, snapshot, sequence))
            if not (chunk and chunk.data and chunk.seq):
                raise DamagedSnapshotError("a part of the snapshot is missing")
            file.write(chunk.data)
            sequence = chunk.seq + 1
        file.seek(0)

    async def _chunk(self, snapshot: Snapshot, sequence: int) -> api.RawStreamMsg | None:
        try:
            return await self._bus.get_next(SNAPSHOTS, sequence, f"C.{snapshot.chunks}")
        except APIError as error:
            # The server found the damage first.
            if error.code == 503:
                raise
            return None

    async def upload(self, snapshot: Snapshot, file: BufferedRandom) -> None:
        bus, name = self._bus, snapshot.name
        store = await bus.jetstream.object_store(bus.topology.snapshots.bucket or "")
        meta = api.ObjectMeta(name, options=api.ObjectMetaOptions(max_chunk_size=_CHUNK_BYTES))
        await store.put(name, file, meta)

    async def erase_before(self, snapshot: Snapshot) -> None:
        """Overwrite the earlier snapshots: they may hold deleted stories' words."""
        if (first := await self._chunk(snapshot, 1)) and first.seq:
            state = await self._bus.state(SNAPSHOTS)
            for old in range(max(state.first_seq, 1), first.seq):
                await self._bus.erase(SNAPSHOTS, old)
