"""Rows of signals, with what a combiner should say of each."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Examples(NamedTuple):
    signals: Floats
    # From 0 to 1.
    targets: Floats
    weights: Floats

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls(*(np.concatenate(part, dtype=np.float32) for part in zip(*parts, strict=True)))

    def weighing(self, total: float) -> Self:
        return self._replace(weights=self.weights * (total / (self.weights.sum() or 1)))

    def draw(self, count: int, random: np.random.Generator) -> tuple[Floats, Floats]:
        """Signals and targets, each row drawn in proportion to its weight, in random order."""
        ends = np.cumsum(self.weights, dtype=np.float64)
        rows = np.searchsorted(ends, (np.arange(count) + 0.5) * ends[-1] / count)
        random.shuffle(rows)
        return self.signals[rows], self.targets[rows]
