"""Decides on each item in order, and writes it as a record of the event log."""

import logging
from collections.abc import Iterator

from newsloom.analysed import Analysed
from newsloom.decisions import Delete, Edit, Mute, Outcome, Track, Watch
from newsloom.model.events import EventTracker
from newsloom.v1 import bus_pb2
from newsloom.wire.analysis import read_analysed, write_analysed
from newsloom.wire.decisions import read_decision, read_outcome, write_decision
from newsloom.wire.edits import read_edit
from newsloom.wire.notices import REJECTED, write_json
from newsloom.wire.stories import restore_story
from newsloom_services.bus.batches import checked_size, is_padding
from newsloom_services.bus.follower import EventLog, position_after
from newsloom_services.bus.rejections import publish_rejection
from newsloom_services.bus.topology import (
    BATCH_BYTES,
    BATCH_ITEMS,
    MAX_MESSAGE_BYTES,
    NOTICE_BYTES,
)
from newsloom_services.clustering.reorder_buffer import ReorderBuffer
from newsloom_services.clustering.trimmer import Trimmer
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.quarantine import Quarantine, StateLostError
from newsloom_services.runtime.raw_stories import RawStories
from newsloom_services.runtime.replica import Replica

log = logging.getLogger(__name__)


class EventStage:
    def __init__(self, process: Process, replica: Replica[EventTracker], raw: RawStories) -> None:
        self._process = process
        self._replica = replica
        self._raw = raw
        self._quarantine = Quarantine(process)
        self.log = EventLog(process.bus)
        self.reorder_buffer = ReorderBuffer(process.bus, process.fingerprint, self._analyse)
        self._batch = bus_pb2.EventBatch()
        self._items: list[bus_pb2.Item] = []
        self.trimmer = Trimmer(process)

    async def load(self) -> None:
        await self._replica.load()

    async def follow(self, sequence: int) -> int | None:
        batch = await self.log.batch(sequence)
        if batch.lacks_terms and await self._replica.can_skip(sequence):
            return None
        for record in batch.records:
            if record.HasField("decision"):
                self._replica.events.apply(read_decision(record.decision))
            await self._process.pause()
        return position_after(batch.records[-1].place)

    async def lead(self) -> None:
        sequence = self._process.progress.sequence
        last = (await self.log.batch(sequence)).records[-1].place if sequence else None
        await self.reorder_buffer.start(after=last)
        # The last leader may not have finished with a deletion.
        self.trimmer.scrub(last.sequence if last else 0)

    async def has_input(self) -> bool:
        self.trimmer.needed_from = self.reorder_buffer.needed_from
        if self.reorder_buffer.take_duplicates():
            # One of them may be of a story that has been deleted since.
            self.trimmer.scrub(self._process.progress.position)
        return await self.reorder_buffer.wait()

    async def decide(self, *, suspect: bool) -> tuple[bytes, int]:
        self._batch, self._items = bus_pb2.EventBatch(), []
        # The bytes of this message, and the most that topics can need to answer it.
        size = answer = 0
        while await self.reorder_buffer.fill() and (item := self.reorder_buffer.peek()):
            too_large = size + checked_size(self._process.name, item) > BATCH_BYTES
            if self._items and (too_large or not _may_share(item, self._items[0])):
                break
            record = self._batch.records.add()
            record.place.CopyFrom(item.place)
            if not (item.HasField("failure") or is_padding(item)):
                await self._quarantine.attempt(item, self._decide, suspect=suspect)
            if item.HasField("failure"):
                record.ClearField("decision")
                record.story_id = item.story.id
                record.failure.CopyFrom(item.failure)
                await publish_rejection(self._process.bus, item)
            self.reorder_buffer.pop()
            self._items.append(item)
            size += record.ByteSize()
            answer += _notice_size(record)
            if len(self._items) == BATCH_ITEMS or answer > MAX_MESSAGE_BYTES:
                break
            await self._process.pause()
        self._process.metrics.in_flight.set(len(self._items))
        return self._batch.SerializeToString(), position_after(self._items[-1].place)

    def _decide(self, item: bus_pb2.Item) -> None:
        subject: Analysed | Edit
        if item.HasField("edit"):
            subject = read_edit(item.edit)
        else:
            story = restore_story(item.story, item.digest)
            subject = read_analysed(story, item.analysis)
        decision = self._replica.events.decide(subject)
        message = self._batch.records[-1].decision
        message.Clear()
        write_decision(decision, item, message)
        try:
            self._replica.events.apply(decision)
        except Exception as error:
            raise StateLostError(f"story {item.story.id!r}") from error

    def committed(self) -> None:
        self._process.metrics.count(self._outcomes())
        for item in filter(_deletes, self._items):
            if item.edit.delete.expired:
                self.trimmer.empty_wanted = True
            else:
                self.trimmer.scrub(item.place.sequence)
        for record in self._batch.records:
            if _repeats_deleted(record):
                if self._replica.events.has_expired(record.decision.story_id):
                    self.trimmer.empty_wanted = True
                else:
                    self.trimmer.repeated_through = record.place.sequence
        self._items = []

    def _outcomes(self) -> Iterator[tuple[str, str]]:
        for item, record in zip(self._items, self._batch.records, strict=True):
            if record.HasField("decision"):
                decision = record.decision
                yield item.analysis.language, read_outcome(decision.outcome)
                log.debug("decided", extra={"story": decision.story_id, "event": decision.event})
            elif item.failure.stage == self._process.name:
                yield item.analysis.language, REJECTED
                self._process.metrics.reject(item.failure.cause)

    async def _analyse(self, item: bus_pb2.Item) -> None:
        analyser = await self._raw.analyser()

        def analyse(item: bus_pb2.Item) -> None:
            write_analysed(analyser(restore_story(item.story, item.digest)), item.analysis)

        await self._quarantine.attempt(item, analyse, suspect=True)
        await self._process.pause()


def _notice_size(record: bus_pb2.EventRecord) -> int:
    if record.HasField("failure"):
        return NOTICE_BYTES + len(write_json((record.story_id, record.failure.message)))
    decision = record.decision
    return NOTICE_BYTES + len(
        write_json((decision.story_id, decision.reason, *decision.split.story_ids))
    )


def _may_share(a: bus_pb2.Item, b: bus_pb2.Item) -> bool:
    """Whether two items may be decided in one message.

    A correction may need all of its room. Erasing a story's message must leave a later one, or no
    reader would miss it.
    """
    return not (_corrects(a) or _corrects(b)) and _deletes(a) == _deletes(b)


def _corrects(item: bus_pb2.Item) -> bool:
    """Any edit counts, unless it is known to move nothing."""
    return item.HasField("edit") and not isinstance(
        read_edit(item.edit), Delete | Track | Watch | Mute
    )


def _repeats_deleted(record: bus_pb2.EventRecord) -> bool:
    if not record.HasField("decision") or record.decision.event:
        return False
    return read_outcome(record.decision.outcome) is Outcome.REPEATED


def _deletes(item: bus_pb2.Item) -> bool:
    return item.HasField("edit") and item.edit.HasField("delete")
