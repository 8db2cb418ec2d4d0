"""A combiner turns rows of signals into probabilities: a small perceptron, kept as plain arrays."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from newsloom.compiled import compiled

FOLDER = Path(__file__).with_name("combiners")


@dataclass(frozen=True, slots=True, eq=False)
class Combiner:
    # A row for each signal, then the biases; a column for each hidden unit.
    hidden: NDArray[np.float32]
    # A weight for each hidden unit, then the bias.
    output: NDArray[np.float32]

    @classmethod
    @cache
    def shipped(cls, name: str) -> Self:
        with np.load(FOLDER / f"{name}.npz") as arrays:
            return cls(arrays["hidden"], arrays["output"])

    def ship(self, name: str) -> None:
        np.savez(FOLDER / f"{name}.npz", hidden=self.hidden, output=self.output)

    def __call__(self, signals: NDArray[np.float32]) -> NDArray[np.float32]:
        return _combine(signals, self.hidden, self.output)


# Not a matrix product, whose rounding would depend on the size of the batch.
@compiled
def _combine(
    signals: NDArray[np.float32], hidden: NDArray[np.float32], output: NDArray[np.float32]
) -> NDArray[np.float32]:
    count, units = hidden.shape[0] - 1, hidden.shape[1]
    if signals.shape[1] != count:
        raise ValueError("the combiner was trained on other signals")
    probabilities = np.empty(len(signals), np.float32)
    sums = np.empty(units, np.float32)
    for row in range(len(signals)):
        for unit in range(units):
            sums[unit] = hidden[count, unit]
        for signal in range(count):
            value = signals[row, signal]
            for unit in range(units):
                sums[unit] += value * hidden[signal, unit]
        logit = output[units]
        for unit in range(units):
            logit += max(sums[unit], np.float32(0)) * output[unit]
        probabilities[row] = 1 / (1 + np.exp(-logit))
    return probabilities
