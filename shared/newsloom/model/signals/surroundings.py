"""Two stories compared through their neighbours: in what those say, and in when they came."""

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Record, compiled
from newsloom.model.signals import AGAINST, EITHER, FOR, Signals, both_sides, sort_sides
from newsloom.model.signals.time import log_days
from newsloom.store.graph import DAY, WindowArrays, find
from newsloom.store.meaning import DIMENSIONS, OF_STORY, add_vector, cosine, normalise

SURROUNDINGS = Signals(
    # The cosine of the two neighbourhoods' meanings, and of each with the other story's.
    meaning=FOR,
    to_the_story=both_sides(FOR),
    # Between the neighbourhoods' mean times, and how far each is spread in time.
    days=AGAINST,
    spread=both_sides(EITHER),
    weight=both_sides(EITHER),
)
# In each language.
_NEIGHBOURS = 6
# A neighbour weighs its closeness squared, and the story itself this.
_OWN_WEIGHT = 0.1
_FARTHEST_DAYS = 10


@compiled
def measure_surroundings(window: WindowArrays, a: Record, b: Record, out: Record) -> None:
    meanings = np.empty((2, DIMENSIONS), np.int8)
    weight_a, day_a, spread_a = _gather(window, a, meanings[0])
    weight_b, day_b, spread_b = _gather(window, b, meanings[1])
    out.meaning = cosine(meanings[0], meanings[1])
    to_b, to_a = (
        cosine(meanings[0], b.meanings[OF_STORY]),
        cosine(meanings[1], a.meanings[OF_STORY]),
    )
    sort_sides(out.to_the_story, to_b, to_a)
    sort_sides(out.weight, np.sqrt(weight_a), np.sqrt(weight_b))
    if not np.isnan(day_a + day_b):
        out.days = log_days(abs(day_a - day_b))
        sort_sides(out.spread, spread_a, spread_b)


@compiled
def _gather(
    window: WindowArrays, story: Record, meaning: NDArray[np.int8]
) -> tuple[float, float, float]:
    """Sets a neighbourhood's `meaning`, and returns its weight, its mean day and its spread."""
    total, weights, shift, spread = np.zeros(DIMENSIONS, np.float32), _OWN_WEIGHT, 0.0, 0.0
    add_vector(total, story.meanings[OF_STORY], np.float32(_OWN_WEIGHT))
    for side in range(2):
        for rank in range(_NEIGHBOURS):
            row = find(window, story.neighbours[side, rank])
            if row >= 0:
                weight = story.closeness[side, rank] * story.closeness[side, rank]
                add_vector(total, window.stories[row].meanings[OF_STORY], weight)
                weights += weight
                days = (window.stories[row].time - story.time) / DAY
                if not np.isnan(days):
                    days = min(max(days, -_FARTHEST_DAYS), _FARTHEST_DAYS)
                    shift, spread = shift + weight * days, spread + weight * np.sqrt(abs(days))
    normalise(total, meaning)
    return weights, story.time / DAY + shift / weights, spread / weights
