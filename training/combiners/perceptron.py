"""Fitting a combiner: several small perceptrons side by side, whose logits are averaged."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from newsloom.combiner import Combiner

Floats = NDArray[np.float32]

_MEMBERS, _UNITS = 4, 24
_BATCH = 256
_RATE = 4e-3


class Examples(NamedTuple):
    signals: Floats
    # From 0 to 1.
    targets: Floats
    weights: Floats

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls(
            *(np.concatenate(column).astype(np.float32) for column in zip(*parts, strict=True))
        )

    def weighing(self, total: float) -> Self:
        return self._replace(weights=self.weights * (total / self.weights.sum()))


def fit(
    examples: Examples, *, steps: int = 4000, decay: float = 1e-3, noise: float = 0.1
) -> Combiner:
    """Minimise the weighted log loss by Adam.

    The labelled sets hold few distinct happenings, so weights decay and signals are jittered.
    """
    random = np.random.default_rng(0)
    chances = examples.weights / examples.weights.sum(dtype=np.float64)
    mean = chances @ examples.signals
    spread = np.sqrt(chances @ (examples.signals - mean) ** 2) + 0.02
    signals = ((examples.signals - mean) / spread).astype(np.float32)
    count = signals.shape[1]

    shapes = [(count, _MEMBERS * _UNITS), (_MEMBERS * _UNITS,), (_MEMBERS, _UNITS), (_MEMBERS,)]
    scales = [count**-0.5, 0.1, _UNITS**-0.5, 0.1]
    parameters = [
        random.normal(0, scale, shape).astype(np.float32)
        for shape, scale in zip(shapes, scales, strict=True)
    ]
    momenta = [np.zeros_like(parameter) for parameter in parameters]
    variances = [np.zeros_like(parameter) for parameter in parameters]
    batches = random.choice(len(signals), (steps, _BATCH), p=chances / chances.sum())
    jitter = random.normal(0, noise, (64 * _BATCH, count)).astype(np.float32)
    for step, batch in enumerate(batches):
        start = random.integers(len(jitter) - _BATCH)
        jittered = signals[batch] + jitter[start : start + _BATCH]
        gradients = _gradients(parameters, jittered, examples.targets[batch], decay)
        rate = _RATE * min(1, (step + 1) / 100) * (1 - step / steps)
        for parameter, gradient, momentum, variance in zip(
            parameters, gradients, momenta, variances, strict=True
        ):
            momentum += 0.1 * (gradient - momentum)
            variance += 0.01 * (gradient**2 - variance)
            parameter -= rate * momentum / (np.sqrt(variance) + 1e-6)
            # Decay would otherwise shrink unused weights into slow, subnormal numbers.
            parameter[abs(parameter) < 1e-7] = momentum[abs(momentum) < 1e-15] = 0

    hidden, hidden_bias, output, output_bias = parameters
    hidden = hidden / spread[:, None]
    return Combiner(
        np.vstack([hidden, hidden_bias - mean @ hidden]).astype(np.float32),
        np.append(output.ravel() / _MEMBERS, output_bias.mean()).astype(np.float32),
    )


def _gradients(
    parameters: list[Floats], signals: Floats, targets: Floats, decay: float
) -> list[Floats]:
    hidden, hidden_bias, output, output_bias = parameters
    active = np.maximum(signals @ hidden + hidden_bias, 0).reshape(-1, _MEMBERS, _UNITS)
    logits = np.einsum("bmu,mu->bm", active, output) + output_bias
    errors = ((1 + np.tanh(logits / 2)) / 2 - targets[:, None]) / len(signals)
    back = (errors[:, :, None] * output * (active > 0)).reshape(len(signals), -1)
    return [
        signals.T @ back + decay * hidden,
        back.sum(0),
        np.einsum("bm,bmu->mu", errors, active) + decay * output,
        errors.sum(0),
    ]
