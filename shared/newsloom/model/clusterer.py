"""What events and topics have in common: clusters, a scorer, and rules to join and merge by."""

from typing import NamedTuple

import numpy as np

from newsloom.arrays.compiled import Record
from newsloom.decisions import Fit, Level, Merge
from newsloom.errors import NotFoundError
from newsloom.model.scorers import Scorer
from newsloom.store.clusters import Clusters
from newsloom.store.corrections import Corrections
from newsloom.store.snapshot import State

_CANDIDATES = 4
# A cluster is worth listing, and testing for a merge, from this share of the threshold.
_PLAUSIBLE = 0.15
_MERGES_TRIED = 2


class Choice(NamedTuple):
    home: Fit
    merges: tuple[Merge, ...] = ()
    alternatives: tuple[Fit, ...] = ()


class Clusterer:
    def __init__(
        self,
        level: Level,
        clusters: Clusters,
        scorer: Scorer,
        corrections: Corrections,
        threshold: float,
        merge_threshold: float,
        *,
        thorough: bool,
    ) -> None:
        self.level, self.clusters, self.scorer = level, clusters, scorer
        self.threshold, self.merge_threshold = threshold, merge_threshold
        # Whether faint candidates are scored too. The learned scorers almost never choose one.
        self.thorough = thorough
        self._corrections = corrections

    def rank(self, row: int) -> list[Fit]:
        """How well the story in `row` fits its neighbours' clusters: best, then oldest, first."""
        clusters = self.clusters
        candidates = clusters.host(row, _CANDIDATES, self.thorough)
        if not len(candidates):
            return []
        profile = clusters.window.profile(row)
        scores = self.scorer.score(clusters.table[0], profile, candidates).tolist()
        fits = map(Fit, clusters.ids[candidates].tolist(), scores)
        return sorted(fits, key=lambda fit: (-fit.score, fit.id))

    def best(self, fits: list[Fit]) -> Fit:
        """The cluster to join, or a new one."""
        if fits and fits[0].score >= self.threshold:
            return fits[0]
        return Fit(self.clusters.next_id, 1.0)

    def choose(self, home: Fit, fits: list[Fit]) -> Choice:
        """Settle in `home`, merging it with a runner-up if the two turn out to be one."""
        floor = self.threshold * _PLAUSIBLE
        others = [fit for fit in fits if fit.id != home.id and fit.score >= floor]
        for other in others[:_MERGES_TRIED]:
            if self._are_one(home.id, other.id):
                merge = self.merger(home.id, other.id)
                others.remove(other)
                return Choice(Fit(merge.into, home.score), (merge,), tuple(others))
        return Choice(home, (), tuple(others))

    def fit(self, subject: Record, profile: Record, cluster: int) -> float:
        slots = np.array([self.clusters.slot_of(cluster)])
        return float(self.scorer.score(subject, profile, slots)[0])

    def merger(self, a: int, b: int) -> Merge:
        return Merge(self.level, min(a, b), max(a, b))

    def are_apart(self, a: int, b: int) -> bool:
        """Whether an editor has parted two clusters."""
        return self._corrections.keeps_apart(self.level, a, b)

    def resolve(self, cluster: int) -> int:
        """What an id that a user gave has become, through merges."""
        if not 0 < cluster < self.clusters.next_id:
            raise NotFoundError(f"there is no {self.level} {cluster}")
        return self.clusters.resolve(cluster)

    def requested(self, merge: Merge) -> tuple[Merge, ...]:
        """What a user's merge comes to: nothing, if the two are one already."""
        a, b = self.resolve(merge.into), self.resolve(merge.absorbed)
        return (self.merger(a, b),) if a != b else ()

    def _are_one(self, a: int, b: int) -> bool:
        clusters = self.clusters
        if self.merge_threshold == 1 or not clusters.slot_of(a):
            return False
        if clusters.size_of(a) > clusters.size_of(b):
            a, b = b, a
        return self.fit(*clusters.view(a), b) > self.merge_threshold and not self.are_apart(a, b)

    def state(self) -> State:
        return {"clusters": self.clusters.state()}

    def restore(self, state: State) -> None:
        self.clusters.restore(state["clusters"])
