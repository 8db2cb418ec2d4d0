"""Unary calls over the bus, so that the gateway needs no other process's address."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from secrets import token_hex
from typing import Any, TypeVar

import nats.errors
from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription

from newsloom.errors import InvalidStoryError, NewsloomError
from newsloom.wire.status import QueueFullError, UnavailableError, error_of
from newsloom_services.bus.connection import OUTAGES, Bus
from newsloom_services.bus.topology import MAX_MESSAGE_BYTES
from newsloom_services.runtime.admission import parse
from newsloom_services.runtime.server import status_of

Response = TypeVar("Response", bound=Message)

_CODE = "Newsloom-Code"
# The same in each copy of a call that is sent again.
_CALL = "Newsloom-Call"
_WAITS = (2, 3, 5, 10, 40)
# A gateway bounds the calls that it waits for, but not those whose callers have given up.
_MOST_IN_PROGRESS = 256


async def call_over_bus(bus: Bus, method: str, request: Message, kind: type[Response]) -> Response:
    payload = request.SerializeToString()
    if len(payload) > MAX_MESSAGE_BYTES:
        raise InvalidStoryError("too large: a story is over the limit of 256 KiB")
    if not bus.client.is_connected:
        raise UnavailableError("the gateway cannot reach the bus: try again")
    try:
        answer = await _ask(bus, bus.topology.call(method), payload)
    except nats.errors.NoRespondersError:
        raise UnavailableError("no replica of linking is ready: try again") from None
    if code := (answer.headers or {}).get(_CODE):
        error = error_of(StatusCode[code], answer.data.decode())
        raise RuntimeError(str(error)) if StatusCode[code] is StatusCode.INTERNAL else error
    return kind.FromString(answer.data)


async def _ask(bus: Bus, subject: str, payload: bytes) -> Msg:
    """The first answer. The replica that got a call may have died, so it is sent again in time."""
    calls: list[asyncio.Task[Msg]] = []
    send = partial(bus.client.request, subject, payload, sum(_WAITS), headers={_CALL: token_hex(8)})
    try:
        for seconds in _WAITS:
            calls.append(asyncio.create_task(send()))
            done, _ = await asyncio.wait(calls, timeout=seconds, return_when="FIRST_COMPLETED")
            if done:
                return done.pop().result()
    finally:
        for call in calls:
            call.cancel()
    raise UnavailableError("linking gave no answer: try again")


class BusServer:
    """Answers a service's calls on the bus. Each call goes to one of its replicas."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._subscriptions: list[Subscription] = []
        self._calls: dict[str, asyncio.Task[None]] = {}

    async def start(self, service: ServiceDescriptor, servicer: object) -> None:
        for method in service.methods:
            await self._listen(
                method.name, GetMessageClass(method.input_type), getattr(servicer, method.name)
            )

    async def _listen(
        self, method: str, kind: type[Message], answer: Callable[[Any], Awaitable[Message]]
    ) -> None:
        async def reply(message: Msg, is_surplus: bool) -> None:
            headers = None
            try:
                if is_surplus:
                    raise QueueFullError("linking has too many calls in progress: try again")
                async with asyncio.timeout(sum(_WAITS)):
                    payload = (await answer(await parse(message.data, kind))).SerializeToString()
                if len(payload) > MAX_MESSAGE_BYTES:
                    raise NewsloomError("the answer is too large to relay: ask for less at a time")
            except TimeoutError:
                return
            except Exception as error:
                code, details = status_of(error)
                payload, headers = details.encode(), {_CODE: code.name}
            with suppress(*OUTAGES):
                await self._bus.client.publish(message.reply, payload, headers=headers)

        async def take(message: Msg) -> None:
            calls, key = self._calls, (message.headers or {}).get(_CALL, message.reply)
            # A call that is merely slow comes again too, and must not be worked on twice.
            if key not in calls:
                calls[key] = asyncio.create_task(reply(message, len(calls) >= _MOST_IN_PROGRESS))
                calls[key].add_done_callback(lambda _: calls.pop(key))

        bus = self._bus
        subject = bus.topology.call(method)
        self._subscriptions.append(
            await bus.persist(lambda: bus.client.subscribe(subject, "replicas", take))
        )

    async def drain(self) -> None:
        with suppress(*OUTAGES):
            for subscription in self._subscriptions:
                await subscription.drain()  # type: ignore[no-untyped-call]
        if self._calls:
            await asyncio.wait(self._calls.values(), timeout=2)
