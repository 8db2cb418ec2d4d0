"""The two decision logs, read together. Message n of the one answers message n of the other."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from newsloom.decisions import Update
from newsloom.errors import NewsloomError
from newsloom.v1 import bus_pb2
from newsloom.wire.decisions import read_decision
from newsloom.wire.notices import Notices, read_notices
from newsloom_services.bus.archive import Archive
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
    # Whether some of its stories' terms have been erased.
    lacks_terms: bool


class EventLog(Log):
    def __init__(self, bus: Bus) -> None:
        super().__init__(bus, EVENTS)
        self.archive = Archive(bus)

    async def get(self, sequence: int) -> bytes:
        if sequence > self.archive.last:
            if payload := await super().get(sequence):
                return payload
            redacted = await self.bus.persist(lambda: self.bus.get_last(REDACTED, sequence))
            if redacted and redacted.data:
                return redacted.data
        if archived := await self.archive.get(sequence):
            return archived.events
        raise DamagedLogError("event", sequence)

    async def batch(self, sequence: int) -> bus_pb2.EventBatch:
        return bus_pb2.EventBatch.FromString(await self.read(sequence) or b"")


class TopicLog(Log):
    def __init__(self, bus: Bus, archive: Archive) -> None:
        super().__init__(bus, TOPICS)
        self._archive = archive

    async def get(self, sequence: int) -> bytes:
        if sequence > self._archive.last and (payload := await super().get(sequence)):
            return payload
        if archived := await self._archive.get(sequence):
            return archived.topics
        raise DamagedLogError("topic", sequence)


class DecisionLogs:
    def __init__(self, bus: Bus) -> None:
        self.events = EventLog(bus)
        self.archive = self.events.archive
        self.topics = TopicLog(bus, self.archive)

    async def open(self) -> None:
        await self.topics.open()
        await self.events.open()

    async def notices(self, sequence: int) -> Notices:
        return read_notices(await self.topics.read(sequence) or b"")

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
        return Entry(sequence, notices.as_of, updates, reasons, corrections, batch.lacks_terms)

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
