"""The gRPC server of every process: health, reflection, the token, metrics and status codes."""

import hmac
import inspect
import logging
import time
from collections.abc import AsyncIterator, Callable
from typing import Any

import grpc
import nats.errors
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health, health_pb2
from grpc_reflection.v1alpha import reflection, reflection_pb2

from newsloom.errors import NewsloomError
from newsloom.wire.status import ReadOnlyError, UnauthenticatedError, code_of
from newsloom_services.bus.connection import explain_outage
from newsloom_services.runtime.metrics import Metrics
from newsloom_services.settings import InvalidSettingError, Settings, address

Context = grpc.aio.ServicerContext[Any, Any]

MAX_REQUEST_BYTES = 64 << 20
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
    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self._settings = settings
        self._metrics = metrics
        self._server = grpc.aio.server(
            options=[
                # Otherwise a second process would silently share a port that is taken.
                ("grpc.so_reuseport", 0),
                ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
            ]
        )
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

        async def reply(request: object, context: Context) -> object:
            start = time.perf_counter()
            try:
                if guarded:
                    self._check_token(context, reads)
                response = await answer(request, context)
            except Exception as error:
                fail(context, error)
                return None
            finally:
                duration.observe(time.perf_counter() - start)
            succeeded.inc()
            return response

        async def replies(request: object, context: Context) -> AsyncIterator[object]:
            try:
                if guarded:
                    self._check_token(context, reads)
                async for response in answer(request, context):
                    yield response
            except Exception as error:
                fail(context, error)
                return
            succeeded.inc()

        sides = (method.client_streaming, method.server_streaming)
        kind = "_".join("stream" if streaming else "unary" for streaming in sides)
        handler: grpc.RpcMethodHandler[Any, Any] = getattr(grpc, f"{kind}_rpc_method_handler")(
            replies if inspect.isasyncgenfunction(answer) else reply,
            GetMessageClass(method.input_type).FromString,
            GetMessageClass(method.output_type).SerializeToString,
        )
        return handler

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
