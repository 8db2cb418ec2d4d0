"""One replica's share of a durable pull consumer."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from nats.aio.msg import Msg

from newsloom_services.bus.connection import OUTAGES, Bus
from newsloom_services.bus.topology import ACK_WAIT_SECONDS, BATCH_ITEMS, INTAKE_BYTES, Stream

_POLL_SECONDS = 1.0


class QueueReader:
    """nats-py's own `fetch` waits to fill a batch, which would delay a story that comes alone."""

    def __init__(self, bus: Bus, stream: Stream) -> None:
        self._bus = bus
        name = bus.topology.name(stream)
        self._subject = f"$JS.API.CONSUMER.MSG.NEXT.{name}.{stream.consumer}"
        self._inbox = bus.client.new_inbox()
        self._requests = 0
        self._usual_bytes = 1
        self._arrived: asyncio.Queue[Msg] = asyncio.Queue()

    async def open(self) -> None:
        bus = self._bus
        await bus.persist(lambda: bus.client.subscribe(f"{self._inbox}.*", cb=self._arrived.put))

    async def take(self) -> list[Msg]:
        """The next message and a batch of those behind it, or none if a second passes."""
        messages = await self._request(1, expires=int(_POLL_SECONDS * 1e9))
        if messages:
            # A small message among large ones says nothing of the next.
            self._usual_bytes = max(len(messages[0].data), self._usual_bytes * 3 // 4, 1)
            room = min(INTAKE_BYTES // self._usual_bytes, BATCH_ITEMS) - 1
            if (more := min(messages[0].metadata.num_pending, room)) > 0:
                messages += await self._request(more, no_wait=True)
        return messages

    async def _request(self, count: int, **options: object) -> list[Msg]:
        self._requests += 1
        reply = f"{self._inbox}.{self._requests}"
        request = json.dumps({"batch": count, **options}).encode()
        messages: list[Msg] = []
        try:
            await self._bus.client.publish(self._subject, request, reply)
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS * 2):
                    while len(messages) < count:
                        message = await self._arrived.get()
                        if message.reply:
                            messages.append(message)
                        elif message.subject == reply:
                            # The request has ended: in time, or at once for want of a server.
                            if (message.headers or {}).get("Status") not in ("404", "408"):
                                await asyncio.sleep(0.1)
                            break
        except OUTAGES as error:
            await self._bus.recover_from(error)
        return messages

    @asynccontextmanager
    async def holding(self, messages: list[Msg]) -> AsyncIterator[None]:
        """Keep messages from other replicas for as long as it takes, then acknowledge them."""

        async def reassure() -> None:
            while True:
                await asyncio.sleep(ACK_WAIT_SECONDS / 4)
                with suppress(*OUTAGES):
                    for message in messages:
                        await message.in_progress()

        heartbeat = asyncio.create_task(reassure())
        try:
            yield
        finally:
            heartbeat.cancel()
        # A lost acknowledgement only makes a duplicate, which clustering drops.
        with suppress(*OUTAGES):
            for message in messages:
                await message.ack()
