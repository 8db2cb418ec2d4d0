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
from newsloom.store.profile import PROFILE, absorb
from newsloom.store.snapshot import State, pack_values, unpack_rows, unpack_values
from newsloom.store.window import Window


class TrackedExamples(NamedTuple):
    """It keeps its own copy of the examples' terms, so that it outlives them."""

    centroid: Table
    events: list[int]
    time: float


def pack_examples(window: Window, ids: Iterable[str]) -> bytes:
    """The centroid and the latest time of those of these stories that are in memory."""
    rows = [window.rows[story_id] for story_id in dict.fromkeys(ids) if story_id in window.rows]
    centroid = window.profiles[rows[:1]] if rows else np.zeros(1, PROFILE)
    for row in rows[1:]:
        absorb(centroid[0], window.profiles[row])
    fields = {field: centroid[field].tolist() for field in PROFILE.names or ()}
    time = float(np.fmax.reduce(window.stories["time"][rows], initial=np.nan))
    return msgspec.msgpack.encode((fields, time))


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
            fields, time = msgspec.msgpack.decode(packed)
            centroid = np.zeros(1, PROFILE)
            for field, value in fields.items():
                centroid[field] = value
            self.tracked[name] = TrackedExamples(centroid, events, time)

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
        topics, window = self._topics, self._topics.window
        homes = [self._topic_of(event) for event in examples.events]
        own = (decision.topic, *(merge.absorbed for merge in decision.merges))
        return measure_tracking(
            window.arrays,
            topics.arrays,
            row,
            topics.slots.get(decision.topic, 0),
            examples.centroid[0],
            np.array([topics.slots.get(home, 0) for home in homes]),
            sum(home in own for home in homes) / len(homes),
            examples.time,
        )

    def state(self) -> State:
        tracked = self.tracked.items()
        return {
            "values": pack_values(
                [(name, examples.events, examples.time) for name, examples in tracked]
            ),
            "centroids": np.array([examples.centroid[0] for _, examples in tracked], PROFILE),
        }

    def restore(self, state: State) -> None:
        centroids = np.zeros(len(state["centroids"]), PROFILE)
        unpack_rows([state["centroids"]], centroids)
        for index, (name, events, time) in enumerate(unpack_values(state["values"])):
            self.tracked[name] = TrackedExamples(centroids[[index]], events, time)
