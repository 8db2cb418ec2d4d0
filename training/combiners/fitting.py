"""Fitting one combiner."""

from collections.abc import Callable

import numpy as np

from newsloom.model.combiner import Combiner
from newsloom.model.signals import Signals
from training.combiners.examples import Examples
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
    forest, start = fit_trees(examples, directions, trees)
    output[-1] += start
    forest["leaves"] /= 2
    output /= 2
    return Combiner(columns, hidden, output, forest)
