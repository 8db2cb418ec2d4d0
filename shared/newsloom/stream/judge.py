"""Judges say how well a story or cluster fits other clusters of one level."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from newsloom.combiner import Combiner
from newsloom.compiled import Record
from newsloom.stream.affinity import measure_affinity
from newsloom.stream.clusters import Clusters


class Judge(Protocol):
    """Must be a pure function of the trackers' state: a restart may come between any two calls."""

    def score(
        self, subject: Record, profile: Record, candidates: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        """From 0 to 1 for each candidate slot. `subject` is a `CLUSTER`, with its `PROFILE`."""
        ...


class LearnedJudge:
    """Estimates the cost of keeping two sides apart, as a share of both choices' costs."""

    def __init__(self, clusters: Clusters, combiner: Combiner) -> None:
        self._clusters, self._combiner = clusters, combiner

    def signals(
        self, subject: Record, profile: Record, candidates: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        clusters, window = self._clusters, self._clusters.window
        return measure_affinity(
            window.stories,
            window.profiles,
            window.rarity.counts,
            clusters.table,
            clusters.centroids,
            clusters.slot_of_row,
            subject,
            profile,
            candidates,
        )

    def score(
        self, subject: Record, profile: Record, candidates: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        return self._combiner(self.signals(subject, profile, candidates))
