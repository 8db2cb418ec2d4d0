"""Keep a story's most telling terms, with a fair share for each group of them."""

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind
from newsloom.arrays.compiled import compiled
from newsloom.arrays.lines import Indices
from newsloom.vectors.terms import Terms

# Of every ten places, those for English terms, Chinese words and pairs. Unused ones are passed on.
_TURNS = (0, 1, 0, 2, 0, 1, 0, 2, 1, 0)
_ROW_BITS = 24
_ROW = (1 << _ROW_BITS) - 1


def best_terms(terms: Terms, rarities: NDArray[np.uint8], limit: int) -> Indices:
    """The rows of the terms to keep, in ascending order of id."""
    # Sorting integers that end in the row is quicker than argsort, and leaves no ties.
    by_merit = _merits(terms, rarities)
    if len(by_merit) > limit:
        by_merit.sort()
    by_id = _fair_choice(terms, by_merit, limit)
    by_id.sort()
    return by_id & _ROW


@compiled
def _merits(terms: Terms, rarities: NDArray[np.uint8]) -> Indices:
    merits = np.empty(len(terms), np.int64)
    size = 0
    for row, term in enumerate(terms):
        merit = min(term.weight * rarities[term.id] * 256, 2.0**38)
        merits[size] = (-int(merit) << _ROW_BITS) | row
        size += term.weight > 0
    return merits[:size]


@compiled
def _group(kind: int) -> int:
    return int(kind >= Kind.NATIVE) + int(kind == Kind.PAIR)


@compiled
def _fair_choice(terms: Terms, by_merit: Indices, limit: int) -> Indices:
    sizes, places = np.zeros(3, np.int64), np.zeros(3, np.int64)
    for entry in by_merit:
        sizes[_group(terms[entry & _ROW].kind)] += 1
    chosen = np.empty(min(limit, len(by_merit)), np.int64)
    turn = size = 0
    while size < len(chosen):
        group = _TURNS[turn % len(_TURNS)]
        if places[group] < sizes[group]:
            places[group] += 1
            size += 1
        turn += 1
    for entry in by_merit:
        term = terms[entry & _ROW]
        if places[_group(term.kind)]:
            places[_group(term.kind)] -= 1
            size -= 1
            chosen[size] = (np.int64(term.id) << _ROW_BITS) | (entry & _ROW)
    return chosen
