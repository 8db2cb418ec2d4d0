"""Huang's language normalisation, which serves every method (4.5 and 6.8)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from newsloom.compiled import Record
from newsloom.papers.settings import LanguageFactors
from newsloom.stream.clusters import Clusters
from newsloom.stream.judge import Judge


def language_factor(a: ArrayLike, b: ArrayLike, factors: LanguageFactors) -> NDArray[np.float64]:
    """Of two shares of English: 1 or 0 for a story, and its stories' mean for an event."""
    less, more = np.minimum(a, b, dtype=float), np.maximum(a, b, dtype=float)
    return np.asarray(
        (1 - more) * factors.chinese + (more - less) * factors.mixed + less * factors.english
    )


class LanguageNormalised:
    """Another judge, with its scores multiplied by the language factor."""

    def __init__(self, judge: Judge, clusters: Clusters, factors: LanguageFactors) -> None:
        self._judge, self._clusters, self._factors = judge, clusters, factors

    def score(
        self, subject: Record, profile: Record, candidates: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        others = self._clusters.table[candidates]
        factors = language_factor(_english_share(subject), _english_share(others), self._factors)
        return (self._judge.score(subject, profile, candidates) * factors).astype(np.float32)


def _english_share(clusters: Record) -> NDArray[np.float64]:
    return np.asarray(1 - clusters["chinese"] / clusters["size"])
