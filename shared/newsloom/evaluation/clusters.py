"""TDT's detection cost of clusters: each label is scored against the cluster that suits it best."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from newsloom.evaluation.bcubed import BCubed, bcubed, require_clusters
from newsloom.evaluation.cost import TDT, CostModel, Errors
from newsloom.evaluation.links import Weighting

Labels = Mapping[str, str | None]


@dataclass(frozen=True, slots=True)
class Match:
    label: str
    # None if every cluster costs more than missing the label altogether.
    cluster: Hashable | None
    # How many stories have the label.
    stories: int
    errors: Errors


@dataclass(frozen=True, slots=True)
class ClusterScore:
    stories: int
    errors: Errors
    bcubed: BCubed
    matches: tuple[Match, ...]


def score_clusters(
    labels: Labels,
    clusters: Mapping[str, Hashable],
    weighting: Weighting = Weighting.TOPIC,
    model: CostModel = TDT,
) -> ClusterScore:
    """Score the stories in `labels`, where None means on none of the labelled topics.

    Weighting by pair needs no mapping: two stories are linked if they share a cluster.
    """
    matches = best_matches(labels, clusters, model)
    if weighting == Weighting.PAIR:
        miss, false_alarm = _pair_errors(labels, clusters)
    else:
        targets = np.array([match.stories for match in matches])
        by_story = weighting == Weighting.STORY
        miss = _mean([match.errors.miss for match in matches], targets if by_story else None)
        false_alarm = _mean(
            [match.errors.false_alarm for match in matches],
            np.maximum(len(labels) - targets, 1) if by_story else None,
        )
    errors = Errors(miss, false_alarm, float(model.normalised(miss, false_alarm)))
    return ClusterScore(len(labels), errors, bcubed(labels, clusters), tuple(matches))


def best_matches(
    labels: Labels, clusters: Mapping[str, Hashable], model: CostModel = TDT
) -> list[Match]:
    """For each label, the cluster of least cost. Several labels may take the same cluster."""
    require_clusters(labels, clusters)
    label_sizes = Counter(label for label in labels.values() if label is not None)
    cluster_sizes = Counter(clusters[story] for story in labels)
    nothing = Errors(1.0, 0.0, float(model.normalised(1, 0)))
    best = {label: Match(label, None, size, nothing) for label, size in label_sizes.items()}
    cells = Counter((label, clusters[story]) for story, label in labels.items())
    for (label, cluster), shared in cells.items():
        if label is None:
            continue
        size = label_sizes[label]
        miss = 1 - shared / size
        false_alarm = (cluster_sizes[cluster] - shared) / max(len(labels) - size, 1)
        cost = float(model.normalised(miss, false_alarm))
        if cost < best[label].errors.cost:
            best[label] = Match(label, cluster, size, Errors(miss, false_alarm, cost))
    return list(best.values())


def _pair_errors(labels: Labels, clusters: Mapping[str, Hashable]) -> tuple[float, float]:
    """Over the pairs with a labelled story: of two unlabelled ones, nothing is known."""
    labelled = {story: label for story, label in labels.items() if label is not None}
    unlabelled = labels.keys() - labelled.keys()
    targets = _pairs(labelled.values())
    trials = _pairs(0 for _ in labels) - _pairs(0 for _ in unlabelled)
    found = _pairs((label, clusters[story]) for story, label in labelled.items())
    said = _pairs(map(clusters.get, labels)) - _pairs(map(clusters.get, unlabelled))
    return (targets - found) / max(targets, 1), (said - found) / max(trials - targets, 1)


def _pairs(groups: Iterable[Hashable]) -> int:
    """How many pairs of items are in the same group."""
    return sum(size * (size - 1) // 2 for size in Counter(groups).values())


def _mean(values: list[float], weights: np.ndarray | None) -> float:
    return float(np.average(values, weights=weights))
