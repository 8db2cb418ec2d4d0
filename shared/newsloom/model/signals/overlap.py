"""The signals that two profiles give: where and how much their terms overlap."""

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import MAX_TERMS, Kind
from newsloom.arrays.compiled import Record, compiled
from newsloom.model.signals import EITHER, FOR, Signals
from newsloom.store.graph import WindowArrays
from newsloom.store.profile import (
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
    weight_of,
)
from newsloom.store.rarity import stories_counted

_KIND, _ZONE = np.divmod(np.arange(CELLS), ZONES)
_NAME_KINDS = [Kind.PERSON, Kind.PLACE, Kind.ORGANISATION, Kind.NATIVE_NAME]
_WORDS = CHANNEL != PAIRS
# A facet is a set of cells in which the overlap is measured.
_FACETS = {
    "words": _WORDS,
    "names": np.isin(_KIND, _NAME_KINDS),
    "people": _KIND == Kind.PERSON,
    "places": _KIND == Kind.PLACE,
    "numbers": _KIND == Kind.NUMBER,
    "pairs": _KIND == Kind.PAIR,
    "title": _WORDS & (_ZONE == TITLE),
    "lead": _WORDS & (_ZONE != BODY),
}
_FACET_COUNT = len(_FACETS)
_IN_FACET = np.stack(list(_FACETS.values()), axis=1).astype(np.float32)
# The cell in which a shared term counts: as a name if either side says so, in the later zone.
_MEETING = (np.minimum.outer(_KIND, _KIND) * ZONES + np.maximum.outer(_ZONE, _ZONE)).astype(
    np.uint8
)

_FACET = Signals(cosine=FOR, less_covered=FOR, more_covered=FOR, weight=EITHER)
OVERLAP = Signals(
    similarity=FOR,
    similarity_in_english=FOR,
    weightiest_shared_term=FOR,
    shared_terms=FOR,
    language_gap=EITHER,
    both_chinese=EITHER,
    fewer_terms=EITHER,
    more_terms=EITHER,
    shared_terms_however_light=FOR,
    stories_read=EITHER,
    **dict.fromkeys(_FACETS, _FACET),
)
# Until about this many stories are read, rarity is a guess and a story's true mates may be missing.
_SETTLED = 2000


@compiled
def measure_overlap(window: WindowArrays, a: Record, b: Record, out: Record) -> tuple[float, int]:
    """Fill `out` with `OVERLAP`, the same in either order.

    Returns the similarity, and how many shared terms it has left in the window's `matches`.
    Roots spread out the small values among which most decisions are made.
    """
    shares, matches = channel_shares(a, b), window.matches
    # By cell: the products of the shared terms, and how much of each side's mass they are.
    cells = np.zeros((3, CELLS), np.float32)
    total = in_english = greatest = roots = 0.0
    count = match(a, b, matches)
    for index in range(count):
        i, j = matches[0, index], matches[1, index]
        cell_a, cell_b = a.terms[i].cell, b.terms[j].cell
        weight_a, weight_b = weight_of(a, i), weight_of(b, j)
        cells[0, _MEETING[cell_a, cell_b]] += weight_a * weight_b
        cells[1, cell_a] += weight_a * weight_a
        cells[2, cell_b] += weight_b * weight_b
        greatest = max(greatest, shares[CHANNEL[cell_a]] * weight_a * weight_b)
        roots += np.sqrt(weight_a * weight_b) * (CHANNEL[cell_a] == COMMON)

    sums = np.zeros((5, _FACET_COUNT), np.float32)
    for cell in range(CELLS):
        share = np.float32(shares[CHANNEL[cell]])
        total += share * cells[0, cell]
        in_english += cells[0, cell] * (CHANNEL[cell] == COMMON)
        values = cells[0, cell], cells[1, cell], cells[2, cell], a.mass[cell], b.mass[cell]
        for column in range(5):
            for facet in range(_FACET_COUNT):
                sums[column, facet] += share * values[column] * _IN_FACET[cell, facet]

    out.similarity, out.similarity_in_english = np.sqrt(total), np.sqrt(in_english)
    out.weightiest_shared_term = np.sqrt(greatest)
    out.shared_terms = np.sqrt(count / (1 + np.sqrt(a.length * b.length)))
    out.shared_terms_however_light = np.log1p(roots)
    out.language_gap, out.both_chinese = language_gap(a, b), min(a.chinese, b.chinese)
    out.fewer_terms = np.sqrt(min(a.length, b.length) / MAX_TERMS)
    out.more_terms = np.sqrt(max(a.length, b.length) / MAX_TERMS)
    out.stories_read = np.log1p(min(stories_counted(window.rarity), _SETTLED))
    facets = (
        out.words,
        out.names,
        out.people,
        out.places,
        out.numbers,
        out.pairs,
        out.title,
        out.lead,
    )
    for facet in range(_FACET_COUNT):
        _measure_facet(sums[:, facet], facets[facet])
    return total, count


@compiled
def _measure_facet(sums: NDArray[np.float32], out: Record) -> None:
    product, of_a, of_b = sums[0], sums[3] + 1e-6, sums[4] + 1e-6
    cover_a, cover_b = sums[1] / of_a, sums[2] / of_b
    out.cosine, out.weight = np.sqrt(product / np.sqrt(of_a * of_b)), np.sqrt(min(of_a, of_b))
    out.less_covered = np.sqrt(min(cover_a, cover_b))
    out.more_covered = np.sqrt(max(cover_a, cover_b))
