"""Fitting one combiner."""

from collections.abc import Sequence

from newsloom.model.combiner import Combiner
from training.combiners.examples import Examples
from training.combiners.perceptron import fit_perceptron
from training.combiners.trees import fit_trees


def fit(examples: Examples, names: Sequence[str]) -> Combiner:
    """`names` are those of the signals."""
    hidden, output = fit_perceptron(examples)
    trees, start = fit_trees(examples, names)
    output[-1] += start
    trees["leaves"] /= 2
    output /= 2
    return Combiner(hidden, output, trees)
