"""Fit the tagger's conditional random field, by AdaGrad on the likelihood of the right tags."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import compiled
from newsloom.arrays.lines import Indices
from newsloom.text.name_features import REACH, Part
from newsloom.text.tagger import KINDS, PARTS, TAGS, WIDTH

Floats = NDArray[np.float32]

_RATE = 0.08
# Rare features, which would only memorise their few examples, are held back by this.
_INERTIA = 0.3
# A unit that is tagged this well already is passed over, which saves most of the time.
_NEGLIGIBLE = 0.003


class Examples(NamedTuple):
    """Texts, end to end."""

    # For each unit: the number of each of its features, or -1; and its tag, or -1.
    features: NDArray[np.int32]
    tags: NDArray[np.int8]
    # Where each text's units start, and where the last text's end.
    starts: Indices


def fit(examples: Examples, texts: Indices, epochs: int, dropout: NDArray[np.float64]) -> Floats:
    """The mean weights of the later epochs. `dropout` is how often each column is hidden."""
    weights = np.zeros((examples.features.max() + 1, WIDTH), np.float32)
    squares = np.full_like(weights, _INERTIA)
    total, random = np.zeros_like(weights), np.random.default_rng(0)
    for epoch in range(epochs):
        for text in random.permutation(texts):
            units = slice(examples.starts[text], examples.starts[text + 1])
            features = examples.features[units]
            # A word is hidden throughout a text, as if it had never been met.
            shown = random.random(1024)[features % 1024] >= dropout
            _learn(np.where(shown, features, np.int32(-1)), examples.tags[units], weights, squares)
        if epoch >= epochs // 2:
            total += weights
    total /= epochs - epochs // 2
    return total


@compiled
def _learn(
    features: NDArray[np.int32], tags: NDArray[np.int8], weights: Floats, squares: Floats
) -> None:
    size, width = len(tags), weights.shape[1]
    scores = np.zeros((size + 2 * REACH + 1) * TAGS, np.float32)
    for at in range(size):
        window = scores[at * TAGS : at * TAGS + width]
        for row in features[at]:
            if row >= 0:
                for cell in range(width):
                    window[cell] += weights[row, cell]
    errors = np.zeros((size + 2 * REACH + 1, TAGS), np.float32)
    errors[REACH : REACH + size] = _marginals(scores.reshape(errors.shape)[REACH : REACH + size])
    for at, tag in enumerate(tags):
        if tag >= 0:
            errors[at + REACH, tag] -= 1
    for at in range(size):
        window = errors.ravel()[at * TAGS : at * TAGS + width]
        if np.dot(window, window) > _NEGLIGIBLE**2:
            for row in features[at]:
                if row >= 0:
                    own, sums = weights[row], squares[row]
                    for cell in range(width):
                        sums[cell] += window[cell] * window[cell]
                        own[cell] -= np.float32(_RATE) * window[cell] / np.sqrt(sums[cell])


@compiled
def _marginals(scores: Floats) -> NDArray[np.float64]:
    """The chance of each tag at each unit. A state is the kind of the open name; the last, none."""
    size, odds = len(scores), np.exp(scores.astype(np.float64))
    forward, scales = np.zeros((size + 1, KINDS + 1)), np.empty(size)
    forward[0, KINDS] = 1
    for at in range(size):
        before, after = forward[at], forward[at + 1]
        after[KINDS] = before[KINDS]
        for kind in range(KINDS):
            first, middle, last, whole = odds[at, kind * PARTS : (kind + 1) * PARTS]
            after[KINDS] += before[KINDS] * whole + before[kind] * last
            after[kind] = before[KINDS] * first + before[kind] * middle
        scales[at] = after.sum()
        after /= scales[at]
    backward = np.zeros(KINDS + 1)
    backward[KINDS] = 1 / forward[size, KINDS]
    for at in range(size - 1, -1, -1):
        backward /= scales[at]
        closed = backward[KINDS]
        for kind in range(KINDS):
            chances = odds[at, kind * PARTS : (kind + 1) * PARTS]
            first, middle = (
                chances[Part.FIRST] * backward[kind],
                chances[Part.MIDDLE] * backward[kind],
            )
            last, whole = chances[Part.LAST] * closed, chances[Part.WHOLE] * closed
            chances[Part.FIRST], chances[Part.WHOLE] = (
                forward[at, KINDS] * first,
                forward[at, KINDS] * whole,
            )
            chances[Part.MIDDLE], chances[Part.LAST] = (
                forward[at, kind] * middle,
                forward[at, kind] * last,
            )
            backward[kind] = middle + last
            backward[KINDS] += first + whole
    return odds
