"""Why two stories look alike: the terms that they share, and each component's part."""

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind
from newsloom.arrays.compiled import Table, compiled
from newsloom.link import Evidence, SharedTerm
from newsloom.store.index import rank_among
from newsloom.store.profile import (
    CELLS,
    CHANNEL,
    ZONES,
    channel_shares,
    match,
    new_matches,
    weight_of,
)
from newsloom.store.window import Window

_KINDS = tuple(Kind)
_COMPONENTS = tuple(kind.name.lower() for kind in Kind)
_PAIR = int(Kind.PAIR)
_TERMS_SHOWN = 16


def explain(window: Window, row_a: int, row_b: int) -> Evidence:
    terms, parts, components = _shared(window.profiles, row_a, row_b)
    similarity = float(components.sum())
    labels_a, labels_b = window.labels[row_a].split("\n"), window.labels[row_b].split("\n")
    if labels_a == [""] or labels_b == [""]:
        # The story was read by a pipeline that kept no labels.
        terms, parts = terms[:0], parts[:0]
    # Two Chinese stories share a word both as written and as glossed: it is shown once.
    shown: dict[tuple[str, str], tuple[int, float]] = {}
    for (i, j, kind), part in zip(terms.tolist(), parts.tolist(), strict=True):
        labels = labels_a[i], labels_b[j]
        first_kind, earlier = shown.get(labels, (kind, 0.0))
        shown[labels] = min(first_kind, kind), earlier + part
    ranked = sorted(shown.items(), key=lambda item: -item[1][1])[:_TERMS_SHOWN]
    return Evidence(
        tuple(SharedTerm(a, b, _KINDS[kind], part / similarity) for (a, b), (kind, part) in ranked),
        dict(zip(_COMPONENTS, components.tolist(), strict=True)),
        similarity,
    )


@compiled
def _shared(
    profiles: Table, row_a: int, row_b: int
) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.float64]]:
    """The weightiest shared words (positions and kind), their parts, and the parts by kind."""
    a, b, matches = profiles[row_a], profiles[row_b], new_matches()
    shares, count = channel_shares(a, b), match(a, b, matches)
    terms, parts = np.empty((count, 3), np.int64), np.empty(count)
    components = np.zeros(CELLS // ZONES)
    words = 0
    for index in range(count):
        i, j = matches[0, index], matches[1, index]
        # Names come first among the kinds, so a word counts as a name if either story says so.
        cell = min(a.cells[i], b.cells[j])
        part = shares[CHANNEL[cell]] * weight_of(a, i) * weight_of(b, j)
        components[cell // ZONES] += part
        if cell // ZONES != _PAIR:
            terms[words, 0], terms[words, 1], terms[words, 2] = i, j, cell // ZONES
            parts[words] = part
            words += 1
    best, scores = np.zeros(2 * _TERMS_SHOWN, np.int64), np.zeros(2 * _TERMS_SHOWN, np.float32)
    for word in range(words):
        rank_among(best, scores, word, parts[word])
    best = best[: np.count_nonzero(scores)]
    return terms[best], parts[best], components
