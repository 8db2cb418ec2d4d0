"""The gRPC server of every process: health, reflection, the token, limits and status codes."""

import asyncio
import hmac
import inspect
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import grpc
import nats.errors
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health, health_pb2
from grpc_reflection.v1alpha import reflection, reflection_pb2

from newsloom.errors import InvalidStoryError, NewsloomError
from newsloom.wire.status import ReadOnlyError, UnauthenticatedError, UnavailableError, code_of
from newsloom_services.bus.connection import explain_outage
from newsloom_services.runtime.admission import (
    CALLER,
    SENDING_SECONDS,
    SHORT_CALL_BYTES,
    Budget,
    SmallCalls,
    parse,
)
from newsloom_services.runtime.metrics import Metrics
from newsloom_services.settings import InvalidSettingError, Settings, address

Context = grpc.aio.ServicerContext[Any, Any]

MAX_REQUEST_BYTES = 64 << 20
# The methods whose requests may be that large, each with its list. Others hold two stories.
_BULK = {"Submit": "stories", "BatchLink": "pairs"}
_MAX_OTHER_BYTES, _OTHER_SENDING_SECONDS = 2 << 20, 10
# How long a call may wait for its `min_position` in room that callers share.
_WAITING_SECONDS = 60
# What a call in progress takes besides its request: for itself, and to answer each item of a list.
_CALL_BYTES, _ITEM_BYTES = 16 << 10, 256
_OPTIONS = {
    # Otherwise a second process would silently share a port that is taken.
    "grpc.so_reuseport": 0,
    "grpc.max_receive_message_length": MAX_REQUEST_BYTES,
    # A call that waits for its turn can send this much, however fast its connection is.
    "grpc.http2.lookahead_bytes": 256 << 10,
    "grpc.http2.bdp_probe": 0,
    # By default, a client that pings more than once in five minutes is cut off.
    "grpc.http2.max_ping_strikes": 0,
    # Ends the calls of a client that has vanished.
    "grpc.keepalive_time_ms": 60_000,
    "grpc.keepalive_timeout_ms": 60_000,
}
# A status travels in the headers, which clients cap at 8 KiB, and a character may take 12 bytes.
_MAX_DETAILS = 600
# The services and methods that the read-only token may call.
_READING = {"QueryService", "LinkingService", "ServerReflection", "Wait", "Status"}

log = logging.getLogger(__name__)


def status_of(error: Exception) -> tuple[grpc.StatusCode, str]:
    if isinstance(error, nats.errors.Error):
        error = explain_outage(error)
    if isinstance(error, NewsloomError):
        return code_of(error), str(error)[:_MAX_DETAILS]
    log.error("a call failed", exc_info=error)
    return grpc.StatusCode.INTERNAL, "an internal error, which the service has logged"


class Server:
    def __init__(
        self, settings: Settings, metrics: Metrics, reach: Callable[[int], Awaitable[None]]
    ) -> None:
        """`reach` waits until the process has read as far as a position."""
        self._reach = reach
        self._settings = settings
        self._metrics = metrics
        self._server = grpc.aio.server(options=list(_OPTIONS.items()))
        # A request's size is unknown until it is read, so each first takes room for the largest.
        self._bulk = {method: Budget(total=176 << 20, each=112 << 20) for method in _BULK}
        # Callers without a token take nothing from those with one.
        self._public, self._others = SmallCalls(), SmallCalls()
        self._health = health.aio.HealthServicer()
        self._names: list[str] = []
        self.expose(health_pb2.DESCRIPTOR.services_by_name["Health"], self._health, public=True)

    def expose(self, service: ServiceDescriptor, servicer: object, *, public: bool = False) -> None:
        """Serve a service from an object with a coroutine or an async generator for each method.

        A `NewsloomError` that one of them raises becomes its status code.
        """
        handlers = {
            method.name: self._handler(method, getattr(servicer, method.name), public)
            for method in service.methods
            if hasattr(servicer, method.name)
        }
        generic = grpc.method_handlers_generic_handler(service.full_name, handlers)
        self._server.add_generic_rpc_handlers([generic])
        self._names.append(service.full_name)

    async def start(self) -> None:
        service = reflection_pb2.DESCRIPTOR.services_by_name["ServerReflection"]
        names = [*self._names, service.full_name]
        self.expose(service, reflection.aio.ReflectionServicer(names))
        await self.set_serving(False)
        settings = self._settings
        where = address(settings.host, settings.port)
        try:
            if settings.tls_cert and settings.tls_key:
                pair = (settings.tls_key.read_bytes(), settings.tls_cert.read_bytes())
                self._server.add_secure_port(where, grpc.ssl_server_credentials([pair]))
            else:
                self._server.add_insecure_port(where)
        except RuntimeError:
            cause = "the port is taken" + (", or the TLS files are bad" if settings.tls_key else "")
            raise InvalidSettingError(f"cannot listen on {where}: {cause}") from None
        await self._server.start()

    async def set_serving(self, serving: bool) -> None:
        answers = health_pb2.HealthCheckResponse
        for name in ("", *self._names):
            await self._health.set(name, answers.SERVING if serving else answers.NOT_SERVING)

    async def stop(self, grace: float) -> None:
        await self._server.stop(grace)

    def _handler(
        self, method: MethodDescriptor, answer: Callable[..., Any], public: bool
    ) -> "grpc.RpcMethodHandler[Any, Any]":
        calls, duration = self._metrics.calls, self._metrics.call_duration(method.name)
        succeeded = calls(method.name, "OK")
        guarded = bool(self._settings.token) and not public
        reads = method.containing_service.name in _READING or method.name in _READING

        def fail(context: Context, error: Exception) -> None:
            if isinstance(error, grpc.aio.AbortError):
                calls(method.name, grpc.StatusCode(context.code()).name).inc()
                raise error
            code, details = status_of(error)
            calls(method.name, code.name).inc()
            # Not `abort`, whose exception keeps the request in a cycle: a full queue refuses many.
            context.set_code(code)
            context.set_details(details)

        kind = GetMessageClass(method.input_type)
        bulk, small = self._bulk.get(method.name), self._public if public else self._others

        @asynccontextmanager
        async def admitted(stream: object, context: Context) -> AsyncIterator[object]:
            if guarded:
                self._check_token(context, reads)
            if method.client_streaming:
                yield stream
                return
            CALLER.set(context.peer())
            if bulk:
                async with bulk.share(MAX_REQUEST_BYTES) as share:
                    request, size = await _receive(context, method.name, kind)
                    share.shrink(size)
                    await self._limit_wait(request, size)
                    yield request
            else:
                async with small.arriving.share(1):
                    request, size = await _receive(context, method.name, kind)
                async with small.room_for(size):
                    await self._limit_wait(request, size)
                    yield request

        async def reply(stream: object, context: Context) -> object:
            start = time.perf_counter()
            try:
                async with admitted(stream, context) as request:
                    response = await answer(request, context)
            except Exception as error:
                fail(context, error)
                return None
            finally:
                duration.observe(time.perf_counter() - start)
            succeeded.inc()
            return response

        async def replies(stream: object, context: Context) -> AsyncIterator[object]:
            try:
                async with admitted(stream, context) as request:
                    async for response in answer(request, context):
                        yield response
            except Exception as error:
                fail(context, error)
                return
            succeeded.inc()

        # Every request is taken as a stream, which looks the same on the wire. gRPC would read a
        # unary one whole before its token or its turn could be checked.
        answers = "stream" if method.server_streaming else "unary"
        make = getattr(grpc, f"stream_{answers}_rpc_method_handler")
        handler: grpc.RpcMethodHandler[Any, Any] = make(
            replies if inspect.isasyncgenfunction(answer) else reply,
            kind.FromString if method.client_streaming else None,
            GetMessageClass(method.output_type).SerializeToString,
        )
        return handler

    async def _limit_wait(self, request: Message, size: int) -> None:
        if size > SHORT_CALL_BYTES and (position := getattr(request, "min_position", 0)):
            try:
                async with asyncio.timeout(_WAITING_SECONDS):
                    await self._reach(position)
            except TimeoutError:
                raise UnavailableError(
                    f"position {position} was not reached in {_WAITING_SECONDS} seconds: try again"
                ) from None

    def _check_token(self, context: Context, reads: bool) -> None:
        metadata = context.invocation_metadata() or ()
        given = [str(value).encode() for key, value in metadata if key == "authorization"]

        def has(token: str) -> bool:
            expected = f"Bearer {token}".encode()
            return bool(token) and any(hmac.compare_digest(one, expected) for one in given)

        if has(self._settings.token) or (reads and has(self._settings.read_token)):
            return
        if has(self._settings.read_token):
            raise ReadOnlyError("this token may only read")
        raise UnauthenticatedError(
            "the token is missing or wrong: set NEWSLOOM_TOKEN, or send `authorization: Bearer ...`"
        )


async def _receive(context: Context, method: str, kind: type[Message]) -> tuple[Message, int]:
    """A call's request, and about how much memory the call takes."""
    seconds = SENDING_SECONDS if method in _BULK else _OTHER_SENDING_SECONDS
    try:
        async with asyncio.timeout(seconds):
            payload = await context.read()
    except TimeoutError:
        raise UnavailableError(
            f"the request took over {seconds} seconds to arrive: send less, and try again"
        ) from None
    if not isinstance(payload, bytes):
        raise NewsloomError("the call has no request")
    if method not in _BULK and len(payload) > _MAX_OTHER_BYTES:
        raise InvalidStoryError("too large: a story may be 256 KiB, and this request 2 MiB")
    request = await parse(payload, kind)
    items = len(getattr(request, _BULK[method])) if method in _BULK else 0
    return request, len(payload) + _CALL_BYTES + items * _ITEM_BYTES
