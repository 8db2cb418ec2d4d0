"""Tracked topics: users define them by examples, and later stories on them are flagged."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Record, Table, compiled
from newsloom.decisions import TopicDecision
from newsloom.model.combiner import Combiner
from newsloom.model.signals.clusters import remoteness
from newsloom.model.signals.overlap import OVERLAP, OVERLAP_SIGNALS, measure_overlap
from newsloom.store.clusters import Clusters, profile_of
from newsloom.store.graph import DAY, NEIGHBOURS, find
from newsloom.store.profile import PROFILE, absorb, cohesion, new_matches, similarity
from newsloom.store.snapshot import State, pack_values, unpack_values

TRACKING_SIGNALS = (
    *OVERLAP_SIGNALS,
    "examples",
    "cohesion of the examples",
    "share of the examples in its topic",
    "similarity of its topic to the examples",
    "similarity to an example's topic",
    "similarity of its neighbours to the examples",
    "share of its neighbours in an example's topic",
    "closest neighbour",
    "time: known",
    "time: gap",
)
_TRACKING = len(TRACKING_SIGNALS)
_VOTING_NEIGHBOURS = 3


class TrackedExamples(NamedTuple):
    """It keeps its own copy of the examples' terms, so that it outlives them."""

    centroid: Table
    events: list[int]
    time: float


class TrackedTopics:
    def __init__(self, topics: Clusters, topic_of: Callable[[int], int], threshold: float) -> None:
        self._topics, self._topic_of, self._threshold = topics, topic_of, threshold
        self.watches: dict[str, TrackedExamples] = {}

    def __len__(self) -> int:
        return len(self.watches)

    def define(self, name: str, examples: dict[int, int]) -> None:
        """Track stories like `examples`, which maps rows to events; with none, stop."""
        self.watches.pop(name, None)
        if examples:
            window, rows = self._topics.window, list(examples)
            centroid = window.profiles[rows[:1]]
            for row in rows[1:]:
                absorb(centroid[0], window.profiles[row])
            time = float(np.fmax.reduce(window.stories["time"][rows]))
            self.watches[name] = TrackedExamples(centroid, list(examples.values()), time)

    def flag(self, row: int, decision: TopicDecision) -> tuple[tuple[str, float], ...]:
        """The tracked topics that a new story is on, the likeliest first."""
        signals = np.stack([self.signals(row, decision, watch) for watch in self.watches.values()])
        scores = zip(self.watches, Combiner.shipped("tracking")(signals).tolist(), strict=True)
        flagged = [(name, score) for name, score in scores if score >= self._threshold]
        return tuple(sorted(flagged, key=lambda flag: (-flag[1], flag[0])))

    def signals(
        self, row: int, decision: TopicDecision, watch: TrackedExamples
    ) -> NDArray[np.float32]:
        topics, window = self._topics, self._topics.window
        homes = [self._topic_of(event) for event in watch.events]
        own = (decision.topic, *(merge.absorbed for merge in decision.merges))
        return _measure(
            window.stories,
            window.profiles,
            window.rarity.counts,
            topics.table,
            topics.centroids,
            topics.slot_of_row,
            row,
            topics.slots.get(decision.topic, 0),
            watch.centroid[0],
            np.array([topics.slots.get(home, 0) for home in homes]),
            sum(home in own for home in homes) / len(homes),
            watch.time,
        )

    def state(self) -> State:
        watches = self.watches.items()
        return {
            "values": pack_values([(name, watch.events, watch.time) for name, watch in watches]),
            "centroids": np.array([watch.centroid[0] for _, watch in watches], PROFILE),
        }

    def restore(self, state: State) -> None:
        centroids = state["centroids"]
        for index, (name, events, time) in enumerate(unpack_values(state["values"])):
            self.watches[name] = TrackedExamples(centroids[[index]], events, time)


@compiled
def _measure(
    stories: Table,
    profiles: Table,
    counts: NDArray[np.int32],
    table: Table,
    centroids: Table,
    slot_of_row: NDArray[np.int32],
    row: int,
    slot: int,
    examples: Record,
    example_slots: NDArray[np.int64],
    shared_topic: float,
    time: float,
) -> NDArray[np.float32]:
    signals = np.zeros(_TRACKING, np.float32)
    story, profile, matches = stories[row], profiles[row], new_matches()
    measure_overlap(profile, examples, counts, int(examples.voices) + 1, 0, matches, signals)
    out = signals[OVERLAP:]
    out[0], out[1] = np.log(min(examples.voices, 4)), np.sqrt(max(cohesion(examples), 0))
    out[2] = shared_topic
    topic = profile_of(table[slot], centroids, stories, profiles) if slot else profile
    out[3] = np.sqrt(similarity(topic, examples, matches))
    for home in example_slots:
        if home:
            topic = profile_of(table[home], centroids, stories, profiles)
            out[4] = max(out[4], np.sqrt(similarity(profile, topic, matches)))

    alike = voters = at_home = everywhere = 1e-9
    for side in range(2):
        for rank in range(NEIGHBOURS):
            neighbour = find(stories, story.neighbours[side, rank])
            if neighbour >= 0:
                weight = story.closeness[side, rank] ** 3
                everywhere += weight
                home = slot_of_row[neighbour]
                at_home += weight * (home != 0 and home in example_slots)
                if rank < _VOTING_NEIGHBOURS:
                    voters += weight
                    alike += weight * similarity(profiles[neighbour], examples, matches)
    out[5], out[6] = np.sqrt(alike / (voters + 1e-6)), np.sqrt(at_home / (everywhere + 1e-6))
    out[7] = np.sqrt(story.closeness[:, 0].max())
    days = abs(story.time - time) / DAY
    if not np.isnan(days):
        out[8], out[9] = 1, remoteness(days)
    return signals
