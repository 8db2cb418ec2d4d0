"""Scorers say how well a story or cluster fits other clusters of one level."""

from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from newsloom.arrays.compiled import Record
from newsloom.config.papers import LanguageFactors
from newsloom.decisions import Level
from newsloom.model.combiner import Combiner
from newsloom.model.pairs import model_for
from newsloom.model.signals.clusters import measure_affinity
from newsloom.store.clusters import Clusters


class Scorer(Protocol):
    """Must be a pure function of the trackers' state: a restart may come between any two calls."""

    def score(
        self, subject: Record, profile: Record, candidates: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        """From 0 to 1 for each candidate slot. `subject` is a `CLUSTER`, with its `PROFILE`."""
        ...


class LearnedScorer:
    """Estimates the share of the two sides' stories that belong together."""

    def __init__(self, clusters: Clusters, level: Level, combiner: Combiner) -> None:
        self._clusters, self._level, self._combiner = clusters, level, combiner

    def signals(
        self, subject: Record, profile: Record, candidates: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        clusters, window = self._clusters, self._clusters.window
        model = model_for(window, self._level)
        return measure_affinity(clusters.arrays, subject, profile, candidates, model)

    def score(
        self, subject: Record, profile: Record, candidates: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        return self._combiner(self.signals(subject, profile, candidates))


def language_factor(a: ArrayLike, b: ArrayLike, factors: LanguageFactors) -> NDArray[np.float64]:
    """Of two shares of English: 1 or 0 for a story, and its stories' mean for an event."""
    less, more = np.minimum(a, b, dtype=float), np.maximum(a, b, dtype=float)
    return np.asarray(
        (1 - more) * factors.chinese + (more - less) * factors.mixed + less * factors.english
    )


class LanguageNormalised:
    """Another scorer, with its scores multiplied by the language factor."""

    def __init__(self, scorer: Scorer, clusters: Clusters, factors: LanguageFactors) -> None:
        self._scorer, self._clusters, self._factors = scorer, clusters, factors

    def score(
        self, subject: Record, profile: Record, candidates: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        others = self._clusters.table[candidates]
        factors = language_factor(_english_share(subject), _english_share(others), self._factors)
        return (self._scorer.score(subject, profile, candidates) * factors).astype(np.float32)


def _english_share(clusters: Record) -> NDArray[np.float64]:
    return np.asarray(1 - clusters["chinese"] / clusters["size"])
