"""Weighted terms, as the papers compare them, and the evidence that a comparison leaves."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Analysed, Kind, Language
from newsloom.arrays.compiled import Record
from newsloom.link import Evidence, SharedTerm
from newsloom.store.profile import WEIGHT_UNIT, ZONES
from newsloom.store.rarity import Rarity

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
# A term as each story labels it, its kind, and its part of their similarity.
Part = tuple[str, str, Kind, float]

# For each kind, whether it is among a story's English terms, or among its words as written.
IN_ENGLISH = np.array([kind <= Kind.NUMBER for kind in Kind])
IN_CHINESE = np.array([kind in (Kind.NUMBER, Kind.NATIVE, Kind.NATIVE_NAME) for kind in Kind])
_TERMS_SHOWN = 16


class Terms(NamedTuple):
    """In ascending order of id."""

    ids: NDArray[np.uint32]
    weights: Floats
    kinds: NDArray[np.uint8]
    labels: Sequence[str] = ()

    @classmethod
    def of_story(cls, analysed: Analysed, rarity: Rarity, kinds: NDArray[np.bool_]) -> Self:
        """TF-IDF weights, by the stream's counts as they stand."""
        vector = analysed.vector
        kept = np.flatnonzero(kinds[vector.kinds])
        weights = vector.weights[kept].astype(float) * rarity.idf(
            analysed.language, vector.ids[kept]
        )
        labels = vector.labels.split("\n")
        return cls(vector.ids[kept], weights, vector.kinds[kept], [labels[at] for at in kept])

    @classmethod
    def of_profile(cls, profile: Record) -> Self:
        terms = profile["terms"][: profile["length"]]
        kinds = terms["cell"] // ZONES
        kept = np.flatnonzero(IN_ENGLISH[kinds])
        return cls(terms["id"][kept], terms["weight"][kept] * float(WEIGHT_UNIT), kinds[kept])

    @property
    def square(self) -> float:
        return float(np.square(self.weights).sum())


class Overlap(NamedTuple):
    """The positions of the terms that two `Terms` share, and each one's part of a similarity."""

    a: Terms
    b: Terms
    in_a: Indices
    in_b: Indices
    parts: Floats

    def scaled(self, factor: float | Floats) -> Self:
        return self._replace(parts=self.parts * factor)

    @property
    def total(self) -> float:
        return float(self.parts.sum())

    def labelled(self) -> list[Part]:
        a, b = self.a, self.b
        return [
            (a.labels[i], b.labels[j], Kind(min(a.kinds[i], b.kinds[j])), part)
            for i, j, part in zip(self.in_a, self.in_b, self.parts.tolist(), strict=True)
        ]


class Words(NamedTuple):
    """A story's bag of words. Two Chinese stories meet as written; other pairs meet in English."""

    english: Terms
    chinese: Terms | None

    @classmethod
    def of(cls, analysed: Analysed, rarity: Rarity) -> Self:
        is_chinese = analysed.language == Language.CHINESE
        chinese = Terms.of_story(analysed, rarity, IN_CHINESE) if is_chinese else None
        return cls(Terms.of_story(analysed, rarity, IN_ENGLISH), chinese)

    def products(self, other: "Words") -> Overlap:
        if self.chinese and other.chinese:
            return products(self.chinese, other.chinese)
        return products(self.english, other.english)


def products(a: Terms, b: Terms) -> Overlap:
    """The parts of the dot product."""
    in_a, in_b = shared_positions(a.ids, b.ids)
    return Overlap(a, b, in_a, in_b, a.weights[in_a] * b.weights[in_b])


def shared_positions(
    a: NDArray[np.unsignedinteger], b: NDArray[np.unsignedinteger]
) -> tuple[Indices, Indices]:
    """Where two ascending arrays of distinct values hold the same value."""
    in_b = b.searchsorted(a)
    in_a = np.flatnonzero(b.take(in_b, mode="clip") == a) if len(b) else in_b[:0]
    return in_a, in_b[in_a]


def evidence_of(components: dict[str, float], overlaps: Iterable[Overlap]) -> Evidence:
    similarity = sum(components.values())
    totals: dict[tuple[str, str], tuple[Kind, float]] = {}
    for a, b, kind, part in chain.from_iterable(map(Overlap.labelled, overlaps)):
        if part > 0:
            first_kind, earlier = totals.get((a, b), (kind, 0.0))
            totals[a, b] = min(first_kind, kind), earlier + part
    ranked = sorted(totals.items(), key=lambda item: -item[1][1])[:_TERMS_SHOWN]
    terms = (SharedTerm(a, b, kind, part / similarity) for (a, b), (kind, part) in ranked)
    return Evidence(tuple(terms), components, similarity)
