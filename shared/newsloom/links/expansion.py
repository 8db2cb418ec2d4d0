"""Stories compared as relevance models: each expanded with the terms of its closest neighbours."""

import numpy as np
from numpy.typing import NDArray

from newsloom.compiled import Table, compiled
from newsloom.stream.graph import find
from newsloom.stream.profile import CHANNEL

EXPANSION_SIGNALS = ("both", "one, lesser", "one, greater")

_NEIGHBOURS = 6
# A neighbour weighs its closeness times this, where the story itself weighs 1.
_GAIN = 2.0
_CELL_WEIGHT = np.array([1.0, 1.0, 0.5], np.float32)[CHANNEL]
# A model is summed in a table that fits the processor's cache. Terms that share a place have
# random signs, so that their error is small and unbiased.
_PLACES = 1 << 14


@compiled
def new_sketches() -> NDArray[np.float32]:
    """Room for `measure_expansion` to work in."""
    return np.empty((_PLACES, 2), np.float32)


@compiled
def measure_expansion(
    stories: Table,
    profiles: Table,
    row_a: int,
    row_b: int,
    sketches: NDArray[np.float32],
    out: NDArray[np.float32],
) -> None:
    sketches.fill(0)
    models = _model(stories, profiles, row_a), _model(stories, profiles, row_b)
    for side, (places, values) in enumerate(models):
        for term in range(len(places)):
            sketches[places[term], side] += values[term]

    # Row: the story alone, then its model. Column: the model that it is multiplied by.
    a = _products(sketches, models[0][0], models[0][1], profiles[row_a].length)
    b = _products(sketches, models[1][0], models[1][1], profiles[row_b].length)
    length_a, length_b = np.sqrt(a[1, 0] + 1e-6), np.sqrt(b[1, 1] + 1e-6)
    out[0] = np.sqrt(max(a[1, 1] + b[1, 0], 0) / (2 * length_a * length_b))
    a_in_b, b_in_a = np.sqrt(max(a[0, 1], 0) / length_b), np.sqrt(max(b[0, 0], 0) / length_a)
    out[1], out[2] = min(a_in_b, b_in_a), max(a_in_b, b_in_a)


@compiled
def _model(
    stories: Table, profiles: Table, row: int
) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
    """The places and signed weights of the story's terms, then those of its neighbours."""
    story = stories[row]
    room = (1 + _NEIGHBOURS) * len(story.frequencies)
    places, values = np.empty(room, np.uint32), np.empty(room, np.float32)
    ranks = np.zeros(2, np.int64)
    count, weight = 0, 1.0
    for _ in range(1 + _NEIGHBOURS):
        if row >= 0:
            profile = profiles[row]
            ids, weights, cells = profile.ids, profile.weights, profile.cells
            for term in range(profile.length):
                sign = 1 - 2 * np.int32(ids[term] // _PLACES % 2)
                places[count + term] = ids[term] % _PLACES
                values[count + term] = sign * weight * weights[term] * _CELL_WEIGHT[cells[term]]
            count += profile.length
        side = int(story.closeness[1, ranks[1]] > story.closeness[0, ranks[0]])
        row = find(stories, story.neighbours[side, ranks[side]])
        weight = min(_GAIN * story.closeness[side, ranks[side]], 1.0)
        ranks[side] += 1
    return places[:count], values[:count]


@compiled
def _products(
    sketches: NDArray[np.float32], places: NDArray[np.uint32], values: NDArray[np.float32], own: int
) -> NDArray[np.float64]:
    products = np.zeros((2, 2))
    with_a = with_b = np.float32(0)
    for term in range(len(places)):
        with_a += values[term] * sketches[places[term], 0]
        with_b += values[term] * sketches[places[term], 1]
        if term == own - 1:
            products[0, 0], products[0, 1] = with_a, with_b
    products[1, 0], products[1, 1] = with_a, with_b
    return products
