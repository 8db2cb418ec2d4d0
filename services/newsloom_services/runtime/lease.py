"""Which replica of a service leads. It spares wasted work; the log alone keeps writers safe."""

import asyncio
import logging
import socket
import time
from contextlib import suppress

from nats.js.errors import KeyNotFoundError, KeyWrongLastSequenceError

from newsloom_services.bus.connection import OUTAGES
from newsloom_services.runtime.process import Process

_RENEW_SECONDS = 1.0
# Timed by whoever watches it, so the machines' clocks need not agree.
_EXPIRY_SECONDS = 4.0

log = logging.getLogger(__name__)


class Lease:
    """Sets `process.leader`."""

    def __init__(self, process: Process) -> None:
        self._process = process
        self._key = f"lease.{process.name}"
        self._me = f"{socket.gethostname()} {process.address}".encode()
        self._revision = 0
        self._changed = time.monotonic()
        # How often this process has won it, and whether the last holder failed to release it.
        self.term = 0
        self.taken_over = False
        process.metrics.gauge("leader", "Whether it holds the lease", lambda: process.leader)

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_RENEW_SECONDS)
            await self.contend()

    async def contend(self) -> None:
        await self._process.bus.persist(self._contend)

    async def _contend(self) -> None:
        metadata = self._process.collection.metadata
        try:
            entry = await metadata.get(self._key)
            holder, revision = entry.value, entry.revision or 0
        except KeyNotFoundError:
            holder, revision = None, 0
        if revision != self._revision:
            self._revision, self._changed = revision, time.monotonic()
        won = not holder or holder == self._me or time.monotonic() - self._changed > _EXPIRY_SECONDS
        if won:
            try:
                await metadata.update(self._key, self._me, revision)
            except KeyWrongLastSequenceError:
                won = False
        if won != self._process.leader:
            log.info("took the lease" if won else "lost the lease")
            self._process.leader = won
            self.term += won
            self.taken_over = bool(holder)

    async def release(self) -> None:
        self._process.leader = False
        metadata = self._process.collection.metadata
        with suppress(*OUTAGES):
            entry = await metadata.get(self._key)
            if entry.value == self._me:
                await metadata.update(self._key, b"", entry.revision)
