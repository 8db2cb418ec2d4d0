"""The two decision logs, read together. Message n of the one answers message n of the other."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from newsloom.decisions import Update
from newsloom.errors import NewsloomError
from newsloom.v1 import bus_pb2
from newsloom.wire.decisions import read_decision
from newsloom.wire.notices import Notices, read_notices
from newsloom_services.bus.connection import Bus
from newsloom_services.bus.log_reader import Log
from newsloom_services.bus.topology import EVENTS, REDACTED, TOPICS


class DamagedLogError(NewsloomError):
    """A decision is missing from the logs."""

    def __init__(self, name: str, sequence: int) -> None:
        super().__init__(f"message {sequence} of the {name} log is gone: restore from a backup")


@dataclass(frozen=True, slots=True)
class Entry:
    """One message of each log."""

    # Their sequence number, counted from 1 with no gaps: resume after it.
    sequence: int
    # With this entry, every submission up to this position has been read.
    position: int
    # In order. A rejected item has none.
    updates: list[Update]
    # Why edits were refused or items rejected, by position.
    reasons: dict[int, str]
    # The numbers of the corrections that were made or undone, by position.
    corrections: dict[int, int]


class EventLog(Log):
    def __init__(self, bus: Bus) -> None:
        super().__init__(bus, EVENTS)

    async def get(self, sequence: int) -> bytes:
        if payload := await super().get(sequence):
            return payload
        redacted = await self.bus.persist(lambda: self.bus.get_last(REDACTED, sequence))
        if not (redacted and redacted.data):
            raise DamagedLogError("event", sequence)
        return redacted.data

    async def batch(self, sequence: int) -> bus_pb2.EventBatch:
        return bus_pb2.EventBatch.FromString(await self.read(sequence) or b"")


class DecisionLogs:
    def __init__(self, bus: Bus) -> None:
        self.events = EventLog(bus)
        self.topics = Log(bus, TOPICS)

    async def open(self) -> None:
        await self.topics.open()
        await self.events.open()

    async def notices(self, sequence: int) -> Notices:
        if not (payload := await self.topics.read(sequence)):
            raise DamagedLogError("topic", sequence)
        return read_notices(payload)

    async def entry(self, sequence: int) -> Entry:
        """An entry that the topic log has reached."""
        notices = await self.notices(sequence)
        batch = await self.events.batch(sequence)
        updates = [
            Update(read_decision(record.decision), notice.topics)
            for record, notice in zip(answered(batch), notices.updates, strict=True)
            if notice.topics
        ]
        reasons = {notice.position: notice.reason for notice in notices.updates if notice.reason}
        corrections = {
            notice.position: number
            for notice in notices.updates
            if (number := notice.correction or notice.undone)
        }
        return Entry(sequence, notices.as_of, updates, reasons, corrections)

    async def follow(self, after: int = 0) -> AsyncIterator[Entry]:
        """Every entry after a sequence number, for ever, through any outage."""
        while True:
            if await self.topics.wait(after + 1):
                after += 1
                yield await self.entry(after)


def answered(batch: bus_pb2.EventBatch) -> list[bus_pb2.EventRecord]:
    """The records that have a notice in the topic log: all but those of padding."""
    return [one for one in batch.records if one.HasField("decision") or one.HasField("failure")]


def position_after(place: bus_pb2.Place) -> int:
    """The last submission that is complete once this item is."""
    return place.sequence - (place.index + 1 < place.count)
