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
_A_PASS = 8

Floats = NDArray[np.float32]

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


@compiled
def combine(signals: NDArray[np.float32], combiner: Combiner) -> NDArray[np.float32]:
    columns, output = combiner.columns, combiner.output
    probabilities = np.empty(len(signals), np.float32)
    values, sums = np.empty(len(columns), np.float32), np.empty(len(output) - 1, np.float32)
    for row in range(len(signals)):
        for place, column in enumerate(columns):
            values[place] = signals[row, np.uint64(column)]
        _sum_units(values, combiner.hidden, sums)
        logit = output[-1] + _sum_leaves(values, combiner.trees)
        for unit in range(len(sums)):
            logit += max(sums[unit], np.float32(0)) * output[unit]
        probabilities[row] = 1 / (1 + np.exp(-logit))
    return probabilities


@compiled
def _sum_units(values: Floats, hidden: Floats, sums: Floats) -> None:
    """Not a matrix product, whose rounding would depend on the size of the batch."""
    for unit in range(len(sums)):
        sums[unit] = hidden[-1, unit]
    # Several signals a pass, so that a sum is seldom read and written.
    passes = len(values) // _A_PASS
    for first in range(passes):
        some, weights = values[first * _A_PASS :], hidden[first * _A_PASS :]
        for unit in range(len(sums)):
            total = sums[unit]
            for signal in range(_A_PASS):
                total += some[signal] * weights[signal, unit]
            sums[unit] = total
    for signal in range(passes * _A_PASS, len(values)):
        value, of_units = values[signal], hidden[signal]
        for unit in range(len(sums)):
            sums[unit] += value * of_units[unit]


@compiled
def _sum_leaves(values: Floats, trees: Table) -> np.float32:
    """All trees go down a level together, so that no step waits for the one before."""
    forks, total = np.zeros(len(trees), np.uint8), np.float32(0)
    for _ in range(DEPTH):
        for index, fork in enumerate(forks):
            tree = trees[index]
            forks[index] = 2 * fork + 1 + (values[tree.signals[fork]] > tree.cuts[fork])
    for index, fork in enumerate(forks):
        total += trees[index].leaves[np.uint8(fork - FORKS)]
    return total
