"""Linear SVMs over a story's terms, as plain arrays, and the scoring of a story with them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Vector
from newsloom.arrays.compiled import compiled
from newsloom.arrays.keys import Keys, Slots, find_all, index

Floats = NDArray[np.float32]

# Ids are hashes already, and a key is found by its upper half.
_AS_KEY = np.uint64(32)


class Svms(NamedTuple):
    """A column a class, over the terms that any of the classes selected."""

    ids: NDArray[np.uint32]
    rarity: Floats
    coefficients: Floats
    intercepts: Floats
    # The mean positive score of each class's stories, by which scores are divided (Huang 6.4.1).
    norms: Floats
    # What a term of each `Kind` is worth.
    kind_weights: Floats


class Scorer:
    """Scoring waits on memory, so all that is known of a term goes in one row."""

    def __init__(self, svms: Svms) -> None:
        keys = svms.ids.astype(np.uint64) << _AS_KEY
        rows = np.ascontiguousarray(np.column_stack([svms.rarity, svms.coefficients]))
        scales = np.stack([svms.intercepts, svms.norms])
        self._arrays = svms.kind_weights, index(keys), keys, rows, scales

    def __call__(self, vector: Vector) -> list[float]:
        """A score a class; all are 0 for a story with no term that the SVMs know."""
        found = _scores(vector.ids, vector.weights, vector.kinds, vector.sentences, *self._arrays)
        return found.tolist()  # type: ignore[no-any-return]


@compiled
def evidence(
    weights: Floats, kinds: NDArray[np.uint8], sentences: NDArray[np.uint8], kind_weights: Floats
) -> NDArray[np.float64]:
    """How much each term says of what sort of story this is. The opening says most."""
    values = np.empty(len(weights))
    for at, weight in enumerate(weights):
        values[at] = np.float64(weight) * kind_weights[kinds[at]] / (1 + sentences[at] / 8)
    return values


@compiled
def _scores(
    ids: NDArray[np.uint32],
    weights: Floats,
    kinds: NDArray[np.uint8],
    sentences: NDArray[np.uint8],
    kind_weights: Floats,
    slots: Slots,
    keys: Keys,
    rows: Floats,
    scales: Floats,
) -> NDArray[np.float64]:
    values = evidence(weights, kinds, sentences, kind_weights)
    places, wanted = np.empty(len(ids), np.int32), np.empty(len(ids), np.uint64)
    count = 0
    for at, term in enumerate(ids):
        places[count], wanted[count] = at, np.uint64(term) << _AS_KEY
        count += int(values[at] > 0)
    found = find_all(slots, keys, wanted[:count])
    # The known terms alone, so that the next loop has no branch to keep it from reading ahead.
    count = 0
    for at, row in enumerate(found):
        places[count], found[count] = places[at], row
        count += int(row >= 0)
    sums, squares = np.zeros(scales.shape[1]), 0.0
    for at, row in enumerate(found[:count]):
        value = values[places[at]] * rows[row, 0]
        squares += value * value
        for column in range(len(sums)):
            sums[column] += value * rows[row, 1 + column]
    if squares > 0:
        for column in range(len(sums)):
            score = (sums[column] / np.sqrt(squares) + scales[0, column]) / scales[1, column]
            # Rounded, so that a score is the same after a trip through any format.
            sums[column] = np.rint(score * 1024) / 1024
    return sums
