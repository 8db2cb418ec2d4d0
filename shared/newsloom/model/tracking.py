"""Tracked topics: users define them by examples, and later stories on them are flagged."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Table
from newsloom.decisions import TopicDecision
from newsloom.model.combiner import Combiner
from newsloom.model.signals.tracking import TRACKING, measure_tracking
from newsloom.store.clusters import Clusters
from newsloom.store.heap import profile_bytes
from newsloom.store.profile import PROFILE, absorb
from newsloom.store.snapshot import State, pack_values, unpack_values
from newsloom.store.window import Window

# Earlier ones would have little say in the centroid.
_MOST_EXAMPLES = 48


class Example(NamedTuple):
    """A copy of a story's terms, so that a tracked topic outlives its examples."""

    story_id: str
    time: float
    profile: bytes


class TrackedExamples(NamedTuple):
    examples: list[Example]
    # The examples' events, their centroid and the latest of their times.
    events: list[int]
    centroid: Table
    time: float


def pack_examples(window: Window, ids: Iterable[str]) -> bytes:
    """Those of these stories that are in memory."""
    rows = [window.rows[story_id] for story_id in dict.fromkeys(ids) if story_id in window.rows]
    times = window.stories["time"]
    return msgspec.msgpack.encode(
        [
            Example(window.ids[row], times.item(row), profile_bytes(window.profile(row)))
            for row in rows[-_MOST_EXAMPLES:]
        ]
    )


_unpack = msgspec.msgpack.Decoder(list[Example]).decode


def _is_nameless(examples: list[Example]) -> bool:
    """A snapshot of format 1 kept only the centroid."""
    return any(not example.story_id for example in examples)


def _summed(examples: list[Example], events: list[int]) -> TrackedExamples:
    padded = b"".join(example.profile.ljust(PROFILE.itemsize, b"\0") for example in examples)
    profiles = np.frombuffer(bytearray(padded or PROFILE.itemsize), PROFILE)
    for profile in profiles[1:]:
        absorb(profiles[0], profile)
    time = float(np.fmax.reduce([example.time for example in examples], initial=np.nan))
    return TrackedExamples(examples, events, profiles[[0]], time)


class TrackedTopics:
    def __init__(self, topics: Clusters, topic_of: Callable[[int], int], threshold: float) -> None:
        self._topics, self._topic_of, self._threshold = topics, topic_of, threshold
        self.tracked: dict[str, TrackedExamples] = {}

    def __len__(self) -> int:
        return len(self.tracked)

    def define(self, name: str, packed: bytes, events: list[int]) -> None:
        """Track stories like the examples, which are in these events; with none, stop."""
        self.tracked.pop(name, None)
        if events:
            self.tracked[name] = _summed(_unpack(packed), events)

    def forget(self, story_id: str, event: int, of_events: Clusters) -> None:
        """Take a deleted story out of the examples."""
        for name, (examples, events, _, _) in self.tracked.items():
            if any(example.story_id == story_id for example in examples):
                others = [example for example in examples if example.story_id != story_id]
                self.tracked[name] = _summed(others, events)
            elif _is_nameless(examples) and event in (homes := [*map(of_events.resolve, events)]):
                # The story may be in that centroid, so each event's first in memory stands in.
                window = of_events.window
                ids = [window.ids[row] for home in homes for row in of_events.rows_of(home)[:1]]
                self.tracked[name] = _summed(_unpack(pack_examples(window, ids)), events)

    def flag(self, row: int, decision: TopicDecision) -> tuple[tuple[str, float], ...]:
        """The tracked topics that a new story is on, the likeliest first."""
        signals = np.stack(
            [self.signals(row, decision, examples) for examples in self.tracked.values()]
        )
        scores = zip(
            self.tracked, Combiner.shipped("tracking", TRACKING)(signals).tolist(), strict=True
        )
        flagged = [(name, score) for name, score in scores if score >= self._threshold]
        return tuple(sorted(flagged, key=lambda flag: (-flag[1], flag[0])))

    def signals(
        self, row: int, decision: TopicDecision, examples: TrackedExamples
    ) -> NDArray[np.float32]:
        topics = self._topics
        homes = [self._topic_of(event) for event in examples.events]
        own = (decision.topic, *(merge.absorbed for merge in decision.merges))
        return measure_tracking(
            topics.arrays,
            row,
            topics.slot_of(decision.topic),
            examples.centroid[0],
            np.array([topics.slot_of(home) for home in homes]),
            sum(home in own for home in homes) / len(homes),
            examples.time,
        )

    def state(self) -> State:
        tracked = [
            (name, msgspec.msgpack.encode(one.examples), one.events)
            for name, one in self.tracked.items()
        ]
        return {"tracked": pack_values(tracked)}

    def restore(self, state: State) -> None:
        for name, packed, events in unpack_values(state["tracked"]):
            self.define(name, packed, events)
