"""A combiner turns rows of signals into probabilities.

It averages the logits of a small perceptron and of boosted trees, which err in different places.
"""

from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.bundles import Bundle
from newsloom.arrays.compiled import Table, compiled, record_type
from newsloom.model.signals import Signals

FOLDER = Path(__file__).with_name("weights")
DEPTH = 5
FORKS = 2**DEPTH - 1
# An unsigned index spares numba the test for a negative one.
_ONE = np.uint64(1)

# A complete binary tree, level by level: a signal above a fork's cut goes to its second child.
TREE = record_type(
    [("signals", "<u2", FORKS + 1), ("cuts", "<f4", FORKS), ("leaves", "<f4", FORKS + 1)],
    align=False,
)


class Combiner(Bundle):
    # The columns that it reads of a row of signals, in the order of its weights.
    columns: NDArray[np.int64]
    # A row for each of those, then the biases; a column for each hidden unit.
    hidden: NDArray[np.float32]
    # A weight for each hidden unit, then the bias.
    output: NDArray[np.float32]
    trees: Table

    @classmethod
    @cache
    def shipped(cls, name: str, signals: Signals) -> Self:
        with np.load(FOLDER / f"{name}.npz") as arrays:
            names = arrays["signals"].tolist()
            if unknown := [signal for signal in names if signal not in signals.directions]:
                raise LookupError(f"{name}.npz needs the signal {unknown[0]}: train it again")
            columns = np.array([signals.names.index(signal) for signal in names])
            return cls(
                columns=columns,
                hidden=arrays["hidden"],
                output=arrays["output"],
                trees=arrays["trees"].view(TREE),
            )

    def ship(self, name: str, signals: Signals) -> None:
        names = np.array(signals.names)[self.columns]
        weights = {"hidden": self.hidden, "output": self.output, "trees": self.trees}
        np.savez_compressed(FOLDER / f"{name}.npz", allow_pickle=False, signals=names, **weights)

    def __call__(self, signals: NDArray[np.float32]) -> NDArray[np.float32]:
        return combine(signals, self)


# Not a matrix product, whose rounding would depend on the size of the batch.
@compiled
def combine(signals: NDArray[np.float32], combiner: Combiner) -> NDArray[np.float32]:
    columns, hidden, output = combiner.columns, combiner.hidden, combiner.output
    count, units = hidden.shape[0] - 1, hidden.shape[1]
    probabilities = np.empty(len(signals), np.float32)
    values, sums = np.empty(count, np.float32), np.empty(units, np.float32)
    for row in range(len(signals)):
        for unit in range(units):
            sums[unit] = hidden[count, unit]
        for signal in range(count):
            value = values[signal] = signals[row, columns[signal]]
            for unit in range(units):
                sums[unit] += value * hidden[signal, unit]
        logit = output[units]
        for unit in range(units):
            logit += max(sums[unit], np.float32(0)) * output[unit]
        for tree in combiner.trees:
            fork = np.uint64(0)
            for _ in range(DEPTH):
                fork += fork + _ONE + np.uint64(values[tree.signals[fork]] > tree.cuts[fork])
            logit += tree.leaves[fork - np.uint64(FORKS)]
        probabilities[row] = 1 / (1 + np.exp(-logit))
    return probabilities
