"""Fitting one combiner."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.linear_model import LogisticRegression

from newsloom.model.combiner import TREE, Combiner
from newsloom.model.signals import Signals
from training.combiners.examples import Examples, Floats
from training.combiners.perceptron import fit_perceptron
from training.combiners.trees import fit_trees


def fit(
    examples: Examples, signals: Signals, reads: Callable[[str], bool] = bool, trees: int = 120
) -> Combiner:
    """`reads` says, by name, which of the examples' signals the combiner may use."""
    columns = np.flatnonzero([reads(name) for name in signals.names])
    directions = np.array(list(signals.directions.values()))[columns]
    examples = examples._replace(signals=examples.signals[:, columns])
    hidden, output = fit_perceptron(examples)
    if not trees:
        return Combiner(columns=columns, hidden=hidden, output=output, trees=np.zeros(0, TREE))
    forest, start = fit_trees(examples, directions, trees)
    output[-1] += start
    forest["leaves"] /= 2
    output /= 2
    return Combiner(columns=columns, hidden=hidden, output=output, trees=forest)


def fit_logistic(signals: Floats, targets: Sequence[bool]) -> Combiner:
    model = LogisticRegression().fit(signals, targets)
    return linear(np.arange(signals.shape[1]), model.coef_[0], model.intercept_[0])


def linear(columns: NDArray[np.int64], weights: ArrayLike, bias: float) -> Combiner:
    """A combiner whose logit is a weighted sum: one hidden unit passes each of its signs."""
    hidden = np.outer(np.append(weights, bias), (1, -1)).astype(np.float32)
    output = np.array([1, -1, 0], np.float32)
    return Combiner(columns=columns, hidden=hidden, output=output, trees=np.zeros(0, TREE))
