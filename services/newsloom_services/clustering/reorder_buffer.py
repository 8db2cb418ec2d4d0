"""The order of submission, restored from items that come late, early or twice."""

import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from newsloom.v1 import bus_pb2, story_pb2
from newsloom_services.bus.batches import fail, read_submission, unpack_submission
from newsloom_services.bus.connection import Bus
from newsloom_services.bus.log_reader import Log
from newsloom_services.bus.topology import QUEUES, SUBMITTED, VECTORIZED

_STALL_SECONDS = 2.0

log = logging.getLogger(__name__)


class ReorderBuffer:
    def __init__(
        self, bus: Bus, fingerprint: str, analyse: Callable[[bus_pb2.Item], Awaitable[None]]
    ) -> None:
        self._bus = bus
        self._fingerprint = fingerprint
        self._analyse = analyse
        self.input = Log(bus, VECTORIZED)
        self._submissions = Log(bus, SUBMITTED)
        # The submission and the index of the item that is next.
        self._wanted = (1, 0)
        # Items that came early, each with the number of the message that brought it.
        self._early: dict[tuple[int, int], tuple[bus_pb2.Item, int]] = {}
        self._read = 0
        self._duplicates = 0
        self._submitted = 0
        # Whatever is still to come of the submissions up to this one is in `input`.
        self._settled = 0
        self._moved = time.monotonic()

    async def start(self, after: bus_pb2.Place | None) -> None:
        await self.input.refresh()
        self._early.clear()
        self._read = self.input.first - 1
        self._wanted = _following(after) if after else (1, 0)
        self._moved = time.monotonic()

    def peek(self) -> bus_pb2.Item | None:
        found = self._early.get(self._wanted)
        return found[0] if found else None

    def pop(self) -> None:
        item, _ = self._early.pop(self._wanted)
        self._wanted = _following(item.place)
        self._moved = time.monotonic()

    def take_duplicates(self) -> int:
        """How many items have come after their turn, since the last call."""
        count, self._duplicates = self._duplicates, 0
        return count

    @property
    def waiting(self) -> int:
        """How many messages have come, and are not done with."""
        return max(self.input.head + 1 - self.needed_from, 0)

    @property
    def needed_from(self) -> int:
        """The first message that may still hold an item that has not been popped."""
        return min((number for _, number in self._early.values()), default=self._read + 1)

    async def fill(self) -> bool:
        """Read what has come, until the next item is there. False if it is not."""
        while self._wanted not in self._early and self._read < self.input.head:
            self._read += 1
            batch = bus_pb2.Batch.FromString(await self.input.read(self._read) or b"")
            await self._take(batch)
        return self._wanted in self._early

    async def _take(self, batch: bus_pb2.Batch) -> None:
        """Keep a batch's items, each with its text again."""
        submitted: dict[int, Sequence[story_pb2.Story]] = {}
        for item in batch.items:
            sequence, index = key = item.place.sequence, item.place.index
            if item.as_submitted and key >= self._wanted:
                if sequence not in submitted:
                    payload = await self._submissions.get(sequence)
                    submitted[sequence] = read_submission(payload or b"").stories
                stories = submitted[sequence]
                # Either another writer has decided on it, or it is lost: `wait` will find which.
                if index >= len(stories) or stories[index].id != item.story.id:
                    continue
                item.story.CopyFrom(stories[index])
            await self._keep(item)

    async def _keep(self, item: bus_pb2.Item) -> None:
        """A story that the stages did not analyse with this configuration is analysed here."""
        key = (item.place.sequence, item.place.index)
        if key < self._wanted or key in self._early:
            self._duplicates += key < self._wanted
            return
        if item.fingerprint != self._fingerprint and item.digest and not item.HasField("failure"):
            for field in ("segmentation", "translation", "analysis"):
                item.ClearField(field)
            await self._analyse(item)
        self._early[key] = (item, self._read)

    async def wait(self) -> bool:
        """Whether the next item is there, after waiting a little for it."""
        if await self.fill():
            return True
        if self._wanted[0] <= self._settled:
            await self._recover()
        elif not await self.input.wait(self._read + 1, 0.5) or self._early:
            await self._look_for_losses()
        return await self.fill()

    async def _look_for_losses(self) -> None:
        """Once every queue is empty, what was submitted before and has not come never will."""
        if time.monotonic() - self._moved < _STALL_SECONDS:
            return
        bus = self._bus
        self._moved = time.monotonic()
        # From the last look, since a consumer's count of its backlog follows a little behind.
        submitted = self._submitted
        self._submitted = (await bus.persist(lambda: bus.state(SUBMITTED))).last_seq
        if submitted < self._wanted[0]:
            return
        # In the direction of the flow, so that an item cannot slip between two looks.
        for queue in QUEUES:
            if await bus.persist(partial(bus.backlog, queue)):
                return
        await self.input.refresh()
        self._settled = submitted

    async def _recover(self) -> None:
        """Make a submission's items again. The streams between the stages can then be lost."""
        sequence = self._wanted[0]
        log.warning("a submission was lost between the stages", extra={"position": sequence})
        message = await self._bus.persist(lambda: self._bus.get(SUBMITTED, sequence))
        batch = bus_pb2.Batch()
        if message:
            submitted = message.time.timestamp() if message.time else time.time()
            unpack_submission(message.data or b"", sequence, submitted, batch)
        else:
            index = self._wanted[1]
            place = bus_pb2.Place(sequence=sequence, index=index, count=index + 1)
            item = batch.items.add(place=place)
            fail(item, "clustering", "invalid", "it was removed from the bus before its turn")
            self._early = {key: one for key, one in self._early.items() if key[0] != sequence}
        for item in batch.items:
            await self._keep(item)


def _following(place: bus_pb2.Place) -> tuple[int, int]:
    last = place.index + 1 >= place.count
    return (place.sequence + 1, 0) if last else (place.sequence, place.index + 1)
