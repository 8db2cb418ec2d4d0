"""Why two stories look alike, and what speaks against it."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind, Name
from newsloom.arrays.compiled import compiled
from newsloom.link import Difference, Evidence, SharedTerm
from newsloom.store.graph import WindowArrays, profile_of
from newsloom.store.labels import unpack_labels
from newsloom.store.profile import (
    BODY,
    CHANNEL,
    ZONES,
    channel_shares,
    match,
    weight_of,
)
from newsloom.store.window import Window

_KINDS = tuple(Kind)
_COMPONENTS = tuple(kind.name.lower() for kind in Kind)
_NAME_KINDS = (Kind.PERSON, Kind.PLACE, Kind.ORGANISATION, Kind.NATIVE_NAME)
_TERMS_SHOWN, _DIFFERENCES_SHOWN = 16, 4


class _Wording:
    """A story's terms and names as it writes them. It has none if it was read without labels."""

    def __init__(self, window: Window, row: int) -> None:
        self.labels, names = unpack_labels(window.labels[row])
        self.names = [name for name in names if not name.credit]
        self._cells = window.profile(row)["terms"]["cell"][: len(self.labels)]

    def whole(self, term: int, kind: Kind) -> str:
        """The term's label; for a part of a name, that name."""
        label = self.labels[term]
        names = (name.text for name in self.names if _holds(name.text, label))
        return next(names, label) if kind in _NAME_KINDS else label

    def unshared(self, shared: list[int], other: "_Wording") -> dict[Kind, tuple[str, ...]]:
        """By kind, the names that the other story lacks, and such numbers of the opening."""
        words = {self.labels[term] for term in shared}
        found: dict[Kind, list[str]] = {kind: [] for kind in Kind}
        for name in self.names:
            if not (_is_written(name, words) or any(_agree(name, its) for its in other.names)):
                found[name.kind].append(name.text)
        for zone in range(BODY):
            at = np.flatnonzero(self._cells == Kind.NUMBER * ZONES + zone).tolist()
            found[Kind.NUMBER] += [self.labels[term] for term in at if term not in shared]
        return {
            kind: tuple(dict.fromkeys(texts))[:_DIFFERENCES_SHOWN] for kind, texts in found.items()
        }


def _holds(name: str, word: str) -> bool:
    if word not in name:
        return False
    return not word.isascii() or bool(re.search(rf"(?<![A-Za-z]){re.escape(word)}(?![a-z])", name))


def _is_written(name: Name, words: set[str]) -> bool:
    """Whether a name is among the shared words. "Halvern Bank" is not, by "Bank" alone."""
    held = tuple(word for word in words if word and _holds(name.text, word))
    return name.text.endswith(held) if name.kind is Kind.PERSON else name.text.startswith(held)


def _agree(a: Name, b: Name) -> bool:
    """The same entity, or a place and one that it lies in."""
    return bool(a.label) and (a.label == b.label or a.label in b.within or b.label in a.within)


def explain(window: Window, row_a: int, row_b: int) -> Evidence:
    shared, parts = _shared(window.arrays, row_a, row_b)
    components = np.bincount(shared[:, 2], parts, len(Kind))
    similarity = float(components.sum())
    a, b = _Wording(window, row_a), _Wording(window, row_b)
    terms: tuple[SharedTerm, ...] = ()
    differences: tuple[Difference, ...] = ()
    if a.labels and b.labels:
        words = np.flatnonzero(shared[:, 2] != Kind.PAIR)
        best = words[np.argsort(-parts[words], kind="stable")[: 2 * _TERMS_SHOWN]]
        terms = tuple(_terms(a, b, shared[best].tolist(), (parts[best] / similarity).tolist()))
        only_a, only_b = (
            a.unshared(shared[words, 0].tolist(), b),
            b.unshared(shared[words, 1].tolist(), a),
        )
        # What one story alone gives is a detail that the other leaves out.
        rivals = (kind for kind in Kind if only_a[kind] and only_b[kind])
        differences = tuple(Difference(kind, only_a[kind], only_b[kind]) for kind in rivals)
    by_name = dict(zip(_COMPONENTS, components.tolist(), strict=True))
    return Evidence(terms, by_name, similarity, differences)


def _terms(
    a: _Wording, b: _Wording, shared: list[list[int]], shares: list[float]
) -> Iterator[SharedTerm]:
    """The parts of a name are shown as one, and so are a Chinese word and its glosses."""
    shown: dict[tuple[str, str], tuple[Kind, float]] = {}
    for (i, j, number), share in zip(shared, shares, strict=True):
        kind = _KINDS[number]
        labels = a.whole(i, kind), b.whole(j, kind)
        first_kind, earlier = shown.get(labels, (kind, 0.0))
        shown[labels] = min(first_kind, kind), earlier + share
    for labels, (kind, share) in sorted(shown.items(), key=lambda item: -item[1][1])[:_TERMS_SHOWN]:
        yield SharedTerm(*labels, kind, share)


@compiled
def _shared(
    window: WindowArrays, row_a: int, row_b: int
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """For each shared term: its two positions and its kind, and its part of the similarity."""
    a, b, matches = profile_of(window, row_a), profile_of(window, row_b), window.matches
    shares, count = channel_shares(a, b), match(a, b, matches)
    terms, parts = np.empty((count, 3), np.int64), np.empty(count)
    for index in range(count):
        i, j = matches[0, index], matches[1, index]
        # Names come first among the kinds, so a word counts as a name if either story says so.
        cell = min(a.terms[i].cell, b.terms[j].cell)
        terms[index, 0], terms[index, 1], terms[index, 2] = i, j, cell // ZONES
        parts[index] = shares[CHANNEL[cell]] * weight_of(a, i) * weight_of(b, j)
    return terms, parts
