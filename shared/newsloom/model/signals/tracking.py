"""The signals by which a story is judged to be on a tracked topic."""

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Record, compiled
from newsloom.model.signals import EITHER, FOR, Signals
from newsloom.model.signals.overlap import OVERLAP, measure_overlap
from newsloom.model.signals.time import GAP, measure_gap
from newsloom.store.graph import DAY, NEIGHBOURS, find, profile_of
from newsloom.store.members import ClusterArrays, profile_in
from newsloom.store.profile import cohesion, similarity

TRACKING = Signals(
    overlap=OVERLAP,
    examples=EITHER,
    cohesion_of_examples=EITHER,
    examples_in_its_topic=FOR,
    its_topic_to_examples=FOR,
    to_an_examples_topic=FOR,
    its_neighbours_to_examples=FOR,
    neighbours_in_examples_topics=FOR,
    closest_neighbour=EITHER,
    gap=GAP,
)
_ROW, _COLUMNS = TRACKING.row, len(TRACKING.names)
_VOTING_NEIGHBOURS = 3


@compiled
def measure_tracking(
    topics: ClusterArrays,
    row: int,
    slot: int,
    examples: Record,
    example_slots: NDArray[np.int64],
    shared_topic: float,
    time: float,
) -> NDArray[np.float32]:
    """`TRACKING` for the story in `row`, whose topic is in `slot`, against a centroid."""
    signals = np.zeros(_COLUMNS, np.float32)
    out, window = signals.view(_ROW)[0], topics.window
    story, profile, matches = window.stories[row], profile_of(window, row), window.matches
    measure_overlap(window, profile, examples, out.overlap)
    measure_gap(abs(story.time - time) / DAY, out.gap)
    out.examples = np.log(min(max(examples.support, 1), 4))
    out.cohesion_of_examples = np.sqrt(max(cohesion(examples), 0))
    out.examples_in_its_topic = shared_topic
    topic = profile_in(topics, slot) if slot else profile
    out.its_topic_to_examples = np.sqrt(similarity(topic, examples, matches))
    for home in example_slots:
        if home:
            alike = np.sqrt(similarity(profile, profile_in(topics, home), matches))
            out.to_an_examples_topic = max(out.to_an_examples_topic, alike)

    alike = voters = at_home = everywhere = 1e-9
    for side in range(2):
        for rank in range(NEIGHBOURS):
            neighbour = find(window, story.neighbours[side, rank])
            if neighbour >= 0:
                weight = story.closeness[side, rank] ** 3
                everywhere += weight
                home = topics.slot_of_row[neighbour]
                at_home += weight * (home != 0 and home in example_slots)
                if rank < _VOTING_NEIGHBOURS:
                    voters += weight
                    alike += weight * similarity(profile_of(window, neighbour), examples, matches)
    out.its_neighbours_to_examples = np.sqrt(alike / (voters + 1e-6))
    out.neighbours_in_examples_topics = np.sqrt(at_home / (everywhere + 1e-6))
    out.closest_neighbour = np.sqrt(story.closeness[:, 0].max())
    return signals
