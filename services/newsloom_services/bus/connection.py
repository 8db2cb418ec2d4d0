"""One collection's connection to NATS, and the ways of surviving an outage of it."""

import asyncio
import logging
import re
import ssl
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

import nats.errors
from nats.aio.client import Client
from nats.js import api
from nats.js.errors import APIError, NoStreamResponseError, NotFoundError

from newsloom.errors import NewsloomError
from newsloom.wire.status import QueueFullError, UnavailableError
from newsloom_services.bus.access import CredentialsFile, tls_context
from newsloom_services.bus.topology import Stream, Topology
from newsloom_services.disk import disk_fault
from newsloom_services.logs import without_credentials
from newsloom_services.settings import InvalidSettingError, Settings

Result = TypeVar("Result")

# What a call on the bus raises when the server is down, electing a leader or out of storage.
OUTAGES = (nats.errors.Error, OSError)
WRONG_SEQUENCE = 10071
_LEAST_PAYLOAD = 1 << 20
_NO_MESSAGE = 10037
# An older server that is killed during a purge can lose later messages and use their numbers again.
_SAFE_PURGE_VERSION = (2, 12, 3)
_ERASED_AT_ONCE = 32
_OUT_OF_ROOM = (10002, 10023, 10047, 10077)
# Longer than a cluster takes to elect a leader.
_FAULT_SECONDS = 10

log = logging.getLogger(__name__)


class DiskFullError(nats.errors.Error):
    """NATS left a write unanswered, and the data folder's disk is full."""


class Bus:
    def __init__(
        self, settings: Settings, name: str = "newsloom", on_error: Callable[[], None] | None = None
    ) -> None:
        self.settings = settings
        self.topology = Topology(settings.collection, settings.stream_replicas)
        self.client = Client()
        self.jetstream = self.client.jetstream(timeout=3)
        self._on_error = on_error
        self._name = name
        # The calls that are being repeated: when each was first made, and its latest error.
        self._failing: dict[object, tuple[float, BaseException]] = {}
        self._last_error: BaseException | None = None
        self._connecting: asyncio.Timeout | None = None
        self._last_warning = -float("inf")

    async def connect(self, patience: float | None = None) -> None:
        """Wait for a server, for ever unless `patience` gives the seconds."""
        settings = self.settings
        urls = ",".join(map(without_credentials, settings.nats_servers))
        try:
            async with asyncio.timeout(patience) as self._connecting:
                await self.client.connect(
                    settings.nats_servers,
                    name=self._name,
                    error_cb=self._report,
                    max_reconnect_attempts=-1,
                    reconnect_time_wait=0.25,  # type: ignore[arg-type]
                    ping_interval=3,
                    max_outstanding_pings=3,
                    # A message kept while disconnected would arrive after its own retry.
                    pending_size=0,
                    tls=tls_context(settings),
                    token=settings.token_for_nats or None,
                    user=settings.nats_user or None,
                    password=settings.nats_password or None,
                    user_credentials=settings.nats_creds and CredentialsFile(settings.nats_creds),
                )
        except OUTAGES as error:
            cause = self._last_error or error
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise InvalidSettingError(
                    f"NATS at {urls} is not trusted ({cause.verify_message}): see --nats-ca"
                ) from None
            if _is_refusal(cause):
                raise InvalidSettingError(f"NATS at {urls} refuses the credentials") from None
            raise UnavailableError(f"cannot reach NATS at {urls}: {cause}") from None
        finally:
            self._connecting = None
        # A batch that the server refused would look like an outage, and be tried for ever.
        if self.client.max_payload < _LEAST_PAYLOAD:
            raise InvalidSettingError(f"NATS at {urls} needs a max_payload of 1MB or more")

    @property
    def fault(self) -> str:
        """Why the bus is of no use just now, if it is not."""
        if not self.client.is_connected:
            return "it cannot reach NATS"
        # A copy, since the thread of /readyz asks too.
        for since, error in list(self._failing.values()):
            if time.monotonic() - since > _FAULT_SECONDS:
                return str(explain_outage(error))
        return ""

    async def close(self) -> None:
        with suppress(*OUTAGES):
            await self.client.close()

    async def _report(self, error: BaseException) -> None:
        if self._on_error:
            self._on_error()
        if not _is_refusal(self._last_error):
            self._last_error = error
        # nats-py would try the same credentials for ever.
        if self._connecting and _is_refusal(error) and not self._connecting.expired():
            self._connecting.reschedule(0)
        if time.monotonic() - self._last_warning > 5:
            self._last_warning = time.monotonic()
            cause = without_credentials(str(error) or type(error).__name__)
            log.warning("the bus failed; trying again", extra={"error": cause})

    async def persist(self, call: Callable[[], Awaitable[Result]]) -> Result:
        """Repeat an idempotent call until the bus carries it out."""
        start, key = time.monotonic(), object()
        try:
            while True:
                try:
                    return await call()
                except OUTAGES as error:
                    self._failing[key] = (start, error)
                    await self.recover_from(error)
        finally:
            self._failing.pop(key, None)

    async def in_background(self, job: Callable[[], Awaitable[Result]]) -> Result:
        """As `persist`, for upkeep: however long it is held up, the process is still ready."""
        while True:
            try:
                return await job()
            except OUTAGES as error:
                await self.recover_from(error)

    async def recover_from(self, error: BaseException) -> None:
        if self.client.is_closed:
            raise UnavailableError(f"NATS closed the connection: {self.client.last_error}")
        await self._report(error)
        await asyncio.sleep(0.2)

    async def publish(
        self,
        stream: Stream,
        payload: bytes,
        headers: dict[str, str] | None = None,
        last_token: object = "*",
    ) -> int:
        """Store a message, and return its sequence number."""
        subject = self.topology.subject(stream, last_token)
        try:
            return (await self.jetstream.publish(subject, payload, headers=headers)).seq
        except (nats.errors.TimeoutError, NoStreamResponseError):
            if fault := disk_fault(self.settings.data):
                raise DiskFullError(fault) from None
            raise

    async def state(self, stream: Stream) -> api.StreamState:
        return (await self.jetstream.stream_info(self.topology.name(stream))).state

    async def backlog(self, stream: Stream) -> int:
        """How many of a queue's messages its consumer has not finished."""
        info = await self.jetstream.consumer_info(self.topology.name(stream), stream.consumer)
        return (info.num_pending or 0) + (info.num_ack_pending or 0)

    async def acknowledged(self, stream: Stream) -> int:
        """The message up to which a queue's consumer has finished them all."""
        info = await self.jetstream.consumer_info(self.topology.name(stream), stream.consumer)
        return info.ack_floor.stream_seq if info.ack_floor else 0

    async def get(self, stream: Stream, sequence: int) -> api.RawStreamMsg | None:
        """A message, or None if the stream does not have it."""
        return await self._get(
            partial(self.jetstream.get_msg, self.topology.name(stream), sequence)
        )

    async def get_next(
        self, stream: Stream, sequence: int, last_token: object = "*"
    ) -> api.RawStreamMsg | None:
        """The first message at or after a sequence number."""
        name, subject = self.topology.name(stream), self.topology.subject(stream, last_token)
        return await self._get(partial(self.jetstream.get_msg, name, sequence, subject, next=True))

    async def _get(
        self, read: Callable[..., Awaitable[api.RawStreamMsg]]
    ) -> api.RawStreamMsg | None:
        # A direct read is the quickest, but may go to a copy of the stream that lags.
        with suppress(NotFoundError, nats.errors.NoRespondersError):
            return await read(direct=True)
        return await _or_none(read())

    async def get_last(self, stream: Stream, last_token: object) -> api.RawStreamMsg | None:
        name, subject = self.topology.name(stream), self.topology.subject(stream, last_token)
        return await _or_none(self.jetstream.get_last_msg(name, subject))

    async def erase(self, stream: Stream, sequence: int) -> None:
        """Remove a message if it is there, and overwrite it on the disk."""
        try:
            await self.jetstream.delete_msg(self.topology.name(stream), sequence)
        except APIError:
            if await self.get(stream, sequence):
                raise

    async def trim(self, stream: Stream, before: int) -> None:
        # To the server, 0 and 1 both mean everything.
        if before > 1:
            await self.jetstream.purge_stream(self.topology.name(stream), seq=before)

    async def drop(self, stream: Stream, through: int, *, last_too: bool = False) -> None:
        """Remove the messages up to a number, in the cheapest way that can lose no later one."""
        held = await self.state(stream)
        # Purging the last message means purging everything, even what has come meanwhile.
        before = min(through + 1, held.last_seq)
        if held.messages > 1 and held.first_seq < before:
            if self.may_purge:
                await self.trim(stream, before)
            # Not from `first_seq`, which a kill can leave pointing at an erased message.
            elif (first := await self.get_next(stream, 1)) and first.seq:
                for start in range(first.seq, before, _ERASED_AT_ONCE):
                    numbers = range(start, min(start + _ERASED_AT_ONCE, before))
                    await asyncio.gather(*(self.erase(stream, number) for number in numbers))
        may_empty = last_too and (self.may_purge or stream.transient)
        if may_empty and held.messages and held.last_seq <= through:
            await self.erase(stream, held.last_seq)

    @property
    def may_purge(self) -> bool:
        server = self.client.connected_server_version
        return (server.major, server.minor, server.patch) >= _SAFE_PURGE_VERSION

    @property
    def server_id(self) -> str:
        """It changes whenever the server starts."""
        return str(self.client._server_info.get("server_id"))


def _is_refusal(error: BaseException | None) -> bool:
    """Of the credentials, or of either side's certificate."""
    return bool(re.search("authorization|certificate|unknown ca", str(error).lower()))


async def _or_none(read: Awaitable[api.RawStreamMsg]) -> api.RawStreamMsg | None:
    try:
        return await read
    except NotFoundError as error:
        if error.err_code != _NO_MESSAGE:
            raise
        return None


def explain_outage(error: BaseException) -> NewsloomError:
    """What to tell a caller whose call the bus did not carry out."""
    if isinstance(error, APIError) and error.err_code in _OUT_OF_ROOM:
        return QueueFullError(
            f"the queue or the disk is full ({error.description}), and nothing was lost: try later"
        )
    if isinstance(error, DiskFullError):
        return QueueFullError(f"{error}. Nothing was lost")
    if isinstance(error, nats.errors.TimeoutError):
        return UnavailableError("NATS does not answer: try again, and see whether its disk is full")
    return UnavailableError(f"the bus is not answering ({error}): try again")
