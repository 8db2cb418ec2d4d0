"""Linear SVMs over a story's terms, as plain arrays, and the scoring of a story with them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TERM_IDS, Vector
from newsloom.arrays.compiled import compiled

Floats = NDArray[np.float32]

_BUCKET = 256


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
    """Scoring waits on memory, so all that is known of a term goes in one row.

    Ids are hashes, and so evenly spread: a term's row is a step or two from its bucket's first.
    """

    def __init__(self, svms: Svms) -> None:
        buckets = svms.ids.searchsorted(np.arange(0, TERM_IDS + 1, _BUCKET)).astype(np.int32)
        rows = np.column_stack([svms.ids.astype(np.float32), svms.rarity, svms.coefficients])
        scales = np.stack([svms.intercepts, svms.norms])
        self._arrays = svms.kind_weights, buckets, np.ascontiguousarray(rows), scales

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
    buckets: NDArray[np.int32],
    rows: Floats,
    scales: Floats,
) -> NDArray[np.float64]:
    values = evidence(weights, kinds, sentences, kind_weights)
    # A loop of its own, with no branches, lets these reads from memory overlap.
    places = np.empty((len(ids), 2), np.int32)
    count = 0
    for at, term in enumerate(ids):
        places[count, 0], places[count, 1] = at, buckets[term // _BUCKET]
        count += values[at] > 0
    sums, squares = np.zeros(scales.shape[1]), 0.0
    for place in range(count):
        at, row = places[place, 0], places[place, 1]
        while row < len(rows) and rows[row, 0] < ids[at]:
            row += 1
        if row < len(rows) and rows[row, 0] == ids[at]:
            value = values[at] * rows[row, 1]
            squares += value * value
            for column in range(len(sums)):
                sums[column] += value * rows[row, 2 + column]
    if squares > 0:
        for column in range(len(sums)):
            score = (sums[column] / np.sqrt(squares) + scales[0, column]) / scales[1, column]
            # Rounded, so that a score is the same after a trip through any format.
            sums[column] = np.rint(score * 1024) / 1024
    return sums
