"""The signals that two profiles give by themselves: where, and how much, their terms overlap."""

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import MAX_TERMS, Kind
from newsloom.compiled import Record, compiled
from newsloom.stream.profile import (
    BODY,
    CELLS,
    CHANNEL,
    COMMON,
    PAIRS,
    TITLE,
    ZONES,
    channel_shares,
    language_gap,
    match,
)

_KIND, _ZONE = np.divmod(np.arange(CELLS), ZONES)
_NAME_KINDS = [Kind.PERSON, Kind.PLACE, Kind.ORGANISATION, Kind.NATIVE_NAME]
_WORDS = CHANNEL != PAIRS
# A facet is a set of cells in which the overlap is measured.
_FACETS = {
    "words": _WORDS,
    "names": np.isin(_KIND, _NAME_KINDS),
    "content": np.isin(_KIND, [Kind.CONTENT, Kind.NATIVE]),
    "people": _KIND == Kind.PERSON,
    "places": _KIND == Kind.PLACE,
    "numbers": _KIND == Kind.NUMBER,
    "pairs": _KIND == Kind.PAIR,
    "title": _WORDS & (_ZONE == TITLE),
    "lead": _WORDS & (_ZONE != BODY),
    "lead names": np.isin(_KIND, _NAME_KINDS) & (_ZONE != BODY),
}
_FACET_COUNT = len(_FACETS)
_IN_FACET = np.stack(list(_FACETS.values()), axis=1).astype(np.float32)

OVERLAP_SIGNALS = (
    "similarity",
    "similarity in English",
    "weightiest shared term",
    "shared terms",
    "language gap",
    "both Chinese",
    "fewer terms",
    "more terms",
    *(
        f"{facet}: {measure}"
        for facet in _FACETS
        for measure in ("cosine", "less covered", "more covered", "weight")
    ),
)
OVERLAP = len(OVERLAP_SIGNALS)


@compiled
def measure_overlap(
    a: Record, b: Record, matches: NDArray[np.int32], out: NDArray[np.float32]
) -> float:
    """Fill `out` with `OVERLAP_SIGNALS`, the same in either order. Returns the similarity.

    Roots spread out the small values among which most decisions are made.
    """
    shares = channel_shares(a, b)
    sums = np.zeros((5, _FACET_COUNT), np.float32)
    product, covered_a, covered_b, mass_a, mass_b = sums[0], sums[1], sums[2], sums[3], sums[4]
    total = in_english = weightiest = 0.0
    count = match(a, b, matches)
    for index in range(count):
        i, j = matches[index, 0], matches[index, 1]
        cell_a, cell_b = a.cells[i], b.cells[j]
        weight_a, weight_b = a.weights[i], b.weights[j]
        share = np.float32(shares[CHANNEL[cell_a]])
        total += share * weight_a * weight_b
        weightiest = max(weightiest, share * weight_a * weight_b)
        in_english += weight_a * weight_b * (CHANNEL[cell_a] == COMMON)
        for facet in range(_FACET_COUNT):
            in_a, in_b = weight_a * _IN_FACET[cell_a, facet], weight_b * _IN_FACET[cell_b, facet]
            product[facet] += share * (in_a * in_b)
            covered_a[facet] += share * (in_a * in_a)
            covered_b[facet] += share * (in_b * in_b)
    for cell in range(CELLS):
        share = np.float32(shares[CHANNEL[cell]])
        for facet in range(_FACET_COUNT):
            mass_a[facet] += share * a.mass[cell] * _IN_FACET[cell, facet]
            mass_b[facet] += share * b.mass[cell] * _IN_FACET[cell, facet]

    out[0], out[1], out[2] = np.sqrt(total), np.sqrt(in_english), np.sqrt(weightiest)
    out[3] = np.sqrt(count / (1 + np.sqrt(a.length * b.length)))
    out[4], out[5] = language_gap(a, b), min(a.chinese, b.chinese)
    out[6] = np.sqrt(min(a.length, b.length) / MAX_TERMS)
    out[7] = np.sqrt(max(a.length, b.length) / MAX_TERMS)
    for facet in range(_FACET_COUNT):
        of_a, of_b = mass_a[facet] + 1e-6, mass_b[facet] + 1e-6
        cover_a, cover_b = covered_a[facet] / of_a, covered_b[facet] / of_b
        first = 8 + 4 * facet
        out[first] = np.sqrt(product[facet] / np.sqrt(of_a * of_b))
        out[first + 1] = np.sqrt(min(cover_a, cover_b))
        out[first + 2] = np.sqrt(max(cover_a, cover_b))
        out[first + 3] = np.sqrt(min(of_a, of_b))
    return total
