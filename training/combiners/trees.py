"""Fitting boosted trees, and laying them out as a combiner reads them."""

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier

from newsloom.arrays.compiled import Record, Table
from newsloom.model.combiner import DEPTH, FORKS, TREE
from training.combiners.examples import Examples

_DRAWS = 120_000


def fit_trees(examples: Examples, directions: NDArray[np.int64], count: int) -> tuple[Table, float]:
    """The trees, and the logit from which they start."""
    random = np.random.default_rng(0)
    signals, targets = examples.draw(_DRAWS, random)
    model = HistGradientBoostingClassifier(
        max_iter=count,
        learning_rate=12 / count,
        max_depth=DEPTH,
        max_leaf_nodes=16,
        min_samples_leaf=150,
        max_features=0.2,
        max_bins=63,
        l2_regularization=10,
        monotonic_cst=directions,
        early_stopping=False,
        random_state=0,
    ).fit(signals, targets > random.random(len(targets)))
    trees = np.zeros(count, TREE)
    for tree, (predictor,) in zip(trees, model._predictors, strict=True):
        _lay_out(predictor.nodes, 0, tree, 0)
    return trees, float(model._baseline_prediction.item())


def _lay_out(nodes: Table, index: int, tree: Record, place: int) -> None:
    node = nodes[index]
    if place >= FORKS:
        tree["leaves"][place - FORKS] = node["value"]
        return
    # A leaf that comes early is copied down to the last level.
    children = (index, index) if node["is_leaf"] else (node["left"], node["right"])
    tree["signals"][place], tree["cuts"][place] = node["feature_idx"], node["num_threshold"]
    for offset, child in enumerate(children, 1):
        _lay_out(nodes, child, tree, 2 * place + offset)
