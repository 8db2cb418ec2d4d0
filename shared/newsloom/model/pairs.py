"""The chance that two stories are of one event, or of one topic. Links and clusters both use it."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.bundles import Bundle
from newsloom.arrays.compiled import compiled
from newsloom.decisions import Level
from newsloom.model.combiner import Combiner, combine
from newsloom.model.signals.links import LINK, measure_links
from newsloom.store.graph import WindowArrays
from newsloom.store.window import Window

# The two settings that have combiners. The first uses no signal of the stream around the pair.
ALONE, IN_CONTEXT = "alone", "in-context"
# Among so few stories, a look-alike is as much a story's closest neighbour as its true mate is.
_FEW_STORIES = 30
# Two short stories that have one word in common, and tell of unlike things, keep this share of
# their chance. Training has too few headlines as bare as those to learn it from.
_COINCIDENCE, _BY_COINCIDENCE = LINK.names.index("coincidence"), 0.1


class PairModel(Bundle):
    event: Combiner
    topic: Combiner
    of_topics: bool


@cache
def _shipped_model(of_topics: bool, setting: str) -> PairModel:
    event, topic = (Combiner.shipped(f"{each}-{setting}", LINK) for each in Level)
    return PairModel(event=event, topic=topic, of_topics=of_topics)


def model_for(window: Window, level: Level) -> PairModel:
    return _shipped_model(
        level is Level.TOPIC, ALONE if window.latest < _FEW_STORIES else IN_CONTEXT
    )


def chances(window: Window, rows: NDArray[np.int64], level: Level) -> NDArray[np.float32]:
    """For pairs of the window's rows."""
    return measure_chances(window.arrays, rows, model_for(window, level))


@compiled
def measure_chances(
    window: WindowArrays, rows: NDArray[np.int64], model: PairModel
) -> NDArray[np.float32]:
    signals = measure_links(window, rows)
    found = combine(signals, model.event)
    if model.of_topics:
        # One event implies one topic.
        found = np.maximum(found, combine(signals, model.topic))
    for pair in range(len(found)):
        if signals[pair, _COINCIDENCE]:
            found[pair] *= _BY_COINCIDENCE
    return found
