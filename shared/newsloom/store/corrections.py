"""Editors' merges and moves, and what they say of the stories that they touched."""

from array import array
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsloom.decisions import Delete, EventDecision, Level, Merge, Move, Outcome, TopicDecision
from newsloom.store.snapshot import State, pack_values, unpack_values
from newsloom.successors import Successors


class Placed(NamedTuple):
    """A stored story."""

    id: str
    # The event that it was put in, before merges.
    event: int
    # 0 if it has left the window.
    number: int


class _Merged(NamedTuple):
    level: Level
    # The number of the latest story at the time. Later ones were not touched.
    latest: int
    # The events on either side, with all that had been merged into them.
    into: set[int]
    absorbed: set[int]


class _Moved(NamedTuple):
    latest: int
    left: int


class Corrections:
    """It follows both logs by itself, since linking holds no clusters to ask."""

    def __init__(self) -> None:
        self._events, self._topics = Successors(), Successors()
        self._topic_by_event = array("q", [0])
        self._merged: list[_Merged] = []
        self._moved: dict[str, _Moved] = {}
        # The events that an editor has shaped, which are never split.
        self.edited: set[int] = set()

    def apply_events(self, decision: EventDecision, latest: int) -> None:
        self._events.admit(decision.split.event if decision.split else decision.event)
        for merge in decision.merges:
            if decision.edit:
                self._note(merge, self._events.survivors(), latest)
            if decision.edit or merge.absorbed in self.edited:
                self.edited.add(merge.into)
            self._events.merge(merge.absorbed, merge.into)
        if isinstance(decision.edit, Move) and decision.outcome is Outcome.EDITED:
            self._moved[decision.story_id] = _Moved(latest, decision.left)
            self.edited.add(decision.event)
        elif isinstance(decision.edit, Delete):
            self._moved.pop(decision.story_id, None)

    def apply_topics(self, decision: EventDecision, result: TopicDecision, latest: int) -> None:
        self._topics.admit(result.topic)
        self._topic_by_event.extend([0] * (len(self._events) - len(self._topic_by_event)))
        for merge in result.merges:
            if isinstance(decision.edit, Merge) and decision.edit.level == Level.TOPIC:
                by_event = np.array(self._topic_by_event)[self._events.survivors()]
                self._note(merge, self._topics.resolve_all(by_event), latest)
            self._topics.merge(merge.absorbed, merge.into)
        for event in (result.event, *([decision.split.event] if decision.split else ())):
            self._topic_by_event[event] = result.topic

    def _note(self, merge: Merge, group_by_event: NDArray[np.int64], latest: int) -> None:
        into, absorbed = (
            set(np.flatnonzero(group_by_event == side).tolist())
            for side in (merge.into, merge.absorbed)
        )
        self._merged.append(_Merged(merge.level, latest, into, absorbed))

    def __bool__(self) -> bool:
        return bool(self._merged or self._moved)

    def verdict(self, a: Placed, b: Placed, level: Level) -> bool | None:
        """Whether an editor has linked the two stories or parted them; None if neither."""
        events = self._events.resolve(a.event), self._events.resolve(b.event)
        topics = [self._topics.resolve(self._topic_by_event[event]) for event in events]
        together = {
            Level.EVENT: events[0] == events[1],
            Level.TOPIC: level is Level.TOPIC and topics[0] == topics[1],
        }
        for one, other, others_event in ((a, b, events[1]), (b, a, events[0])):
            if (moved := self._moved.get(one.id)) and other.number <= moved.latest:
                if together[Level.EVENT]:
                    return True
                if level is Level.EVENT and self._events.resolve(moved.left) == others_event:
                    return False
            for merged in self._merged:
                bridged = one.event in merged.into and other.event in merged.absorbed
                if bridged and together[merged.level] and max(a.number, b.number) <= merged.latest:
                    return True
        return None

    def state(self) -> State:
        return {
            "events": self._events.survivors(),
            "topics": self._topics.survivors(),
            "topic_by_event": np.array(self._topic_by_event),
            "edited": np.array(sorted(self.edited), np.int64),
            "edits": pack_values((self._merged, self._moved)),
        }

    def restore(self, state: State) -> None:
        self._events, self._topics = Successors(state["events"]), Successors(state["topics"])
        self._topic_by_event = array("q", state["topic_by_event"].tobytes())
        self.edited = set(state["edited"].tolist())
        edits = unpack_values(state["edits"])
        self._merged, self._moved = msgspec.convert(edits, tuple[list[_Merged], dict[str, _Moved]])
