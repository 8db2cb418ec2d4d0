"""How many stories wait for each service, counted on the bus, since a stopped one cannot say."""

from typing import NamedTuple

from google.protobuf.message import DecodeError

from newsloom.v1 import bus_pb2
from newsloom_services.bus.connection import Bus
from newsloom_services.bus.topology import EVENTS, QUEUES, SUBMITTED, TOPICS, VECTORIZED, Stream

# One look reads this many new messages of a stream, and counts this many in all.
_MOST_READ, _MOST_COUNTED = 20, 5000


class Lag(NamedTuple):
    stories: int
    # If not, there are more.
    whole: bool = True


class _Message(NamedTuple):
    stories: int
    # Of the latest submission among them.
    position: int


class LagCounter:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        # What this look and the one before have read.
        self._known: dict[tuple[Stream, int], _Message] = {}
        self._earlier = self._known

    async def count(self, readers: dict[str, int]) -> dict[str, Lag]:
        """`readers` are the services that follow both logs, each with the position it is at."""
        self._earlier, self._known = self._known, {}
        bus, lags = self._bus, {}
        streams = (*QUEUES, VECTORIZED, EVENTS, TOPICS)
        last = {stream: (await bus.state(stream)).last_seq for stream in streams}
        for queue in QUEUES:
            done = last[queue] - await bus.backlog(queue)
            lags[queue.consumer] = await self._between(queue, done, last[queue])
        decided = (await self._read(EVENTS, last[EVENTS])).position
        trimmed = (await bus.state(VECTORIZED)).first_seq - 1
        lags["clustering"] = await self._between(VECTORIZED, trimmed, last[VECTORIZED], decided)
        lags["topics"] = await self._between(EVENTS, last[TOPICS], last[EVENTS])
        for service, position in readers.items():
            lags[service] = await self._between(EVENTS, 0, last[TOPICS], position)
        return lags

    async def _between(self, stream: Stream, after: int, last: int, position: int = -1) -> Lag:
        """Going back from the last message, as far as one that ends at or before `position`."""
        stories = read = 0
        for sequence in range(last, max(after, 0), -1):
            read += (stream, sequence) not in self._earlier
            if read > _MOST_READ or last - sequence > _MOST_COUNTED:
                return Lag(stories, whole=False)
            message = await self._read(stream, sequence)
            if message.stories and message.position <= position:
                break
            stories += message.stories
        return Lag(stories)

    async def _read(self, stream: Stream, sequence: int) -> _Message:
        key = stream, sequence
        if not (message := self._known.get(key) or self._earlier.get(key)):
            stored = await self._bus.get(stream, sequence) if sequence else None
            message = _described(stream, stored.data) if stored and stored.data else _Message(0, 0)
        self._known[key] = message
        return message


def _described(stream: Stream, data: bytes) -> _Message:
    if stream is SUBMITTED:
        try:
            return _Message(len(bus_pb2.Submission.FromString(data).stories) or 1, 0)
        except DecodeError:
            # Producers may publish a story as JSON.
            return _Message(1, 0)
    if stream is EVENTS:
        places = [record.place for record in bus_pb2.EventBatch.FromString(data).records]
    else:
        places = [item.place for item in bus_pb2.Batch.FromString(data).items]
    return _Message(len(places), max((place.sequence for place in places), default=0))
