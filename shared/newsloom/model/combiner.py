"""A combiner turns rows of signals into probabilities.

It averages the logits of a small perceptron and of boosted trees, which err in different places.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Table, compiled

FOLDER = Path(__file__).with_name("weights")
DEPTH = 5
FORKS = 2**DEPTH - 1
# An unsigned index spares numba the test for a negative one.
_ONE = np.uint64(1)

# A complete binary tree, level by level: a signal above a fork's cut goes to its second child.
TREE = np.dtype(
    [("signals", "<u2", FORKS + 1), ("cuts", "<f4", FORKS), ("leaves", "<f4", FORKS + 1)]
)


class Combiner(NamedTuple):
    # A row for each signal, then the biases; a column for each hidden unit.
    hidden: NDArray[np.float32]
    # A weight for each hidden unit, then the bias.
    output: NDArray[np.float32]
    trees: Table

    @classmethod
    @cache
    def shipped(cls, name: str) -> Self:
        with np.load(FOLDER / f"{name}.npz") as arrays:
            return cls(**arrays)

    def ship(self, name: str) -> None:
        np.savez_compressed(FOLDER / f"{name}.npz", **self._asdict())

    def __call__(self, signals: NDArray[np.float32]) -> NDArray[np.float32]:
        return _combine(signals, *self)


# Not a matrix product, whose rounding would depend on the size of the batch.
@compiled
def _combine(
    signals: NDArray[np.float32],
    hidden: NDArray[np.float32],
    output: NDArray[np.float32],
    trees: Table,
) -> NDArray[np.float32]:
    count, units = hidden.shape[0] - 1, hidden.shape[1]
    if signals.shape[1] != count:
        raise ValueError("the combiner was trained on other signals")
    probabilities = np.empty(len(signals), np.float32)
    sums = np.empty(units, np.float32)
    for row in range(len(signals)):
        values = signals[row]
        for unit in range(units):
            sums[unit] = hidden[count, unit]
        for signal in range(count):
            value = values[signal]
            for unit in range(units):
                sums[unit] += value * hidden[signal, unit]
        logit = output[units]
        for unit in range(units):
            logit += max(sums[unit], np.float32(0)) * output[unit]
        for tree in trees:
            fork = np.uint64(0)
            for _ in range(DEPTH):
                fork += fork + _ONE + np.uint64(values[tree.signals[fork]] > tree.cuts[fork])
            logit += tree.leaves[fork - np.uint64(FORKS)]
        probabilities[row] = 1 / (1 + np.exp(-logit))
    return probabilities
