"""B-cubed (Bagga and Baldwin): how well each story's cluster agrees with its label."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np

from newsloom.evaluation.cost import EvaluationError


@dataclass(frozen=True, slots=True)
class BCubed:
    # Means over the labelled stories.
    precision: float
    recall: float
    # The harmonic mean of those two.
    f1: float


def bcubed(labels: Mapping[str, Hashable | None], clusters: Mapping[str, Hashable]) -> BCubed:
    """Score the clusters of the stories in `labels`; any other story is left out.

    A label of None means on none of the labelled topics: such a story is not scored itself,
    but it lowers the precision of the others in its cluster.
    """
    require_clusters(labels, clusters)
    cluster_sizes = Counter(clusters[story] for story in labels)
    cells = Counter(
        (label, clusters[story]) for story, label in labels.items() if label is not None
    )
    label_sizes = Counter(labels.values())
    shared = np.array(list(cells.values()), float)
    precisions = shared / [cluster_sizes[cluster] for _, cluster in cells]
    recalls = shared / [label_sizes[label] for label, _ in cells]
    precision, recall = (float(np.average(each, weights=shared)) for each in (precisions, recalls))
    return BCubed(precision, recall, 2 * precision * recall / (precision + recall))


def require_clusters(
    labels: Mapping[str, Hashable | None], clusters: Mapping[str, Hashable]
) -> None:
    """Refuse a key with no labels, and an output that leaves out some of the key's stories."""
    if all(label is None for label in labels.values()):
        raise EvaluationError("no story in the key has a label")
    if missing := [story for story in labels if story not in clusters]:
        raise EvaluationError(
            f"the output lacks {len(missing):,} of the key's stories, such as {missing[0]!r}"
        )
