"""Looking again at a cluster that has grown, in case an early join was wrong."""

from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import compiled
from newsloom.decisions import Level
from newsloom.model.pairs import chances
from newsloom.store.window import Window

Rows = NDArray[np.intp]

_SAMPLE = 6
# A story goes to the part whose first so many it is likelier to be linked with.
_REPRESENTATIVES = 3


def is_due(size: int) -> bool:
    """At 4, 6, 8, 12, 16, 24 and so on, which costs a story the same in a cluster of any size."""
    return size >= 4 and size // (size & -size) <= 3


def stray_part(window: Window, rows: Rows, threshold: float) -> Rows:
    """The smaller part of an event whose two parts are linked less than `threshold`; else none."""
    rows = rows[np.argsort(window.stories["time"][rows], kind="stable")]
    sample = spread(rows, _SAMPLE)
    later, earlier = _pairs_among(len(sample))
    matrix = np.zeros((len(sample), len(sample)))
    pairs = np.array([sample[earlier], sample[later]]).T.copy()
    matrix[later, earlier] = matrix[earlier, later] = chances(window, pairs, Level.EVENT)
    one, other, between = _halves(matrix)
    if between >= threshold:
        return rows[:0]
    pulls = [
        mean_chances(window, rows, spread(sample[part], _REPRESENTATIVES), Level.EVENT)
        for part in (one, other)
    ]
    in_one = np.isin(rows, sample[one]) | (~np.isin(rows, sample) & (pulls[0] > pulls[1]))
    return min(rows[in_one], rows[~in_one], key=len)


def spread(rows: Rows, count: int) -> Rows:
    """At most `count`, evenly spaced."""
    if len(rows) <= count:
        return rows
    return rows[[odd * len(rows) // (2 * count) for odd in range(1, 2 * count, 2)]]


def mean_chances(window: Window, rows: Rows, others: Rows, level: Level) -> NDArray[np.float32]:
    """For each of `rows`, its mean chance of a link with the `others`."""
    pairs = np.empty((len(rows), len(others), 2), np.int64)
    pairs[..., 0], pairs[..., 1] = rows[:, None], others
    found = chances(window, pairs.reshape(-1, 2), level).reshape(len(rows), -1)
    return np.asarray(np.add.reduce(found, 1) / len(others))


_pairs_among = cache(partial(np.tril_indices, k=-1))


@compiled
def _halves(matrix: NDArray[np.float64]) -> tuple[Rows, Rows, float]:
    """The last two groups of an average-link clustering, and the mean link between them."""
    sums, group, sizes = matrix.copy(), np.arange(len(matrix)), np.ones(len(matrix))
    while True:
        best, a, b = -1.0, 0, 0
        for i in np.flatnonzero(sizes):
            for j in np.flatnonzero(sizes[:i]):
                if sums[i, j] / (sizes[i] * sizes[j]) > best:
                    best, a, b = sums[i, j] / (sizes[i] * sizes[j]), int(j), int(i)
        if sizes[a] + sizes[b] == len(matrix):
            return np.flatnonzero(group == a), np.flatnonzero(group == b), best
        sums[a] += sums[b]
        sums[:, a] += sums[:, b]
        group[group == b], sizes[a], sizes[b] = a, sizes[a] + sizes[b], 0
