"""Fitting several small perceptrons side by side, whose logits are averaged."""

import numpy as np

from training.combiners.examples import Examples, Floats

_MEMBERS, _UNITS = 4, 16
_BATCH = 256
_RATE = 4e-3


def fit_perceptron(
    examples: Examples, *, steps: int = 6000, decay: float = 7e-4, noise: float = 0.15
) -> tuple[Floats, Floats]:
    """A combiner's `hidden` and `output`, which minimise the log loss by Adam.

    The labelled sets hold few distinct happenings, so weights decay and signals are jittered.
    """
    random = np.random.default_rng(0)
    signals, targets = examples.draw(steps * _BATCH, random)
    mean, spread = signals[:50_000].mean(0), signals[:50_000].std(0) + 0.02
    count = signals.shape[1]

    shapes = [(count, _MEMBERS * _UNITS), (_MEMBERS * _UNITS,), (_MEMBERS, _UNITS), (_MEMBERS,)]
    scales = [count**-0.5, 0.1, _UNITS**-0.5, 0.1]
    parameters = [
        random.normal(0, scale, shape).astype(np.float32)
        for shape, scale in zip(shapes, scales, strict=True)
    ]
    momenta = [np.zeros_like(parameter) for parameter in parameters]
    variances = [np.zeros_like(parameter) for parameter in parameters]
    jitter = random.normal(0, noise, (64 * _BATCH, count)).astype(np.float32)
    for step in range(steps):
        batch, start = slice(step * _BATCH, (step + 1) * _BATCH), random.integers(63 * _BATCH)
        jittered = (signals[batch] - mean) / spread + jitter[start : start + _BATCH]
        gradients = _gradients(parameters, jittered, targets[batch], decay)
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
    return (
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
