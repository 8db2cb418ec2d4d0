"""Which calls a process takes in, so that no caller can fill its memory or keep others waiting."""

import asyncio
import sys
from collections import Counter
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, Self, TypeVar

from google.protobuf.message import DecodeError, Message

from newsloom.errors import NewsloomError
from newsloom.wire.status import QueueFullError

Request = TypeVar("Request", bound=Message)

# Whose call the running task answers: a gRPC connection, or the address of an HTTP client.
CALLER = ContextVar("caller", default="")

# How long a request may take to arrive, once there is room for it.
SENDING_SECONDS = 60
# A call that takes no more needs none of the room that callers share.
SHORT_CALL_BYTES = 64 << 10
MAX_LIST_ITEMS = 100_000
MAX_FIELDS = 2_000_000
# A shorter request has no room for more of either.
_UNCOUNTED_BYTES = 2 * MAX_LIST_ITEMS
_FIELDS_A_TURN = 2000
_VARINT, _FIXED64, _LENGTH, _FIXED32 = 0, 1, 2, 5


class Budget:
    """An amount that calls share, of which one caller may hold only a part.

    Callers who must wait take turns, and each one's calls keep their order.
    """

    def __init__(self, total: int, each: int, waiting: int = 2000) -> None:
        self._free, self._each, self._most_waiting = total, each, waiting
        self._held: Counter[str] = Counter()
        self._waiting: dict[str, dict[Share, asyncio.Future[None]]] = {}

    def share(self, amount: int) -> "Share":
        """To enter with `async with`."""
        return Share(self, CALLER.get(), amount)

    async def take(self, share: "Share") -> None:
        if not self._waiting and share.amount <= self._free and self._is_within_part(share):
            return self._add(share.caller, share.amount)
        if len(self._waiting.get(share.caller, ())) >= self._most_waiting:
            raise QueueFullError("too many calls are waiting: try again")
        queue = self._waiting.setdefault(share.caller, {})
        granted = queue[share] = asyncio.get_running_loop().create_future()
        self._grant()
        try:
            await asyncio.shield(granted)
        except asyncio.CancelledError:
            if not granted.done():
                self._dequeue(share)
                share.amount = 0
            share.shrink(0)
            raise

    def give_back(self, caller: str, amount: int) -> None:
        self._add(caller, -amount)
        self._grant()

    def _grant(self) -> None:
        while self._waiting:
            firsts = (next(iter(queue)) for queue in self._waiting.values())
            share = next(filter(self._is_within_part, firsts), None)
            if not share or share.amount > self._free:
                return
            self._add(share.caller, share.amount)
            self._dequeue(share).set_result(None)

    def _dequeue(self, share: "Share") -> asyncio.Future[None]:
        """Its caller goes to the back."""
        queue = self._waiting.pop(share.caller)
        granted = queue.pop(share)
        if queue:
            self._waiting[share.caller] = queue
        return granted

    def _is_within_part(self, share: "Share") -> bool:
        return self._held[share.caller] + share.amount <= self._each

    def _add(self, caller: str, amount: int) -> None:
        self._free -= amount
        self._held[caller] += amount
        if not self._held[caller]:
            self._held.pop(caller)


class Share:
    def __init__(self, budget: Budget, caller: str, amount: int) -> None:
        self._budget, self.caller, self.amount = budget, caller, amount

    async def __aenter__(self) -> Self:
        await self._budget.take(self)
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.shrink(0)

    def shrink(self, amount: int) -> None:
        spare = max(self.amount - amount, 0)
        self.amount -= spare
        self._budget.give_back(self.caller, spare)


class SmallCalls:
    """Room for queries, links and the like, none of which waits for another caller's."""

    def __init__(self) -> None:
        # Until it is read, a request may be of any size.
        self.arriving = Budget(total=sys.maxsize, each=4)
        # What has been read is in memory already, so it is refused rather than kept waiting.
        self._short = Budget(total=sys.maxsize, each=144 << 20, waiting=0)
        self._long = Budget(total=208 << 20, each=144 << 20, waiting=0)

    def room_for(self, size: int) -> Share:
        return (self._short if size <= SHORT_CALL_BYTES else self._long).share(size)


async def parse(payload: bytes, kind: type[Request]) -> Request:
    """Its fields are counted first: two bytes of a request can take a hundred in memory."""
    try:
        if len(payload) > _UNCOUNTED_BYTES:
            for count, _ in enumerate(_fields(payload, 0, len(payload), kind.DESCRIPTOR), 1):
                if count % _FIELDS_A_TURN == 0:
                    if count > MAX_FIELDS:
                        raise NewsloomError(
                            f"a request may have {MAX_FIELDS:,} fields: send less at a time"
                        )
                    await asyncio.sleep(0)
        return kind.FromString(payload)
    except (DecodeError, IndexError):
        raise NewsloomError(f"the request is not a {kind.DESCRIPTOR.name}") from None


def _fields(payload: bytes, at: int, end: int, kind: Any) -> Iterator[None]:
    """Steps over each field of a message, at any depth. `kind` is its descriptor."""
    fields, seen = kind.fields_by_number, dict[int, int]()
    while at < end:
        yield
        tag, at = _varint(payload, at)
        encoding = tag & 7
        if encoding == _LENGTH:
            size, at = _varint(payload, at)
            if field := fields.get(tag >> 3):
                seen[tag] = count = seen.get(tag, 0) + 1
                if count > MAX_LIST_ITEMS:
                    raise NewsloomError(f"a request may have {MAX_LIST_ITEMS:,} {field.name}")
                if size and field.message_type:
                    yield from _fields(payload, at, at + size, field.message_type)
            at += size
        elif encoding == _VARINT:
            at = _varint(payload, at)[1]
        elif encoding in (_FIXED64, _FIXED32):
            at += 8 if encoding == _FIXED64 else 4


def _varint(payload: bytes, at: int) -> tuple[int, int]:
    """A number, and where it ends."""
    if (value := payload[at]) < 0x80:
        return value, at + 1
    value = 0
    for size, byte in enumerate(payload[at : at + 10]):
        value |= (byte & 0x7F) << 7 * size
        if byte < 0x80:
            return value, at + size + 1
    raise DecodeError
