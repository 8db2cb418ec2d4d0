"""The trackers' snapshot in the object store. Topics writes it; all replicas start from it."""

import json
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from io import BufferedRandom
from pathlib import Path

from nats.js import api
from nats.js.errors import APIError

from newsloom.store.snapshot import DamagedSnapshotError
from newsloom_services.bus.connection import Bus
from newsloom_services.bus.topology import PADDING_BYTES, PADDING_MESSAGES, SNAPSHOTS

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

    @classmethod
    def named(cls, name: str, size: int, chunks: str = "") -> "Snapshot":
        sequence, position, fingerprint = name.split("-")
        return cls(int(sequence), int(position), fingerprint, size, chunks)

    def local_copy(self, folder: Path) -> Path:
        """Where its writer leaves it, which spares the processes on that disk a long download."""
        return folder / f"{self.name}.snapshot"


def local_copies(folder: Path) -> list[Snapshot]:
    """The latest first. One may be unfinished, or from before a restore."""
    copies = []
    for path in folder.glob("*.snapshot"):
        with suppress(OSError, ValueError):
            copies.append(Snapshot.named(path.stem, path.stat().st_size))
    return sorted(copies, key=lambda copy: -copy.sequence)


class SnapshotStore:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def latest(self) -> Snapshot | None:
        message = await self._bus.persist(lambda: self._bus.get_last(SNAPSHOTS, "M.>"))
        if not message:
            return None
        try:
            info = json.loads(message.data or b"")
            return Snapshot.named(info["name"], info["size"], info["nuid"])
        except (LookupError, TypeError, ValueError):
            raise DamagedSnapshotError("the snapshot's description is damaged") from None

    async def covered(self, fingerprint: str | None = None) -> int:
        """The last message of the logs that the stored snapshot makes it needless to replay.

        With a fingerprint, for replicas of that configuration: they can load no other's.
        """
        with suppress(DamagedSnapshotError):
            if (latest := await self.latest()) and fingerprint in (None, latest.fingerprint):
                return latest.sequence
        return 0

    async def download(self, snapshot: Snapshot, file: BufferedRandom) -> None:
        async for chunk in self.chunks(snapshot):
            file.write(chunk)
        file.seek(0)

    async def chunks(self, snapshot: Snapshot) -> AsyncIterator[bytes]:
        """The client's own `get` waits for ever for one that is missing."""
        sequence, left = 1, snapshot.size
        while left > 0:
            chunk = await self._bus.persist(partial(self._chunk, snapshot, sequence))
            if not (chunk and chunk.data and chunk.seq):
                raise DamagedSnapshotError("a part of the snapshot is missing")
            yield chunk.data
            sequence, left = chunk.seq + 1, left - len(chunk.data)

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

    async def pad(self) -> None:
        """Make the next upload start in a new block, so that the blocks before can go whole."""
        for _ in range(PADDING_MESSAGES):
            await self._bus.publish(SNAPSHOTS, bytes(PADDING_BYTES), last_token="C.padding")

    async def remove_before(self, snapshot: Snapshot) -> None:
        if (first := await self._chunk(snapshot, 1)) and first.seq:
            await self._bus.trim(SNAPSHOTS, first.seq)

    async def holds_only_latest(self) -> bool:
        latest, first = await self.latest(), await self._bus.get_next(SNAPSHOTS, 1, ">")
        return bool(latest and first and (first.subject or "").endswith(latest.chunks))
