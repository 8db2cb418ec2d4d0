"""Answers each message of the event log with one of the topic log."""

import logging
import time
from functools import partial

from msgspec.structs import replace

from newsloom.decisions import EventDecision, TopicDecision, Update
from newsloom.v1 import bus_pb2
from newsloom.wire.decisions import read_decision
from newsloom.wire.notices import REJECTED, Notice, Notices, notice_of, write_json
from newsloom_services.bus.batches import in_batches
from newsloom_services.bus.follower import DecisionLogs, answered, position_after
from newsloom_services.bus.rejections import publish_rejection
from newsloom_services.bus.topology import TRACKED_BYTES
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.quarantine import Quarantine, StateLostError
from newsloom_services.runtime.replica import TopicReplica
from newsloom_services.topics.snapshotter import Snapshotter

# A failed story's notice holds the reason twice, at up to four bytes a character, in the space
# that its tracked topics would have taken.
_MAX_REASON_LENGTH = TRACKED_BYTES // 8

log = logging.getLogger(__name__)


class TopicStage:
    def __init__(self, process: Process, replica: TopicReplica, snapshotter: Snapshotter) -> None:
        self._process = process
        self._replica = replica
        self._snapshotter = snapshotter
        self._quarantine = Quarantine(process)
        self.logs = DecisionLogs(process.bus)
        self._batch = bus_pb2.EventBatch()
        self._notices: list[Notice] = []
        self._result = TopicDecision()
        self._latency = process.metrics.latency(
            "assignment_latency_seconds", "From a story's submission to its topic"
        )

    async def load(self) -> None:
        await self._replica.load()
        self._snapshotter.reset()

    async def follow(self, sequence: int) -> int | None:
        entry = await self.logs.entry(sequence)
        if entry.lacks_terms and await self._replica.can_skip(sequence):
            return None
        for update in entry.updates:
            self._replica.apply(update.events)
            self._replica.topics.apply(update.events, update.topics)
            self._snapshotter.note(update.events)
            await self._process.pause()
        return entry.position

    async def lead(self) -> None:
        await self.logs.events.refresh()

    async def has_input(self) -> bool:
        return await self.logs.events.wait(self._process.progress.sequence + 1, 0.5)

    async def decide(self, *, suspect: bool) -> tuple[bytes, int]:
        self._batch = await self.logs.events.batch(self._process.progress.sequence + 1)
        self._process.metrics.in_flight.set(len(self._batch.records))
        self._notices = [await self._notice(record, suspect) for record in answered(self._batch)]
        position = position_after(self._batch.records[-1].place)
        return write_json(Notices(position, self._notices)), position

    async def _notice(self, record: bus_pb2.EventRecord, suspect: bool) -> Notice:
        place = record.place
        if not record.HasField("decision"):
            reason = record.failure.message
            return Notice(place.sequence, place.index, REJECTED, record.story_id, reason=reason)
        decision = read_decision(record.decision)
        self._replica.apply(decision)
        item = bus_pb2.Item()
        item.place.CopyFrom(place)
        item.story.id = decision.story_id
        await self._quarantine.attempt(item, partial(self._decide, decision), suspect=suspect)
        if item.HasField("failure"):
            # The story has its event by now. That keeps its topic, or else founds one.
            topics, event = self._replica.topics, decision.event
            topic = event and (topics.topic_of(event) or topics.clusters.next_id)
            reason = item.failure.message[:_MAX_REASON_LENGTH]
            self._result = TopicDecision(event, topic, reason=reason)
            topics.apply(decision, self._result)
            self._process.metrics.reject(item.failure.cause)
            await publish_rejection(self._process.bus, item)
        self._snapshotter.note(decision)
        result = self._result
        await self._process.pause()
        return notice_of(Update(decision, result), place.sequence, place.index)

    def _decide(self, decision: EventDecision, item: bus_pb2.Item) -> None:
        self._result = _cap_tracked(self._replica.topics.decide(decision), decision.story_id)
        try:
            self._replica.topics.apply(decision, self._result)
        except Exception as error:
            raise StateLostError(f"story {decision.story_id!r}") from error

    def committed(self) -> None:
        now, outcomes = time.time(), []
        for record, notice in zip(answered(self._batch), self._notices, strict=True):
            if notice.outcome != REJECTED:
                outcomes.append((record.decision.analysis.language, notice.outcome))
                self._latency.observe(max(now - record.place.submit_time, 0))
                log.debug("decided", extra={"story": notice.id, "topic": notice.topic})
        self._process.metrics.count(outcomes)


def _cap_tracked(result: TopicDecision, story_id: str) -> TopicDecision:
    """Keep only the likeliest tracked topics, if all could make a message too large to log."""
    if not result.tracked:
        return result
    kept = next(in_batches(result.tracked, lambda flag: len(write_json(flag)), TRACKED_BYTES), [])
    if len(kept) == len(result.tracked):
        return result
    log.warning("on too many tracked topics", extra={"story": story_id, "kept": len(kept)})
    return replace(result, tracked=tuple(kept))
