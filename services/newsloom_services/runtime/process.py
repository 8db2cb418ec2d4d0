"""The life of one service's process, from its first port to its drain on SIGTERM."""

import asyncio
import faulthandler
import fcntl
import itertools
import logging
import os
import signal
import socket
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from nats.aio.msg import Msg

from newsloom.v1 import gateway_pb2
from newsloom_services.bus.collection import Collection, open_collection
from newsloom_services.bus.connection import OUTAGES, Bus
from newsloom_services.disk import disk_fault
from newsloom_services.runtime.metrics import Metrics, serve_metrics
from newsloom_services.runtime.server import Server
from newsloom_services.settings import InvalidSettingError, Settings, address

if TYPE_CHECKING:
    from newsloom.config import Config

# The header of a process's last report.
LEAVING = "Newsloom-Leaving"
_DRAIN_SECONDS = 12
# A process whose event loop has been stuck for this long ends, to be restarted.
_STUCK_SECONDS = 180

log = logging.getLogger(__name__)


class Service(Protocol):
    """Built from a `Process`, on whose `server` it exposes its API."""

    async def run(self) -> None:
        """Work until `stopping` is set, then finish what is in hand. Set `started` once of use."""

    async def pending(self) -> int:
        """How many messages wait for this process."""


class Progress:
    """How far a process has read, for the calls that must wait for a position."""

    def __init__(self) -> None:
        # The last message of the decision logs that was read, and the last whole submission.
        self.sequence = 0
        self.position = 0
        self._moved = asyncio.Event()

    def advance(self, sequence: int, position: int) -> None:
        self.sequence, self.position = sequence, position
        self._moved.set()
        self._moved.clear()

    async def reach(self, position: int) -> None:
        while self.position < position:
            await self._moved.wait()

    async def pass_sequence(self, sequence: int) -> None:
        """Wait for a message after the given one."""
        while self.sequence <= sequence:
            await self._moved.wait()


class Process:
    collection: Collection

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self.settings = settings
        self.metrics = Metrics(settings.collection, name)
        self.progress = Progress()
        self.server = Server(settings, self.metrics, self.progress.reach)
        self.bus = Bus(settings, f"newsloom-{name}", self.metrics.bus_errors.inc)
        self.started = asyncio.Event()
        self.stopping = asyncio.Event()
        self._has_left = False
        self.leader = False
        self._pending = 0
        self.fingerprint = ""
        self._last_pause = 0.0
        self._host = socket.gethostname() if settings.host in ("0.0.0.0", "::") else settings.host
        # No other live process on this machine has it, and a restart of this one has it again.
        self.address = address(self._host, settings.port)
        gauge = self.metrics.gauge
        gauge("ready", "Whether it has caught up and reaches the bus", lambda: self.ready)
        gauge("consumer_lag", "Messages that wait for it", lambda: self._pending)
        gauge("position", "The last submission that it has read", lambda: self.progress.position)

    @property
    def ready(self) -> bool:
        running = self.started.is_set() and not self.stopping.is_set()
        return running and not self.fault

    @property
    def fault(self) -> str:
        """What keeps it from working, if anything does."""
        return disk_fault(self.settings.data) or self.bus.fault

    @cached_property
    def config(self) -> "Config":
        """The model's configuration. A service that reads it as it is built must match the pin."""
        config = self.settings.model()
        self.fingerprint = config.fingerprint()
        return config

    @cached_property
    def common_folder(self) -> Path:
        """For what can be rebuilt from these logs. Processes on the same disk share it."""
        logs = f"{self.settings.collection}-{self.collection.identity}"
        folder = self.settings.data / "replicas" / logs
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InvalidSettingError(f"cannot keep data in {folder}: {error.strerror}") from None
        return folder

    @cached_property
    def folder(self) -> Path:
        """A part of that which no other live process has."""
        for slot in itertools.count(1):
            folder = self.common_folder / f"{self.name}-{slot}"
            folder.mkdir(exist_ok=True)
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                os.close(descriptor)
        return folder

    async def pause(self, every: float = 0.005) -> None:
        """Between two stories: now and then, let calls and heartbeats through."""
        if time.perf_counter() - self._last_pause > every:
            # A call takes several turns of the loop.
            for _ in range(4):
                await asyncio.sleep(0)
            self._last_pause = time.perf_counter()

    async def until_stopped(self, *jobs: Coroutine[Any, Any, object]) -> None:
        """Run endless jobs that are safe to cancel at any point. A failure of one is raised."""
        await first_of(self.stopping.wait(), *jobs)

    async def serve(self, build: Callable[["Process"], Service]) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, self.stopping.set)
        settings = self.settings
        try:
            serve_metrics(settings.host, settings.metrics_port, lambda: self.ready)
        except OSError as error:
            where = address(settings.host, settings.metrics_port)
            raise InvalidSettingError(f"cannot listen on {where}: {error.strerror}") from None
        service = build(self)
        await self.server.start()
        try:
            await self.until_stopped(self._join())
            if not self.stopping.is_set():
                await first_of(service.run(), self._watch(service), self._give_up_draining())
        finally:
            self.stopping.set()
            await self.server.stop(grace=2)
            await self._report(leaving=True)
            await self.bus.close()
        log.info("stopped")

    async def _join(self) -> None:
        bus = self.bus
        await bus.connect()
        self.collection = await open_collection(bus)
        await bus.persist(self._check_pin)
        await bus.persist(lambda: bus.client.subscribe(bus.topology.roll_call, cb=self._report))

    async def _check_pin(self) -> None:
        if self.fingerprint:
            await self.collection.check_pin(self.fingerprint)

    async def _watch(self, service: Service) -> None:
        async def measure() -> None:
            for turn in itertools.count():
                self._pending = await self.bus.persist(service.pending)
                if turn % 5 == 0:
                    await self.bus.persist(self._check_pin)
                await asyncio.sleep(1)

        async def announce() -> None:
            was_ready = False
            while True:
                faulthandler.dump_traceback_later(_STUCK_SECONDS, exit=True)
                if self.ready != was_ready:
                    was_ready = self.ready
                    await self.server.set_serving(was_ready)
                    about = {"grpc": self.address} | ({"error": self.fault} if self.fault else {})
                    log.info("ready" if was_ready else "not ready", extra=about)
                await self._report()
                with suppress(TimeoutError):
                    change = self.stopping if was_ready else self.started
                    await (
                        asyncio.sleep(0.2)
                        if change.is_set()
                        else asyncio.wait_for(change.wait(), 2)
                    )

        await first_of(measure(), announce())

    async def _give_up_draining(self) -> None:
        await self.stopping.wait()
        # With the bus down there is no finishing, and nothing unacknowledged is lost.
        await asyncio.sleep(0 if self.fault else _DRAIN_SECONDS)

    async def _report(self, call: Msg | None = None, *, leaving: bool = False) -> None:
        # An answer to a roll call after the goodbye would list it again, as not ready.
        if self._has_left:
            return
        self._has_left = leaving
        report = gateway_pb2.Process(
            service=self.name,
            machine=socket.gethostname(),
            pid=os.getpid(),
            grpc=self.address,
            metrics=address(self._host, self.settings.metrics_port),
            ready=self.ready,
            fault=self.fault,
            pending=self._pending,
            leader=self.leader,
            as_of=self.progress.position,
            handled=self.metrics.handled,
            rejected=self.metrics.rejected,
        )
        if self.bus.client.is_connected:
            with suppress(*OUTAGES):
                await self.bus.client.publish(
                    call.reply if call else self.bus.topology.reports,
                    report.SerializeToString(),
                    headers={LEAVING: "true"} if leaving else None,
                )


async def first_of(*jobs: Awaitable[object]) -> None:
    """Run jobs until one ends or fails, then cancel the others."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            # Python 3.11's `wait_for`, which nats-py uses, can swallow a cancellation.
            while not task.done():
                task.cancel()
                await asyncio.wait([task], timeout=0.1)
    for task in done:
        task.result()
