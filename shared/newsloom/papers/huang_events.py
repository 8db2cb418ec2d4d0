"""Huang's judge of events: similarity to the centroid, adjusted for time (4.1 to 4.4)."""

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Record
from newsloom.config.papers import HuangEventSettings
from newsloom.papers.components import as_row, unit_components, weighted_cosines
from newsloom.papers.terms import Terms
from newsloom.store.clusters import Clusters
from newsloom.store.graph import DAY


def time_factor(gap: float, days: float, floor: float) -> float:
    """Falls in a line from 1 towards `floor`, and is 0 from a gap of `days`."""
    return 1 + gap / days * (floor - 1) if gap < days else 0.0


class CentroidScorer:
    def __init__(self, clusters: Clusters, settings: HuangEventSettings) -> None:
        self._clusters, self._settings = clusters, settings
        self._weights = as_row(settings.weights)

    def score(
        self, subject: Record, profile: Record, candidates: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        terms = unit_components(Terms.of_profile(profile))
        scores = np.zeros(len(candidates), np.float32)
        for index, slot in enumerate(candidates.tolist()):
            if nearness := self._nearness(subject, self._clusters.table[slot]):
                centroid = unit_components(Terms.of_profile(self._clusters.profile_in(slot)))
                similarity = weighted_cosines(terms, centroid, self._weights).total
                scores[index] = min(similarity, 1.0) * nearness
        return scores

    def _nearness(self, a: Record, b: Record) -> float:
        settings = self._settings
        if not (settings.time_adjustment and a["dated"] and b["dated"]):
            return 1.0
        gap = abs(a["time_sum"] / a["dated"] - b["time_sum"] / b["dated"]) / DAY
        return time_factor(gap, settings.days, settings.time_floor)
